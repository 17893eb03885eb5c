import { Analysis } from '../analysis/analysis.js';
import type { Model } from '../analysis/model.js';
import { FAMILIES } from '../dissectors/index.js';
import type { Listener } from '../engine/context.js';
import type { ByteSource } from './io.js';
import { type Job, type Outcome, Reading } from './reading.js';

export type Analysed = ReturnType<Analysis['finish']> & { readonly outcome: Outcome };

/** One listener for a pass that also feeds an analysis, which hears everything first. */
export const withAnalysis = (analysis: Analysis | Model, listener: Listener): Listener => ({
  ...listener,
  wantsEachPacketOnce: analysis.wantsEachPacketOnce,
  message(message) {
    analysis.message(message);
    listener.message(message);
  },
  event(event) {
    analysis.event(event);
    listener.event?.(event);
  },
  sighted(sighting, packet) {
    analysis.sighted(sighting, packet);
    listener.sighted?.(sighting, packet);
  },
});

/** The summary and the diagnosis of a capture, in one pass. */
export async function analyseCapture(job: Job, source: ByteSource): Promise<Analysed> {
  const analysis = new Analysis(FAMILIES);
  const outcome = await new Reading(job, source, {}, analysis).read();
  return { outcome, ...analysis.finish(outcome.totals) };
}
