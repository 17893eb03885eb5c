import { describe, expect, test } from 'vitest';
import {
  ANN,
  aemu,
  BOB,
  chat,
  chunk,
  datagram,
  gather,
  login,
  member,
  relaySocket,
  SERVER,
  socket,
  sony,
} from './support/psp.js';
import { expertIds, layersOf, recordsOf } from './support/run.js';
import { cat, hex, u16be, u32, u32be, Wire, zeros } from './support/wire.js';

describe('adhocctl', () => {
  test('an unknown opcode is an error, and the next segment decodes', async () => {
    const wire = new Wire();
    wire.connect(`${ANN.ip}:5000`, `${SERVER}:27312`).client.send(login(ANN)).send(99, 'junk').send(chat('still here'));
    const records = await recordsOf(wire);
    expect(records.map(({ adhocctl }) => adhocctl.type)).toEqual(['LOGIN', 'UNKNOWN', 'CHAT']);
    expect(expertIds(records)).toEqual(['adhocctl.unknown_opcode', 'stream.skipped']);
  });

  test('it is found mid-stream on another port, with the pings before the proof', async () => {
    const wire = new Wire();
    const { client, server } = wire.connect(`${ANN.ip}:5000`, `${SERVER}:7312`, { handshake: false });
    client.send(0);
    server.send(member(BOB));
    expect(await layersOf(wire, 'adhocctl')).toMatchObject([
      { type: 'PING', direction: 'c2s' },
      { type: 'CONNECT', nickname: 'Bob' },
    ]);
  });
});

describe('relay', () => {
  test('a PTP pair fills in all four of its ends, whatever the padding holds', async () => {
    const wire = new Wire();
    const { client, server } = relaySocket(wire, ANN, 7, 2, cat(hex(BOB.mac), hex('fd9a'), 9, 0));
    server.send(socket(BOB.mac, 9), chunk('hi'));
    client.send(chunk('ho'));
    expect((await layersOf(wire, 'relay')).map(({ type, src_mac, dst_port }) => [type, src_mac, dst_port])).toEqual([
      ['OPEN', ANN.mac, 9],
      ['PTP_ESTABLISHED', BOB.mac, 7],
      ['PTP_DATA', BOB.mac, 7],
      ['PTP_DATA', ANN.mac, 9],
    ]);
  });

  test('an oversized length is an error, and the next datagram decodes', async () => {
    const wire = new Wire();
    relaySocket(wire, ANN, 1)
      .client.send(socket(BOB.mac, 1), u32(2 ** 31))
      .send(datagram(BOB.mac, 1, 'ok'));
    const records = await recordsOf(wire);
    expect(expertIds(records)).toEqual(['relay.malformed']);
    expect(records.at(-1).relay.data).toBe('6f6b');
  });

  test.each([27313, 7413])('it is joined inside a message on port %i', async (port) => {
    const wire = new Wire();
    const { client } = wire.connect(`${ANN.ip}:5000`, `${SERVER}:${port}`, { handshake: false });
    client.send('the tail of a datagram', datagram(BOB.mac, 10001, 'one')).send(datagram(BOB.mac, 10001, 'two'));
    expect(await layersOf(wire, 'relay')).toMatchObject([
      { dst_mac: BOB.mac, data: '6f6e65' },
      { direction: 'c2s', data: '74776f' },
    ]);
  });

  test('lines show the nicknames that the adhoc server gave', async () => {
    const wire = new Wire();
    gather(wire, [ANN, BOB]);
    relaySocket(wire, ANN, 10001).client.send(datagram(BOB.mac, 10001, aemu(1, 'my room')));
    expect((await recordsOf(wire)).at(-1).info).toBe('Ann:10001 → Bob:10001 HELLO: "my room"');
  });
});

describe('matching', () => {
  const decoded = async (...payloads) => {
    const wire = new Wire();
    const { client } = relaySocket(wire, ANN, 10001);
    for (const payload of payloads) client.send(datagram(BOB.mac, 10001, payload));
    return (await recordsOf(wire)).slice(1).map(({ matching }) => matching && `${matching.dialect} ${matching.type}`);
  };

  test('only a HELLO, JOIN or ACCEPT that adds up exactly confirms a port', async () => {
    const lookalikes = [cat(0), cat(9), cat(7, zeros(6)), aemu(5, 'bulk'), sony(8), cat(aemu(1, 'x'), 0)];
    expect(await decoded(...lookalikes)).toEqual(lookalikes.map(() => undefined));
    expect(await decoded(aemu(2, 'x'), cat(0), cat('game data'), aemu(5, 'y'))).toEqual([
      'aemu JOIN',
      'aemu PING',
      undefined,
      'aemu BULK',
    ]);
  });

  test("Sony's length may count the trailer or not", async () => {
    const body = cat(u32be(500_000), u32be(250_000), 'room', zeros(16));
    expect(await decoded(sony(1, body), cat(1, 1, u16be(12), body), sony(8))).toEqual([
      'sony HELLO',
      'sony HELLO',
      'sony BYE',
    ]);
  });

  test('a port is forgotten after several misfits', async () => {
    expect((await decoded(aemu(1), ...Array(8).fill(cat('game data')), cat(0))).at(-1)).toBeUndefined();
  });
});
