import { isFault } from '../../analysis/findings.js';
import { diagnosisMarkdown } from '../../output/text/markdown.js';
import { scrubChanges, scrubWarnings } from '../../output/text/scrub.js';
import { analyseCapture } from '../../tasks/analyse.js';
import type { Progress } from '../../tasks/io.js';
import { LibraryJob } from '../../tasks/library.js';
import { scrubCapture } from '../../tasks/scrub/scrub.js';
import type { Scrubbed } from './contract.js';
import { namedFiles } from './open.js';

/** `scrub` with its defaults. The Markdown is made from the copy, so it can hold nothing that the copy lacks. */
export async function scrubCaptures(
  files: readonly File[],
  onProgress: (progress: Progress) => void,
): Promise<Scrubbed> {
  const parts: Blob[] = [];
  const sink = { write: (bytes: Uint8Array) => parts.push(new Blob([bytes as Uint8Array<ArrayBuffer>])) };
  const { outcome, report } = await LibraryJob.run({ onProgress, showSecrets: true }, async (job) =>
    scrubCapture(job, await job.openAsOne(namedFiles(files)), sink),
  );
  if (!report) throw outcome.failure;
  const copy = new Blob(parts, { type: 'application/octet-stream' });
  const { diagnosis } = await LibraryJob.run({ onProgress }, (job) => analyseCapture(job, job.open(copy)));
  const damage = outcome.failure ? [`the capture was read only in part: ${outcome.failure.message}`] : [];
  const warnings = [...damage, ...scrubWarnings(report)];
  return {
    copy,
    changes: scrubChanges(report),
    warnings,
    markdown: diagnosisMarkdown(diagnosis, outcome.failure !== undefined),
    faults: diagnosis.findings.filter(isFault).map(({ id }) => id),
  };
}
