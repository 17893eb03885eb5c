import type { Group } from '../analysis/infer/infer.js';
import { Study } from '../analysis/infer/study.js';
import type { Message } from '../core/message.js';
import { PROTOCOLS } from '../dissectors/index.js';
import type { ByteSource } from './io.js';
import { type Job, type Outcome, Reading } from './reading.js';

export interface Inference {
  readonly groups: readonly Group[];
  readonly payloads: number;
  /** Of the payloads, those that repeat an earlier one, and count once. */
  readonly copies: number;
  /** Payloads on more ports or opcodes than are studied at once. */
  readonly omitted: number;
  /** Messages that passed the filter. */
  readonly chosen: number;
  /** Payloads that were not read, since they may hold secrets. */
  readonly masked: number;
  /** The text of a layout file for these groups. */
  draftLayout(): Promise<string>;
}

/** The likely structure of the payloads of the messages that pass a display filter. */
export async function inferCapture(
  job: Job,
  source: ByteSource,
  filterText: string | undefined,
  label?: string,
): Promise<{ outcome: Outcome; inference: Inference }> {
  const { setup } = job;
  const filter = filterText === undefined ? undefined : await setup.filter(filterText, label);
  const study = new Study(PROTOCOLS);
  const counts = { chosen: 0, masked: 0 };
  function message(message: Message): void {
    study.learn(message);
    if (filter && !filter.matches(message)) return;
    counts.chosen++;
    if ((message.masksPayloads || message.payloadHoldsSecrets) && !setup.options.showSecrets) counts.masked++;
    else study.add(message);
  }
  const outcome = await new Reading(job, source, {}, { message }).read();
  const series = study.conclude();
  const { payloads, copies, omitted } = study;
  async function draftLayout(): Promise<string> {
    const { layoutDraft } = await import('../output/text/layout-draft.js');
    return layoutDraft(series, filterText, (name) => setup.registry.keys.includes(name));
  }
  const groups = series.flatMap((each) => each.groups);
  return { outcome, inference: { groups, payloads, copies, omitted, ...counts, draftLayout } };
}
