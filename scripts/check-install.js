// Installs the committed project as users do, outside the checkout, and makes it do its main job.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'playshark-install-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
const isWindows = process.platform === 'win32';
const run = (command, args, cwd = folder) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe', shell: isWindows });

copyFileSync(join(root, 'captures', 'shadnet-coop-three-players.pcapng'), join(folder, 'game.pcapng'));
copyFileSync(join(root, 'layouts', 'coop-test-payload.yaml'), join(folder, 'game.yaml'));

function checkCommand(name, source) {
  const prefix = join(folder, name);
  run('npm', ['install', '--global', '--prefix', prefix, source]);
  const playshark = (...args) => run(join(prefix, isWindows ? '' : 'bin', 'playshark'), args);
  assert.match(playshark('game.pcapng', '--layout', 'game.yaml'), /Eileen_Crow.*STATE/);
  assert.match(playshark('diagnose', 'game.pcapng'), /shadnet\.dropped_in_room/);
  assert.match(playshark('scrub', 'game.pcapng', '-w', `${name}.pcapng`), /replaced {2}3 names/);
  playshark('report', 'game.pcapng', '-o', `${name}.html`);
  assert.match(
    readFileSync(join(folder, `${name}.html`), 'utf8'),
    /prefers-color-scheme.*Eileen_Crow.*addEventListener/s,
  );
  console.log(`installed from ${name}: ok`);
}

function checkLibrary(tarball) {
  const project = join(folder, 'script');
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  writeFileSync(
    join(project, 'names.ts'),
    `import { readRecords } from 'playshark';
     for await (const { shadstun } of readRecords('../game.pcapng', { filter: 'frame.number < 20' })) {
       const name: string | undefined = shadstun?.type === 'PING' ? shadstun.online_id : undefined;
       // @ts-expect-error The types know which fields there are.
       if (name && !shadstun?.misspelt) console.log(name);
     }`,
  );
  run('npm', ['install', tarball], project);
  const types = ['--types', 'node', '--typeRoots', join(root, 'node_modules', '@types')];
  const compiler = join(root, 'node_modules', 'typescript', 'bin', 'tsc');
  run('node', [compiler, '--strict', '--module', 'nodenext', '--target', 'es2023', ...types, 'names.ts'], project);
  assert.match(run('node', ['names.js'], project), /^Eileen_Crow\n/);
  console.log('typed library: ok');
}

const tarball = join(
  folder,
  run('npm', ['pack', '--silent', '--pack-destination', folder], root).trim().split('\n').at(-1),
);
checkCommand('tarball', tarball);
checkLibrary(tarball);
checkCommand(
  'git',
  `git+${pathToFileURL(root).href.replace(/\/$/, '')}#${run('git', ['rev-parse', 'HEAD'], root).trim()}`,
);
