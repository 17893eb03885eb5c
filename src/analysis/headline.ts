import { listed } from '../core/text.js';
import { type Fault, isFault } from './findings.js';
import { labelsOf } from './people.js';
import type { JudgedStep } from './step-rows.js';
import type { Step } from './steps.js';

export type Outcome = 'played' | 'failed' | 'unknown';

const MOST_NAMES = 5;

const namesIn = (steps: readonly JudgedStep[]): string =>
  listed([...new Set(steps.flatMap(({ row }) => row.players))], MOST_NAMES);

const hasPlayed = ({ kind, row }: JudgedStep): boolean => kind.isPlay === true && row.state === 'worked';

export const firstStepOf = ({ fails }: Fault): Step | undefined => [...fails].sort((a, b) => a.order - b.order)[0];

export function outcomeOf(steps: readonly JudgedStep[]): Outcome {
  if (steps.some(({ row }) => row.state === 'failed')) return 'failed';
  return steps.some(hasPlayed) ? 'played' : 'unknown';
}

function failure(fault: Fault, step: Step): string {
  const { headline, because } = fault.first;
  const parties = [...fault.fails].flatMap((each) => (each.id === step.id ? each.parties : []));
  return (
    headline ?? `${listed(labelsOf(parties), MOST_NAMES)} could not ${step.kind.title}${because ? `: ${because}` : ''}.`
  );
}

function uncertainty(steps: readonly JudgedStep[], hint: string | undefined, trouble: string | undefined): string {
  // That a player left says nothing of how far they had got.
  const isAfterPlay = ({ row, order }: JudgedStep): boolean =>
    steps.some((play) => play.kind.isPlay && play.row.family === row.family && play.order < order);
  const worked = steps.filter((step) => step.row.state === 'worked' && !(step.kind.isOptional && isAfterPlay(step)));
  const furthest = worked.filter(({ kind }) => !kind.isOptional).at(-1) ?? worked.at(-1);
  const ahead = steps.filter(
    ({ row, order }) =>
      row.state !== 'worked' && (!furthest || (row.family === furthest.row.family && order > furthest.order)),
  );
  const next = ahead.find(({ row }) => row.detail) ?? ahead[0];
  if (!furthest) {
    const advice = next?.kind.capture ?? 'capture on the adapter that the game uses, from before it goes online';
    return `This capture cannot tell whether anyone played${hint ? `, since ${hint}` : ''}; ${advice}.`;
  }
  const same = worked.filter(({ row }) => row.family === furthest.row.family && row.step === furthest.row.step);
  const shown = `${namesIn(same)} ${furthest.kind.done}${trouble ? ` (though ${trouble})` : ''}`;
  if (!next) return `${shown}, but this capture shows no play; capture while they play.`;
  const { state, detail } = next.row;
  return state === 'not_reached'
    ? `${shown}, and then ${detail ?? `did not ${next.kind.title} before the capture ended`}; to learn more, ${next.kind.capture}.`
    : `${shown}, but this capture cannot show whether they could ${next.kind.title}; ${detail ?? next.kind.capture}.`;
}

/** `faults` come the likeliest root cause first, notes included. */
export function headlineOf(outcome: Outcome, steps: readonly JudgedStep[], faults: readonly Fault[]): string {
  for (const fault of faults) {
    const step = firstStepOf(fault);
    if (step) return failure(fault, step);
  }
  const withCause = faults.filter(({ first }) => first.because);
  const trouble = withCause.find(isFault)?.first.because ?? faults.find(({ first }) => first.caveat)?.first.caveat;
  if (outcome !== 'played') return uncertainty(steps, withCause[0]?.first.because, trouble);
  return `${namesIn(steps.filter(hasPlayed))} played${trouble ? `, though ${trouble}` : ''}.`;
}
