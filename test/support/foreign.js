// Other programs' traffic. Each maker gives the nth payload of one direction, from a seeded source.
import { cat, hex, u16, u16be, u32, u32be, zeros } from './wire.js';

const size = ({ below }) => 1 + below([8, 32, 200, 1400][below(4)]);
const sparse = (random, length) => random.bytes(length).map((byte) => (byte < 190 ? 0 : byte < 235 ? byte & 7 : byte));
const lines = (client, server) => (_, nth, fromClient) => cat((fromClient ? client : server)[nth % client.length]);
const page = (body) => `HTTP/1.1 200 OK\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
const get = (path) => `GET ${path} HTTP/1.1\r\nHost: example.test\r\n\r\n`;

const SHAPELESS = {
  random: (random) => random.bytes(size(random)),
  zeros: (random) => zeros(1 + size(random)),
  filler: (random, nth) => Buffer.alloc(1 + size(random), [1, 2, 3, 4, 5, 7, 0xff][nth % 7]),
  'mostly zeros': (random) => sparse(random, 3 + size(random)),
  'big-endian counters': (_, nth) => cat(u32be(nth), u32be(1000 * nth), zeros(16)),
  'little-endian counters': (_, nth) => cat(u32(nth), u32(nth + 1), u32(20 * nth), zeros(12)),
};

export const STREAMS = {
  ...SHAPELESS,
  'length prefixes': (random) => ((body) => cat(u32be(body.length), body))(random.bytes(size(random))),
  TLS: (random, nth) => cat(nth === 0 ? 22 : 23, 3, 3, u16be(200), random.bytes(200)),
  SSH: (random, nth) => (nth === 0 ? cat('SSH-2.0-OpenSSH_9.2\r\n') : cat(u32be(44), random.bytes(44))),
  BitTorrent: (random, nth) =>
    [
      cat(19, 'BitTorrent protocol', zeros(8), random.bytes(40)),
      cat(u32be(1), 2),
      zeros(4),
      cat(u32be(5), 4, u32be(nth)),
    ][nth === 0 ? 0 : 1 + (nth % 3)],
  SMTP: lines(['EHLO a\r\n', 'MAIL FROM:<a@example.test>\r\n'], ['220 ready\r\n', '250 OK\r\n']),
  RTSP: lines(['OPTIONS * RTSP/1.0\r\nCSeq: 1\r\n\r\n'], ['RTSP/1.0 200 OK\r\nCSeq: 1\r\n\r\n']),
  RDP: (random) => cat(3, 0, u16be(19), 14, 0xe0, zeros(5), random.bytes(8)),
  MySQL: (_, nth) => cat(u32(1), 1 + (nth % 14)),
  Modbus: (_, nth) => cat(u16be(nth), zeros(2), u16be(6), 1, 3, zeros(3), 10),
  'web pages': lines(
    [get('/'), get('/data.json'), get('/status.xml'), get('/api/users')],
    [page('<html>'), page('{"games":[{"title":"chess"}]}'), page('<status/>'), page('{"servers":[{"host":"a"}]}')],
  ),
};

export const DATAGRAMS = {
  ...SHAPELESS,
  DNS: (_, nth) => cat(u16be(nth), hex('0100 0001 0000 0000 0000'), 7, 'example', 4, 'test', 0, u16be(1), u16be(1)),
  QUIC: (random, nth) =>
    nth < 4 ? cat(0xc0, u32be(1), 8, random.bytes(300)) : cat(0x40 | random.below(64), 'same-cid', random.bytes(30)),
  STUN: (random) => cat(hex('0001 0000 2112a442'), random.bytes(12)),
  RTP: (random, nth) => cat(0x80, 3, u16be(nth), u32be(160 * nth), u32be(77), random.bytes(33)),
  'Source queries': () => cat(hex('ffffffff'), 'TSource Engine Query', 0),
  'numbered keep-alives': (_, nth) => cat(hex('0100 0100 0a00'), u32(nth)),
  'constant keep-alives': () => hex('07ff 3400 8287 0000 5200'),
  'empty records': (_, nth) => cat(1 + (nth % 2), u32(0)),
  'typed records': (random) => cat(2, u32(12), random.bytes(12)),
  'short headers': (random, nth) => cat(u16(nth), u16(6), random.bytes(2)),
};
