import { pageFile } from '#platform';
import type { Notice } from '../core/notice.js';
import { KeptMessages } from '../output/html/kept-messages.js';
import { reportPage } from '../output/html/report.js';
import { scrubWarnings } from '../output/text/scrub.js';
import { citedFrames } from '../output/view/describe.js';
import { embeddedFields } from '../output/view/embedded.js';
import type { View } from '../output/view/view.js';
import { type ByteSink, type ByteSource, sourceOfScratch } from './io.js';
import { type Job, type Outcome, type Reading, unfocused } from './reading.js';
import { scrubCapture } from './scrub/scrub.js';
import { Setup } from './setup.js';
import type { NamedSource } from './several/arrange.js';
import { viewCaptures } from './view.js';

const SCRUBBED_TITLE = 'A scrubbed capture';
const SCRUBBED_PRIVACY =
  "This page was made from a scrubbed copy. Names, chat, addresses and secrets are stand-ins, and a game's own payloads are blank. Times, ports, sizes, group names, product codes and numeric ids are as captured.";

export interface Reported {
  readonly outcome: Outcome;
  readonly notices: readonly Notice[];
  readonly isWritten: boolean;
}

/** Writes the HTML report: one pass for the conclusions, and one for the messages behind them. */
export async function reportCapture(
  job: Job,
  sources: readonly NamedSource[],
  sink: ByteSink,
  wording: Partial<Pick<View, 'title' | 'damage' | 'readAs' | 'privacy'>> = {},
): Promise<Reported> {
  const { view, reading, outcome, notices } = await viewCaptures(job, sources, { title: wording.title });
  if (!view) return { outcome, notices, isWritten: false };
  const { registry, options } = job.setup;
  const kept = new KeptMessages({ registry, nameOf: (mac) => second.engine.nameOf(mac) }, citedFrames(view));
  const second: Reading = reading.again(
    { trace: true },
    { message: kept.message, event: kept.event, wantsEachPacketOnce: true },
  );
  if ((await second.read()).wasInterrupted) return { outcome, notices, isWritten: false };
  const page = reportPage({
    view: { ...view, ...wording, title: view.title, leftOut: kept.leftOut },
    showsSecrets: options.showSecrets === true,
    fields: embeddedFields(registry),
    messages: kept.json,
    script: await pageFile('report.js'),
    style: await pageFile('viewer.css'),
  });
  for (const part of page) {
    sink.write(Buffer.from(part));
    await sink.drain?.();
  }
  return { outcome, notices, isWritten: true };
}

/** The report of a scrubbed copy. Nothing of the original reaches it but through that copy, not even a file's name. */
export async function reportScrubbed(
  job: Job,
  source: ByteSource,
  sink: ByteSink,
  title = SCRUBBED_TITLE,
): Promise<Reported> {
  const copy = job.scratch();
  const setup = await Setup.from({ ...job.setup.options, showSecrets: true });
  const { outcome, report } = await scrubCapture({ ...unfocused(job), setup }, source, {
    write: (bytes) => copy.append(Buffer.from(bytes)),
  });
  const { notices } = outcome.totals;
  if (!report) return { outcome, notices, isWritten: false };
  const remarks = scrubWarnings(report).map((warning) => `Scrubbing changed the story: ${warning}.`);
  if (job.setup.isFocused) remarks.push("Only some players' traffic was read, so nothing here judges the others.");
  const { isWritten } = await reportCapture(unfocused(job), [{ name: title, source: sourceOfScratch(copy) }], sink, {
    title,
    damage: outcome.failure && 'the original is cut short or damaged',
    readAs: remarks.join(' '),
    privacy: SCRUBBED_PRIVACY,
  });
  return { outcome, notices, isWritten };
}
