import { Analysis } from '../analysis/analysis.js';
import { Inquiry, testedQuestionsOf } from '../analysis/questions/inquiry.js';
import { listed } from '../core/text.js';
import { FAMILIES, PROTOCOLS } from '../dissectors/index.js';
import type { Listener } from '../engine/context.js';
import { type Conclusions, describe } from '../output/view/describe.js';
import { Overview } from '../output/view/overview.js';
import type { View } from '../output/view/view.js';
import { type Analysed, withAnalysis } from './analyse.js';
import type { ByteSource } from './io.js';
import { type Job, Reading } from './reading.js';
import { type AnalysedFiles, analyseArrangement } from './several/analyse.js';
import { arrange, type NamedSource } from './several/arrange.js';
import { Meter } from './stats/meter.js';
import { measureFiles } from './stats/several.js';

export interface Viewed extends AnalysedFiles {
  /** Undefined if the source was no capture, or the task was interrupted. */
  readonly view: View | undefined;
  /** Its `again` reads the frames that the view numbers. With `wantsEachPacketOnce`, the counts agree too. */
  readonly reading: Reading;
}

export interface ViewOptions {
  readonly title?: string | undefined;
  /** Gives no verdicts, which take half the time of a large capture. */
  readonly skipsQuestions?: boolean;
  /** Also hears the pass over the frames that the view numbers, which is not traced. */
  readonly listener?: Pick<Listener, 'message' | 'event'>;
}

/** Past these, measuring every player takes much memory, for plots that show only a few. */
const MOST_MEASURED = { players: 100, flows: 100_000, loginAddresses: 1000 };
const UNMEASURED = {
  headline: 'There are too many players or flows to plot; playshark stats measures them.',
  players: [],
};

type Examined = Analysed & Pick<Conclusions, 'results' | 'cast' | 'firstFrames' | 'traffic' | 'stats'>;

/** A function of its own, so that the model is garbage by the next pass. */
async function examine(
  job: Job,
  source: ByteSource,
  { title = '', listener, skipsQuestions }: ViewOptions,
): Promise<Examined & { reading: Reading }> {
  const [analysis, inquiry] = [new Analysis(FAMILIES), new Inquiry(skipsQuestions ? [] : testedQuestionsOf(FAMILIES))];
  inquiry.watch(analysis.model, title);
  const [overview, meter] = [new Overview(analysis.model), new Meter(analysis.model, job.scratch())];
  let isCrowded = false;
  const loginAddresses = new Set<string>();
  analysis.model.connections.on('talked', ({ service, address }) => {
    if (service.use === 'login') isCrowded ||= loginAddresses.add(address).size > MOST_MEASURED.loginAddresses;
  });
  const hearing = withAnalysis(analysis, {
    sighted(sighting, packet) {
      isCrowded ||= (sighting.direction?.flow.stream ?? 0) > MOST_MEASURED.flows;
      if (isCrowded) meter.abandon();
      else meter.listener.sighted?.(sighting, packet);
    },
    message(message) {
      inquiry.message(message);
      meter.listener.message(message);
      overview.message(message);
      listener?.message(message);
    },
    event(event) {
      meter.listener.event?.(event);
      listener?.event?.(event);
    },
  });
  const reading = new Reading(job, source, { isRereadable: true }, hearing);
  const outcome = await reading.read();
  const analysed = analysis.finish(outcome.totals);
  const { summary, diagnosis } = analysed;
  return {
    reading,
    outcome,
    ...analysed,
    results: outcome.wasInterrupted ? [] : inquiry.results(),
    cast: overview.cast(summary.players),
    firstFrames: overview.firstFrames,
    traffic: overview.traffic(summary.capture.duration),
    stats:
      isCrowded || summary.players.length > MOST_MEASURED.players ? UNMEASURED : meter.finish(summary, diagnosis.view),
  };
}

/** All that the viewer shows of one file or several, but for the messages. One file takes one pass. */
export async function viewCaptures(
  job: Job,
  sources: readonly NamedSource[],
  options: ViewOptions = {},
): Promise<Viewed> {
  const names = sources.map(({ name }) => name);
  const title = options.title ?? listed(names, 3);
  const arrangement = sources.length === 1 ? undefined : await arrange(job, sources);
  const whole = await examine(job, arrangement?.whole ?? (sources[0] as NamedSource).source, { ...options, title });
  const { outcome, summary, diagnosis, notices } = arrangement
    ? await analyseArrangement(job, arrangement, true)
    : whole;
  const viewed = { outcome, summary, diagnosis, notices, reading: whole.reading };
  if (outcome.wasRefused || outcome.wasInterrupted) return { ...viewed, view: undefined };
  // A round trip is from one capture point, so several files are measured apart, if they can be read again.
  const canMeasureApart = arrangement && sources.every(({ source }) => source.isRepeatable);
  const apart = canMeasureApart ? (await measureFiles(job, sources)).stats : undefined;
  const view = describe({
    ...whole,
    summary,
    diagnosis,
    title,
    stats: arrangement ? apart : whole.stats,
    damage: outcome.failure?.message,
    builtIn: PROTOCOLS.map(({ key }) => key),
    showsSecrets: job.setup.options.showSecrets === true,
  });
  return { ...viewed, view };
}
