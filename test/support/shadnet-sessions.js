// Whole shadPS4 sessions, built step by step, as one player's machine or a whole network sees them.

import {
  body,
  connect,
  logIn,
  matching2,
  memberOf,
  notification,
  proto,
  reply,
  request,
  SERVER,
  SIGNALING,
  stunPing,
  stunReply,
} from './shadnet.js';
import { cat, u16be, u32, Wire } from './wire.js';

export const [OFFER, ACCEPT, CHECK, CHECK_ACK] = [1, 2, 3, 4];
const [CREATE_ROOM, ROOM_EVENT, MEMBER_JOINED, MEMBER_LEFT] = [101, 10, 0x1101, 0x1102];
const MESH = 1;

/** `udp` is where the server sees the player, and `local` the socket on the player's own machine. */
export const playerAt = (name, member, local, udp = local) => ({
  name,
  member,
  user: member,
  ip: local.split(':')[0],
  local,
  udp,
});
export const ADA = playerAt('Ada', 17, '192.168.1.20:3658', '203.0.113.20:3658');
export const BEN = playerAt('Ben', 34, '192.168.7.7:3659', '198.51.100.77:3659');

export function stun(wire, { name, local, udp }, { isAnswered = true, server = SERVER } = {}) {
  wire.udp(local, `${server}:31314`, SIGNALING, stunPing(name));
  return isAnswered ? wire.udp(`${server}:31314`, local, SIGNALING, stunReply(udp)) : wire;
}

export const idle = (wire, seconds) => wire.wait(seconds).udp('192.0.2.99:53', '192.0.2.98:53', 'later');

/** A capture on the machine of `host`, whose room `guest` has just joined. */
export class HostView {
  wire = new Wire();
  sent = 0;

  constructor(host = ADA, guest = BEN, { signaling = MESH } = {}) {
    Object.assign(this, { host, guest }, logIn(this.wire, host));
    stun(this.wire, host);
    this.client.send(request(CREATE_ROOM, 2, body({ 2: 4, 17: signaling })));
    this.server.send(
      reply(CREATE_ROOM, 2, body({ 1: 1, 5: host.member, 9: proto({ 2: memberOf(host), 4: host.member }) })),
    );
    this.server.send(notification(ROOM_EVENT, body({ 2: 1, 3: MEMBER_JOINED, 6: memberOf(guest) })));
  }

  send(...payload) {
    this.wire.udp(this.host.local, this.guest.udp, payload);
    return this;
  }

  receive(...payload) {
    this.wire.udp(this.guest.udp, this.host.local, payload);
    return this;
  }

  /** Both may offer, and neither answers. */
  offer(seconds, { isMutual = false } = {}) {
    for (let time = 0; time < seconds; time += 0.35) {
      this.send(SIGNALING, matching2(OFFER, this.host, this.guest));
      if (isMutual) this.receive(SIGNALING, matching2(OFFER, this.guest, this.host));
      this.wire.wait(0.35);
    }
    return this;
  }

  shakeHands() {
    const { host, guest } = this;
    this.send(SIGNALING, matching2(OFFER, host, guest)).receive(SIGNALING, matching2(ACCEPT, guest, host));
    return this.send(SIGNALING, matching2(CHECK, host, guest, 5)).receive(
      SIGNALING,
      matching2(CHECK_ACK, guest, host, 5),
    );
  }

  /** Five datagrams a second from each of `senders`, and a STUN ping every 5 s. */
  play(seconds, { senders = ['send', 'receive'], vport = 30, isStunAnswered = true } = {}) {
    for (let tick = 1; tick <= 5 * seconds; tick++) {
      for (const sender of senders) this[sender](u16be(vport), u16be(vport), cat('game', u32(++this.sent)));
      if (tick % 25 === 0) stun(this.wire, this.host, { isAnswered: isStunAnswered });
      this.wire.wait(0.2);
    }
    return this;
  }

  /** The cause is 1 for leaving, and 2 for a kick. */
  guestLeaves(cause = 1) {
    this.server.send(notification(ROOM_EVENT, body({ 2: 1, 3: MEMBER_LEFT, 4: cause, 6: memberOf(this.guest) })));
    return this;
  }

  pcap() {
    return this.wire.pcap();
  }
}

export const playing = (...players) => new HostView(...players).shakeHands().play(6);

/** The client hangs up on the greeting. */
export function greetedOnly(version) {
  const { wire, client, server } = connect(new Wire(), ADA, { version });
  client.close();
  server.close();
  return wire;
}
