import { ANN, aemu, BOB, datagram, gather, relayIds, relaySocket } from './psp.js';
import { cat, hex, u16be, Wire, zeros } from './wire.js';

export const CAT = { name: 'Cat', mac: '0a:99:aa:bb:cc:0c', ip: '192.0.2.12' };
export const [PING, HELLO, JOIN, ACCEPT, CANCEL, BYE] = [cat(0), aemu(1, 'hall'), aemu(2), aemu(3), aemu(4), cat(9)];
export const death = ({ mac }) => cat(8, hex(mac));

/** A constructed session, peer to peer, with Ann as the host. It is seen from the machines of `inView`. */
export class Session {
  wire = new Wire();

  constructor(players = [ANN, BOB], { inView = players, announce } = {}) {
    Object.assign(this, { players, inView });
    this.connections = gather(this.wire, players, { inView, announce });
  }

  pcap() {
    return this.wire.pcap();
  }

  wait(seconds) {
    this.wire.wait(seconds);
    return this;
  }

  send(from, to, payload, port = 10001) {
    if (this.inView.includes(from) || this.inView.includes(to))
      this.wire.udp(`${from.ip}:${port}`, `${to.ip}:${port}`, payload);
    return this;
  }

  /** Does something with a player's connection to the adhoc server. */
  server(player, act) {
    act(this.connections.get(player));
    return this;
  }

  /** The server tells everyone else that a player has gone. */
  gone(player) {
    for (const [told, { server }] of this.connections)
      if (told !== player) server.send(3, player.ip.split('.').map(Number));
    return this;
  }

  leave(player) {
    return this.server(player, ({ client }) => client.send(3).close()).gone(player);
  }

  /** Each sender pings every other player once a second, and with `data` sends five datagrams of the game's. */
  run(seconds, { senders = this.players, data = true, lobby = true } = {}) {
    for (let tick = 0; tick < 5 * seconds; tick++) {
      this.wait(0.2);
      for (const from of senders) {
        if (tick % 10 === 0) this.connections.get(from)?.client.send(0).peer.ack();
        for (const to of this.players.filter((each) => each !== from)) {
          if (lobby && tick % 5 === 0) this.send(from, to, PING);
          if (lobby && tick % 5 === 0 && from === ANN) this.send(from, to, HELLO);
          if (data) this.send(from, to, `state ${this.wire.packets.length}`, 13658);
        }
      }
    }
    return this;
  }

  idle(seconds, options) {
    return this.run(seconds, { ...options, data: false });
  }

  /** Every guest joins Ann's lobby, and all play for three seconds. */
  play() {
    this.idle(1);
    for (const guest of this.players.slice(1)) this.send(guest, ANN, JOIN).send(ANN, guest, ACCEPT);
    return this.run(3);
  }

  /** A datagram in two IP fragments, of which the second may be lost. */
  fragmented(from, to, isWhole) {
    const { wire } = this;
    const id = ++wire.id;
    wire.ip(from.ip, to.ip, 17, cat(u16be(13658), u16be(13658), u16be(2000), zeros(1474)), { id, fragment: 0x2000 });
    if (isWhole) wire.ip(from.ip, to.ip, 17, zeros(520), { id, fragment: 185 });
    return this;
  }
}

/** Ann and Bob play through the relay for three seconds, as Ann's machine sees it. */
export function relayedSession() {
  const session = new Session([ANN, BOB], { inView: [ANN], announce: relayIds });
  const socket = relaySocket(session.wire, ANN, 13658);
  for (let tick = 0; tick < 15; tick++) {
    session.wait(0.2);
    for (const end of [socket.client, socket.server]) end.send(datagram(BOB.mac, 13658, `state ${tick}`));
  }
  return { session, socket };
}
