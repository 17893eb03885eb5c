import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const fromRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const PLAYSHARK = [process.execPath, fromRoot('bin/playshark.js')];

const folder = mkdtempSync(join(tmpdir(), 'playshark-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
export const scratchPath = (name) => join(folder, name);

// With NODE_EXTRA_CA_CERTS, Node parses every certificate in that file before it runs any program.
const { NODE_EXTRA_CA_CERTS: _certificates, NODE_OPTIONS: _options, ...env } = process.env;

/** User plus system CPU seconds, wall seconds and peak MB, from GNU time. The output is thrown away. */
export function measure(command) {
  const figures = scratchPath('time');
  const { error, status, stderr } = spawnSync('time', ['-o', figures, '-f', '%U %S %e %M', ...command], {
    stdio: ['ignore', 'ignore', 'pipe'],
    env,
  });
  if (error) throw new Error('the benchmark needs GNU time and tshark: apt install time tshark');
  if (status !== 0) throw new Error(`${command.join(' ')} failed: ${stderr}`);
  const [user, system, wall, kilobytes] = readFileSync(figures, 'utf8').split(' ').map(Number);
  return { cpu: user + system, wall, megabytes: Math.round(kilobytes / 1024) };
}

export const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);

export function heading(...cells) {
  console.log();
  row(...cells);
  row(...cells.map(() => '---'));
}
