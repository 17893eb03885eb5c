// More views of some captures: SEEDS=1-20 CAPTURES=ppsspp/ npx vitest run test/blind-spots.test.ts

import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { ENTRIES } from './support/manifests.js';
import { packetsOf } from './support/mutate.js';
import { partialViews, pcapngOf } from './support/partial-views.js';
import { analyse, fixture } from './support/run.js';
import { randomSource } from './support/wire.js';

const { SEEDS = '1', CAPTURES = '', FILTERS, KEEP } = process.env;
const [firstSeed, lastSeed = firstSeed] = SEEDS.split('-').map(Number);

const isHealthy = ({ expected }) => [expected.outcome].flat().includes('played') && expected.faults?.length === 0;

test.each(ENTRIES.filter((entry) => isHealthy(entry) && new RegExp(CAPTURES).test(entry.name)))(
  'no partial view of $name raises an alarm',
  async ({ name, capture, options }) => {
    const packets = await packetsOf(fixture(capture));
    const [tried, alarms] = [new Set(), []];
    for (let seed = firstSeed; seed <= lastSeed; seed++) {
      const views = partialViews(packets, randomSource(seed * 7919 + packets.length), Boolean(FILTERS));
      for (const [view, part] of Object.entries(views)) {
        if (tried.has(view)) continue;
        tried.add(view);
        const bytes = pcapngOf(part);
        const { diagnosis, faults } = await analyse(bytes, options);
        if (faults.length === 0 && diagnosis.outcome !== 'failed') continue;
        alarms.push(`${view}: ${faults.map(({ id }) => id)}: ${faults[0]?.message ?? diagnosis.headline}`);
        if (KEEP)
          writeFileSync(join(KEEP, `${`${basename(name)} ${view}`.replace(/\W+/g, '-').slice(0, 80)}.pcapng`), bytes);
      }
    }
    expect(alarms).toEqual([]);
  },
  30_000 * (lastSeed - firstSeed + 1),
);
