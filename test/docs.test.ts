import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Analysis } from '../src/analysis/analysis.js';
import { Inquiry, questionsOf } from '../src/analysis/questions/inquiry.js';
import { PROTOCOLS } from '../src/dissectors/index.js';
import { Engine } from '../src/engine/engine.js';
import { compileFilter } from '../src/filter/filter.js';
import { loadLayouts } from '../src/layout-files/layout-file.js';
import { Registry } from '../src/schema/registry.js';
import { BUNDLED, hasTool, playshark, ROOT, scratch } from './support/run.js';
import { fixed, Wire } from './support/wire.js';

const PAGES = [
  'README.md',
  'captures/README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(join(ROOT, page), 'utf8').replaceAll('\r', '');
const blocks = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms'))].map(([, text]) => text);
const file = scratch();

const EXAMPLES = PAGES.flatMap((page) => blocks(page, 'console'))
  .flatMap((block) => block.split(/^\$ /m).slice(1))
  .map((example) => [example.slice(0, example.indexOf('\n')), example.slice(example.indexOf('\n') + 1)]);

describe.skipIf(!hasTool('bash') || !hasTool('jq'))('the examples print what the docs show', () => {
  test.each(EXAMPLES)('%s', (command, shown) => {
    const { stdout } = spawnSync('bash', ['-c', `playshark() { node bin/playshark.js "$@"; }; ${command}`], {
      cwd: ROOT,
      encoding: 'utf8',
    });
    expect(shown.trim()).not.toBe('');
    expect(stdout.trimEnd()).toBe(shown.trimEnd());
  });
});

test("the README's first command works", () => {
  const [, path] = /^npm ci && node bin\/playshark.js (\S+)$/m.exec(read('README.md'));
  expect(playshark(path)).toMatchObject({ status: 0, stdout: expect.stringContaining('ready when you are') });
});

test('the example filters compile, and the example layouts load', () => {
  const table = read('docs/commands.md').split('| Kind | Examples |')[1].split('\n\n')[0];
  const filters = [...table.matchAll(/`([^`]+)`/g)].map(([, text]) => compileFilter(text, new Registry(PROTOCOLS)));
  expect(filters.length).toBeGreaterThan(15);
  const layouts = blocks('docs/layouts.md', 'yaml').flatMap((text) => loadLayouts('example', text, PROTOCOLS, false));
  expect(layouts.map(({ protocol }) => protocol.key)).toEqual(['game', 'arena', 'lobby', 'invite']);
});

test('the example family decodes, diagnoses and answers its question', async () => {
  const source = blocks('docs/architecture.md', 'ts')[0]
    .replaceAll("'../../", `'${ROOT.replaceAll('\\', '/')}src/`)
    .replaceAll(".js'", ".ts'");
  const { PONG } = await import(file('pong.ts', source));
  const [ann, host] = ['192.0.2.1:5000', '192.0.2.2:4242'];
  const wire = new Wire().udp(ann, host, 1, fixed('Ann', 16)).udp(ann, host, 2, 10, 0).udp(host, ann, 3);
  const [analysis, inquiry] = [new Analysis([PONG]), new Inquiry(questionsOf([PONG]))];
  inquiry.watch(analysis.model, 'pong');
  const engine = new Engine(PONG.protocols, {}, analysis);
  for (const [index, { bytes }] of wire.packets.entries()) {
    const time = { seconds: index, nanoseconds: 0 };
    engine.receive({ number: index + 1, ...time, linkType: 1, interfaceId: 0, bytes, originalLength: bytes.length });
  }
  const { summary, diagnosis } = analysis.finish(engine.finish());
  expect(summary.timeline[0].text).toBe('Ann says hello');
  expect(diagnosis.findings.map(({ id }) => id)).toEqual(['pong.table_full']);
  expect(diagnosis.headline).toBe('192.0.2.1 could not join the table: it is full.');
  expect(inquiry.results()).toMatchObject([{ id: 'pong.height', verdict: 'confirmed', cases: 1 }]);
});

test('every link leads to a file, and every capture is described', () => {
  const targets = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!http)([^)#]+)/g)].map(([, path]) => join(ROOT, dirname(page), path)),
  );
  expect(targets.filter((path) => !existsSync(path))).toEqual([]);
  expect(BUNDLED.filter((name) => !read('captures/README.md').includes(name))).toEqual([]);
});
