import { Analysis } from '../../analysis/analysis.js';
import type { Stats } from '../../analysis/stats/result.js';
import type { Notice } from '../../core/notice.js';
import { FAMILIES } from '../../dissectors/index.js';
import { withAnalysis } from '../analyse.js';
import type { ByteSource } from '../io.js';
import { type Job, type Outcome, Reading } from '../reading.js';
import { Meter } from './meter.js';

export interface Measured {
  readonly outcome: Outcome;
  readonly stats: Stats;
  readonly notices: Notice[];
}

/** Who lags, and who sends how much, in one pass. */
export async function measureCapture(job: Job, source: ByteSource): Promise<Measured> {
  const analysis = new Analysis(FAMILIES);
  const meter = new Meter(analysis.model, job.scratch());
  const outcome = await new Reading(job, source, {}, withAnalysis(analysis, meter.listener)).read();
  const { summary, diagnosis, notices } = analysis.finish(outcome.totals);
  return { outcome, notices, stats: meter.finish(summary, diagnosis.view) };
}
