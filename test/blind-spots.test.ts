// More views of some captures: SEEDS=1-20 CAPTURES=ppsspp/ npx vitest run test/blind-spots.test.ts

import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { ENTRIES } from './support/manifests.js';
import { packetsOf } from './support/mutate.js';
import { partialViews, pcapngOf } from './support/partial-views.js';
import { analyse, askOnly, fixture, QUESTIONS } from './support/run.js';
import { randomSource } from './support/wire.js';

const { SEEDS = '1', CAPTURES = '', IDS = '', FILTERS, KEEP } = process.env;
const [firstSeed, lastSeed = firstSeed] = SEEDS.split('-').map(Number);

const isHealthy = ({ expected }) => [expected.outcome].flat().includes('played') && expected.faults?.length === 0;

const CHOSEN = ENTRIES.filter(({ name }) => new RegExp(CAPTURES).test(name));
const ASKED = QUESTIONS.filter(({ id }) => new RegExp(IDS).test(id));
const TIME_LIMIT = 30_000 * (lastSeed - firstSeed + 1);

/** What `faultsIn` finds in each partial view of a capture. */
async function faultsOfViews({ name, capture }, faultsIn) {
  const packets = await packetsOf(fixture(capture));
  const [tried, found] = [new Set(), []];
  for (let seed = firstSeed; seed <= lastSeed; seed++) {
    const views = partialViews(packets, randomSource(seed * 7919 + packets.length), Boolean(FILTERS));
    for (const [view, part] of Object.entries(views)) {
      if (tried.has(view)) continue;
      tried.add(view);
      const bytes = pcapngOf(part);
      const faults = await faultsIn(bytes);
      found.push(...faults.map((fault) => `${view}: ${fault}`));
      if (KEEP && faults.length > 0)
        writeFileSync(join(KEEP, `${`${basename(name)} ${view}`.replace(/\W+/g, '-').slice(0, 80)}.pcapng`), bytes);
    }
  }
  return found;
}

test.each(CHOSEN.filter(isHealthy))(
  'no partial view of $name raises an alarm',
  async (entry) => {
    const alarms = await faultsOfViews(entry, async (bytes) => {
      const { diagnosis, faults } = await analyse(bytes, entry.options);
      if (faults.length === 0 && diagnosis.outcome !== 'failed') return [];
      return [`${faults.map(({ id }) => id)}: ${faults[0]?.message ?? diagnosis.headline}`];
    });
    expect(alarms).toEqual([]);
  },
  TIME_LIMIT,
);

// Time-outs and refusals are tested by sessions that fail, so this takes more than the healthy ones.
test.each(CHOSEN.filter((entry) => isHealthy(entry) || /^(recordings|cases\/questions)\//.test(entry.name)))(
  'no partial view of $name refutes what the whole does not',
  async (entry) => {
    const refuted = async (capture) =>
      Object.values(await askOnly(ASKED, [capture], entry.options)).filter(({ verdict }) => verdict === 'refuted');
    const truly = (await refuted(entry.capture)).map(({ id }) => id);
    const falsely = await faultsOfViews(entry, async (bytes) =>
      (await refuted(bytes)).flatMap(({ id, answer }) => (truly.includes(id) ? [] : `refutes ${id}: ${answer}`)),
    );
    expect(falsely).toEqual([]);
  },
  TIME_LIMIT,
);
