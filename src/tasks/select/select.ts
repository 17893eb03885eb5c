import type { Message } from '../../core/message.js';
import type { ByteSink, ByteSource } from '../io.js';
import { type Job, type Outcome, Reading } from '../reading.js';
import { Selection, type SelectionReport } from './selection.js';

export interface SelectResult {
  readonly outcome: Outcome;
  /** Undefined if the source was no capture or the job was aborted. What the sink was given is then no result. */
  readonly report: SelectionReport | undefined;
}

/** Copies the packets of the chosen messages, or else of all game traffic, unchanged into a pcapng file. */
export async function selectPackets(
  job: Job,
  source: ByteSource,
  sink: ByteSink,
  isChosen?: (message: Message) => boolean,
): Promise<SelectResult> {
  const selection = new Selection(job, isChosen !== undefined);
  const first = new Reading(job, source, selection.plan, {
    message: (message) => selection.addMessage(message, isChosen?.(message) ?? true),
    sighted: selection.addPacket,
  });
  const outcome = await first.read();
  return { outcome, report: await selection.write(first, outcome, sink) };
}
