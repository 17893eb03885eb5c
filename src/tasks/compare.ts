import { Analysis } from '../analysis/analysis.js';
import { type Contrast, contrast } from '../analysis/contrast/contrast.js';
import type { Session } from '../analysis/contrast/difference.js';
import { Profile } from '../analysis/contrast/profile.js';
import { type Relation, relate } from '../analysis/sides/comparison.js';
import type { NamedView, View } from '../analysis/sides/pairing.js';
import { FILE_LETTERS } from '../analysis/sides/paths.js';
import { type Both, type Recording, SIDES } from '../analysis/sides/recording.js';
import { FAMILIES } from '../dissectors/index.js';
import type { Listener } from '../engine/context.js';
import { type Analysed, withAnalysis } from './analyse.js';
import type { ByteSource } from './io.js';
import { type Job, Reading, type ReadingPlan } from './reading.js';
import { Recorder } from './recorder.js';

/** Analysing a shorter file whole takes less than looking at its beginning first. */
const LONG_FILE = 4 * 1024 * 1024;
const BEGINNING_PACKETS = 4096;
/** A game that names its players in its own data does so early. */
const OPENING_PACKETS = 256;

export interface CompareInput {
  readonly job: Job;
  readonly source: ByteSource;
}

type Read = Pick<Analysed, 'outcome' | 'notices'>;

/** One capture, ready to be compared. It does not keep the analysis, whose tables are large. */
export type Side = Analysed & View & Omit<Session, 'name'>;

/** The members of `Contrast` are present for different sessions. */
export interface Comparison extends Relation, Partial<Contrast> {
  readonly differences: Contrast['differences'];
}

/** What a finished analysis knows of a recording's machines. */
function viewOf(recording: Recording, { model: { connections, vantage } }: Analysis): View {
  const names = new Map<string, string | undefined>();
  const own = new Set<string>();
  for (const { src } of recording.routes) {
    names.set(src, connections.names.get(src));
    if (vantage.isAt(src)) own.add(src);
  }
  return { recording, nameAt: names.get.bind(names), isAt: own.has.bind(own), dropsPackets: vantage.dropsPackets };
}

/** Analyses a capture and records its packets, in one pass. `profile` hears each message after the analysis. */
export async function recordAnalysed(
  job: Job,
  source: ByteSource,
  analysis = new Analysis(FAMILIES),
  profile?: Profile,
): Promise<Analysed & View> {
  const recorder = new Recorder();
  const listener = withAnalysis(analysis, {
    ...recorder,
    message(message) {
      recorder.message(message);
      profile?.message(message);
    },
  });
  const outcome = await new Reading(job, source, {}, listener).read();
  return { outcome, ...analysis.finish(outcome.totals), ...viewOf(recorder.recording, analysis) };
}

/** Reads one of the two captures. */
export async function recordSide(job: Job, source: ByteSource): Promise<Side> {
  const analysis = new Analysis(FAMILIES);
  const profile = new Profile(analysis.model);
  const analysed = await recordAnalysed(job, source, analysis, profile);
  // A session that never reached its server has steps, and no message.
  const families = FAMILIES.filter(
    (each) =>
      analysis.model.familiesSeen.has(each) || analysed.diagnosis.steps.some(({ family }) => family === each.key),
  );
  return { ...analysed, profile, families };
}

/** A file without a session is neither of the same one nor of another. */
function lackOfTraffic(sides: Both<Side>): string | undefined {
  const lacks = SIDES.flatMap((index) => {
    const { families, summary } = sides[index];
    const what = summary.capture.packets === 0 ? 'packets' : 'known game traffic';
    return families.length === 0 ? `${FILE_LETTERS[index]} holds no ${what}` : [];
  });
  return lacks.length > 0 ? `Nothing to compare: ${lacks.join(', and ')}.` : undefined;
}

export function compareSides(a: Side, b: Side, relation = relate([a, b])): Comparison {
  if (relation.relation === 'same-session') return { ...relation, differences: [] };
  return {
    ...relation,
    reason: lackOfTraffic([a, b]) ?? relation.reason,
    ...contrast(
      [
        { ...a, name: 'A' },
        { ...b, name: 'B' },
      ],
      FAMILIES,
    ),
  };
}

/**
 * Reads a capture for what pairing needs: its packets, its players' names and where it was made. The analysis hears
 * only the start of each flow's game data, so its story and findings are not handed on.
 */
export async function recordView(job: Job, source: ByteSource, plan: ReadingPlan = {}): Promise<Read & NamedView> {
  const analysis = new Analysis(FAMILIES);
  const recorder = new Recorder();
  const listener: Listener = {
    ...withAnalysis(analysis, recorder),
    message(message) {
      if (!message.payload || recorder.packetsOf(message.direction) < OPENING_PACKETS) analysis.message(message);
      else analysis.model.vantage.admit(message.direction.flow);
      recorder.message(message);
    },
  };
  const outcome = await new Reading(job, source, plan, listener).read();
  const { notices, summary } = analysis.finish(outcome.totals);
  return { outcome, notices, summary: { players: summary.players }, ...viewOf(recorder.recording, analysis) };
}

/** Whether two long files begin as one session. It only chooses how they are read, and decides nothing. */
async function beginAsOneSession(inputs: Both<CompareInput>): Promise<boolean> {
  const isLong = ({ job, source }: CompareInput): boolean =>
    source.isRepeatable && (source.size ?? 0) >= LONG_FILE && !job.setup.isFocused;
  if (!inputs.every(isLong)) return false;
  const beginningOf = ({ job, source }: CompareInput): Promise<NamedView> =>
    recordView(job, source, { packetLimit: BEGINNING_PACKETS });
  return relate([await beginningOf(inputs[0]), await beginningOf(inputs[1])]).relation === 'same-session';
}

/** `accept` hears how each file's reading ended, and returns false to give up. */
export async function compareCaptures<Input extends CompareInput>(
  inputs: Both<Input>,
  accept: (read: Read, input: Input) => boolean,
): Promise<Comparison | undefined> {
  const record = (await beginAsOneSession(inputs)) ? recordView : recordSide;
  const views: (Side | NamedView)[] = [];
  for (const input of inputs) {
    const view = await record(input.job, input.source);
    if (!accept(view, input)) return undefined;
    input.job.makeRoom?.();
    views.push(view);
  }
  const relation = relate(views as [NamedView, NamedView]);
  if (relation.relation === 'same-session') return { ...relation, differences: [] };
  const sides: Side[] = [];
  for (const index of SIDES) {
    const [view, input] = [views[index] as Side | NamedView, inputs[index]];
    const side = 'profile' in view ? view : await recordSide(input.job, input.source);
    if (side.outcome.wasInterrupted && side !== view && !accept({ ...side, notices: [] }, input)) return undefined;
    sides.push(side);
  }
  return compareSides(...(sides as [Side, Side]), relation);
}
