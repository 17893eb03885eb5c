import { Analysis } from '../analysis/analysis.js';
import { type Relation, relate } from '../analysis/sides/comparison.js';
import type { View } from '../analysis/sides/pairing.js';
import type { Recording } from '../analysis/sides/recording.js';
import { FAMILIES } from '../dissectors/index.js';
import { type Analysed, withAnalysis } from './analyse.js';
import type { ByteSource } from './io.js';
import { type Job, Reading } from './reading.js';
import { Recorder } from './recorder.js';

/** One capture, ready to be compared. It does not keep the analysis, whose tables are large. */
export type Side = Analysed & View;

export interface Comparison extends Relation {
  readonly differences: readonly never[];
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
  const outcome = await new Reading(job, source, {}, withAnalysis(analysis, recorder)).read();
  return { outcome, ...analysis.finish(outcome.totals), ...viewOf(recorder.recording, analysis) };
}

export const compareSides = (a: Side, b: Side): Comparison => ({ ...relate([a, b]), differences: [] });
