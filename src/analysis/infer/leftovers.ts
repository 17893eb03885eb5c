import { groupBy } from '../../core/group-by.js';
import { grouped, listed } from '../../core/text.js';
import { median } from '../median.js';
import type { Proposal } from './proposal.js';
import { distinct, type Pair, type Sample, type Spot, valueAt } from './samples.js';

const MOST_ENUM_VALUES = 16;

function asEnum(samples: readonly Sample[], offset: number): Proposal {
  const counts = [...groupBy(samples, ({ bytes }) => bytes[offset] as number)].sort((a, b) => a[0] - b[0]);
  return {
    offset,
    size: 1,
    kind: 'enum',
    values: counts.map(([value]) => value),
    evidence: listed(
      counts.map(([value, { length }]) => `${value} (${grouped(length)}×)`),
      6,
    ),
  };
}

/** A number that moves a little at a time, such as health. */
function asQuantity(
  samples: readonly Sample[],
  pairs: readonly Pair[],
  spot: Spot,
): (Proposal & { roughness: number }) | undefined {
  const values = samples.map((sample) => valueAt(sample, spot));
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const moves = pairs.map(([before, after]) => valueAt(after, spot) - valueAt(before, spot)).filter(Boolean);
  const roughness = median(moves.map(Math.abs));
  const isOneWay =
    moves.length >= 8 && Math.abs(moves.reduce((sum, move) => sum + Math.sign(move), 0)) >= 0.7 * moves.length;
  if (moves.length < 3 || (!isOneWay && (roughness > 64 || roughness > (most - least) / 4))) return undefined;
  const trend = moves.every((move) => move < 0)
    ? 'never rising'
    : moves.every((move) => move > 0)
      ? 'never falling'
      : 'in small steps';
  return { ...spot, kind: 'unknown', evidence: `a number from ${least} to ${most}, ${trend}`, roughness };
}

function next(samples: readonly Sample[], pairs: readonly Pair[], offset: number, end: number): Proposal {
  const valuesAt = (at: number): number => distinct(samples, ({ bytes }) => bytes[at]);
  const words =
    offset + 2 <= end && offset % 2 === 0
      ? (['le', 'be'] as const).flatMap((endian) => asQuantity(samples, pairs, { offset, size: 2, endian }) ?? [])
      : [];
  const [word] = words.sort((a, b) => a.roughness - b.roughness);
  if (
    word &&
    (valuesAt(offset) > 1 || samples[0]?.bytes[offset] === 0) &&
    distinct(samples, (sample) => valueAt(sample, word)) > 4
  ) {
    const { roughness: _, ...proposal } = word;
    return proposal;
  }
  const count = valuesAt(offset);
  if (count === 1) return { offset, size: 1, kind: 'constant', evidence: '' };
  if (count <= MOST_ENUM_VALUES && count <= samples.length / 3) return asEnum(samples, offset);
  return { offset, size: 1, kind: 'unknown', evidence: '' };
}

/** Whether the bytes are spread as evenly as encrypted or compressed ones. */
export function looksRandom(samples: readonly Sample[], start: number, end: number): boolean {
  const counts = new Float64Array(256);
  for (const { bytes } of samples)
    for (const byte of bytes.subarray(start, end)) counts[byte] = (counts[byte] as number) + 1;
  const expected = counts.reduce((sum, count) => sum + count) / 256;
  const chiSquared = counts.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0);
  return expected >= 0.25 && chiSquared < 360;
}

/** Describes the bytes from `start` to `end` that nothing more telling has claimed. */
export function describeLeftovers(
  samples: readonly Sample[],
  pairs: readonly Pair[],
  start: number,
  end: number,
): Proposal[] {
  const parts: Proposal[] = [];
  for (let offset = start; offset < end; ) {
    const part = next(samples, pairs, offset, end);
    const last = parts.at(-1);
    if (last?.kind === part.kind && last.evidence === '' && part.evidence === '')
      parts[parts.length - 1] = { ...last, size: last.size + 1 };
    else parts.push(part);
    offset += part.size;
  }
  return parts.map((part) => {
    if (part.evidence !== '') return part;
    if (part.kind === 'unknown')
      return {
        ...part,
        evidence: looksRandom(samples, part.offset, part.offset + part.size) ? 'looks random' : 'varies',
      };
    const bytes = (samples[0] as Sample).bytes.subarray(part.offset, part.offset + part.size);
    const value = bytes.toString('hex');
    const shown = /^0+$/.test(value)
      ? 'zero'
      : /^[ -~]{3,}$/.test(bytes.toString('latin1'))
        ? `"${bytes}"`
        : value.length > 32
          ? `${value.slice(0, 32)}…`
          : `0x${value}`;
    return { ...part, value, evidence: `always ${shown}` };
  });
}
