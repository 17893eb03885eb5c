import type { FileFrame } from '../core/file-frame.js';
import { groupBy } from '../core/group-by.js';
import { labelsOf } from './people.js';
import type { Step, StepKind, StepState, Steps } from './steps.js';

/** One step of one player or pair, as a diagnosis gives it. */
export interface StepRow {
  readonly family: string;
  readonly step: string;
  readonly title: string;
  readonly state: StepState;
  readonly players: readonly string[];
  readonly frames: readonly number[];
  /** Of several files: each frame with its file. */
  readonly evidence?: readonly FileFrame[];
  readonly detail?: string;
}

export interface JudgedStep {
  readonly row: StepRow;
  readonly kind: StepKind;
  readonly order: number;
  /** How often it was seen to work. */
  readonly count: number;
}

/** One person may have been followed under two parties. Of their steps, the one that says most stands. */
const STRONGEST_FIRST: readonly (StepState | undefined)[] = [
  'failed',
  'worked',
  'not_reached',
  'not_visible',
  undefined,
];

/** `failedBy` has the steps that findings fail, with the findings' frames. */
export function judgeSteps(family: string, steps: Steps, failedBy: ReadonlyMap<Step, readonly number[]>): JudgedStep[] {
  const stateOf = (step: Step | undefined): StepState | undefined =>
    step && failedBy.has(step) ? 'failed' : step?.state;
  const parties = [...groupBy(steps.all, (each) => labelsOf(each.parties).sort().join('\n')).values()].map((same) => ({
    players: labelsOf(same[0]?.parties ?? []),
    recorded: same
      .flatMap((each) => [...each.steps.values()])
      .filter((step) => stateOf(step) !== undefined)
      .sort((a, b) => STRONGEST_FIRST.indexOf(stateOf(a)) - STRONGEST_FIRST.indexOf(stateOf(b))),
  }));
  const firstFailure = new Map<string, number>();
  for (const { players, recorded } of parties) {
    const failures = recorded.filter((step) => stateOf(step) === 'failed').map(({ order }) => order);
    if (failures.length > 0) firstFailure.set(players.join('\n'), Math.min(...failures));
  }
  const paired = new Set(parties.flatMap(({ players }) => (players.length > 1 ? players : [])));

  return Object.entries(steps.kinds).flatMap(([id, kind], order) =>
    parties.flatMap(({ players, recorded }): JudgedStep[] => {
      const step = recorded.find((each) => each.id === id);
      const isPair = players.length > 1;
      // A player with no partner is shown the steps that would have followed.
      const isExpected = kind.of === 'pair' ? isPair || !paired.has(players[0] ?? '') : !isPair;
      if (!step && (kind.isOptional || !isExpected)) return [];
      const followsFailure = [players.join('\n'), ...players].some((key) => (firstFailure.get(key) ?? order) < order);
      const known = stateOf(step);
      const state = known === 'worked' || known === 'failed' ? known : followsFailure ? 'not_reached' : known;
      const frames = (step && failedBy.get(step)) ?? step?.frames ?? [];
      const detail = state === step?.state ? step?.detail : undefined;
      const row = { family, step: id, title: kind.title, state: state ?? 'not_visible', players, frames };
      return [{ row: detail ? { ...row, detail } : row, kind, order, count: step?.count ?? 0 }];
    }),
  );
}
