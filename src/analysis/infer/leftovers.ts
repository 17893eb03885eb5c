import { groupBy } from '../../core/group-by.js';
import { grouped, listed } from '../../core/text.js';
import type { Proposal } from './proposal.js';
import { distinct, type Sample } from './samples.js';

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

function describeByte(samples: readonly Sample[], offset: number): Proposal {
  const count = distinct(samples, ({ bytes }) => bytes[offset]);
  if (count === 1) return { offset, size: 1, kind: 'constant', evidence: '' };
  const isFew = count <= MOST_ENUM_VALUES && count <= samples.length / 3;
  return isFew && !isFixedForEachSender(samples, offset, 1)
    ? asEnum(samples, offset)
    : { offset, size: 1, kind: 'unknown', evidence: '' };
}

const isFixedForEachSender = (samples: readonly Sample[], offset: number, size: number): boolean =>
  distinct(samples, ({ sender, bytes }) => `${sender} ${bytes.toString('hex', offset, offset + size)}`) ===
  distinct(samples, ({ sender }) => sender);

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
export function describeLeftovers(samples: readonly Sample[], start: number, end: number): Proposal[] {
  const parts: Proposal[] = [];
  for (let offset = start; offset < end; ) {
    const part = describeByte(samples, offset);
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
        evidence: looksRandom(samples, part.offset, part.offset + part.size)
          ? 'looks random'
          : isFixedForEachSender(samples, part.offset, part.size)
            ? 'differs between senders only'
            : 'varies',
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
