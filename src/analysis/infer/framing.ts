import { CHECKSUMS, type Checksum } from '../../core/checksums.js';
import { counted } from '../../core/text.js';
import { type Candidate, RANK, tidiness } from './proposal.js';
import { distinct, type Endian, mostly, reaches, type Sample, spots, valueAt } from './samples.js';

/** Checksums and the starts of what they cover are looked for this far into a payload. */
const HEADER_BYTES = 20;
const QUICK_LOOK = 12;

interface Cover {
  readonly offset: number;
  readonly covers: readonly [number, number];
  readonly words: string;
  bytes(payload: Buffer): Buffer;
}

function* coversFor(size: number): Generator<Cover> {
  for (let start = 0; start <= HEADER_BYTES; start++) {
    yield {
      offset: -size,
      covers: [start, -size],
      words: start === 0 ? 'all earlier bytes' : `the bytes from ${start} up to it`,
      bytes: (payload) => payload.subarray(start, -size),
    };
  }
  for (let offset = 0; offset <= HEADER_BYTES; offset++) {
    for (let start = offset + size; start <= HEADER_BYTES + size; start++) {
      yield {
        offset,
        covers: [start, 0],
        words: `the bytes from ${start} to the end`,
        bytes: (payload) => payload.subarray(start),
      };
    }
    yield {
      offset,
      covers: [0, 0],
      words: 'the whole payload, with this field zero',
      bytes: (payload) => Buffer.from(payload).fill(0, offset, offset + size),
    };
    yield { offset, covers: [0, offset], words: 'all earlier bytes', bytes: (payload) => payload.subarray(0, offset) };
  }
}

function fitsChecksum(
  samples: readonly Sample[],
  { size, compute }: Checksum,
  cover: Cover,
  endian: Endian | undefined,
): boolean {
  const stored = (sample: Sample): number =>
    valueAt(sample, { offset: cover.offset < 0 ? sample.size - size : cover.offset, size, endian });
  const isLongEnough = (sample: Sample): boolean =>
    sample.size >= Math.max(cover.offset, 0) + size && cover.bytes(sample.bytes).length >= 2;
  const fits = (sample: Sample): boolean =>
    isLongEnough(sample) && compute(cover.bytes(sample.bytes)) === stored(sample);
  const quickLook = Array.from(
    { length: QUICK_LOOK },
    (_, index) => samples[Math.floor((index * samples.length) / QUICK_LOOK)] as Sample,
  );
  if (!mostly(quickLook, 0.75, fits) || !mostly(samples, 0.9, fits)) return false;
  // A field that merely repeats the only other byte that varies is no checksum.
  const fitting = samples.filter(fits);
  const [first] = fitting.map(({ bytes }) => cover.bytes(bytes));
  const varying = new Set(
    fitting.flatMap(({ bytes }) =>
      [...cover.bytes(bytes).subarray(0, 64).entries()].flatMap(([at, byte]) => (byte === first?.[at] ? [] : at)),
    ),
  );
  return distinct(fitting, stored) >= 5 && (varying.size >= 2 || cover.offset < 0 || size > 1);
}

/** At most one: with a sum or an XOR, every byte is a checksum of the others. */
export function findChecksum(all: readonly Sample[]): Candidate[] {
  const samples = all.filter(({ bytes, size }) => bytes.length === size);
  if (samples.length < 8) return [];
  // The widest first, since the low byte of a 16-bit sum is an 8-bit one.
  for (const size of [4, 2, 1]) {
    for (const cover of coversFor(size)) {
      for (const checksum of CHECKSUMS.filter((each) => each.size === size)) {
        for (const endian of size === 1 ? [undefined] : (['le', 'be'] as const)) {
          if (!fitsChecksum(samples, checksum, cover, endian)) continue;
          const { offset, covers, words } = cover;
          return [
            {
              score: RANK.checksum,
              proposal: {
                offset,
                size,
                kind: 'checksum',
                endian,
                algorithm: checksum.name,
                covers,
                evidence: `${checksum.name} of ${words}`,
              },
            },
          ];
        }
      }
    }
  }
  return [];
}

export function findLengths(all: readonly Sample[], width: number): Candidate[] {
  return [...spots(width, [1, 2, 4])].flatMap((spot): Candidate[] => {
    const samples = all.filter((sample) => reaches(sample, spot));
    const middle = samples[samples.length >> 1];
    const less = middle ? middle.size - valueAt(middle, spot) : -1;
    const fits = (sample: Sample): boolean => valueAt(sample, spot) === sample.size - less;
    if (less < 0 || !mostly(samples, 0.95, fits)) return [];
    const supporters = samples.filter(fits);
    const sizes = distinct(supporters, ({ size }) => size);
    // With two sizes a type byte fits by chance, unless it counts just what follows it or everything.
    if (sizes < (less === 0 || less >= spot.offset + spot.size ? 2 : 3)) return [];
    const evidence = `the payload's size${less === 0 ? '' : ` less ${less}`}, over ${counted(sizes, 'size')}`;
    const isAligned = spot.offset % spot.size === 0;
    const score =
      RANK.length + tidiness(spot) + (isAligned ? spot.size : -spot.size) / 100 + supporters.length / samples.length;
    return [{ score, supporters: new Set(supporters), proposal: { ...spot, kind: 'length', evidence } }];
  });
}
