import { Analysis } from '../analysis/analysis.js';
import { FAMILIES } from '../dissectors/index.js';
import type { ByteSource } from './io.js';
import { type Job, type Outcome, Reading } from './reading.js';

export type Analysed = ReturnType<Analysis['finish']> & { readonly outcome: Outcome };

/** The summary and the diagnosis of a capture, in one pass. */
export async function analyseCapture(job: Job, source: ByteSource): Promise<Analysed> {
  const analysis = new Analysis(FAMILIES);
  const outcome = await new Reading(job, source, {}, analysis).read();
  return { outcome, ...analysis.finish(outcome.totals) };
}
