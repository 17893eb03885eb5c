import { bare, description, OTHER_GUID, wide } from './directplay.js';
import { cat, hex, u16be, u32, u32be, Wire, zeros } from './wire.js';

/** An end is a node in hex and a socket. */
export const [HOST, GUEST] = [
  ['02f851f55ba1', 0x4031],
  ['025640486daa', 0x4023],
];
export const EVERYONE = ['ffffffffffff', 42367];

export function ipx([from, fromSocket], [to, toSocket], payload = [], { type = 4, network = 0 } = {}) {
  const length = u16be(30 + cat(payload).length);
  return cat(
    hex('ffff'),
    length,
    0,
    type,
    zeros(4),
    hex(to),
    u16be(toSocket),
    u32be(network),
    hex(from),
    u16be(fromSocket),
    payload,
  );
}

export const register = ipx(['000000000000', 2], ['000000000000', 2]);
export const registered = (node) => ipx(['0000000000d5', 2], [node, 2], [], { network: 1 });
export const bundle = (from, ...packets) => ipx([from[0], 0], ['000000000000', 0], packets, { type: 2 });

const withLength = (llc) => (packet) => cat(u16be(llc.length + packet.length), llc, packet);
/** From the type or length field on. */
export const FRAMINGS = {
  'Ethernet II': (packet) => cat(u16be(0x8137), packet),
  802.3: withLength(zeros(0)),
  802.2: withLength(hex('e0e003')),
  SNAP: withLength(hex('aaaa03 000000 8137')),
};

/** Padded, as Ethernet does, with bytes that are no part of the packet. */
export function ethernet(packet, frameType = 'Ethernet II', tags = []) {
  const frame = cat(packet.subarray(10, 16), packet.subarray(22, 28), tags, FRAMINGS[frameType](packet));
  return cat(frame, Buffer.alloc(Math.max(0, 60 - frame.length), 'P'));
}

export const search = (password = '') =>
  bare(2, OTHER_GUID, u32(password ? 32 : 0), u32(1), password ? wide(password) : []);
export const offer = (name) => bare(1, description({ guid: OTHER_GUID }), u32(92), wide(name));

export function onLan(packets, frameType) {
  const wire = new Wire();
  for (const packet of packets) wire.frame(ethernet(packet, frameType));
  return wire;
}

/** Each client's node is its address and port. */
export const [ALICE, BOB, CAROL] = [
  { udp: '198.51.100.33:56481', end: ['c6336421dca1', 0x4023] },
  { udp: '203.0.113.66:51884', end: ['cb007142caac', 0x4031] },
  { udp: '203.0.113.77:51885', end: ['cb00714dcaad', 0x4040] },
];

/** As captured at the server: registrations, a search, its offer, another game's bundle, and NetWare's own packet. */
export function atDosboxServer(port = 213) {
  const [wire, server] = [new Wire(), `192.0.2.150:${port}`];
  const pass = (from, packet, ...receivers) => {
    wire.udp(from.udp, server, packet);
    for (const { udp } of receivers) wire.udp(server, udp, packet);
  };
  for (const { udp, end } of [ALICE, BOB, CAROL]) {
    wire.udp(udp, server, register);
    wire.udp(server, udp, registered(end[0]));
  }
  for (let count = 0; count < 2; count++) pass(ALICE, ipx(ALICE.end, EVERYONE, search('OpenSesame')), BOB, CAROL);
  pass(BOB, ipx(BOB.end, ALICE.end, offer('Hill fort')), ALICE);
  const moves = ['first move', 'second move'].map((text) => ipx(CAROL.end, [BOB.end[0], 0x869c], text));
  pass(CAROL, bundle(CAROL.end, moves), BOB);
  pass(CAROL, ipx([CAROL.end[0], 0x0455], ['ffffffffffff', 0x0455], 'CAROLS-PC'), ALICE, BOB);
  return wire;
}

export const nativeSession = (frameType) =>
  onLan(
    [
      ipx(GUEST, EVERYONE, search('OpenSesame')),
      ipx([HOST[0], 0x0452], ['ffffffffffff', 0x0452], 'FILESERVER'),
      ipx(HOST, GUEST, offer('Hill fort')),
      ipx(['02aabbccddee', 0x869c], ['ffffffffffff', 0x869c], 'move'),
    ],
    frameType,
  );
