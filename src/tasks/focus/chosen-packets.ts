import { PcapngWriter } from '../../capture/pcapng-writer.js';
import { type ByteSource, sourceOfScratch } from '../io.js';
import { type Job, type Outcome, Reading } from '../reading.js';

/** The chosen player's or session's packets as a capture of their own, for a task that copies a file's blocks. */
export async function chosenPackets(job: Job, source: ByteSource): Promise<{ outcome: Outcome; chosen: ByteSource }> {
  const store = job.scratch();
  let size = 0;
  const writer = new PcapngWriter((bytes) => {
    store.append(bytes);
    size += bytes.length;
  });
  const plan = { skipsDecoding: true, onPacket: writer.packet.bind(writer) };
  const outcome = await new Reading(job, source, plan, { message() {} }).read();
  writer.end();
  return { outcome: { ...outcome, silence: undefined }, chosen: sourceOfScratch(store, size) };
}
