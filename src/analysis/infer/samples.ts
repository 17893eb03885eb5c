import { groupBy } from '../../core/group-by.js';

export interface Sample {
  /** Cut to the first `LONGEST_SAMPLE` bytes. */
  readonly bytes: Buffer;
  readonly size: number;
  readonly time: number;
  readonly sender: string;
  readonly receiver: string;
  /** Samples of one block were neighbours in the capture. */
  readonly block: number;
  /** Whether it went to the game's port or came from it, where only one end has that port. */
  readonly isToPort?: boolean | undefined;
  /** Where a layout file's fields lie in it. */
  readonly marks?: readonly Mark[] | undefined;
}

/** One field of a layout file, as it was read from a payload. */
export interface Mark extends Spot {
  readonly name: string;
  /** The layout only holds these bytes' place, so they are still searched. */
  readonly isOpen: boolean;
}

export type Pair = readonly [before: Sample, after: Sample];
export type Endian = 'le' | 'be';

const LONGEST_SAMPLE = 2048;
export const FEWEST_SAMPLES = 8;
const BLOCKS_KEPT = 48;
const SAMPLE_OVERHEAD = 400;

/**
 * A bounded sample of a long series of payloads. Counters show only between neighbours, so it keeps
 * whole blocks of them, spread over the capture: when full, every other block goes.
 */
export class Sampler {
  count = 0;
  private kept: Sample[] = [];
  private stride = 1;
  private held = 0;

  constructor(private readonly blockSize: number) {}

  get samples(): readonly Sample[] {
    return this.kept;
  }

  /** `room` is this sampler's share of memory, in bytes. */
  add(
    bytes: Buffer,
    time: number,
    sender: string,
    receiver: string,
    room: number,
    { isToPort, marks }: Partial<Sample> = {},
  ): void {
    const block = Math.floor(this.count++ / this.blockSize);
    while (block >= this.stride * BLOCKS_KEPT || (this.held > room && this.kept.at(-1)?.block !== 0)) {
      this.stride *= 2;
      this.kept = this.kept.filter((sample) => sample.block % this.stride === 0);
      this.held = this.kept.reduce((sum, sample) => sum + sample.bytes.length + SAMPLE_OVERHEAD, 0);
    }
    if (block % this.stride !== 0) return;
    // Its own memory: a slice of Node's pool would keep its short-lived neighbours alive.
    const copy = Buffer.allocUnsafeSlow(Math.min(bytes.length, LONGEST_SAMPLE));
    this.held += bytes.copy(copy) + SAMPLE_OVERHEAD;
    this.kept.push({ bytes: copy, size: bytes.length, time, sender, receiver, block, isToPort, marks });
  }
}

/** Each sample with the next one that its sender sent to the same receiver. */
export function neighbours(samples: readonly Sample[]): Pair[] {
  const streams = groupBy(samples, ({ block, sender, receiver }) => `${block} ${sender} ${receiver}`);
  return [...streams.values()].flatMap((stream) =>
    stream.slice(1).map((sample, index) => [stream[index] as Sample, sample] as const),
  );
}

export interface Spot {
  readonly offset: number;
  readonly size: number;
  readonly endian?: Endian | undefined;
}

export const valueAt = ({ bytes }: Sample, { offset, size, endian }: Spot): number =>
  size === 8
    ? Number(endian === 'be' ? bytes.readBigUInt64BE(offset) : bytes.readBigUInt64LE(offset))
    : endian === 'be'
      ? bytes.readUIntBE(offset, size)
      : bytes.readUIntLE(offset, size);

export const reaches = ({ bytes }: Sample, { offset, size }: Spot): boolean => offset + size <= bytes.length;

/** Every way to read an integer of one of `sizes` within the first `width` bytes. */
export function* spots(width: number, sizes: readonly number[]): Generator<Spot> {
  for (let offset = 0; offset < width; offset++) {
    for (const size of sizes.filter((each) => offset + each <= width)) {
      for (const endian of size === 1 ? [undefined] : (['le', 'be'] as const)) yield { offset, size, endian };
    }
  }
}

/** Whether at least `share` of the items pass, giving up as soon as they cannot. */
export function mostly<T>(items: readonly T[], share: number, test: (item: T) => boolean): boolean {
  let failuresAllowed = Math.floor(items.length * (1 - share) + 1e-9);
  return items.length > 0 && items.every((item) => test(item) || failuresAllowed-- > 0);
}

export const distinct = <T>(items: readonly T[], keyOf: (item: T) => unknown): number => new Set(items.map(keyOf)).size;
