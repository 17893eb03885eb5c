import { groupBy } from '../../core/group-by.js';
import { duration } from '../../core/text.js';
import type { Family } from '../family.js';
import type { StepRow } from '../step-rows.js';
import type { StepState } from '../steps.js';
import { both, type Difference, difference, type Pair, type Session } from './difference.js';

/** How a step went in one session, and for whom it went so. */
export interface StepSide {
  readonly state: StepState;
  readonly players: readonly string[];
  readonly frames: readonly number[];
}

/** One step in both sessions. A side is null where an optional step does not occur. */
export interface AlignedStep {
  readonly family: string;
  readonly step: string;
  readonly title: string;
  readonly a: StepSide | null;
  readonly b: StepSide | null;
}

/** One failure outweighs the others' success, and one success the onlookers who never tried. */
const TELLING_FIRST: readonly StepState[] = ['failed', 'worked', 'not_reached', 'not_visible'];
/** Two waits differ by this factor and by these seconds, or else it is chance. */
const WAIT = { factor: 3, seconds: 2 };

function sideOf(rows: readonly StepRow[] = []): StepSide | null {
  const state = TELLING_FIRST.find((each) => rows.some((row) => row.state === each));
  if (!state) return null;
  const same = rows.filter((row) => row.state === state);
  const frames = same.flatMap((row) => row.frames[0] ?? []);
  return {
    state,
    players: [...new Set(same.flatMap(({ players }) => players))],
    frames: frames.length > 0 ? [Math.min(...frames)] : [],
  };
}

export function alignSteps(sessions: Pair<Session>, families: readonly Family[]): AlignedStep[] {
  const rows = both(sessions, ({ diagnosis }) => groupBy(diagnosis.steps, ({ family, step }) => `${family} ${step}`));
  return families.flatMap(({ key: family, steps = {} }) =>
    Object.entries(steps).flatMap(([step, { title }]) => {
      const [a, b] = both(rows, (each) => sideOf(each.get(`${family} ${step}`)));
      return a || b ? [{ family, step, title, a, b }] : [];
    }),
  );
}

export const sidesOf = ({ a, b }: AlignedStep): Pair<StepSide | null> => [a, b];

/**
 * The first step at which one session falls behind, and which one does. A step that a capture cannot show is no
 * parting, nor is one that a session left out and played all the same.
 */
export function findParting(
  steps: readonly AlignedStep[],
  sessions: Pair<Session>,
): { step: AlignedStep; behind: 0 | 1 } | undefined {
  const outcomes = both(sessions, ({ diagnosis }) => diagnosis.outcome);
  for (const step of steps) {
    const states = both(sidesOf(step), (side) => side?.state);
    for (const behind of [0, 1] as const) {
      const other = states[1 - behind];
      if (
        states[behind] === 'failed' &&
        other !== 'failed' &&
        (other === 'worked' || outcomes[1 - behind] !== 'failed')
      )
        return { step, behind };
      if (states[behind] === 'not_reached' && other === 'worked' && outcomes[behind] === 'unknown')
        return { step, behind };
    }
  }
  return undefined;
}

/** How long each step up to play took after the one before it. How long they then played is the players' choice. */
export function waitDifferences(steps: readonly AlignedStep[], sessions: Pair<Session>, family: Family): Difference[] {
  const kinds = Object.entries(family.steps ?? {});
  const untilPlay = kinds.slice(0, kinds.findIndex(([, { isPlay }]) => isPlay) + 1).map(([id]) => id);
  const worked = steps.filter(
    (each) =>
      each.family === family.key &&
      untilPlay.includes(each.step) &&
      sidesOf(each).every((side) => side?.state === 'worked'),
  );
  const timeOf = (step: AlignedStep, index: 0 | 1): number =>
    sessions[index].profile.times.get(sidesOf(step)[index]?.frames[0] ?? 0) ?? Number.NaN;
  return worked.flatMap((step, at) => {
    const before = worked[at - 1];
    if (!before) return [];
    const waits = both([0, 1] as const, (index) => timeOf(step, index) - timeOf(before, index));
    const [quick, slow] = [Math.min(...waits), Math.max(...waits)];
    if (!(quick >= 0 && slow >= WAIT.factor * quick && slow - quick >= WAIT.seconds)) return [];
    const shown = both([0, 1] as const, (index) => ({
      value: duration(waits[index]),
      frames: sidesOf(step)[index]?.frames ?? [],
    }));
    return [difference('timing', `from "${before.title}" to "${step.title}"`, shown)];
  });
}
