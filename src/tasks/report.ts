import { pageFile } from '#platform';
import { Analysis } from '../analysis/analysis.js';
import { Inquiry, type Result, testedQuestionsOf } from '../analysis/questions/inquiry.js';
import type { Notice } from '../core/notice.js';
import { listed } from '../core/text.js';
import { FAMILIES } from '../dissectors/index.js';
import { Report } from '../output/html/report.js';
import type { Analysed } from './analyse.js';
import type { ByteSink, ByteSource } from './io.js';
import { withInquiry } from './questions.js';
import { type Job, type Outcome, Reading } from './reading.js';
import { analyseArrangement } from './several/analyse.js';
import { arrange, type NamedSource } from './several/arrange.js';

export interface Reported {
  readonly outcome: Outcome;
  readonly notices: readonly Notice[];
  readonly isWritten: boolean;
}

/** A browser hashes a script with its line ends made LF, whatever a checkout on Windows has. */
const pageSource = async (name: string): Promise<string> => (await pageFile(name)).replaceAll('\r', '');

/** A function of its own, so that the model is garbage by the second pass. */
async function examine(
  job: Job,
  source: ByteSource,
  name: string,
): Promise<Analysed & { first: Reading; results: Result[] }> {
  const [analysis, inquiry] = [new Analysis(FAMILIES), new Inquiry(testedQuestionsOf(FAMILIES))];
  inquiry.watch(analysis.model, name);
  const first = new Reading(job, source, { isRereadable: true }, withInquiry(analysis, inquiry));
  const outcome = await first.read();
  return {
    first,
    outcome,
    ...analysis.finish(outcome.totals),
    results: outcome.wasInterrupted ? [] : inquiry.results(),
  };
}

/** Writes the HTML report: one pass for the conclusions, and one for the messages behind them. */
export async function reportCapture(
  job: Job,
  sources: readonly NamedSource[],
  sink: ByteSink,
  title = listed(
    sources.map(({ name }) => name),
    3,
  ),
): Promise<Reported> {
  const arrangement = sources.length === 1 ? undefined : await arrange(job, sources);
  const { first, results, ...whole } = await examine(
    job,
    arrangement?.whole ?? (sources[0] as NamedSource).source,
    title,
  );
  const { outcome, summary, diagnosis, notices } = arrangement
    ? await analyseArrangement(job, arrangement, true)
    : whole;
  if (outcome.wasRefused || outcome.wasInterrupted) return { outcome, notices, isWritten: false };
  const report = new Report(summary, diagnosis, results, {
    registry: job.setup.registry,
    nameOf: (mac) => second.engine.nameOf(mac),
  });
  const second: Reading = first.again({ trace: true }, report);
  if ((await second.read()).wasInterrupted) return { outcome, notices, isWritten: false };
  const page = report.page({
    title,
    script: await pageSource('report.js'),
    style: await pageSource('viewer.css'),
    showsSecrets: job.setup.options.showSecrets === true,
    damage: outcome.failure?.message,
  });
  for (const part of page) {
    sink.write(Buffer.from(part));
    await sink.drain?.();
  }
  return { outcome, notices, isWritten: true };
}
