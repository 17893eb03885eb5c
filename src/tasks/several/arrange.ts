import { UsageError } from '../../core/errors.js';
import { type Job, unfocused } from '../reading.js';
import { accountOf, type FileRow, rowsOf } from './account.js';
import { inTurn, JoinedSource } from './joined.js';
import { recordingsOf } from './pieces.js';
import { shareTraffic } from './sessions.js';
import { type NamedSource, Survey } from './survey.js';
import { sessionsOf, type Views } from './views.js';

export type { NamedSource };

const MOST_FILES = 1000;

/** One session's traffic: a file, the pieces of one, or several views. */
export interface Capture {
  readonly names: readonly string[];
  readonly source: JoinedSource;
  readonly views: Views;
}

/** What several files were taken for. */
export interface Arrangement {
  /** The earliest first. */
  readonly captures: readonly Capture[];
  /** The captures one after another, for a task that only lists or pools messages. */
  readonly whole: JoinedSource;
  readonly files: readonly FileRow[];
  /** The same in words. */
  readonly account: string;
}

/** Works out which files are pieces of one capture, views of one session, or unrelated. Their order plays no part. */
export async function arrange(taskJob: Job, sources: readonly NamedSource[]): Promise<Arrangement> {
  const job = unfocused(taskJob);
  if (sources.length === 0 || sources.length > MOST_FILES)
    throw new UsageError(`name from 1 to ${MOST_FILES} captures; mergecap joins more`);
  const surveys: Survey[] = [];
  for (const source of sources) surveys.push(await Survey.of(job, source));
  const originalOf = (file: Survey): Survey =>
    surveys.find(({ digest, packets }) => digest === file.digest && packets === file.packets) as Survey;
  const empty = surveys.filter(({ packets }) => packets === 0);
  const distinct = surveys.filter((file) => file.packets > 0 && originalOf(file) === file);
  const recordings = await recordingsOf(distinct.length > 0 ? distinct : empty.slice(0, 1), (one, other) =>
    shareTraffic(job, one, other),
  );
  const sessions = await sessionsOf(job, recordings);
  const captures = sessions.map((views) => {
    const files = views.recordings.flatMap(({ pieces }) => pieces);
    return { names: files.map(({ name }) => name), source: new JoinedSource(files, views.batches, job.scratch), views };
  });
  const whole =
    captures.length === 1
      ? (captures[0] as Capture).source
      : new JoinedSource(distinct, inTurn(sessions.map(({ batches }) => batches)), job.scratch);
  const files = rowsOf(surveys, sessions, originalOf);
  return { captures, whole, files, account: accountOf(files, sessions) };
}

/** Runs a task on each capture. With `--player` or `--session`, it is enough that one of them has the name. */
export async function forEachCapture<T>(
  job: Job,
  { captures, account }: Arrangement,
  task: (capture: Capture) => Promise<T>,
): Promise<{ results: T[]; account: string }> {
  const results: T[] = [];
  const refusals: { name: string; error: UsageError }[] = [];
  for (const capture of captures) {
    try {
      results.push(await task(capture));
    } catch (error) {
      if (!(error instanceof UsageError && job.setup.isFocused)) throw error;
      refusals.push({ name: capture.names[0] as string, error });
    }
  }
  if (results.length === 0)
    throw new UsageError(refusals.map(({ name, error }) => `${name}: ${error.message}`).join('\n'));
  const skipped = refusals.map(({ name }) => `${name} does not have the chosen player or session.`);
  return { results, account: [account, ...skipped].join(' ') };
}
