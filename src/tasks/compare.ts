import { Analysis } from '../analysis/analysis.js';
import { type Contrast, contrast } from '../analysis/contrast/contrast.js';
import type { Session } from '../analysis/contrast/difference.js';
import { Profile } from '../analysis/contrast/profile.js';
import { type Relation, relate } from '../analysis/sides/comparison.js';
import type { View } from '../analysis/sides/pairing.js';
import type { Recording } from '../analysis/sides/recording.js';
import { FAMILIES } from '../dissectors/index.js';
import { type Analysed, withAnalysis } from './analyse.js';
import type { ByteSource } from './io.js';
import { type Job, Reading } from './reading.js';
import { Recorder } from './recorder.js';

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

/** Reads one of the two captures, in one pass. */
export async function recordSide(job: Job, source: ByteSource): Promise<Side> {
  const analysis = new Analysis(FAMILIES);
  const recorder = new Recorder();
  const profile = new Profile(analysis.model);
  const listener = withAnalysis(analysis, {
    ...recorder,
    message(message) {
      recorder.message(message);
      profile.message(message);
    },
  });
  const outcome = await new Reading(job, source, {}, listener).read();
  const analysed = analysis.finish(outcome.totals);
  // A session that never reached its server has steps, and no message.
  const families = FAMILIES.filter(
    (each) =>
      analysis.model.familiesSeen.has(each) || analysed.diagnosis.steps.some(({ family }) => family === each.key),
  );
  return { outcome, ...analysed, ...viewOf(recorder.recording, analysis), profile, families };
}

export function compareSides(a: Side, b: Side): Comparison {
  const relation = relate([a, b]);
  if (relation.relation === 'same-session') return { ...relation, differences: [] };
  return {
    ...relation,
    ...contrast(
      [
        { ...a, name: 'A' },
        { ...b, name: 'B' },
      ],
      FAMILIES,
    ),
  };
}
