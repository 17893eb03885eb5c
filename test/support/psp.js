import { address, cat, fixed, hex, u16, u32, zeros } from './wire.js';

export const SERVER = '198.51.100.1';
export const ANN = { name: 'Ann', mac: '02:11:22:33:44:0a', ip: '192.0.2.10' };
export const BOB = { name: 'Bob', mac: '06:55:66:77:88:0b', ip: '192.0.2.11' };

export const login = ({ name, mac }, product = 'ULUS10001') => cat(1, hex(mac), fixed(name, 128), product);
export const joinGroup = (group) => cat(2, fixed(group, 8));
export const member = ({ name, mac, ip }) => cat(2, fixed(name, 128), hex(mac), address(ip));
export const leader = ({ mac }) => cat(6, hex(mac));
export const chat = (text) => cat(7, fixed(text, 64));

export const socket = (mac, port) => cat(hex(mac), zeros(2), u16(port));
export const open = (type, mac, port, peer = zeros(10)) => cat(u32(type), socket(mac, port), peer);
export const datagram = (mac, port, ...payload) => cat(socket(mac, port), u32(cat(payload).length), payload);
export const chunk = (...payload) => cat(u32(cat(payload).length), payload);

export const aemu = (opcode, data = '') => cat(opcode, u32(data.length), opcode === 3 ? u32(0) : [], data);
export const sony = (opcode, ...body) => cat(1, opcode, u16(cat(body).length).reverse(), body);

/** Logs players in and puts them in one group. `announce` gives the address that the server tells the others. */
export function gather(wire, players, { announce = (player) => player.ip, inView = players } = {}) {
  const connections = new Map();
  players.forEach((player, index) => {
    const announced = (each) => member({ ...each, ip: announce(each, players.indexOf(each)) });
    for (const earlier of connections.values()) earlier.server.send(announced(player));
    if (!inView.includes(player)) return;
    const ends = wire.connect(`${player.ip}:${40_000 + index}`, `${SERVER}:27312`);
    ends.client.send(login(player)).send(joinGroup('ROOM'));
    ends.server.send(players.slice(0, index).map(announced), leader(players[0]));
    connections.set(player, ends);
  });
  return connections;
}

export const relayIds = (_, index) => `${index}.0.0.0`;

export function relaySocket(wire, player, port, type = 0, peer = undefined) {
  const ends = wire.connect(`${player.ip}:${41_000 + wire.packets.length}`, `${SERVER}:27313`);
  ends.client.send(open(type, player.mac, port, peer));
  return ends;
}
