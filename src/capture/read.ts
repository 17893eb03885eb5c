import { CaptureError } from '../core/errors.js';
import { type Chunks, decompressorFor } from './decompress.js';
import { describeForeign } from './foreign.js';
import { isPcap, PcapReader } from './pcap.js';
import { isPcapng, PcapngReader } from './pcapng.js';
import type { BlockListener, PacketListener } from './reader.js';

const MAGIC_BYTES = 4;
const BYTES_TO_NAME_A_FORMAT = 512;
const MOST_COMPRESSION_LAYERS = 2;
/** Small enough that what one chunk prints fits in memory, however slow the reader. */
const LARGEST_CHUNK = 256 * 1024;

/** At least `size` bytes, unless the input ends first, and the whole input again. */
async function peek(input: Chunks, size: number): Promise<{ head: Buffer; whole: Chunks }> {
  const chunks = input[Symbol.asyncIterator]();
  let head: Buffer = Buffer.alloc(0);
  while (head.length < size) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* whole(): Chunks {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => chunks };
    } finally {
      await chunks.return?.();
    }
  }
  return { head, whole: whole() };
}

/**
 * Reads a capture, whose format is told by its content. It yields after each chunk, so that the
 * caller can flush, wait or stop without an await for every packet.
 */
export async function* readPackets(
  input: Chunks,
  onPacket: PacketListener,
  onBlock?: BlockListener,
  layers = 0,
): AsyncGenerator<void> {
  const { head, whole } = await peek(input, MAGIC_BYTES);
  if (head.length === 0) throw new CaptureError('the file is empty');
  if (head.length < MAGIC_BYTES) throw new CaptureError('the file is cut short inside its header');
  const decompress = decompressorFor(head);
  if (decompress) {
    if (layers === MOST_COMPRESSION_LAYERS)
      throw new CaptureError('the file is compressed again and again; unpack it first');
    return yield* readPackets(decompress(whole), onPacket, onBlock, layers + 1);
  }
  if (!isPcap(head) && !isPcapng(head)) {
    const { head: start } = await peek(whole, BYTES_TO_NAME_A_FORMAT);
    throw new CaptureError(describeForeign(start.subarray(0, BYTES_TO_NAME_A_FORMAT)));
  }
  const reader = isPcap(head) ? new PcapReader(onPacket) : new PcapngReader(onPacket, onBlock);
  for await (const chunk of whole) {
    for (let at = 0; at < chunk.length; at += LARGEST_CHUNK) {
      reader.write(chunk.subarray(at, at + LARGEST_CHUNK));
      yield;
    }
  }
  reader.end();
}
