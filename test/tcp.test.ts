import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { envelope, system } from './support/directplay.js';
import { ANN, BOB, chat, datagram, joinGroup, login, open, SERVER } from './support/psp.js';
import { dissect, expertIds, recordsOf } from './support/run.js';
import { ACK, cat, SYN, u32, Wire, zeros } from './support/wire.js';

const [CLIENT, ADHOC, RELAY] = [`${ANN.ip}:5000`, `${SERVER}:27312`, `${SERVER}:27313`];
const SESSION = cat(login(ANN), joinGroup('ROOM'), chat('one'), 0, chat('two'), 3);
const TYPES = ['LOGIN', 'CONNECT', 'CHAT', 'PING', 'CHAT', 'DISCONNECT'];
const typesOf = async (wire) => (await recordsOf(wire)).map((record) => record[record.protocol].type);
const connected = (server = ADHOC, options) => {
  const wire = new Wire();
  return { wire, ...wire.connect(CLIENT, server, options) };
};

const STREAMS = {
  adhocctl: [ADHOC, SESSION],
  'adhocctl off its port': [`${SERVER}:7312`, SESSION],
  relay: [
    RELAY,
    cat(
      open(0, ANN.mac, 10001),
      datagram(BOB.mac, 10001, 'abc'),
      datagram(BOB.mac, 10001),
      datagram(BOB.mac, 9, zeros(90)),
    ),
  ],
  dplay: [`${SERVER}:2300`, cat(system(5, u32(9)), envelope(u32(1), u32(0), 'game'), system(24))],
};

describe.each(Object.entries(STREAMS))('%s', (_, [server, stream]) => {
  const layersOf = async (wire) => (await recordsOf(wire)).map(({ frame, ...rest }) => rest);
  const cuts = fc.uniqueArray(fc.integer({ min: 1, max: stream.length - 1 }), { maxLength: 30 });

  test('any split, order, overlap and starting number gives the same records', async () => {
    const whole = connected(server);
    whole.client.send(stream);
    const expected = await layersOf(whole.wire);
    expect(expected.length).toBeGreaterThan(2);
    const seq = fc.constantFrom(1000, 2 ** 32 - 50, 2 ** 31 - 50);
    const property = fc.asyncProperty(cuts, fc.infiniteStream(fc.nat(20)), seq, async (points, noise, seq) => {
      const edges = [0, ...points.sort((a, b) => a - b), stream.length];
      const pieces = edges.slice(1).map((end, index) => ({
        start: Math.max(0, edges[index] - noise.next().value),
        end,
        order: noise.next().value,
      }));
      const { wire, client } = connected(server, { seq });
      for (const { start, end } of pieces.sort((a, b) => a.order - b.order))
        client.sendAt(start, stream.subarray(start, end));
      expect(await layersOf(wire)).toEqual(expected);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

test('a message is given at the frame that completes it', async () => {
  const { wire, client } = connected();
  client.sendAt(100, SESSION.subarray(100, 153)).sendAt(0, SESSION.subarray(0, 100));
  expect((await recordsOf(wire)).map(({ frame }) => frame.number)).toEqual([5, 5]);
});

test('a hole inside a message of known length costs that message alone', async () => {
  const { wire, client, server } = connected();
  client.send(SESSION.subarray(0, 160)).lose(zeros(20)).send(SESSION.subarray(180));
  server.ack();
  const { records, notices } = await dissect(wire);
  expect(records.map(({ adhocctl }) => adhocctl.type)).toEqual(TYPES);
  expect(records[2].adhocctl.message).toBeUndefined();
  expect(records[2].expert).toMatchObject([{ id: 'tcp.gap', severity: 'warning' }]);
  expect(notices).toContain('tcp.gap');
});

test('after a hole that never fills, decoding resumes at a boundary and counts the skipped bytes', async () => {
  const { wire, client } = connected(`${SERVER}:2300`);
  const message = system(22, u32(1), u32(2));
  client.send(message).lose(message, message.subarray(0, 9)).send(message.subarray(9), message);
  const records = await recordsOf(wire);
  expect(records.map(({ dplay }) => dplay.type)).toEqual(['PING', 'PING']);
  expect(records[1].expert[0].message).toBe(
    'the capture lacks 45 bytes before this message, and 27 bytes around them had to be skipped',
  );
});

test('the padding of a lost message is not taken for pings', async () => {
  const { wire, client } = connected();
  client.send(login(ANN)).lose(chat('x').subarray(0, 30)).send(zeros(35)).send(chat('after'));
  expect(await typesOf(wire)).toEqual(['LOGIN', 'CHAT']);
});

test('keep-alive probes add no byte, even as the first packet of a flow', async () => {
  const { wire, client, server } = connected(ADHOC, { handshake: false });
  client.sendAt(-1, [0], ACK);
  server.ack();
  client.send(SESSION).sendAt(SESSION.length - 1, [0], ACK);
  const records = await recordsOf(wire);
  expect(records.map(({ adhocctl }) => adhocctl.type)).toEqual(TYPES);
  expect(expertIds(records)).toEqual([]);
});

test('reused ports start a new stream, and a repeated SYN does not', async () => {
  const { wire, client } = connected();
  client.send(login(ANN)).sendAt(-1, [], SYN).send(chat('same'));
  wire.connect(CLIENT, ADHOC, { seq: 77 }).client.send(login(BOB));
  expect((await recordsOf(wire)).map(({ tcp }) => tcp.stream)).toEqual([0, 0, 1]);
});

test('a SYN first seen after the close belongs to that connection, or starts the next', async () => {
  const { wire, client, server } = connected(ADHOC, { handshake: false });
  client.send(login(ANN)).close();
  server.close();
  client.sendAt(-1, [], SYN).sendAt(0, login(ANN));
  wire.connect(CLIENT, ADHOC, { seq: 9_000_000 }).client.send(login(BOB));
  expect((await recordsOf(wire)).map(({ tcp, adhocctl }) => [tcp.stream, adhocctl.nickname])).toEqual([
    [0, 'Ann'],
    [1, 'Bob'],
  ]);
});

test.each(['close', 'reset'])('a %s inside a message keeps the fields read so far', async (ending) => {
  const { wire, client } = connected();
  client.send(login(ANN).subarray(0, 50))[ending]();
  const [record] = await recordsOf(wire);
  expect(record.adhocctl).toEqual({ opcode: 1, type: 'LOGIN', direction: 'c2s', mac: ANN.mac });
  expect(record.expert).toMatchObject([{ id: 'adhocctl.incomplete', severity: 'error' }]);
});

test('a false length does not swallow the messages after it', async () => {
  const { wire, client } = connected(`${SERVER}:2300`);
  client
    .send(envelope(zeros(5000)).subarray(0, 40))
    .send(system(24))
    .send(system(4));
  expect(await typesOf(wire)).toEqual(['PLAYER_MESSAGE', 'YOU_ARE_DEAD', 'ENUM_PLAYER']);
});

test('a client that merely drew a game port is no game', async () => {
  const wire = new Wire();
  wire.connect(`${ANN.ip}:27312`, `${SERVER}:8443`).client.send(0, 0, 4, 'hello');
  expect(await recordsOf(wire)).toEqual([]);
});

test('mid-stream, the first segments may come out of order', async () => {
  const { wire, client, server } = connected(ADHOC, { handshake: false });
  server.ack();
  client.sendAt(100, SESSION.subarray(100)).sendAt(0, SESSION.subarray(0, 100));
  expect(await typesOf(wire)).toEqual(TYPES);
});

test('a repeated segment is a resend, but a keep-alive probe is none', async () => {
  const resendsAfter = async (repeat) => {
    const { wire, client } = connected();
    client.send(SESSION);
    repeat(client, wire.wait(1));
    const kinds = [];
    await dissect(wire, { listener: { event: ({ kind }) => kinds.push(kind) } });
    return kinds.filter((kind) => kind === 'resend').length;
  };
  expect(await resendsAfter((client) => client.sendAt(0, SESSION))).toBe(1);
  expect(await resendsAfter((client) => client.sendAt(SESSION.length - 1, [0], ACK))).toBe(0);
});
