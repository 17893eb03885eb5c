import type { Listener } from '../../engine/context.js';
import type { Filter } from '../../filter/filter.js';
import { impliesPackets, PAYLOAD_FIELDS } from '../../schema/packet-fields.js';
import type { ByteSource } from '../io.js';
import { type Job, Reading, type ReadingPlan } from '../reading.js';
import type { Listing, PacketChoice } from './listing.js';

/** What `--packets`, a filter and the columns ask of packets together. */
export function packetChoice(
  isAsked: boolean | undefined,
  filter: Filter | undefined,
  columns: readonly string[] = [],
): PacketChoice {
  const filtered = [...(filter?.fields ?? [])];
  return {
    addsRecords: isAsked === true || filtered.some(impliesPackets),
    namedFrames: filter?.namedFrames,
    givesPayloads: [...filtered, ...columns].some((path) => PAYLOAD_FIELDS.includes(path)),
  };
}

/** Messages alone take one pass, and none of the code for packets. */
export async function startListing(
  job: Job,
  source: ByteSource,
  choice: PacketChoice,
  plan: ReadingPlan,
  listener: Listener,
): Promise<Listing> {
  if (choice.addsRecords || choice.givesPayloads)
    return (await import('./listing.js')).listPackets(job, source, choice, plan, listener);
  return { reading: new Reading(job, source, plan, listener), conclude: (outcome) => outcome };
}
