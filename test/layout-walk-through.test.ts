import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, bundled, hasTool, ROOT, scratch } from './support/run.js';

const file = scratch();
const CAPTURE = 'shadnet-coop-three-players.pcapng';
const page = readFileSync(join(ROOT, 'docs/layouts.md'), 'utf8').replaceAll('\r', '');
const section = page.split(/^## /m).find((each) => each.startsWith('From unknown bytes'));
const STEPS = [...section.matchAll(/^```(\S+)\n(.*?)^```/gms)].flatMap(([, language, text]) =>
  language === 'yaml'
    ? [{ layout: text }]
    : text
        .split(/^\$ /m)
        .slice(1)
        .map((example) => {
          const [command, ...shown] = example.split('\n');
          return { command, shown: shown.join('\n') };
        }),
);

const squeezed = (text) => text.replace(/\s+/g, ' ').trim();
const escaped = (text) => squeezed(text).replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
/** `…` stands for any text, and columns may be of any width. */
const patternOf = (shown) => new RegExp(`^${shown.split('…').map(escaped).join('.*')}$`);

function run({ layout, command, shown }) {
  if (layout) return file('game.yaml', layout);
  const script = `playshark() { node "$BIN" "$@"; }; ${command}`;
  const { status, stdout } = spawnSync('bash', ['-c', script], {
    cwd: file(''),
    env: { ...process.env, BIN },
    encoding: 'utf8',
  });
  expect(status, command).toBe(0);
  expect(squeezed(stdout), command).toMatch(patternOf(shown));
}

test.skipIf(!hasTool('bash'))(
  'the walk-through leads from unknown bytes to an annotated capture',
  () => {
    mkdirSync(file('captures'));
    file(`captures/${CAPTURE}`, bundled(CAPTURE));
    expect(STEPS.length).toBeGreaterThan(9);
    for (const step of STEPS.slice(0, -1)) run(step);
  },
  120_000,
);

test.skipIf(!hasTool('bash') || !hasTool('tshark'))(
  'and its filter finds the same packets in Wireshark',
  () => {
    expect(STEPS.at(-1).command).toMatch(/^tshark /);
    run(STEPS.at(-1));
  },
  120_000,
);
