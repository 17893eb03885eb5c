import type { Chunks } from '../capture/decompress.js';
import { readPackets } from '../capture/read.js';
import { CaptureError } from '../core/errors.js';
import type { Packet } from '../core/packet.js';
import type { Engine, Totals } from '../engine/engine.js';

export interface RunResult {
  readonly totals: Totals;
  /** Why the capture could not be read to its end. Everything before that has been delivered. */
  readonly failure: CaptureError | undefined;
}

export interface RunOptions {
  /** Stop after this many packets. */
  readonly packetLimit?: number;
  /** Sees each packet before the engine does. */
  readonly onPacket?: (packet: Packet) => void;
  /** The engine gets no packet: `onPacket` is all that is wanted. */
  readonly skipsDecoding?: boolean;
  /** Asked after each chunk. */
  readonly isStopped?: () => boolean;
}

/** Feeds a capture to an engine, yielding after each chunk so that the caller can keep pace. */
export async function* run(input: Chunks, engine: Engine, options: RunOptions = {}): AsyncGenerator<void, RunResult> {
  const { packetLimit = Number.POSITIVE_INFINITY, onPacket, skipsDecoding } = options;
  let packets = 0;
  const receive = (packet: Packet): void => {
    if (packets >= packetLimit) return;
    packets++;
    onPacket?.(packet);
    if (!skipsDecoding) engine.receive(packet);
  };
  let failure: CaptureError | undefined;
  try {
    for await (const _ of readPackets(input, receive)) {
      if (packets >= packetLimit || options.isStopped?.()) break;
      yield;
    }
  } catch (error) {
    if (!(error instanceof CaptureError)) throw error;
    if (packets < packetLimit) failure = error;
  }
  return { totals: engine.finish(), failure };
}
