import { CHECKSUMS, type Checksum } from '../../core/checksums.js';
import { groupBy } from '../../core/group-by.js';
import { counted } from '../../core/text.js';
import { type Candidate, type Proposal, RANK, tidiness } from './proposal.js';
import { distinct, type Endian, mostly, reaches, type Sample, spots, valueAt } from './samples.js';

/** Checksums and the starts of what they cover are looked for this far into a payload. */
const HEADER_BYTES = 20;
const QUICK_LOOK = 12;
const FEWEST_VALUES = 5;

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
  isSeeded: boolean,
): boolean {
  const stored = (sample: Sample): number =>
    valueAt(sample, { offset: cover.offset < 0 ? sample.size - size : cover.offset, size, endian });
  const isLongEnough = (sample: Sample): boolean =>
    sample.size >= Math.max(cover.offset, 0) + size && cover.bytes(sample.bytes).length >= 2;
  const residue = (sample: Sample): number => compute(cover.bytes(sample.bytes)) ^ stored(sample);
  // A CRC is linear: another start value leaves the same residue in all payloads of one size.
  const model = samples[0] as Sample;
  const expected = isSeeded && isLongEnough(model) ? residue(model) : 0;
  const fits = (sample: Sample): boolean => isLongEnough(sample) && residue(sample) === expected;
  const quickLook = Array.from(
    { length: QUICK_LOOK },
    (_, index) => samples[Math.floor((index * samples.length) / QUICK_LOOK)] as Sample,
  );
  if (!mostly(quickLook, 0.75, fits)) return false;
  // Zeros fit many checksums, so a field that hardly varies is ruled out before they are all computed.
  const holding = samples.filter((sample) => sample.size >= Math.max(cover.offset, 0) + size);
  if (distinct(holding, stored) < FEWEST_VALUES || !mostly(samples, 0.9, fits)) return false;
  const fitting = samples.filter(fits);
  if (distinct(fitting, stored) < FEWEST_VALUES) return false;
  if (cover.offset < 0 || size > 1) return true;
  // A field that merely repeats the only other byte that varies is no checksum.
  const [first] = fitting.map(({ bytes }) => cover.bytes(bytes));
  const varying = new Set(
    fitting.flatMap(({ bytes }) =>
      [...cover.bytes(bytes).subarray(0, 64).entries()].flatMap(([at, byte]) => (byte === first?.[at] ? [] : at)),
    ),
  );
  return varying.size >= 2;
}

function search(samples: readonly Sample[], checksums: readonly Checksum[], isSeeded: boolean): Proposal | undefined {
  // The widest first, since the low byte of a 16-bit sum is an 8-bit one.
  for (const size of [4, 2, 1]) {
    for (const cover of coversFor(size)) {
      for (const checksum of checksums.filter((each) => each.size === size)) {
        for (const endian of size === 1 ? [undefined] : (['le', 'be'] as const)) {
          if (!fitsChecksum(samples, checksum, cover, endian, isSeeded)) continue;
          const { offset, covers, words } = cover;
          const algorithm = isSeeded ? `${checksum.name} with an unknown seed` : checksum.name;
          return {
            offset,
            size,
            kind: 'checksum',
            endian,
            algorithm,
            covers,
            evidence: `${algorithm}${isSeeded ? ',' : ''} of ${words}`,
          };
        }
      }
    }
  }
  return undefined;
}

/** At most one: with a sum or an XOR, every byte is a checksum of the others. */
export function findChecksum(all: readonly Sample[]): Candidate[] {
  const samples = all.filter(({ bytes, size }) => bytes.length === size);
  if (samples.length < 8) return [];
  const [commonestSize = []] = [...groupBy(samples, ({ size }) => size).values()].sort((a, b) => b.length - a.length);
  const crcs = CHECKSUMS.filter(({ name, size }) => size > 1 && name.startsWith('CRC'));
  const proposal =
    search(samples, CHECKSUMS, false) ?? (commonestSize.length < 8 ? undefined : search(commonestSize, crcs, true));
  return proposal ? [{ score: RANK.checksum, proposal }] : [];
}

/** Numbers that the payload's size follows: a count of bytes, or of records of one size. */
export function findLengths(all: readonly Sample[], width: number): Candidate[] {
  return [...spots(width, [1, 2, 4])].flatMap((spot): Candidate[] => {
    const samples = all.filter((sample) => reaches(sample, spot));
    const middle = samples[samples.length >> 1];
    const other = middle && samples.find(({ size }) => size !== middle.size);
    if (!middle || !other) return [];
    const slope = (other.size - middle.size) / (valueAt(other, spot) - valueAt(middle, spot));
    return [...new Set([1, slope])]
      .filter((unit) => Number.isInteger(unit) && unit > 0)
      .flatMap((unit) => {
        const less = middle.size - unit * valueAt(middle, spot);
        const fits = (sample: Sample): boolean => unit * valueAt(sample, spot) === sample.size - less;
        if (less < 0 || !mostly(samples, 0.95, fits)) return [];
        const supporters = samples.filter(fits);
        const sizes = distinct(supporters, ({ size }) => size);
        // With few sizes a type byte fits by chance, unless it counts just what follows it or everything.
        if (sizes < (unit > 1 ? 4 : less === 0 || less >= spot.offset + spot.size ? 2 : 3)) return [];
        const evidence = `the payload's size${less === 0 ? '' : ` less ${less}`}${unit > 1 ? `, in units of ${unit}` : ''}, over ${counted(sizes, 'size')}`;
        const isAligned = spot.offset % spot.size === 0;
        const score =
          RANK.length +
          tidiness(spot) +
          (isAligned ? spot.size : -spot.size) / 100 +
          (0.8 * supporters.length) / samples.length;
        return [
          {
            score,
            supporters: new Set(supporters),
            proposal: { ...spot, kind: 'length', ...(unit > 1 && { unit }), evidence },
          },
        ];
      });
  });
}
