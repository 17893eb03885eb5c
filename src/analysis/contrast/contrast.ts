import { listed, spoken } from '../../core/text.js';
import type { Family } from '../family.js';
import { isFault } from '../findings.js';
import type { Outcome } from '../headline.js';
import { type AlignedStep, alignSteps, findParting, sidesOf, waitDifferences } from './aligned-steps.js';
import { both, type Difference, difference, type Pair, type Session, type SideName } from './difference.js';
import { messageDifferences, rhythmDifferences, sizeDifferences, valueDifferences } from './traffic.js';

/** How two different sessions compare. */
export interface Contrast {
  readonly headline: string;
  readonly sessions: Pair<{
    readonly families: readonly string[];
    readonly outcome: Outcome;
    readonly headline: string;
  }>;
  /** The first step at which one falls behind the other. Null if the captures show none. */
  readonly parting: { readonly family: string; readonly step: string; readonly behind: SideName } | null;
  readonly steps: readonly AlignedStep[];
  /** The parting first, then the faults, then the rest. */
  readonly differences: readonly Difference[];
}

const stepDifference = (step: AlignedStep): Difference =>
  difference(
    'step',
    step.title,
    both(sidesOf(step), (side) => (side ? { value: spoken(side.state), frames: side.frames } : undefined)),
  );

/** The warnings and errors of one session whose kind the other lacks, one of each kind. */
function findingDifferences(session: Session, other: Session): Difference[] {
  const told = new Set(other.diagnosis.findings.filter(isFault).map(({ id }) => id));
  return session.diagnosis.findings.filter(isFault).flatMap(({ id, message, frames }) => {
    if (told.has(id)) return [];
    told.add(id);
    const shown = { value: message, frames };
    const [a, b] = session.name === 'A' ? [shown, null] : [null, shown];
    return [{ kind: 'finding', subject: id, a, b, message: `Only in ${session.name}: ${message}` }];
  });
}

function withoutParting(sessions: Pair<Session>, steps: readonly AlignedStep[], hasOtherFaults: boolean): string {
  const shared = steps.find((step) => sidesOf(step).every((side) => side?.state === 'failed'));
  if (shared)
    return `Both sessions fail at "${shared.title}", with ${hasOtherFaults ? 'different' : 'the same kinds of'} faults.`;
  const outcomes = both(sessions, ({ diagnosis }) => diagnosis.outcome);
  if (outcomes.every((outcome) => outcome === 'played'))
    return `Both sessions played, and they part at no step${hasOtherFaults ? ', though their faults differ' : ''}.`;
  if (outcomes.every((outcome) => outcome === 'failed'))
    return 'Both sessions fail, each at a step that the other does not show.';
  const unsure = sessions.filter(({ diagnosis }) => diagnosis.outcome === 'unknown').map(({ name }) => name);
  return `The captures show no step where the sessions part, but ${listed(unsure)} cannot tell whether anyone played.`;
}

function unalignable(sessions: Pair<Session>): Pick<Contrast, 'headline' | 'differences'> {
  const held = both(sessions, ({ families }) => listed(families.map(({ title }) => title)) || 'no known netplay');
  const shown = both(held, (value) => ({ value, frames: [] }));
  return held[0] === held[1]
    ? { headline: 'Neither capture holds known netplay, so there is nothing to align.', differences: [] }
    : {
        headline: `A holds ${held[0]}, and B holds ${held[1]}, so there is nothing to align.`,
        differences: [difference('family', 'kind of netplay', shown)],
      };
}

/** Aligns two sessions by their steps and their kinds of message. Neither is taken to be the good one. */
export function contrast(sessions: Pair<Session>, families: readonly Family[]): Contrast {
  const described = both(sessions, ({ families: own, diagnosis: { outcome, headline } }) => ({
    families: own.map(({ key }) => key),
    outcome,
    headline,
  }));
  const common = families.filter(({ key }) => described.every((each) => each.families.includes(key)));
  if (common.length === 0) return { ...unalignable(sessions), sessions: described, parting: null, steps: [] };

  const steps = alignSteps(sessions, common);
  const parting = findParting(steps, sessions);
  const [first, second] = parting?.behind === 1 ? [sessions[1], sessions[0]] : sessions;
  const faults = [...findingDifferences(first, second), ...findingDifferences(second, first)];
  const otherFailures = steps.filter(
    (step) => step !== parting?.step && sidesOf(step).filter((side) => side?.state === 'failed').length === 1,
  );
  const profiles = both(sessions, ({ profile }) => profile);
  const values = (kind: 'option' | 'port'): Difference[] =>
    valueDifferences(
      kind,
      both(profiles, (profile) => profile[`${kind}s`]),
      parting?.behind,
    );
  const partedAt = ({ step, behind }: NonNullable<typeof parting>): string => {
    const at = `"${step.title}"`;
    if (sidesOf(step)[behind]?.state !== 'failed')
      return `${first.name} ends without getting to ${at}, which works in ${second.name}. No step fails in ${first.name}, so its capture may just end too soon.`;
    return sidesOf(step)[1 - behind]?.state === 'worked'
      ? `The sessions part where ${first.name} fails at ${at}, which works in ${second.name}.`
      : `${first.name} fails at ${at}, a step that ${second.name} does not show.`;
  };
  return {
    headline: parting ? partedAt(parting) : withoutParting(sessions, steps, faults.length > 0),
    sessions: described,
    parting: parting ? { family: parting.step.family, step: parting.step.step, behind: first.name } : null,
    steps,
    differences: [
      ...(parting ? [stepDifference(parting.step)] : []),
      ...faults,
      ...otherFailures.map(stepDifference),
      ...values('option'),
      ...values('port'),
      ...messageDifferences(profiles),
      ...sizeDifferences(profiles),
      ...common.flatMap((family) => waitDifferences(steps, sessions, family)),
      ...rhythmDifferences(profiles),
    ],
  };
}
