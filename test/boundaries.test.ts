import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/run.js';

/** By folder: what a file there may import, and what it may not. `new` is a family that the rules have never met. */
const RULES = {
  core: ['core/x', 'schema/x platform/node node:fs'],
  schema: ['core/x', 'filter/x unheard-of/x'],
  filter: ['schema/x', 'layout-files/x'],
  'layout-files': ['filter/x', 'engine/x'],
  capture: ['core/x', 'net/x'],
  net: ['schema/x', 'engine/x capture/x'],
  engine: ['net/x', 'dissectors/index analysis/x'],
  analysis: ['core/x', 'dissectors/index dissectors/new/x output/x'],
  'analysis/infer': ['analysis/x', 'dissectors/new/wire/x engine/x'],
  'output/html': ['analysis/x output/text/x', 'dissectors/index tasks/x'],
  'tasks/scrub': ['dissectors/index output/text/x', 'cli/x dissectors/new/wire/x platform/node node:crypto'],
  platform: ['platform/x', 'core/x node:fs'],
  cli: ['tasks/x dissectors/index node:fs', 'dissectors/new/index'],
  'dissectors/common': ['schema/x', 'dissectors/new/x dissectors/index analysis/x'],
  'dissectors/common/http': ['dissectors/common/x', 'dissectors/new/wire/x dissectors/index'],
  'dissectors/new': ['dissectors/new/wire/x dissectors/common/x', 'dissectors/other/x dissectors/index engine/x'],
  'dissectors/new/model': ['dissectors/new/wire/x analysis/x', 'dissectors/other/wire/x dissectors/index'],
  'dissectors/new/wire': ['dissectors/common/http/x', 'dissectors/new/model/x dissectors/new/story analysis/x'],
  'dissectors/new/wire/web': ['dissectors/new/wire/x', 'dissectors/new/model/x dissectors/other/wire/x'],
  'dissectors/new/games/one': ['dissectors/new/wire/x', 'dissectors/other/wire/x'],
  'dissectors/new/games/one/questions': ['dissectors/new/model/x', 'dissectors/other/x'],
  'dissectors/new/games/one/wire': ['dissectors/new/wire/x', 'dissectors/new/model/x dissectors/new/games/one/index'],
};

const specifier = (folder, target) => {
  const path = target.startsWith('node:') ? target : `${posix.relative(folder, target)}.js`;
  return /^(node:|\.)/.test(path) ? path : `./${path}`;
};

const FILES = [
  ...Object.entries(RULES).flatMap(([folder, lists]) =>
    lists.flatMap((list, isRefused) =>
      list.split(' ').map((target) => ({
        path: `src/${folder}/imports-${target.replace(/\W/g, '-')}.ts`,
        text: `import { x } from '${specifier(folder, target)}';\nexport const y = x;\n`,
        isRefused,
      })),
    ),
  ),
  { path: 'src/tasks/process.ts', text: 'export const x = process.env;\n', isRefused: true },
  { path: 'src/core/a.ts', text: "import type { B } from './b.js';\nexport type A = B[];\n", isRefused: true },
  { path: 'src/core/b.ts', text: "import type { A } from './a.js';\nexport type B = A[];\n", isRefused: true },
];

test('the linter refuses each import that crosses a boundary, and no other', () => {
  const folder = mkdtempSync(join(tmpdir(), 'playshark-'));
  try {
    copyFileSync(join(ROOT, 'biome.json'), join(folder, 'biome.json'));
    for (const { path, text } of FILES) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
    const biome = createRequire(import.meta.url).resolve('@biomejs/biome/bin/biome');
    const flags = ['--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none'];
    const { stdout } = spawnSync(process.execPath, [biome, 'lint', ...flags, 'src'], { cwd: folder, encoding: 'utf8' });
    const errors = stdout
      .replaceAll('\\', '/')
      .split('\n')
      .filter((line) => line.startsWith('::error'));
    const wrong = FILES.filter(
      ({ path, isRefused }) => errors.some((line) => line.includes(path)) !== Boolean(isRefused),
    );
    expect(wrong.map(({ path }) => path)).toEqual([]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}, 60_000);
