import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { BoundedMap } from '../src/core/bounded-map.js';
import { LIMITS } from '../src/core/limits.js';
import { ANN, BOB, chat, datagram, login, open, SERVER } from './support/psp.js';
import { BIN, dissect, playshark, ROOT } from './support/run.js';
import { post } from './support/shadnet.js';
import { cat, SYN, Wire, zeros } from './support/wire.js';

const host = (index) => `10.${index >> 16}.${(index >> 8) & 255}.${index & 255}`;

test("a relay's 4,000 open connections lose nothing, even during a port scan", async () => {
  const wire = new Wire();
  const sent = datagram(BOB.mac, 10001, 'game state');
  const clients = Array.from(
    { length: 4000 },
    (_, index) => wire.connect(`${host(index)}:4000`, `${SERVER}:27313`).client,
  );
  for (const client of clients) client.send(open(0, ANN.mac, 10001), sent.subarray(0, 9));
  for (let port = 1; port <= 2 * LIMITS.flows; port++) wire.segment('203.0.113.9:1', `${SERVER}:${port}`, 1, 0, SYN);
  for (const client of clients) client.send(sent.subarray(9));
  const { records, notices } = await dissect(wire);
  expect([records.filter(({ relay, expert }) => relay.type === 'PDP_DATA' && !expert).length, notices]).toEqual([
    4000,
    [],
  ]);
});

test('forgetting a live flow is reported', async () => {
  const wire = new Wire();
  for (let index = 0; index <= LIMITS.flows; index++)
    wire.connect(`${host(index)}:4000`, `${SERVER}:27312`, { handshake: false }).client.send(login(ANN));
  expect((await dissect(wire)).notices).toEqual([expect.stringMatching(/^limit\./)]);
});

test.each(['forwards', 'backwards'])(
  'a large message sent %s, a byte at a time, is whole',
  { timeout: 60_000 },
  async (order) => {
    const wire = new Wire();
    const { client } = wire.connect(`${ANN.ip}:4000`, `${SERVER}:31315`);
    const bytes = post('/v1/sessions', { long: 'x'.repeat(20_000) });
    const offsets = [...bytes.keys()];
    for (const at of order === 'forwards' ? offsets : offsets.reverse()) client.sendAt(at, bytes.subarray(at, at + 1));
    expect((await dissect(wire, { showSecrets: true })).records.map(({ http }) => http.body.long.length)).toEqual([
      20_000,
    ]);
  },
);

test('a table holds as many entries as its limit, and then forgets the least used', () => {
  const forgotten = [];
  const table = new BoundedMap((entries) => forgotten.push(...entries.keys()), 8);
  for (let key = 0; key < 8; key++) table.set(key, key);
  expect([table.get(0), forgotten]).toEqual([0, []]);
  table.set(8, 8);
  expect([table.size, forgotten]).toEqual([7, [1, 2]]);
});

test('a slow reader of the pipe holds the input back, and gets every byte', async () => {
  const wire = new Wire();
  const lines = Buffer.concat(Array.from({ length: 900 }, (_, line) => chat(`line ${line} é`)));
  const { client } = wire.connect(`${ANN.ip}:4000`, `${SERVER}:27312`);
  client.send(login(ANN), zeros(1));
  for (let round = 0; round < 60; round++) client.send(lines);
  const child = spawn(process.execPath, [BIN, '-', '-T', 'ndjson']);
  child.stdin.end(wire.pcap());
  await once(child.stdout, 'readable');
  await setTimeout(1000);
  expect(child.stdin.writableFinished).toBe(false);
  const chunks = await child.stdout.toArray();
  expect(cat(chunks).toString() === playshark(wire, '-T', 'ndjson').stdout).toBe(true);
});

test('a script that reads many captures in a row keeps none of them', () => {
  const script = `
    import { readFileSync } from 'node:fs';
    import { readRecords } from 'playshark';
    const bytes = readFileSync('captures/lotr2-constructed.pcap');
    async function heapAfter(runs) {
      for (let run = 0; run < runs; run++) for await (const _ of readRecords(bytes));
      gc();
      return process.memoryUsage().heapUsed;
    }
    const before = await heapAfter(50);
    process.stdout.write(String((await heapAfter(100)) - before));`;
  const grown = execFileSync(process.execPath, ['--expose-gc', '--input-type=module', '-e', script], { cwd: ROOT });
  expect(Number(String(grown))).toBeLessThan(3e6);
});

test('forgetting an unanswered request is reported', async () => {
  const wire = new Wire();
  const requests = Array(LIMITS.pendingRequests + 1).fill('GET /status HTTP/1.1\r\n\r\n');
  wire.connect(`${ANN.ip}:4000`, `${SERVER}:31315`).client.send(requests);
  expect((await dissect(wire)).notices).toEqual(['limit.table']);
});

test('flows that wait behind holes share one memory budget, and giving up on them is reported', async () => {
  const waiting = async (flows) => {
    const wire = new Wire();
    for (let index = 0; index < flows; index++) {
      const { client } = wire.connect(`${host(index)}:4000`, `${SERVER}:27313`);
      const sent = datagram(BOB.mac, 10001, zeros(10_000));
      client.send(open(0, ANN.mac, 10001)).lose(sent);
      for (let bytes = 0; bytes < LIMITS.bufferedBytes / 8; bytes += sent.length) client.send(sent);
    }
    return (await dissect(wire, { filter: 'expert' })).notices;
  };
  expect(await waiting(2)).not.toContain('limit.buffers');
  expect(await waiting(9)).toContain('limit.buffers');
});
