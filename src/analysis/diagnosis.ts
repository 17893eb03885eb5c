import { groupBy } from '../core/group-by.js';
import type { Notice } from '../core/notice.js';
import { listed } from '../core/text.js';
import { boundRows, capNotices } from './caps.js';
import { type Contents, headlineOfContents } from './contents.js';
import type { Family } from './family.js';
import type { FindingKinds } from './finding-kinds.js';
import { type Fault, type Finding, type Findings, isFault, MOST_OF_ONE_KIND } from './findings.js';
import { firstStepOf, headlineOf, type Outcome, outcomeOf } from './headline.js';
import { labelsOf } from './people.js';
import { sentence } from './sentence.js';
import { type JudgedStep, judgeSteps, type StepRow } from './step-rows.js';
import type { Step, Steps } from './steps.js';
import { PROVED } from './to-be-sure.js';

export const STEP_FINDINGS = {
  'session.step_failed': { rank: 'connection', meaning: 'A step failed, and no rule knows the cause' },
} as const satisfies FindingKinds;

export interface Diagnosis {
  readonly outcome: Outcome;
  readonly headline: string;
  readonly steps: readonly StepRow[];
  readonly findings: readonly Finding[];
  /** By id, how many more findings there were than are listed. */
  readonly omitted: Readonly<Record<string, number>>;
  /** Each kind of step that worked for anyone, with its first frame. */
  readonly working: readonly {
    readonly step: string;
    readonly frame: number;
    readonly file?: string;
    readonly count: number;
  }[];
  /** Where the capture was made, and what it can show. */
  readonly view: string;
}

const shareAny = (some: readonly string[], others: readonly string[]): boolean =>
  some.some((each) => others.includes(each));

/** A failed step is an answer even when no rule knows why it failed. */
function raiseUnexplained(steps: Steps, findings: Findings): void {
  const explained = findings.all.flatMap(({ fails }) => [...fails]);
  const failed = steps.all.flatMap((each) => [...each.steps.values()]).filter(({ state }) => state === 'failed');
  for (const step of failed.sort((a, b) => a.order - b.order)) {
    const players = labelsOf(step.parties);
    const follows = (cause: Step): boolean =>
      cause.order <= step.order && labelsOf(cause.parties).every((label) => players.includes(label));
    if (explained.some(follows)) continue;
    if (explained.length < MOST_OF_ONE_KIND * 10) explained.push(step);
    findings.raise({
      id: 'session.step_failed',
      players,
      fails: [step],
      because: step.detail ?? 'the cause does not show',
      message: `${listed(players)} could not ${step.kind.title}: ${step.detail}. No known cause fits this.`,
      advice: "Look at each player's log for that moment.",
      frames: step.frames.map((number) => ({ number })),
      toBeSure: sentence(step.kind.capture),
    });
  }
}

function certaintyOf({
  first: { toBeSure },
  players,
}: Fault): Pick<Finding, 'certainty' | 'to_be_sure' | 'capture_at'> {
  if (toBeSure === PROVED) return { certainty: 'proved' };
  if (typeof toBeSure === 'string') return { certainty: 'suggested', to_be_sure: toBeSure };
  const { text, end } = toBeSure;
  return { certainty: 'suggested', to_be_sure: text, capture_at: end === undefined ? labelsOf(players) : [end] };
}

function toFinding(fault: Fault, consequences: readonly Fault[] = []): Finding {
  const { id, message, advice, mustAct } = fault.first;
  const step = firstStepOf(fault)?.id;
  return {
    id,
    severity: fault.severity,
    message,
    advice,
    frames: fault.frames,
    players: labelsOf(fault.players),
    ...(mustAct && { who_must_act: labelsOf(mustAct) }),
    ...(step && { step }),
    ...certaintyOf(fault),
    count: fault.count,
    ...(consequences.length > 0 && { consequences: consequences.map((each) => toFinding(each)) }),
  };
}

/** Puts each symptom under the likeliest fault before it that stops one of its players. */
function fold(faults: readonly Fault[], kinds: FindingKinds): Map<Fault, Fault[]> {
  const causes = new Map<Fault, Fault[]>();
  for (const fault of faults) {
    const players = labelsOf(fault.players);
    const explains = ({ fails, first, players: affected }: Fault): boolean =>
      fails.size > 0 && first.id !== fault.first.id && shareAny(labelsOf(first.mustAct ?? affected), players);
    const cause = kinds[fault.first.id]?.isSymptom ? [...causes.keys()].find(explains) : undefined;
    if (cause) causes.get(cause)?.push(fault);
    else causes.set(fault, []);
  }
  return causes;
}

/** Notices that may be about any program's traffic. */
const OF_ANY_PROGRAM = ['ip.incomplete_datagram'];

/** What is wrong with the capture is no fault of the session, unless it left nothing to judge. */
const noticeAsFinding = ({ id, severity, message, advice, frames }: Notice, hasMessages: boolean): Finding => ({
  id,
  severity: hasMessages || OF_ANY_PROGRAM.includes(id) ? 'note' : severity,
  message: sentence(message),
  advice,
  frames,
  players: [],
  certainty: 'proved',
  count: 1,
});

function workingOf(steps: readonly JudgedStep[], titleOf: (family: string) => string): Diagnosis['working'] {
  const worked = steps.filter(({ row }) => row.state === 'worked');
  return [...groupBy(worked, ({ row }) => `${titleOf(row.family)}: ${row.title}`)].map(([step, same]) => ({
    step,
    frame: Math.min(...same.map(({ row }) => row.frames[0] ?? Number.POSITIVE_INFINITY)),
    count: same.reduce((sum, { count }) => sum + count, 0),
  }));
}

export interface Examination {
  readonly steps: ReadonlyMap<Family, Steps>;
  readonly findings: Findings;
  readonly notices: readonly Notice[];
  /** Present if the capture has no game message. */
  readonly instead: Contents | undefined;
  readonly view: string;
  /** If given, whatever concerns none of these players is left out. */
  readonly only?: readonly string[];
}

const faultIdsOf = ({ findings }: Diagnosis): string[] =>
  findings
    .flatMap((each) => [each, ...(each.consequences ?? [])])
    .filter(isFault)
    .map(({ id }) => id);

/** A player's own connections may lack what shows their fault, such as the login of the one who cannot reach them. */
export function fuller(ofOwnTraffic: Diagnosis, ofWhole: Diagnosis | undefined): Diagnosis {
  const known = faultIdsOf(ofOwnTraffic);
  return ofWhole && faultIdsOf(ofWhole).some((id) => !known.includes(id)) ? ofWhole : ofOwnTraffic;
}

/** Puts the steps and the findings of a capture together, once it has been read. */
export function conclude({ steps: byFamily, findings, notices, instead, view, only }: Examination): Diagnosis {
  for (const steps of byFamily.values()) raiseUnexplained(steps, findings);
  const isWanted = (players: readonly string[]): boolean => !only || shareAny(players, only);
  const all = findings.all.filter(({ players }) => isWanted(labelsOf(players)));
  const failedBy = new Map(all.toReversed().flatMap(({ fails, frames }) => [...fails].map((step) => [step, frames])));
  const steps = [...byFamily]
    .flatMap(([{ key }, each]) => judgeSteps(key, each, failedBy))
    .filter(({ row }) => isWanted(row.players));
  const causes = fold([...all.filter(isFault), ...all.filter((fault) => !isFault(fault))], findings.kinds);
  const rows = boundRows(steps.map(({ row }) => row));
  const caps = capNotices(findings, steps.length - rows.length);
  const replaced = new Set(all.map(({ first }) => findings.kinds[first.id]?.replaces));
  const ofTheCapture = [...notices, ...caps]
    .filter(({ id }) => !replaced.has(id))
    .map((each) => noticeAsFinding(each, !instead));
  const listedFindings = [
    ...[...causes].map(([fault, consequences]) => toFinding(fault, consequences)),
    ...ofTheCapture,
  ];
  const outcome = outcomeOf(steps);
  return {
    outcome,
    headline:
      instead && outcome === 'unknown'
        ? headlineOfContents(instead, notices, all)
        : headlineOf(outcome, steps, [...causes.keys()]),
    steps: rows,
    findings: listedFindings.sort((a, b) => Number(isFault(b)) - Number(isFault(a))),
    omitted: Object.fromEntries(findings.omitted),
    working: workingOf(steps, (key) => [...byFamily.keys()].find((family) => family.key === key)?.title ?? key),
    view,
  };
}
