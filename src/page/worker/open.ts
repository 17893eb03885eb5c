import { CaptureError } from '../../core/errors.js';
import { grouped } from '../../core/text.js';
import { comparisonBlocks } from '../../output/view/comparison.js';
import { citedFrames } from '../../output/view/describe.js';
import type { Block, View } from '../../output/view/view.js';
import { compareSides, recordSide } from '../../tasks/compare.js';
import type { Progress } from '../../tasks/io.js';
import { LibraryJob } from '../../tasks/library.js';
import type { Job } from '../../tasks/reading.js';
import type { NamedSource } from '../../tasks/several/arrange.js';
import { viewCaptures } from '../../tasks/view.js';
import { CaptureMessages } from './capture-messages.js';
import { MOST_ROWS, Replay } from './replay.js';

/** The open questions are for researchers, and would double a player's wait for a large capture. */
const MOST_QUESTIONED_BYTES = 10_000_000;

/** Two players may both have called theirs game.pcap. */
export const namedFiles = (files: readonly File[]): { name: string; source: File }[] =>
  files.map((source, index) => {
    const isShared = files.some((other) => other !== source && other.name === source.name);
    return { name: isShared ? `${source.name} (${index + 1})` : source.name, source };
  });

async function comparisonOf(job: Job, a: NamedSource, b: NamedSource): Promise<Block[]> {
  const comparison = compareSides(await recordSide(job, a.source), await recordSide(job, b.source));
  return comparisonBlocks(comparison, [a.name, b.name]);
}

/** Gives the answer without waiting for the list of messages. Throws CaptureError for a file that is no capture. */
export async function openCaptures(
  files: readonly File[],
  onProgress: (progress: Progress) => void,
): Promise<{ view: View; messages: CaptureMessages }> {
  const job = await LibraryJob.from({ onProgress });
  const sources = job.openAll(namedFiles(files));
  const skipsQuestions = files.reduce((sum, { size }) => sum + size, 0) > MOST_QUESTIONED_BYTES;
  const { view, outcome, reading } = await viewCaptures(job, sources, { skipsQuestions });
  const [a, b] = sources;
  if (!view) throw new CaptureError(`${a?.name}: ${outcome.failure?.message}`);
  const listed = view.protocols.reduce((sum, { messages }) => sum + messages, 0);
  const leftOut = [
    listed > MOST_ROWS && `The list holds the first ${grouped(MOST_ROWS)} rows. The answer is of the whole capture.`,
    skipsQuestions && 'For the verdicts on open questions in a capture this large, run playshark questions.',
  ];
  return {
    view: {
      ...view,
      ...(a && b && sources.length === 2 && { comparison: await comparisonOf(job, a, b) }),
      leftOut: leftOut.filter(Boolean).join(' '),
    },
    messages: new CaptureMessages(job.setup, new Replay(reading, citedFrames(view), job.setup.registry)),
  };
}
