import type { Summary } from '../../analysis/analysis.js';
import type { Diagnosis } from '../../analysis/diagnosis.js';
import { CaptureError } from '../../core/errors.js';
import type { Notice } from '../../core/notice.js';
import { type Analysed, analyseCapture } from '../analyse.js';
import type { Job, Outcome } from '../reading.js';
import type { FileRow } from './account.js';
import { type Arrangement, arrange, forEachCapture, type NamedSource } from './arrange.js';
import { combineDiagnoses, combineSummaries } from './combine.js';
import { inOwnFile, type Locator, locateDiagnosis, locateNotices, locateSummary } from './locate.js';

/** A result, with what it gains when it is of several files. */
export type OfFiles<T> = T & {
  /** What the files were taken for, in words. */
  readonly read_as?: string;
  readonly files?: readonly FileRow[];
  /** Of unrelated sessions: the result of each on its own. */
  readonly captures?: readonly (T & { readonly files: readonly string[] })[];
};

export interface AnalysedFiles {
  readonly outcome: Outcome;
  readonly notices: readonly Notice[];
  readonly summary: OfFiles<Summary>;
  readonly diagnosis: OfFiles<Diagnosis>;
}

/** How the passes over an arrangement's captures ended, as one. Damage to one file refuses nothing. */
export function combineOutcomes(outcomes: readonly Outcome[]): Outcome {
  const damage = outcomes.flatMap(({ failure }) => failure?.message ?? []);
  const first = outcomes[0] as Outcome;
  return {
    totals: first.totals,
    failure: damage.length > 0 ? new CaptureError(damage.join('; ')) : undefined,
    wasRefused: false,
    wasInterrupted: outcomes.some(({ wasInterrupted }) => wasInterrupted),
    silence: outcomes.every(({ silence }) => silence) ? first.silence : undefined,
  };
}

/** With `isNumberedThrough`, `frames` are those of the arrangement's whole, as a listing of it has them. */
export async function analyseArrangement(
  job: Job,
  arrangement: Arrangement,
  isNumberedThrough = false,
): Promise<AnalysedFiles> {
  const { captures, files } = arrangement;
  const { results: parts, account } = await forEachCapture(job, arrangement, async (capture) => {
    const { names, source, views } = capture;
    const { outcome, summary, diagnosis, notices } = await analyseCapture(job, source);
    const framesBefore = captures
      .slice(0, captures.indexOf(capture))
      .reduce((sum, each) => sum + each.source.frames, 0);
    const locate: Locator = (frame) => {
      const place = inOwnFile(source)(frame);
      return place && isNumberedThrough ? { ...place, shown: framesBefore + frame } : place;
    };
    return {
      files: names,
      outcome,
      summary: locateSummary(summary, locate),
      diagnosis: views.judge(locateDiagnosis(diagnosis, locate), {
        showsOwnNumbers: !isNumberedThrough,
        isFocused: job.setup.isFocused,
      }),
      notices: locateNotices(notices, locate),
    };
  });
  function whole<T>(
    pick: (part: Analysed) => T,
    combine: (each: (T & { files: readonly string[] })[]) => T,
  ): OfFiles<T> {
    const each = parts.map((part) => ({ files: part.files, ...pick(part) }));
    const told = { read_as: account, files };
    return parts.length === 1
      ? { ...pick(parts[0] as Analysed), ...told }
      : { ...combine(each), ...told, captures: each };
  }
  return {
    outcome: combineOutcomes(parts.map(({ outcome }) => outcome)),
    notices: parts.flatMap(({ notices }) => notices),
    summary: whole(({ summary }) => summary, combineSummaries),
    diagnosis: whole(({ diagnosis }) => diagnosis, combineDiagnoses),
  };
}

/** The summary and the diagnosis of one file or several. */
export async function analyseFiles(job: Job, sources: readonly NamedSource[]): Promise<AnalysedFiles> {
  if (sources.length === 1) return analyseCapture(job, (sources[0] as NamedSource).source);
  return analyseArrangement(job, await arrange(job, sources));
}
