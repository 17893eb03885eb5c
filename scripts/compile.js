// Compiles the source to dist/, and makes the script and the bytecode that src/cli/launch.ts runs.
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { buildSync } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));

rmSync(new URL('../dist', import.meta.url), { recursive: true, force: true });
for (const project of ['.', 'src/page']) {
  const { status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', project], {
    cwd: root,
    stdio: 'inherit',
  });
  if (status !== 0) process.exit(1);
}
const { outputFiles } = buildSync({
  absWorkingDir: root,
  entryPoints: ['dist/cli/main.js'],
  // As deep as dist/cli, so that paths relative to a module stay right.
  outfile: 'dist/command/main.js',
  write: false,
  bundle: true,
  platform: 'node',
  // Large, and seldom needed.
  external: ['fzstd', 'ipaddr.js', 'yaml'],
  // The script's value is a function that returns the exports.
  format: 'iife',
  globalName: 'command',
  banner: { js: '(function (require, scriptUrl) {' },
  footer: { js: 'return command; })' },
  define: { 'import.meta.url': 'scriptUrl' },
  minifyWhitespace: true,
  lineLimit: 200,
  supported: { 'dynamic-import': false },
});
// esbuild leaves wide characters in regular expressions, and one of them would double the script's memory.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
const [{ path, text }] = outputFiles;
mkdirSync(dirname(path));
writeFileSync(path, text.replace(/[\x80-\uffff]/g, escaped));

const { BYTECODE, commandScript } = await import('../dist/cli/launch.js');
// V8 would leave each function until its first call. It takes bytecode only under the flags that saved it.
setFlagsFromString('--no-lazy');
const script = commandScript();
setFlagsFromString('--lazy');
writeFileSync(BYTECODE, script.createCachedData());
