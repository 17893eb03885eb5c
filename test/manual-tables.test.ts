// After changing a declaration, `npx vitest run -u test/manual-tables.test.ts` rewrites these tables.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findingKindsOf } from '../src/analysis/analysis.js';
import { likeliestFirst } from '../src/analysis/finding-kinds.js';
import { questionsOf } from '../src/analysis/questions/inquiry.js';
import { ENGINE_EXPERTS } from '../src/core/experts.js';
import { EXPERTS_OF_EVERY_LAYER } from '../src/core/layer-kind.js';
import { FAMILIES, PROTOCOLS } from '../src/dissectors/index.js';
import { ROOT } from './support/run.js';

const row = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`;

/** Each table is found by its heading row. */
async function expectTables(page, ...tables) {
  const path = join(ROOT, 'docs', page);
  let text = readFileSync(path, 'utf8');
  for (const [head, rows] of tables) {
    const start = text.indexOf(row(head));
    expect(start).toBeGreaterThan(0);
    const [old] = /^(\|.*\n)+/.exec(text.slice(start));
    const table = `${row(head)}|${'---|'.repeat(head.length)}\n${rows.map(row).join('')}`;
    text = text.slice(0, start) + table + text.slice(start + old.length);
  }
  await expect(text).toMatchFileSnapshot(path);
}

test('the manual lists the declared steps and findings, the likeliest root cause first', async () => {
  const kinds = findingKindsOf(FAMILIES);
  const stepsOf = ({ steps }) =>
    Object.entries(steps).map(([id, { isOptional }]) => (isOptional ? `(\`${id}\`)` : `\`${id}\``));
  await expectTables(
    'findings.md',
    [['Family', 'Steps'], FAMILIES.map((family) => [family.title, stepsOf(family).join(', ')])],
    [['Id', 'Rank', 'Means'], likeliestFirst(kinds).map((id) => [`\`${id}\``, kinds[id].rank, kinds[id].meaning])],
  );
});

test('the manual lists the declared questions', async () => {
  await expectTables('questions.md', [
    ['Id', 'Standing', 'Claim'],
    questionsOf(FAMILIES).map(({ id, status, standing, claim }) => [`\`${id}\``, standing ?? status, claim]),
  ]);
});

test('the manual lists the declared expert notes', async () => {
  const own = PROTOCOLS.flatMap(({ experts }) =>
    Object.entries(experts).flatMap(([name, kind]) => (name in EXPERTS_OF_EVERY_LAYER ? [] : kind)),
  );
  await expectTables('experts.md', [
    ['Id', 'Severity', 'Means'],
    [
      ...Object.entries(EXPERTS_OF_EVERY_LAYER).map(([name, cells]) => [`\`PROTOCOL.${name}\``, ...cells]),
      ...[...ENGINE_EXPERTS, ...own].map(({ id, severity, meaning }) => [`\`${id}\``, severity, meaning]),
    ],
  ]);
});
