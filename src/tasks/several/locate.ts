import type { Summary } from '../../analysis/analysis.js';
import type { Diagnosis } from '../../analysis/diagnosis.js';
import type { Finding } from '../../analysis/findings.js';
import type { FileFrame } from '../../core/file-frame.js';
import type { Notice } from '../../core/notice.js';
import type { JoinedSource } from './joined.js';

type Framed = { readonly frames: readonly number[]; readonly evidence?: readonly FileFrame[] };

/** Gives a frame of a joined capture its file, and the number that the result shows for it. */
export type Locator = (frame: number) => { readonly origin: FileFrame; readonly shown: number } | undefined;

function withEvidence<T extends Framed>(item: T, locate: Locator): T {
  if (item.evidence) return item;
  const places = item.frames.flatMap((frame) => locate(frame) ?? []);
  return { ...item, frames: places.map(({ shown }) => shown), evidence: places.map(({ origin }) => origin) };
}

function withFile<T extends { readonly frame: number }>(item: T, locate: Locator): T {
  const place = locate(item.frame);
  return place ? { ...item, frame: place.shown, file: place.origin.file } : item;
}

function locateFinding(finding: Finding, locate: Locator): Finding {
  const consequences = finding.consequences?.map((each) => locateFinding(each, locate));
  return { ...withEvidence(finding, locate), ...(consequences && { consequences }) };
}

export const locateDiagnosis = (diagnosis: Diagnosis, locate: Locator): Diagnosis => ({
  ...diagnosis,
  steps: diagnosis.steps.map((step) => withEvidence(step, locate)),
  findings: diagnosis.findings.map((finding) => locateFinding(finding, locate)),
  working: diagnosis.working.map((each) => withFile(each, locate)),
});

export const locateSummary = (summary: Summary, locate: Locator): Summary => ({
  ...summary,
  timeline: summary.timeline.map((event) => withFile(event, locate)),
});

export const locateNotices = (notices: readonly Notice[], locate: Locator): Notice[] =>
  notices.map((notice) => withEvidence(notice, locate));

/** Shows each frame by its own file's number. */
export const inOwnFile =
  (source: JoinedSource): Locator =>
  (frame) => {
    const origin = source.originOf(frame);
    return origin && { origin, shown: origin.frame };
  };
