// The one place in the test support that knows the product's internal paths.

import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { afterAll } from 'vitest';
import { Analysis, findingKindsOf } from '../../src/analysis/analysis.js';
import { Model } from '../../src/analysis/model.js';
import { Inquiry, testedQuestionsOf } from '../../src/analysis/questions/inquiry.js';
import { FAMILIES } from '../../src/dissectors/index.js';
import { toRecord } from '../../src/output/messages/json.js';
import { PacketIdentities } from '../../src/tasks/packet-identities.js';
import { withInquiry } from '../../src/tasks/questions.js';
import { Reading } from '../../src/tasks/reading.js';
import { Setup } from '../../src/tasks/setup.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = join(ROOT, 'bin', 'playshark.js');
export const SHARED = join(ROOT, '..', 'shared');
export const hasShared = existsSync(SHARED);
export const hasTool = (name) => !spawnSync(name, ['--version']).error;

export const BUNDLED = readdirSync(join(ROOT, 'captures')).filter((name) => /\.pcap(ng)?$/.test(name));
/** A bundled capture's bytes. The extension may be left out. */
export const bundled = (name) =>
  readFileSync(join(ROOT, 'captures', BUNDLED.find((file) => file.startsWith(`${name}.`)) ?? name));
export const shared = (path) => readFileSync(join(SHARED, 'captures', path));

/** The path of a capture under test/, such as `recordings/ppsspp/kick`, or of a bundled one, as `captures/psp-p2p`. */
export function fixturePath(name) {
  const stem = join(ROOT, name.startsWith('captures/') ? '' : 'test', name);
  const path = ['.pcap.gz', '.pcapng.gz', '.pcap', '.pcapng'].map((ending) => stem + ending).find(existsSync);
  if (!path) throw new Error(`there is no capture ${name}`);
  return path;
}

/** Its bytes, unpacked. */
export function fixture(name) {
  const path = fixturePath(name);
  return path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path);
}

/** A capture is given as its bytes, as a Wire, or by the name that `fixturePath` takes. */
function bytesOf(capture) {
  if (typeof capture === 'string') return fixture(capture);
  return Buffer.isBuffer(capture) ? capture : capture.pcap();
}

export const FINDING_IDS = Object.keys(findingKindsOf(FAMILIES));
export const QUESTIONS = testedQuestionsOf(FAMILIES);
export const QUESTION_IDS = QUESTIONS.map(({ id }) => id);

/** Runs the engine in this process. With `filter`, only the messages that pass it are returned. */
export async function dissect(capture, { chunkSize = 65536, listener = {}, filter, layout, ...options } = {}) {
  const bytes = bytesOf(capture);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkSize) yield bytes.subarray(at, at + chunkSize);
  }
  const setup = await Setup.from({ layout, decodeAs: options.decodeAs, showSecrets: options.showSecrets });
  const chosen = filter ? await setup.filter(filter) : undefined;
  const messages = [];
  const reading = new Reading({ setup }, { chunks }, options, {
    ...listener,
    message(message) {
      if (!chosen || chosen.matches(message)) messages.push(message);
      listener.message?.(message);
    },
  });
  const { totals, failure } = await reading.read();
  const records = messages.map(toRecord);
  return { messages, records, totals, failure, notices: totals.notices.map(({ id }) => id), setup };
}

/** What `dissect` gives, with the `summary`, the `diagnosis` and its warnings and errors as `faults`. */
export async function analyse(capture, options) {
  const listener = new Analysis(FAMILIES);
  const dissected = await dissect(capture, { ...options, listener });
  const { summary, diagnosis } = listener.finish(dissected.totals);
  return { ...dissected, summary, diagnosis, faults: diagnosis.findings.filter(({ severity }) => severity !== 'note') };
}

/** The result of each tested question on these captures together, by id. */
export const ask = (...captures) => askOnly(QUESTIONS, captures);

/** The same for some questions, with the options of `dissect`. The captures are named by their place: "1", "2". */
export async function askOnly(questions, captures, options) {
  const inquiry = new Inquiry(questions);
  for (const [index, capture] of captures.entries()) {
    const model = new Model(FAMILIES);
    const identities = captures.length > 1 ? new PacketIdentities() : undefined;
    inquiry.watch(model, `${index + 1}`, identities?.of);
    const listener = withInquiry(model, inquiry);
    model.finish((await dissect(capture, { ...options, listener, onPacket: identities?.add })).totals);
  }
  return Object.fromEntries(inquiry.results().map((result) => [result.id, result]));
}

/** All that default options show of a capture: its lines, trees, hex dumps, records, summary and diagnosis. */
export async function shownText(capture, options) {
  const { choosePrinter } = await import('../../src/cli/printers.js');
  const plain = await analyse(capture, options);
  const traced = await dissect(capture, { ...options, trace: true });
  const print = async ({ messages, setup }, flags) => {
    const sources = { registry: setup.registry, nameOf: () => undefined };
    const printer = await choosePrinter({ format: 'text', time: 'r', color: 'never', ...flags }, sources);
    return messages.map((message) => printer.print(message)).join('');
  };
  return [
    await print(plain, {}),
    await print(plain, { format: 'ndjson' }),
    await print(traced, { tree: true, hex: true }),
    JSON.stringify([plain.summary, plain.diagnosis]),
  ].join('\n');
}

/** The copy that `scrub` writes by default, and how it reads back differently, if it does. */
export async function scrubbed(capture, { decodeAs, layout, ...options } = {}) {
  const { scrubCapture } = await import('../../src/tasks/scrub/scrub.js');
  const { bytes, report } = await written(scrubCapture, capture, { decodeAs, layout, showSecrets: true }, options);
  return { bytes, report, differences: report?.differences };
}

/** The copy that `-w` writes. */
export async function selected(capture, filter = undefined) {
  const { selectPackets } = await import('../../src/tasks/select/select.js');
  const compiled = filter && (await (await Setup.from({})).filter(filter));
  return written(selectPackets, capture, {}, compiled && ((message) => compiled.matches(message)));
}

/** Runs a task that writes a capture, all in memory. */
async function written(task, capture, setupOptions, options) {
  const scratch = () => {
    let [bytes, size] = [Buffer.alloc(0), 0];
    return {
      append(more) {
        if (size + more.length > bytes.length) bytes = Buffer.concat([bytes], 2 * (size + more.length));
        size += more.copy(bytes, size);
      },
      read: (at, length) => bytes.subarray(Math.min(size, at), Math.min(size, at + length)),
      close() {},
    };
  };
  const source = {
    isRepeatable: true,
    async *chunks() {
      yield bytesOf(capture);
    },
  };
  const chunks = [];
  const job = { setup: await Setup.from(setupOptions), scratch };
  const result = await task(job, source, { write: (chunk) => chunks.push(chunk) }, options);
  return { ...result, bytes: Buffer.concat(chunks) };
}

export const recordsOf = async (capture, options) => (await dissect(capture, options)).records;
export const layersOf = async (capture, key, options) =>
  (await recordsOf(capture, options)).flatMap((record) => record[key] ?? []);
export const expertIds = (records) => records.flatMap((record) => record.expert?.map(({ id }) => id) ?? []);

/** Runs the built command. A capture among the arguments is piped in as `-`. */
export function playshark(...args) {
  const capture = args.find((arg) => typeof arg !== 'string');
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [BIN, ...args.map((arg) => (arg === capture ? '-' : arg))],
    {
      cwd: ROOT,
      input: capture && bytesOf(capture),
      encoding: 'utf8',
      maxBuffer: 1 << 28,
      env: { ...process.env, TZ: 'UTC' },
    },
  );
  return { status, stdout, stderr };
}

/** A folder that goes when the test file ends. It gives a path in it, and writes the file if given its content. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'playshark-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return (name, content) => {
    if (content !== undefined)
      writeFileSync(join(folder, name), typeof content === 'string' ? content : bytesOf(content));
    return join(folder, name);
  };
}
