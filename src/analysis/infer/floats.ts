import { bytesOf, changesAt, pairsReaching, roughnessOf, SMOOTH } from './integers.js';
import { type Candidate, RANK, tidiness } from './proposal.js';
import { distinct, mostly, type Pair, reaches, type Sample, type Spot, spots } from './samples.js';

const FEWEST_VALUES = 6;

const brief = (value: number): number => Number(value.toPrecision(4));

/** Coordinates, angles and speeds lie in a range where only one random word in seven does. */
export const isPlausibleFloat = (value: number): boolean =>
  value === 0 || (Math.abs(value) > 1e-4 && Math.abs(value) < 1e7);

export function floatAt({ bytes }: Sample, { offset, size, endian }: Spot): number {
  if (size === 8) return endian === 'be' ? bytes.readDoubleBE(offset) : bytes.readDoubleLE(offset);
  return endian === 'be' ? bytes.readFloatBE(offset) : bytes.readFloatLE(offset);
}

/** When a byte of the mantissa changes, so do those below it, unless a round value leaves them zero. */
function movesAsOne(pairs: readonly Pair[], spot: Spot): boolean {
  const bytes = bytesOf(spot);
  return bytes.slice(0, -2).every((low, index) => {
    const moved = pairs.filter((pair) => changesAt(pair, bytes[index + 1] as number));
    const follows = (pair: Pair): boolean => changesAt(pair, low) || pair[1].bytes[low] === 0;
    return moved.length === 0 || mostly(moved, 0.7, follows);
  });
}

/** The high half of a double reads as a float too. It is a double only if the low half is noise, and no field of its own. */
function hasNoisyLowHalf(pairs: readonly Pair[], spot: Spot): boolean {
  const half = { ...spot, size: 4, offset: spot.offset + (spot.endian === 'be' ? 4 : 0) };
  return (
    roughnessOf(pairs, ({ bytes }) => bytes[bytesOf(half)[3] as number] as number) > SMOOTH &&
    !mostly(pairs, 0.9, ([sample]) => isPlausibleFloat(floatAt(sample, half)) && floatAt(sample, half) !== 0) &&
    distinct(pairs, ([{ bytes }]) => bytes[bytesOf(half)[3] as number]) >= FEWEST_VALUES
  );
}

export function findFloats(all: readonly Sample[], allPairs: readonly Pair[], width: number): Candidate[] {
  return [...spots(width, [4, 8])].flatMap((spot): Candidate[] => {
    const read = (sample: Sample): number => floatAt(sample, spot);
    const samples = all.filter((sample) => reaches(sample, spot));
    if (!mostly(samples, 0.95, (sample) => isPlausibleFloat(read(sample)))) return [];
    // Zeros fit any reading, so the other values must bear it out.
    const telling = samples.map(read).filter((value) => value !== 0);
    const values = telling.filter(isPlausibleFloat);
    if (values.length < 0.95 * telling.length || new Set(values).size < FEWEST_VALUES) return [];
    const isWords = ({ bytes }: Sample): boolean =>
      bytesOf(spot).every((at) => (bytes[at] as number) >= 0x20 && (bytes[at] as number) < 0x7f);
    const pairs = pairsReaching(allPairs, spot).filter((pair) =>
      pair.every((sample) => isPlausibleFloat(read(sample))),
    );
    if (mostly(samples, 0.8, isWords) || !movesAsOne(pairs, spot) || (spot.size === 8 && !hasNoisyLowHalf(pairs, spot)))
      return [];
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const roughness = roughnessOf(pairs, read);
    const isSmooth = roughness < SMOOTH;
    // One steady byte beside three random ones also reads as a float, so a value that jumps must move its exponent.
    const top = bytesOf(spot).at(-1) as number;
    const movesExponent = pairs.filter((pair) => changesAt(pair, top)).length >= Math.max(4, 0.1 * pairs.length);
    if (!isSmooth && !(movesExponent && (spot.offset % 4 === 0 || least * most < 0))) return [];
    return [
      {
        score:
          (isSmooth ? RANK.float + 0.1 * (SMOOTH - roughness) : RANK.jumpyFloat) +
          2 * tidiness({ ...spot, size: 4 }) +
          spot.size / 20,
        proposal: {
          ...spot,
          kind: 'float',
          evidence: `from ${brief(least)} to ${brief(most)}${isSmooth ? ', changing smoothly' : ''}`,
        },
      },
    ];
  });
}
