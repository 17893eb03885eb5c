import { describe, expect, test } from 'vitest';
import { diagnose, summarize } from '../src/index.js';
import connections from './findings/connections.js';
import directplay from './findings/directplay.js';
import paths from './findings/paths.js';
import psp from './findings/psp.js';
import pspPlay from './findings/psp-play.js';
import shadnet from './findings/shadnet.js';
import { analyse, FINDING_IDS, fixture } from './support/run.js';

const TABLE = [connections, directplay, paths, psp, pspPlay, shadnet].flatMap(Object.entries);

async function read(capture) {
  if (!Array.isArray(capture)) return analyse(typeof capture === 'function' ? capture() : capture);
  const views = capture.map(fixture);
  const [diagnosis, { capture: totals }] = [await diagnose(views), await summarize(views)];
  return { diagnosis, totals, faults: diagnosis.findings.filter(({ severity }) => severity !== 'note') };
}

test('every declared finding has one row', () => {
  expect(TABLE.map(([id]) => id).sort()).toEqual(FINDING_IDS.toSorted());
});

describe.each(TABLE)('%s', (id, { raises, nearMiss, as: [severity, certainty, ...players], says, after }) => {
  test('is raised', async () => {
    const { diagnosis, faults, totals } = await read(raises);
    const finding = diagnosis.findings.find((each) => each.id === id);
    expect(finding).toMatchObject({ severity, certainty, players, advice: expect.stringMatching(/\w/) });
    expect(finding.message).toMatch(says);
    expect(Boolean(finding.to_be_sure), 'a suggestion says how to be sure').toBe(certainty === 'suggested');
    expect(finding.frames.length).toBeGreaterThan(0);
    expect(finding.frames.filter((frame) => !(frame >= 1 && frame <= totals.packets))).toEqual([]);
    if (severity !== 'note') expect(faults[0].id, 'the likeliest root cause').toBe(after ?? id);
  });

  test('is not raised by a near miss', async () => {
    const { diagnosis, faults, totals } = await read(nearMiss);
    expect(totals.messages).toBeGreaterThan(0);
    expect((severity === 'note' ? diagnosis.findings : faults).map((each) => each.id)).not.toContain(id);
  });
});

test.each(['shadnet.kicked', 'dplay.player_removed', 'matching.player_removed'])(
  'the headline tells of %s',
  async (id) => {
    const { diagnosis } = await read(Object.fromEntries(TABLE)[id].raises);
    expect(diagnosis.headline).toMatch(/though \w+ removed \w+/);
  },
);
