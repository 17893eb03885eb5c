import { address, cat, f32, fixed, hex, u16, u16be, u32, u64, Wire, zeros } from './wire.js';

export const SERVER = '198.51.100.10';
export const EVE = { name: 'Eve', ip: '192.0.2.21', udp: '192.0.2.21:3658', member: 17, user: 1 };
export const FINN = { name: 'Finn', ip: '192.0.2.22', udp: '192.0.2.22:3659', member: 34, user: 2 };

export const varint = (value) => (value < 128 ? cat(value) : cat((value & 127) | 128, varint(Math.floor(value / 128))));
/** Protobuf from { number: value }: numbers are varints, arrays repeat, and the rest is length-delimited. */
export const proto = (fields) =>
  cat(
    Object.entries(fields).map(([number, values]) =>
      [values]
        .flat()
        .map((value) =>
          typeof value === 'number'
            ? cat(varint(number * 8), varint(value))
            : cat(varint(number * 8 + 2), varint(cat(value).length), value),
        ),
    ),
  );
export const sized = (...parts) => cat(u32(cat(parts).length), parts);
export const body = (fields) => sized(proto(fields));

export const packet = (type, command, id, ...payload) =>
  cat(type, u16(command), u32(15 + cat(payload).length), u64(id), payload);
export const request = (command, id, ...payload) => packet(0, command, id, payload);
export const reply = (command, id, ...payload) => packet(1, command, id, 0, payload);
export const refusal = (command, id, error) => packet(1, command, id, error);
export const notification = (command, ...payload) => packet(2, command, 0, payload);

export function connect(wire = new Wire(), { ip } = EVE, { port = 31313, version = 1 } = {}) {
  const ends = wire.connect(`${ip}:${50_000 + wire.packets.length}`, `${SERVER}:${port}`);
  ends.server.send(packet(3, 0, 0, u32(version)));
  return { wire, ...ends };
}

export function logIn(wire, player) {
  const ends = connect(wire, player);
  ends.client.send(request(0, 1, body({ 1: player.name, 2: 'correct-horse' })));
  ends.server.send(reply(0, 1, body({ 2: player.user })));
  return ends;
}

export const memberOf = ({ name, member, udp }) =>
  proto({ 1: name, 2: member, 10: udp.split(':')[0], 11: Number(udp.split(':')[1]) });

/** The first player makes room 1, and the others join it. */
export function fillRoom(wire, players, room = { 2: 4 }) {
  const connections = players.map((player) => logIn(wire, player));
  players.forEach((player, index) => {
    const details = proto({ 2: players.slice(0, index + 1).map(memberOf), 4: players[0].member });
    connections[index].client.send(index === 0 ? request(101, 2, body(room)) : request(102, 2, body({ 1: 1 })));
    connections[index].server.send(
      index === 0
        ? reply(101, 2, body({ 1: 1, 5: player.member, 9: details }))
        : reply(102, 2, body({ 1: 1, 2: player.member, 6: details })),
    );
    for (const { server } of connections.slice(0, index))
      server.send(notification(10, body({ 2: 1, 3: 0x1101, 6: memberOf(player) })));
  });
  return connections;
}

export const SIGNALING = hex('ffffffff');
export const stunPing = (name) => cat(1, fixed(name, 16), zeros(4));
export const stunReply = (endpoint) => cat(address(endpoint.split(':')[0]), u16be(endpoint.split(':')[1]));
export const matching2 = (kind, from, to, nonce = 0) =>
  cat('SHAD', 0x21, kind, u64(1), u16(from.member), u16(to.member), fixed(from.name, 16), zeros(8), u64(nonce));

export const post = (path, content, headers = '') => {
  const bytes = cat(typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return cat(`POST ${path} HTTP/1.1\r\nHost: test\r\n${headers}Content-Length: ${bytes.length}\r\n\r\n`, bytes);
};
export const response = (content = { ResKind: 0 }, headers = '', status = '200 OK') =>
  cat(`HTTP/1.1 ${status}`, post('/', content, headers).subarray('POST / HTTP/1.1'.length));

export function exchange(wire, { ip }, sent, answer = response(), port = 31315) {
  const { client, server } = wire.connect(`${ip}:${50_000 + wire.packets.length}`, `${SERVER}:${port}`);
  client.send(sent);
  server.send(answer);
  return wire;
}

export function sign(name, { nameAt = 0x40, position = [1.5, 2.5, 3.5] } = {}) {
  const bytes = zeros(224);
  bytes.fill(0xc8, 0x40, 0x44).write(name, nameAt);
  cat(u32(0x18010000), position.map(f32)).copy(bytes, 0x58);
  bytes.write(name, 0x7d);
  return bytes.toString('base64');
}

export const advertisement = ({ name, user }, options) => ({
  SessionId: `session-of-${user}-0000`,
  UserId: user,
  AreaId: 0x18010000,
  PosX: 1,
  PosY: 2,
  PosZ: 3,
  SummonDataVersion: 3,
  SummonType: 0,
  SummonData: sign(name, options),
});
