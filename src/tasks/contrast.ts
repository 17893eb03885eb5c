import { Analysis } from '../analysis/analysis.js';
import { type Contrast, contrast } from '../analysis/contrast/contrast.js';
import type { Pair, Session, SideName } from '../analysis/contrast/difference.js';
import { Profile } from '../analysis/contrast/profile.js';
import { FAMILIES } from '../dissectors/index.js';
import { withAnalysis } from './analyse.js';
import type { ByteSource } from './io.js';
import { type Job, type Outcome, Reading } from './reading.js';

async function readSession(job: Job, source: ByteSource, name: SideName): Promise<Session & { outcome: Outcome }> {
  const analysis = new Analysis(FAMILIES);
  const profile = new Profile(analysis.model);
  const outcome = await new Reading(job, source, {}, withAnalysis(analysis, { message: profile.message })).read();
  const { diagnosis } = analysis.finish(outcome.totals);
  // A session that never reached its server has steps, and no message.
  const families = FAMILIES.filter(
    (each) => analysis.model.familiesSeen.has(each) || diagnosis.steps.some(({ family }) => family === each.key),
  );
  return { name, families, diagnosis, profile, outcome };
}

/** Where two different sessions part, and what else differs. It reads each capture once. */
export async function contrastCaptures(
  job: Job,
  [first, second]: Pair<ByteSource>,
): Promise<{ contrast: Contrast; outcomes: Pair<Outcome> }> {
  const a = await readSession(job, first, 'A');
  const b = await readSession(job, second, 'B');
  return { contrast: contrast([a, b], FAMILIES), outcomes: [a.outcome, b.outcome] };
}
