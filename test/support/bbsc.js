import { SERVER } from './shadnet.js';
import { address, cat, f32, fixed, u16, u16be, u32, zeros } from './wire.js';

export const [RELAY, CHANNEL] = [`${SERVER}:3478`, `${SERVER}:20444`];
export const HOST = 0x1136bcaf;
export const PLACEMENT = '1,18010000,c340b000,c1e54000,42888000,c0170000,-241109';

export const vports = (port) => cat(u16be(port), u16be(port));
export const mod = (type, ...body) => cat('SHAD', type, body);
export const enveloped = (packet, session = HOST) => mod(0x40, u32(HOST), u32(session), packet);
export const follow = (...lamp) => mod(0x20, 0, u32(0x18010000), [1.5, 2.5, 3.5, 0.25].map(f32), u32(7), lamp.map(u32));
export const worldFlags = (groups, size) => mod(0x22, 1, u32(0x18010000), u32(3), 1, 2, 3, groups, zeros(size));
export const scaling = () => mod(0x24, [100, 110, 120, 130, 140].map(u16));
export const peerCount = (count) => cat(u32(2), 0x7f, count);

const mapped = ({ udp, mapped = udp }) => cat(address(mapped.split(':')[0]), u16be(mapped.split(':')[1]));
export const relay = (type, ...body) => cat('BBR1', type, body);
export const register = (wire, { name, udp }) =>
  wire.udp(udp, RELAY, relay(1, fixed(name, 16))).udp(RELAY, udp, relay(2));
export const send = (wire, from, to, ...datagram) =>
  wire.udp(from.udp, RELAY, relay(3, fixed(to.name, 16), fixed(from.name, 16), mapped(from), datagram));
export const deliver = (wire, from, to, ...datagram) =>
  wire.udp(RELAY, to.udp, relay(4, fixed(from.name, 16), mapped(from), datagram));
export const notRegistered = (wire, from, to) => wire.udp(RELAY, from.udp, relay(5, fixed(to.name, 16)));
