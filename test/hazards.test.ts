import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { ANN, chat, gather } from './support/psp.js';
import { BIN, bundled, playshark, ROOT, scratch } from './support/run.js';
import { cat, Wire } from './support/wire.js';

const file = scratch();
const GAME = file('game.pcap', bundled('psp-relay-midstream'));
const LAYOUT = fs.readFileSync(join(ROOT, 'layouts/coop-test-payload.yaml'), 'utf8');
/** Each command that writes a file, up to the file's name. */
const WRITERS = [
  ['dissect', '-w'],
  ['scrub', '-w'],
  ['annotate', '-w'],
  ['report', '-o'],
];
const onPosix = describe.skipIf(process.platform === 'win32');

let rooms = 0;
/** An empty folder that is both the working and the temporary one, so that it shows all that a run leaves. */
function room() {
  const cwd = file(`room${++rooms}`);
  fs.mkdirSync(cwd);
  const options = { cwd, env: { ...process.env, TMPDIR: cwd, NODE: process.execPath, BIN, GAME }, encoding: 'utf8' };
  return {
    at: (name) => join(cwd, name),
    left: () => fs.readdirSync(cwd, { recursive: true }).sort(),
    modeOf: (name) => (fs.statSync(join(cwd, name)).mode & 0o777).toString(8),
    start: (...args) => spawn(process.execPath, [BIN, ...args], options),
    shell: (line) => spawnSync('sh', ['-c', `umask 022; playshark() { "$NODE" "$BIN" "$@"; }; ${line}`], options),
  };
}

async function until(holds) {
  while (!holds()) await setTimeout(2);
}

/** As a shell reports it. */
async function statusOf(child) {
  const [code, signal] = await once(child, 'exit');
  return code ?? { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 }[signal];
}

onPosix('a signal', () => {
  const SIGNALS = [
    ['SIGTERM', 143],
    ['SIGHUP', 129],
    ['SIGINT', 130],
  ];
  test.each(WRITERS.flatMap((writer) => SIGNALS.map((signal) => [...signal, ...writer])))(
    '%s (%i) leaves nothing of %s, whose files only their owner could read',
    async (signal, status, command, flag) => {
      const { start, left, modeOf, at } = room();
      const child = start(command, '-', flag, 'out');
      child.stdin.write(bundled('psp-relay-midstream').subarray(0, 24));
      await until(() => left().some((name) => name.includes('/') && fs.statSync(at(name)).size === 24));
      expect(new Set(left().map(modeOf))).toEqual(new Set(['600', '700']));
      child.kill(signal);
      expect(await statusOf(child)).toBe(status);
      expect(left()).toEqual([]);
    },
  );

  test('Ctrl-C while -w copies a large capture keeps the old file', async () => {
    const { start, left, at } = room();
    const game = bundled('psp-relay-midstream');
    const other = new Wire().udp('192.0.2.1:9', '192.0.2.2:9', Buffer.alloc(1400)).pcap().subarray(24);
    const wire = new Wire();
    const { client } = gather(wire, [ANN]).get(ANN);
    for (let count = 0; count < 3000; count++) client.send(chat(`line ${count}`));
    const big = file('big.pcap', Buffer.concat([wire.pcap(), ...Array(100_000).fill(other)]));
    fs.writeFileSync(at('out'), game);
    const child = start(big, '-w', 'out');
    await until(() => left().some((name) => name.endsWith('.part') && fs.statSync(at(name)).size > 0));
    child.kill('SIGINT');
    expect(await statusOf(child)).toBe(130);
    expect(left()).toEqual(['out']);
    expect(fs.readFileSync(at('out')).equals(game)).toBe(true);
  });

  test('Ctrl-C in the first pass over a file writes no part of it', async () => {
    const { start, left } = room();
    const child = start(GAME, '-w', 'out', '-V', '-x');
    await once(child.stdout, 'readable');
    child.kill('SIGINT');
    child.stdout.resume();
    expect(await statusOf(child)).toBe(130);
    expect(left()).toEqual([]);
  });

  test('one Ctrl-C ends an idle named pipe, and -w keeps what came through it', async () => {
    const { start, left, at } = room();
    execFileSync('mkfifo', [at('pipe')]);
    const child = start('pipe', '-w', 'out', '-T', 'json');
    const pipe = await fs.promises.open(at('pipe'), 'w');
    await pipe.write(bundled('lotr2-constructed').subarray(0, 3000));
    const chunks = [];
    await once(
      child.stdout.on('data', (chunk) => chunks.push(chunk)),
      'data',
    );
    child.kill('SIGINT');
    expect((await Promise.all([statusOf(child), once(child, 'close')]))[0]).toBe(130);
    await pipe.close();
    expect(left()).toEqual(['out', 'pipe']);
    const { length } = JSON.parse(Buffer.concat(chunks).toString());
    expect(length).toBeGreaterThan(5);
    expect(JSON.parse(playshark(at('out'), '-T', 'json').stdout)).toHaveLength(length);
  });

  test.each([
    ['SIGINT', 130, ['pipe', '-w', 'out']],
    ['SIGTERM', 143, ['pipe', '-w', 'out']],
    ['SIGTERM', 143, ['report', GAME, '-o', 'pipe']],
  ])('%s (%i) ends the wait for the other end of a named pipe: %j', async (signal, status, args) => {
    const { start, left, at } = room();
    execFileSync('mkfifo', [at('pipe')]);
    const child = start(...args);
    await until(() =>
      left().some((name) => name.includes('/') && (args[0] === 'pipe' || fs.statSync(at(name)).size > 0)),
    );
    child.kill(signal);
    expect(await statusOf(child)).toBe(status);
    expect(left()).toEqual(['pipe']);
  });

  test('-c needs none to leave a named pipe that stays open', async () => {
    const { start, at } = room();
    execFileSync('mkfifo', [at('pipe')]);
    const child = start('pipe', '-c', '3');
    const pipe = await fs.promises.open(at('pipe'), 'w');
    await pipe.write(bundled('lotr2-constructed').subarray(0, 3000));
    expect(await statusOf(child)).toBe(0);
    await pipe.close();
  });
});

onPosix.each(WRITERS)('%s %s', (command, flag) => {
  const write = `playshark ${command} "$GAME" ${flag}`;

  test('makes a file that only its owner can read, and keeps the mode of one that exists', () => {
    const { shell, modeOf, left } = room();
    shell(
      `${write} new; touch own shared; chmod 600 own; chmod 640 shared; ln -s shared link; ${write} own; ${write} link`,
    );
    expect(left()).toEqual(['link', 'new', 'own', 'shared']);
    expect(['new', 'own', 'shared'].map(modeOf)).toEqual(['600', '600', '640']);
    expect(shell('test -s own && test -s shared && test -L link').status).toBe(0);
  });

  test.each(['my.yaml', 'soft', 'hard', '- >> my.yaml', '/dev/stdout >> in.pcap'])(
    'refuses to write to %s',
    (target) => {
      const { shell, at } = room();
      fs.writeFileSync(at('my.yaml'), LAYOUT);
      const { status, stderr } = shell(
        `cp "$GAME" in.pcap; ln -s my.yaml soft; ln in.pcap hard; playshark ${command} in.pcap --layout my.yaml ${flag} ${target}`,
      );
      expect([status, stderr]).toEqual([1, expect.stringContaining('never overwritten')]);
      expect(fs.readFileSync(at('my.yaml'), 'utf8')).toBe(LAYOUT);
      expect(shell('cmp "$GAME" in.pcap').status).toBe(0);
    },
  );

  test.each(['/dev/stdout >> log', '/dev/fd/3 3>> log'])('appends to %s', (target) => {
    const { shell, at } = room();
    expect(shell(`echo before > log; ${write} ${target}; ${write} alone`).status).toBe(0);
    const log = fs.readFileSync(at('log'));
    expect(log.toString('latin1', 0, 7)).toBe('before\n');
    expect(log.length).toBe(7 + fs.statSync(at('alone')).size);
  });

  test.each([
    ['a missing temporary folder', `export TMPDIR=absent; playshark ${command} - ${flag} out < "$GAME"`, /TMPDIR/],
    ['a full temporary folder', `ulimit -f 8; playshark ${command} - ${flag} out < "$GAME"`, /TMPDIR/],
    ['a full disk', `ulimit -f 8; ${write} out`, /cannot be written/],
  ])('%s is one line and status 2', (_, line, words) => {
    const { shell, left } = room();
    const { status, stderr } = shell(line);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^playshark: .*\n$/)]);
    expect(stderr).toMatch(words);
    expect(left()).toEqual([]);
  });
});

onPosix('standard output', () => {
  test('-w still writes its file when the reader has had enough', () => {
    const { shell } = room();
    expect(shell('playshark "$GAME" -w a -V -x | head -n 1; playshark "$GAME" -w b; cmp a b').status).toBe(0);
  });

  test('--check still gives its verdict when the reader has gone', async () => {
    const child = room().start('diagnose', '--check', file('fault.pcap', bundled('psp-fault-port-offset')));
    child.stdout.destroy();
    expect(await statusOf(child)).toBe(3);
  });

  test('a disk that fills during the last write is an error', () => {
    expect(room().shell('ulimit -f 1; playshark summary "$GAME" > out')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('the output cannot be written'),
    });
  });

  test('is never the capture', () => {
    expect(room().shell('cp "$GAME" in; playshark in >> in; echo $?; cmp in "$GAME"')).toMatchObject({
      stdout: '1\n',
      status: 0,
    });
  });
});

describe('as on Windows', () => {
  /** Runs the command with `patch` applied to node:fs first. */
  function patched(patch, ...args) {
    const preload = file(
      'preload.cjs',
      `const fs = require('node:fs'); ${patch}; require('node:module').syncBuiltinESMExports();`,
    );
    return spawnSync(process.execPath, ['-r', preload, BIN, ...args], { encoding: 'utf8' });
  }

  test.each(WRITERS)('%s closes each file before it renames or removes it', (command, flag) => {
    const refuseOpenFiles = `
      const [open, { openSync, closeSync }] = [new Map(), fs];
      fs.openSync = (path, ...rest) => { const fd = openSync(path, ...rest); open.set(fd, String(path)); return fd; };
      fs.closeSync = (fd) => { open.delete(fd); closeSync(fd); };
      for (const name of ['rmSync', 'renameSync']) {
        const original = fs[name];
        fs[name] = (path, ...rest) => {
          if ([...open.values()].some((each) => each.startsWith(path))) throw new Error('still open');
          original(path, ...rest);
        };
      }`;
    const { status, stderr } = patched(refuseOpenFiles, command, GAME, flag, file('closed'));
    expect([status, stderr]).toEqual([0, expect.not.stringContaining('still open')]);
  });

  test('files whose numbers differ only past 53 bits are not the same', () => {
    const wideNumbers = `
      const { statSync } = fs;
      fs.statSync = (path, options) => {
        const ino = 2n ** 62n + (String(path).endsWith('.pcap') ? 1n : 2n);
        return Object.assign(statSync(path, options), { ino: options?.bigint ? ino : Number(ino) });
      }`;
    expect(patched(wideNumbers, GAME, '-w', file('neighbour', 'old')).status).toBe(0);
  });

  test('no progress bar is drawn while messages go to a pipe', () => {
    const slowTerminal = `
      fs.Stats.prototype.isFIFO = fs.Stats.prototype.isSocket = () => false;
      process.stderr.isTTY = true;
      let now = 0;
      Date.now = () => (now += 1000)`;
    expect(patched(slowTerminal, 'summary', GAME).stderr).toContain('reading ');
    expect(patched(slowTerminal, GAME).stderr).not.toContain('reading ');
  });
});

describe('matches', () => {
  const wire = new Wire();
  gather(wire, [ANN])
    .get(ANN)
    .client.send(chat(`${'a'.repeat(60)}!`))
    .send(chat(cat('Zoë 42')));
  const found = (pattern) =>
    playshark(wire, '-Y', `adhocctl.message matches r"${pattern}"`, '-T', 'fields', '-e', 'adhocctl.message');

  test.each([
    ['^(\\w+ ?)+$', ''],
    ['^(a|aa)+$', ''],
    ['^zOË\\s\\d{2}$', 'Zoë 42\n'],
    ['(?-i)^zo', ''],
    ['(?i)\\u00eb\\x20(?<n>4)', 'Zoë 42\n'],
    ['^(?!a)', 'Zoë 42\n'],
    ['(4)\\1', ''],
    ['a{1000}'.repeat(30), ''],
    ['(?<= )42\\b', 'Zoë 42\n'],
  ])('%s ends, with the right answer', (pattern, stdout) => {
    expect(found(pattern)).toMatchObject({ status: 0, stdout });
  });
});
