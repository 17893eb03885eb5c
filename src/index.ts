import type { Summary } from './analysis/analysis.js';
import type { Diagnosis } from './analysis/diagnosis.js';

export type { StepRow } from './analysis/step-rows.js';

import type { LiveUpdate } from './analysis/live/news.js';
import { CAVEAT, type Result } from './analysis/questions/inquiry.js';
import type { PathStats, PlayerStats, Stats } from './analysis/stats/result.js';
import { UsageError } from './core/errors.js';
import { listed } from './core/text.js';
import type { Layers } from './dissectors/types.js';
import { type RecordEnvelope, toRecord } from './output/messages/json.js';
import { pluginSource } from './output/wireshark/plugin.js';
import { type AnnotationReport, annotateCapture } from './tasks/annotate.js';
import { type Comparison, compareCaptures } from './tasks/compare.js';
import { type FollowChoice, type FollowReport, followCapture } from './tasks/follow/follow.js';
import { type InferChoice, type Inference, inferCapture } from './tasks/infer.js';
import type { ByteSink } from './tasks/io.js';
import { type CaptureSources, LibraryJob, type TaskOptions } from './tasks/library.js';
import { packetChoice, startListing } from './tasks/packets/choice.js';
import { type QuestionChoice, Questioning } from './tasks/questions.js';
import { reportCapture, reportScrubbed } from './tasks/report.js';
import { ALL_KINDS, type PersonalKind } from './tasks/scrub/identities/kinds.js';
import type { ScrubReport } from './tasks/scrub/report.js';
import { scrubCapture } from './tasks/scrub/scrub.js';
import { selectPackets } from './tasks/select/select.js';
import type { SelectionReport } from './tasks/select/selection.js';
import { analyseFiles, type OfFiles } from './tasks/several/analyse.js';
import type { CaptureSource } from './tasks/sources.js';
import { measureFiles } from './tasks/stats/several.js';
import { watchCapture } from './tasks/watch.js';

export type { Difference } from './analysis/contrast/difference.js';
export type { Finding } from './analysis/findings.js';
export { CaptureError, OutputError, UsageError } from './core/errors.js';
export type { FileFrame } from './core/file-frame.js';
export type { Expert } from './core/message.js';
export type { Notice } from './core/notice.js';
export type { DecodeAs } from './engine/catalog.js';
export type { Progress } from './tasks/io.js';
export type { FileRow } from './tasks/several/account.js';
export type {
  AnnotationReport,
  ByteSink,
  CaptureSource,
  CaptureSources,
  Comparison,
  Diagnosis,
  FollowReport,
  Inference,
  Layers,
  LiveUpdate,
  OfFiles,
  PathStats,
  PersonalKind,
  PlayerStats,
  Result as QuestionResult,
  ScrubReport,
  SelectionReport,
  Stats,
  Summary,
  TaskOptions,
};

/** One message, as `-T ndjson` prints it. A layer of a message with an expert error may lack fields. */
export type CaptureRecord = RecordEnvelope & Partial<Layers> & Record<string, unknown>;

export interface ReadOptions extends TaskOptions {
  /** A display filter, as with `-Y`. */
  readonly filter?: string;
}

export interface InferOptions extends TaskOptions, InferChoice {}

export interface RecordOptions extends ReadOptions {
  /** As `--packets`: also a record for each packet of a game's flow that completes no message. */
  readonly packets?: boolean;
}

export interface QuestionsOptions extends TaskOptions, QuestionChoice {}

export interface FollowOptions extends TaskOptions, FollowChoice {}

export interface ScrubOptions extends Omit<TaskOptions, 'showSecrets'> {
  /** The kinds that get no stand-ins. */
  readonly keep?: readonly PersonalKind[];
  /** True unless it is false. A game's own payloads may hold anything, so keep them only for someone trusted. */
  readonly blankPayloads?: boolean;
}

export interface ReportOptions extends TaskOptions {
  /** The page's heading, usually the capture's name. */
  readonly title?: string;
  /** Make it from a scrubbed copy, so that it is fit to post. `showSecrets` then shows only stand-ins. */
  readonly scrub?: boolean;
}

/**
 * A capture's records, read as they are asked for. Throws UsageError for a wrong filter or layout,
 * and CaptureError for a damaged capture, after the records that came before the damage.
 */
export async function* readRecords(
  source: CaptureSources,
  options: RecordOptions = {},
): AsyncGenerator<CaptureRecord, void> {
  const job = await LibraryJob.from(options);
  const filter = await job.setup.filter(options.filter ?? '', 'filter', true);
  const ready: CaptureRecord[] = [];
  try {
    const { reading, conclude } = await startListing(
      job,
      await job.openAsOne(source),
      packetChoice(options.packets, filter),
      {},
      { message: (message) => filter.matches(message) && ready.push(toRecord(message)) },
    );
    for await (const outcome of reading.chunkByChunk()) {
      for (const record of ready.splice(0)) {
        job.signal?.throwIfAborted();
        yield record;
      }
      if (outcome) job.conclude(conclude(outcome));
    }
  } finally {
    job.close();
  }
}

/** Who played, in which sessions, and what happened: `summary -T json`. */
export const summarize = (source: CaptureSources, options: TaskOptions = {}): Promise<OfFiles<Summary>> =>
  LibraryJob.run(options, async (job) => {
    const { outcome, summary, notices } = await analyseFiles(job, job.openAll(source));
    job.conclude(outcome, notices);
    return summary;
  });

/** What went wrong, likeliest cause first: `diagnose -T json`. */
export const diagnose = (source: CaptureSources, options: TaskOptions = {}): Promise<OfFiles<Diagnosis>> =>
  LibraryJob.run(options, async (job) => {
    const { outcome, diagnosis, notices } = await analyseFiles(job, job.openAll(source));
    job.conclude(outcome, notices);
    return diagnosis;
  });

/** What was lost between two captures of one session, or where two sessions part: `compare -T json`. */
export const compare = (a: CaptureSource, b: CaptureSource, options: TaskOptions = {}): Promise<Comparison> =>
  LibraryJob.run(options, async (job) => {
    const inputs = [
      { job, source: job.open(a) },
      { job, source: job.open(b) },
    ] as const;
    // `conclude` throws where the command would give up, so there is always a result.
    return (await compareCaptures(inputs, ({ outcome, notices }) => {
      job.conclude(outcome, notices);
      return true;
    })) as Comparison;
  });

/** `diagnose` for a live stream: `onUpdate` hears of steps and faults as they become known. End the stream for the whole. */
export const watch = (
  source: CaptureSource,
  onUpdate: (update: LiveUpdate) => void | Promise<void>,
  options: Omit<TaskOptions, 'player' | 'session'> = {},
): Promise<Diagnosis> =>
  LibraryJob.run(options, async (job) => {
    if (job.setup.isFocused) throw new UsageError('watch cannot choose a player or a session; use diagnose');
    const { outcome, diagnosis, notices } = await watchCapture(job, job.open(source), onUpdate);
    job.conclude(outcome, notices);
    return diagnosis;
  });

/** Who lags, and who sends how much: `stats -T json`. */
export const stats = (source: CaptureSources, options: TaskOptions = {}): Promise<OfFiles<Stats>> =>
  LibraryJob.run(options, async (job) => {
    const measured = await measureFiles(job, job.openAll(source));
    job.conclude(measured.outcome, measured.notices);
    return measured.stats;
  });

/** What captures, given by name, say together about the protocols' open questions: `questions -T json`. */
export const questions = (
  sources: Readonly<Record<string, CaptureSource>>,
  options: QuestionsOptions = {},
): Promise<{ questions: Result[]; caveat: string }> =>
  LibraryJob.run(options, async (job) => {
    // A path or bytes would pass for a table of characters or numbers.
    if (Object.prototype.toString.call(sources) !== '[object Object]' || Symbol.asyncIterator in sources)
      throw new UsageError("questions takes captures by name, as in { 'game.pcap': bytes }");
    const questioning = await Questioning.from(options, job.setup);
    for (const [name, source] of Object.entries(sources)) {
      const { outcome, notices } = await questioning.ask(job, job.open(source), name);
      job.conclude(outcome, notices);
    }
    return { questions: questioning.results(), caveat: CAVEAT };
  });

/** The likely structure of a game's undecoded payloads: `infer -T json`, with what was left out and a draft layout. */
export const infer = (source: CaptureSources, options: InferOptions = {}): Promise<Inference> =>
  LibraryJob.run(options, async (job) => {
    const { outcome, inference } = await inferCapture(job, job.openAll(source), options, 'filter');
    job.conclude(outcome);
    return inference;
  });

/** Writes the payloads of the messages that pass the filter, by conversation. The report has each stream's gaps. */
export const follow = (source: CaptureSources, sink: ByteSink, options: FollowOptions = {}): Promise<FollowReport> =>
  LibraryJob.run(options, async (job) => {
    const { outcome, report } = await followCapture(job, await job.openAsOne(source), sink, options);
    job.conclude(outcome);
    return report;
  });

/** Writes the HTML report, as UTF-8. */
export const report = (source: CaptureSources, sink: ByteSink, options: ReportOptions = {}): Promise<void> =>
  LibraryJob.run(options, async (job) => {
    const { outcome, notices } = options.scrub
      ? await reportScrubbed(job, await job.openAsOne(source), sink, options.title)
      : await reportCapture(job, job.openAll(source), sink, {
          title: options.title ?? (Array.isArray(source) ? undefined : 'capture'),
        });
    job.conclude(outcome, notices);
  });

/** Copies the packets of the messages that pass the filter, or else of all game traffic, unchanged as pcapng. */
export const select = (source: CaptureSources, sink: ByteSink, options: ReadOptions = {}): Promise<SelectionReport> =>
  LibraryJob.run(options, async (job) => {
    const filter = options.filter === undefined ? undefined : await job.setup.filter(options.filter, 'filter');
    const { outcome, report } = await selectPackets(job, await job.openAsOne(source), sink, filter?.matches);
    job.conclude(outcome);
    return report as SelectionReport;
  });

/** Writes a pcapng copy that holds only what is known to be harmless. The sink gets it only once it has been checked. */
export const scrub = (source: CaptureSources, sink: ByteSink, options: ScrubOptions = {}): Promise<ScrubReport> =>
  LibraryJob.run({ ...options, showSecrets: true }, async (job) => {
    const { keep: kept, blankPayloads } = options;
    const unknown = kept?.find((kind) => !ALL_KINDS.includes(kind));
    if (unknown !== undefined)
      throw new UsageError(`keep: there is no kind "${unknown}"; there are ${listed(ALL_KINDS)}`);
    const { outcome, report } = await scrubCapture(job, await job.openAsOne(source), sink, {
      kept,
      blanksPayloads: blankPayloads !== false,
    });
    job.conclude(outcome);
    return report as ScrubReport;
  });

/** Copies a capture as pcapng, with the trees and findings in its comments. The packets still hold their secrets. */
export const annotate = (source: CaptureSource, sink: ByteSink, options: TaskOptions = {}): Promise<AnnotationReport> =>
  LibraryJob.run(options, async (job) => {
    const { outcome, notices, report } = await annotateCapture(job, job.open(source), sink);
    job.conclude(outcome, notices);
    return report as AnnotationReport;
  });

/** The Lua plugin with which Wireshark shows what `annotate` wrote. */
export const plugin = async (options: TaskOptions = {}): Promise<string> =>
  pluginSource((await LibraryJob.from(options)).setup.registry);
