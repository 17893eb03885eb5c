import { FAMILIES } from '../src/dissectors/index.js';
// For a long run: FUZZ_ROUNDS=500 FUZZ_SEED=7 npx vitest run test/privacy.test.ts

import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { deflateRawSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Analysis } from '../src/analysis/analysis.js';
import { Message } from '../src/core/message.js';
import { visibleBytes } from '../src/core/visible-bytes.js';
import { PROTOCOLS } from '../src/dissectors/index.js';
import { withHexDump } from '../src/output/messages/hex.js';
import { treePrinter } from '../src/output/messages/tree-text.js';
import { PLAIN } from '../src/output/palette.js';
import { record } from '../src/schema/layout.js';
import { Registry } from '../src/schema/registry.js';
import { text, u8 } from '../src/schema/scalars.js';
import { harmless } from '../src/schema/traits.js';
import { damage, NAME_CORE, plantedWire, SECRET_CORE, SECRET_NUMBER, spellings } from './support/planted.js';
import { BIN, BUNDLED, bundled, dissect, expertIds, layersOf, playshark, recordsOf, scratch } from './support/run.js';
import { EVE, exchange, post, response } from './support/shadnet.js';
import { cat, fixed, randomSource, Wire } from './support/wire.js';

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 25);
const SEED = Number(process.env.FUZZ_SEED ?? 1);
const SLOW = { timeout: 60_000 + 500 * ROUNDS };
const MARKERS = [...spellings(SECRET_CORE), String(SECRET_NUMBER)];
const registry = new Registry(PROTOCOLS);
const printer = withHexDump(treePrinter(PLAIN, { registry, nameOf: () => undefined }, undefined), PLAIN);
const file = scratch();

/** Each marker that the text has, with what surrounds it. */
const leaks = (output) =>
  MARKERS.filter((marker) => output.includes(marker)).map((marker) =>
    output.slice(Math.max(0, output.indexOf(marker) - 200), output.indexOf(marker) + 40),
  );

/** The bytes that a hex dump, a report or a filter can see, unbroken by rows. */
const seenBytes = (message) =>
  visibleBytes(message).map(({ source, masked }) =>
    Buffer.from(source.bytes.map((byte, at) => (masked[at] ? 0x2a : byte))).toString('latin1'),
  );

async function analysed(capture, options) {
  const analysis = new Analysis(FAMILIES);
  const { messages, records, totals } = await dissect(capture, { trace: true, listener: analysis, ...options });
  return { messages, records, ...analysis.finish(totals) };
}

describe('planted secrets', () => {
  const { wire, secrets } = plantedWire(randomSource(SEED));

  test('are all decoded, and --show-secrets shows them', async () => {
    const { messages, records } = await analysed(wire, { showSecrets: true });
    const shown = messages.flatMap(seenBytes).join();
    const whole = secrets.filter((secret) => shown.replaceAll('\0', '').includes(secret));
    // One is planted cut short, and three lie in or after a broken chunk.
    expect(whole.length).toBeGreaterThanOrEqual(secrets.length - 4);
    expect(JSON.stringify(records)).not.toContain('<redacted>');
  });

  test('are in no record, tree, dump or analysis, however the capture is damaged', SLOW, async () => {
    for (let round = 0; round < ROUNDS; round++) {
      const capture = round === 0 ? wire : damage(randomSource(SEED * 1_000_003 + round), wire);
      const { messages, ...results } = await analysed(capture);
      expect(expertIds(results.records)).not.toContain('playshark.bug');
      const output = [JSON.stringify(results), ...messages.map(printer.print), ...messages.flatMap(seenBytes)].join(
        '\n',
      );
      expect(leaks(output), `round ${round} of seed ${SEED}`).toEqual([]);
    }
  });

  test('are in the output of no command', SLOW, () => {
    const path = file('planted.pcap', Buffer.concat([wire.pcap(), damage(randomSource(SEED), wire).subarray(24)]));
    const commands = [
      [],
      ['-V', '-x'],
      ['-T', 'ndjson'],
      [
        '-T',
        'fields',
        ...['info', 'http.path', 'http.query', 'http.headers', 'http.body', 'shadnet.body'].flatMap((name) => [
          '-e',
          name,
        ]),
      ],
      ['-x', '-d', 'tcp.port==31315,data', '-d', 'tcp.port==31313,adhocctl'],
      ['--packets', '-V', '-x'],
      ['--packets', '-T', 'ndjson'],
      ['--packets', '-T', 'fields', '-e', 'tcp.payload', '-e', 'udp.payload', '-e', 'data.data'],
      [
        '-T',
        'json',
        '-e',
        'tcp.payload',
        '-e',
        'data.data',
        '-d',
        'tcp.port==31315,data',
        '-d',
        'tcp.port==31313,adhocctl',
      ],
      ['summary'],
      ['diagnose'],
      ['questions', '--all'],
      ['infer'],
      ['follow'],
      ['follow', '--messages'],
      ['follow', '--messages', '-T', 'text'],
      ['follow', '-T', 'text', '-d', 'tcp.port==31315,data', '-d', 'tcp.port==31313,data'],
      ['report', '-o', '-'],
    ];
    for (const command of commands) {
      const { stdout, stderr } = playshark(...command, path);
      expect(stdout + stderr, command.join(' ')).not.toBe('');
      expect(stderr).not.toMatch(/unknown option|--help/);
      expect(leaks(stdout + stderr), command.join(' ')).toEqual([]);
    }
  });

  test('are in no comment of a written capture', () => {
    const { stderr } = playshark(wire, '-w', file('copy.pcapng'));
    let written = readFileSync(file('copy.pcapng'), 'latin1');
    for (const { bytes } of wire.packets) written = written.replace(bytes.toString('latin1'), '');
    expect(written).toContain('GET /2.0/oauth/token/<redacted>');
    expect(leaks(written + stderr)).toEqual([]);
  });

  test('cannot be guessed with a filter', () => {
    const guesses = [
      'http',
      'shadnet',
      'tcp.payload',
      'udp.payload',
      'data.data',
      'info',
      'http.path',
      'http.query',
      'http.text',
      'http.reason',
      'summon.route',
    ];
    const filter = guesses.map((name) => `${name} contains "${SECRET_CORE}"`).join(' || ');
    expect(playshark(wire, '-Y', filter)).toMatchObject({ status: 0, stdout: '' });
    expect(playshark(wire, '-Y', filter, '--show-secrets').stdout).toContain(SECRET_CORE);
  });

  test('leave names visible, and the diagnosis as it is', async () => {
    const [masked, shown] = [await analysed(wire), await analysed(wire, { showSecrets: true })];
    const outline = ({ records, diagnosis }) => [
      records.map((each) => [each.protocol, each[each.protocol].type]),
      expertIds(records),
      diagnosis.findings.map(({ id, severity }) => [id, severity]),
    ];
    expect(outline(masked)).toEqual(outline(shown));
    expect(JSON.stringify(masked.records)).toContain(`/v1/users/${NAME_CORE}`);
  });
});

describe('declarations', () => {
  test('every field that could hold anything says what it holds', () => {
    const fields = registry.protocolKeys.flatMap((key) => [...registry.fieldsOf(key).values()]);
    expect(fields.filter((field) => field.isUndeclared).map(({ path }) => path)).toEqual([]);
  });

  test.each(BUNDLED)('so does every field that is read from %s, in the record or not', async (name) => {
    const { messages } = await dissect(bundled(name), { trace: true });
    const forgotten = messages.flatMap((message) =>
      message.layers.flatMap((layer) =>
        layer.spans
          .filter(({ traits }) => !traits.privacy && message.privacyOf(traits, layer))
          .map((span) => `${layer.key}.${span.name}`),
      ),
    );
    expect([...new Set(forgotten)]).toEqual([]);
  });

  test('a protocol that declares nothing is masked, interpreted or specialised', () => {
    const layout = record({ kind: u8, forgotten: text(4), title: harmless(text(6)) });
    for (let round = 0; round < 100; round++) {
      const source = { bytes: cat(7, 'pass', 'ab', 0, 'old', 'rest') };
      const message = new Message(undefined, undefined, source, 0, { trace: true, secretFree: new Set() });
      const fields = message.readLayer('new', message.cursorOver(source), layout);
      expect([fields, seenBytes(message)]).toEqual([
        { kind: 7, forgotten: '<redacted>', title: 'ab' },
        ['\x07****ab\0*******'],
      ]);
    }
  });

  test('a protocol that declares that it holds no secrets shows even the bytes that no field explains', async () => {
    const { messages } = await dissect(bundled('psp-p2p'), { trace: true });
    expect(messages.length).toBeGreaterThan(0);
    expect(messages.filter((message) => visibleBytes(message).some(({ masked }) => masked.includes(1)))).toEqual([]);
  });

  test('known values of known routes stay visible, beside the names of the rest', async () => {
    const sent = post(
      '/summon_messenger/get?user_id=5&k=v',
      { UserId: 5, New: { UserId: 6, list: [1], on: true } },
      'X-New: 1\r\n',
    );
    const answer = response({ ResKind: 1, Error: 'Invalid summon search' }, '', '400 Bad Request');
    const [asked, told] = await layersOf(exchange(new Wire(), EVE, sent, answer), 'http');
    expect(asked).toMatchObject({
      query: 'user_id=5&k=<redacted>',
      headers: { host: 'test', 'x-new': '<redacted>' },
      body: { UserId: 5, New: { UserId: '<redacted>', list: ['<redacted>'], on: true } },
    });
    expect(told).toMatchObject({ reason: 'Bad Request', body: { Error: 'Invalid summon search' } });
  });
});

describe("a layout's secret", () => {
  const layout = file(
    'secret.yaml',
    'playshark_layout: 1\nname: game\napplies_to: data\nfields:\n  - { name: kind, type: u8 }\n  - { name: word, type: text, size: 16, private: secret }\n',
  );
  const word = SECRET_CORE.repeat(3);
  const sending = (...payload) =>
    new Wire().udp('192.0.2.1:1', '192.0.2.2:9000', payload).udp('192.0.2.1:1', '192.0.2.2:9000', payload);

  test.each([
    ['whole', sending(1, fixed(word, 16)).pcap()],
    ['short', sending(1, word).pcap()],
    ['too long', sending(1, word, word).pcap()],
    ['cut by the capture', sending(1, fixed(word, 16)).pcap(55)],
  ])('is masked in its carrier too when it is %s', SLOW, (_, capture) => {
    for (const command of [
      [],
      ['-V', '-x'],
      ['infer'],
      ['follow'],
      ['follow', '--messages'],
      ['follow', '--messages', '-T', 'text'],
      ['follow', '-T', 'text', '-d', 'tcp.port==31315,data', '-d', 'tcp.port==31313,data'],
      ['--packets', '-T', 'json', '-e', 'udp.payload', '-e', 'data.data'],
    ]) {
      const { stdout, stderr, status } = playshark(
        ...command,
        capture,
        '-d',
        'udp.port==9000,data',
        '--layout',
        layout,
      );
      expect([status, leaks(stdout + stderr)]).toEqual([0, []]);
    }
  });
});

describe('bodies', () => {
  const SENT = 'GET /v1/users/me/friendList HTTP/1.1\r\n\r\n';

  test('raw deflate is read, and so are chunks after an offer to upgrade', async () => {
    const sent =
      'PUT /v1/sessions/1 HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: h2c\r\nTransfer-Encoding: chunked\r\n\r\na\r\n{"size":1}\r\n0\r\n\r\n';
    const wire = exchange(
      new Wire(),
      EVE,
      sent,
      response(deflateRawSync('{"size":2}'), 'Content-Encoding: deflate\r\n'),
    );
    expect((await layersOf(wire, 'http')).map(({ body }) => body.size)).toEqual([1, 2]);
  });

  test('many bombs inflate to little more than one, and a sound body after them is still read', async () => {
    const wire = new Wire();
    const bomb = gzipSync(Buffer.alloc(8_000_000, '-'));
    for (const content of [bomb, bomb, bomb, gzipSync('{"size":3}')])
      exchange(wire, EVE, SENT, response(content, 'Content-Encoding: gzip\r\n'));
    const replies = (await recordsOf(wire)).filter(({ http }) => http.status);
    expect(replies.map(({ http }) => http.body_length)).toEqual([8_000_000, undefined, undefined, 10]);
    expect(expertIds(replies)).toEqual(['http.large_body', 'http.malformed', 'http.malformed']);
  });
});

test('the output is the same where Node may not generate code', () => {
  const input = bundled(BUNDLED.toSorted((a, b) => bundled(b).length - bundled(a).length)[0]);
  const run = (...flags) =>
    spawnSync(process.execPath, [...flags, BIN, '-', '-T', 'ndjson'], { input, encoding: 'utf8', maxBuffer: 1 << 28 })
      .stdout;
  const usual = run();
  expect(usual.split('\n').length).toBeGreaterThan(200);
  expect(run('--disallow-code-generation-from-strings') === usual).toBe(true);
});
