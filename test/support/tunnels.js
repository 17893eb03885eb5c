// Tunnels as they look from outside. Each builder takes a Wire and a source of random bytes. All are constructed.
import { cat, hex, u16be, u32, u32be, zeros } from './wire.js';

export const [HOME, FAR] = ['192.168.7.20', '203.0.113.77'];
/** Ids that a scrubbed copy must not hold. */
export const IDS = ['a1b2c3d4e5f60718', '5f4e3d2c1b0a9988'].map(hex);
const idOf = (side, size) => IDS[side].subarray(0, size);

/** Gives `send(side, ...payload)`, where side 0 is HOME. */
export function overUdp(wire, port, ownPort = 50_000) {
  const ends = [`${HOME}:${ownPort}`, `${FAR}:${port}`];
  return (side, ...payload) => wire.udp(ends[side], ends[1 - side], payload);
}

/** The same, in segments of at most `most` bytes. */
export function overTcp(wire, port, { most = 1400, ...options } = {}) {
  const { client, server } = wire.connect(`${HOME}:50000`, `${FAR}:${port}`, options);
  return (side, ...payload) => {
    const bytes = cat(payload);
    for (let at = 0; at < bytes.length; at += most) [client, server][side].send(bytes.subarray(at, at + most));
  };
}

export const withLengths =
  (send, length = u16be) =>
  (side, ...payload) =>
    send(side, length(cat(payload).length), payload);

export function exchange(send, rounds, payloadOf) {
  for (let round = 1; round <= rounds; round++) for (const side of [0, 1]) send(side, payloadOf(side, round));
}

export function openVpnOpening(send, first = 0x38) {
  send(0, first, IDS[0], zeros(5));
  send(1, 0x40, IDS[1], 1, zeros(4), IDS[0], zeros(4));
  send(0, 0x28, IDS[0], 1, zeros(4), IDS[1]);
}
export const openVpnData = (send, bytes, rounds = 10) =>
  exchange(send, rounds, (side, round) => [0x48, 0, 0, side, u32be(round), bytes(60 + round)]);

export const zeroTier = (bytes) => (side) => [bytes(8), idOf(1 - side, 5), idOf(side, 5), 0x18, bytes(70)];
export const hamachiPeer = (bytes) => (side, round) => [idOf(side, 4), u32be(round), 7, side, bytes(50)];
export const hamachiLogin = (send, bytes) => send(0, u32be(400), bytes(8), hex('7b7a0dad'), bytes(388));
export const espInUdp = (bytes) => (side, round) => [idOf(side, 4), u32be(round), bytes(80)];
const ike = (bytes, size = 200) => cat(IDS[0], zeros(8), 33, 0x20, 34, 8, zeros(4), u32be(size), bytes(size - 28));

/** The words of the note, what is sent, and the builder. */
export const TUNNELS = [
  ['belonged to OpenVPN', 'an opening', (wire) => openVpnOpening(overUdp(wire, 4000))],
  ['belonged to OpenVPN', 'an opening on TCP 443', (wire) => openVpnOpening(withLengths(overTcp(wire, 443)), 0x50)],
  [
    'belonged to OpenVPN',
    'an opening in scraps',
    (wire) => openVpnOpening(withLengths(overTcp(wire, 1194, { most: 3 }))),
  ],
  ['belonged to OpenVPN', 'data', (wire, bytes) => openVpnData(overUdp(wire, 1194), bytes)],
  [
    'possibly belonged to OpenVPN',
    'data off its port',
    (wire, bytes) => exchange(overUdp(wire, 4000), 30, () => [0x31, bytes(68)]),
  ],
  [
    'belonged to OpenVPN',
    'data over TCP, mid-stream',
    (wire, bytes) => {
      const send = overTcp(wire, 1194, { handshake: false, most: 50 });
      send(1, bytes(45));
      openVpnData(withLengths(send), bytes, 12);
    },
  ],
  [
    'belonged to ZeroTier',
    'a HELLO',
    (wire, bytes) =>
      overUdp(wire, 9993)(0, bytes(8), idOf(1, 5), idOf(0, 5), 0, bytes(8), 1, 12, bytes(12), idOf(0, 5), bytes(91)),
  ],
  [
    'belonged to ZeroTier',
    'packets among keep-alives, fragments and others',
    (wire, bytes) => {
      const send = overUdp(wire, 31_000);
      exchange(send, 3, (side) => {
        send(side, bytes(4));
        send(side, bytes(8), idOf(1 - side, 5), 0xff, 0x21, 0, bytes(40));
        send(side, bytes(13), idOf(side, 5), 0x08, bytes(40));
        return zeroTier(bytes)(side);
      });
    },
  ],
  ['belonged to Hamachi', 'a login', (wire, bytes) => hamachiLogin(overTcp(wire, 12_975), bytes)],
  ['belonged to Hamachi', 'its relay', (wire, bytes) => exchange(overUdp(wire, 17_771), 3, hamachiPeer(bytes))],
  [
    'belonged to Hamachi',
    'a peer, from the opening',
    (wire, bytes) => {
      exchange(overUdp(wire, 4000), 1, () => [zeros(8), bytes(68)]);
      exchange(overUdp(wire, 4000), 3, hamachiPeer(bytes));
    },
  ],
  [
    '2 flows belonged to Hamachi',
    'a peer, and a login later',
    (wire, bytes) => {
      exchange(overUdp(wire, 4000), 3, hamachiPeer(bytes));
      hamachiLogin(overTcp(wire, 443), bytes);
    },
  ],
  [
    'probably belonged to Radmin VPN',
    'a look-up',
    (wire) => overUdp(wire, 53)(0, hex('1234 0100 0001'), zeros(6), '\x05proxy\x08radminte\x03com\0', hex('00010001')),
  ],
  [
    'probably belonged to Radmin VPN',
    'lengths that chain',
    (wire, bytes) => exchange(withLengths(overTcp(wire, 17_301, { most: 40 }), u32be), 2, () => bytes(90)),
  ],
  [
    'belonged to PPTP',
    'a control message',
    (wire, bytes) => overTcp(wire, 1723)(0, hex('009c 0001 1a2b3c4d 0001'), IDS[0], bytes(138)),
  ],
  ['belonged to PPTP', 'data', (wire) => wire.ip(HOME, FAR, 47, cat(hex('3081 880b 0008 0001'), zeros(8), IDS[0]))],
  ['belonged to plain GRE', 'data', (wire) => wire.ip(HOME, FAR, 47, cat(hex('0000 0800'), IDS[0], zeros(20)))],
  [
    'belonged to IPsec',
    'ESP',
    (wire, bytes) =>
      exchange((side, payload) => wire.ip([HOME, FAR][side], [FAR, HOME][side], 50, cat(payload)), 2, espInUdp(bytes)),
  ],
  ['belonged to IPsec', 'IKE', (wire, bytes) => overUdp(wire, 500)(0, ike(bytes))],
  ['belonged to IPsec', 'IKE behind a NAT', (wire, bytes) => overUdp(wire, 61_000)(0, zeros(4), ike(bytes))],
  [
    'belonged to IPsec',
    'IKE in IP fragments',
    (wire, bytes) => {
      const datagram = cat(u16be(500), u16be(500), u16be(2008), zeros(2), ike(bytes, 2000));
      wire.ip(HOME, FAR, 17, datagram.subarray(0, 1480), { id: 9, fragment: 0x2000 });
      wire.ip(HOME, FAR, 17, datagram.subarray(1480), { id: 9, fragment: 185 });
    },
  ],
  ['belonged to IPsec', 'ESP in UDP', (wire, bytes) => exchange(overUdp(wire, 4500), 3, espInUdp(bytes))],
  ['belonged to WireGuard', 'data', (wire, bytes) => overUdp(wire, 4000)(0, u32(4), IDS[0], bytes(84))],
  [
    'belonged to WireGuard or Tailscale',
    'discovery',
    (wire, bytes) => overUdp(wire, 41_641)(0, 'TS💬', IDS[0], bytes(52)),
  ],
];
