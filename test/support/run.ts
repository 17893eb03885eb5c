import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';
import { PROTOCOLS } from '../../src/dissectors/index.js';
import { Engine } from '../../src/engine/engine.js';
import { toRecord } from '../../src/output/messages/json.js';
import { run } from '../../src/tasks/run.js';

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

const bytesOf = (capture) => (Buffer.isBuffer(capture) ? capture : capture.pcap());

/** Runs the engine in this process on a capture's bytes, or on a Wire. */
export async function dissect(capture, { chunkSize = 65536, listener = {}, ...options } = {}) {
  const bytes = bytesOf(capture);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkSize) yield bytes.subarray(at, at + chunkSize);
  }
  const messages = [];
  const steps = run(
    chunks(),
    new Engine(PROTOCOLS, options, {
      event: listener.event,
      message: (message) => messages.push(message) && listener.message?.(message),
    }),
  );
  let step = await steps.next();
  while (!step.done) step = await steps.next();
  const { totals, failure } = step.value;
  const records = messages.map(toRecord);
  return { messages, records, totals, failure, notices: totals.notices.map(({ id }) => id) };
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
