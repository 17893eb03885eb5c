import { address, cat, fixed, hex, u16, u16be, u24, u32, Wire, zeros } from './wire.js';

export const LOTR2_GUID = hex('c048821c 7297 cf11 b74f 00c0df413ed1');
export const OTHER_GUID = hex('c01306bf 79de d011 99c9 00a02476ad4b');

export const envelopeFrom = (replyPort, ...body) =>
  cat(u32((0xfab << 20) | (20 + cat(body).length)), u16(2), u16be(replyPort), zeros(12), body);
export const envelope = (...body) => envelopeFrom(2300, body);
export const bare = (command, ...body) => cat('play', u16(command), u16(14), body);
export const system = (command, ...body) => envelope(bare(command, body));
export const wide = (text) => cat(Buffer.from(text, 'utf16le'), zeros(2));
/** 8-bit text as DirectPlay copies it: up to a zero 16-bit unit. */
export const narrow = (text) => cat(Buffer.from(text, 'latin1'), zeros(2 + (text.length % 2)));

const sockets = (ip) => cat([2300, 2350].map((port) => cat(u16(2), u16be(port), address(ip), zeros(8))));

export const description = ({ guid = LOTR2_GUID, flags = 0x44, players = 1, most = 5, instance = 7 } = {}) =>
  cat(
    u32(80),
    u32(flags),
    Buffer.alloc(16, instance),
    guid,
    u32(most),
    u32(players),
    zeros(8),
    u32(0x51000),
    zeros(20),
  );

export function packed({ id, flags = 8, owner = id, name = zeros(0), data = zeros(0), members = [], ip = '0.0.0.0' }) {
  const rest = cat(
    [flags, id, name.length, 0, 32, data.length, members.length, owner, 48, 14, 0].map(u32),
    name,
    sockets(ip),
    data,
    members.map(u32),
  );
  return cat(u32(rest.length + 4), rest);
}

export const superPacked = ({ id, flags, owner, name, ip = '0.0.0.0' }) =>
  cat([16, flags, id, name ? 5 : 4, flags & 1 ? 14 : owner].map(u32), name ?? [], 32, sockets(ip));

export const withPlayer = (command, player, ...after) =>
  system(command, [0, player.id, 0, 28, 0].map(u32), packed(player), after);

export function playerList(session, name, players, password = zeros(0)) {
  const [nameAt, passwordAt] = [116, 116 + name.length];
  const offsets = [
    players.length,
    0,
    passwordAt + password.length,
    0,
    36,
    nameAt,
    password.length > 0 ? passwordAt : 0,
  ];
  return system(41, offsets.map(u32), description(session), name, password, players);
}

const sumChecksum = (payload) => payload.reduce((sum, byte) => sum + byte, 0) & 255;
export const frame = (opcode, seq, payload, checksum = sumChecksum) =>
  cat(opcode, cat(payload).length, checksum(cat(payload)), seq, payload);

/** One machine of a Lords of the Realm 2 game, writing on the connection that it opened. */
export class Machine {
  seq = 0;

  constructor(end, id, { checksum, sentOnce = [10, 14, 35, 84], wrapAfter = 39 } = {}) {
    Object.assign(this, { end, id, checksum, sentOnce, wrapAfter });
  }

  say(opcode, payload, to = 0) {
    for (const copy of this.sentOnce.includes(opcode) ? [0] : [0, 0x40, 0x80]) {
      this.end.send(envelope(u32(this.id), u32(to), frame(opcode, this.seq | copy, payload, this.checksum)));
    }
    this.end.peer.ack();
    this.seq = this.seq === this.wrapAfter ? 1 : this.seq + 1;
  }
}

export const IDS = { hostSystem: 0x41000, host: 0x41001, guestSystem: 0x41002, guest: 0x41003 };
export const [HOST, GUEST] = ['192.0.2.1', '192.0.2.7'];

/** The DirectPlay part of a join, up to `steps` messages. */
export function join(
  wire,
  {
    session = {},
    name = narrow('Lords2 Session1'),
    playerName = narrow('Nobleman'),
    steps = 9,
    seq,
    at = GUEST,
    ids = IDS,
    ...habits
  } = {},
) {
  wire.udp(`${at}:1030`, '192.0.2.255:47624', system(2, session.guid ?? LOTR2_GUID, u32(0), u32(1)));
  const host = wire.connect(`${HOST}:1040`, `${at}:2300`, { seq }).client;
  host.send(system(1, description(session), u32(92), name));
  const guest = wire.wait(2).connect(`${at}:1033`, `${HOST}:2300`, { seq }).client;
  const players = [
    superPacked({ id: ids.guestSystem, flags: 5, ip: at }),
    superPacked({ id: ids.hostSystem, flags: 15 }),
    superPacked({ id: ids.host, flags: 12, owner: ids.hostSystem, name: playerName }),
  ];
  const exchange = [
    [guest, system(5, u32(9))],
    [host, system(7, u32(ids.guestSystem), zeros(36))],
    [
      guest,
      system(
        19,
        [0, ids.guestSystem, 0, 28, 108].map(u32),
        packed({ id: ids.guestSystem, flags: 9 }),
        zeros(2),
        u32(0x51000),
      ),
    ],
    [host, playerList(session, name, players)],
    [guest, system(5, u32(8))],
    [host, system(7, u32(ids.guest), zeros(36))],
    [guest, withPlayer(8, { id: ids.guest, owner: ids.guestSystem, name: playerName }, zeros(6))],
  ];
  for (const [end, bytes] of exchange.slice(0, steps)) end.send(bytes);
  return { host: new Machine(host, ids.host, habits), guest: new Machine(guest, ids.guest, habits) };
}

/** A bare message as fragment `index` of those given, with the offset field that Total Annihilation sends. */
export function fragment(parts, index, { guid = 1, offsetField = 0 } = {}) {
  const sizes = [index, parts[index].length, cat(parts.slice(0, index)).length, parts.length, cat(parts).length];
  return bare(48, Buffer.alloc(16, guid), [...sizes, offsetField].map(u32), parts[index]);
}

/** A whole message in the reliable protocol. */
export const reliable = (messageId, message, serial = 0) => cat(0, 0, 0x39, messageId, messageId, serial, message);

/** What a real game left after the name of a battle's file: a part of its memory. */
export const STALE_MEMORY = 'Users\\Wendeline\\Games';

/** The set-up of a single battle, and `orders` from the guest, each sent three times. */
export function constructedBattle({ orders = 2, firstRepeat = 0 } = {}) {
  const wire = new Wire();
  const { host, guest } = join(wire, { sentOnce: [10, 14, 67, 84] });
  guest.say(1, [u32(IDS.guest), fixed(NAMES[1], 32), u32(1), u32(20)]);
  host.say(2, [u32(IDS.host), fixed(NAMES[0], 32), [1, 2, 0, 10, 20].map(u32), 1], IDS.guest);
  host.say(3, ROSTER);
  host.say(84, u32(1));
  guest.say(85, []);
  host.say(86, [zeros(50), fixed(`ford.skr\0${STALE_MEMORY}`, 65), zeros(6)]);
  host.say(82, [u32(1), u32(3), zeros(26)]);
  host.say(87, zeros(10));
  host.say(21, u32(0));
  for (let number = 1; number <= orders; number++) {
    wire.wait(2);
    for (const repeat of [0, 1, 1].slice(firstRepeat)) {
      wire.wait(0.03);
      guest.say(67, [u24(200 * number), 2, zeros(10), u16(12), u16(40), zeros(4), u16(number), repeat]);
    }
  }
  return { wire, host, guest };
}

const NAMES = ['Aldous', 'Brynhild', 'The Knight', 'The Baron', 'The Bishop'];
const seats = cat(u32(2), [1, 2, 3, 4, 5], [1, 1, 0, 0, 0], [1, 2, 0, 0, 0], [IDS.host, IDS.guest, 0, 0, 0].map(u32));
const seatsEnd = cat([0, 1, 2, 0, 0, 0], [0, 1, 1, 0, 0, 0]);
export const ROSTER = cat(
  seats,
  NAMES.map((name) => fixed(name, 20)),
  seatsEnd,
);

/** A join, a lobby with chat, and one turn. Constructed from the documented layouts: no game made it. */
export function constructedGame({ guestHash = '6a21173200000001003b', ...options } = {}) {
  const wire = new Wire();
  const { host, guest } = join(wire, options);
  guest.say(1, [u32(IDS.guest), fixed(NAMES[1], 32), u32(1), u32(20)]);
  host.say(2, [u32(IDS.host), fixed(NAMES[0], 32), [1, 2, 0, 10, 20].map(u32), 1], IDS.guest);
  host.say(9, [0, 0, 3, 0, 1, 0, 3, 2, 2, 1, 6, 1, 2].map(u32));
  host.say(3, ROSTER);
  guest.say(5, [u32(2), u32(2), fixed(NAMES[1], 32)]);
  host.say(77, [0, 1, 2, 0, 0, 0, 2], IDS.guest);
  for (const [speaker, slot, text] of [
    [guest, 2, 'ready when you are'],
    [host, 1, 'then let the taxes begin'],
  ]) {
    wire.wait(1);
    host.say(14, [seats, seatsEnd]);
    speaker.say(6, [u32(slot), fixed(text, 65)]);
  }
  wire.udp(`${HOST}:2350`, `${GUEST}:2350`, system(22, u32(IDS.hostSystem), u32(91_000)));
  wire.udp(`${GUEST}:2350`, `${HOST}:2350`, system(23, u32(IDS.guestSystem), u32(91_000)));
  host.say(4, [u32(0x1badd00d), u32(0x0ddba115)]);
  for (let tick = 10; tick <= 440; tick += 10) {
    wire.wait(0.096);
    host.say(10, [u24(tick), 1]);
    guest.say(10, [u24(tick), 2]);
  }
  host.say(35, [11, 4]);
  guest.say(40, [0, u32(-3), 2, u32(20), u32(12), 2, 4]);
  guest.say(30, [u24(490), 2, 4]);
  host.say(30, [u24(490), 1, 4]);
  host.say(20, u32(570));
  host.say(8, [u24(570), 1, u16(48), hex('6a21173200000001003b')]);
  guest.say(8, [u24(570), 2, u16(51), hex(guestHash)]);
  host.say(22, [1]);
  return { wire, host, guest };
}
