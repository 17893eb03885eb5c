import { isUtf8 } from '#platform';
import { groupBy } from '../../core/group-by.js';
import { listed, shortened } from '../../core/text.js';
import { median } from '../median.js';
import { type Candidate, RANK, tidiness } from './proposal.js';
import { distinct, mostly, type Pair, reaches, type Sample, spots, valueAt } from './samples.js';

/** What is known of a player from elsewhere in the capture. */
export interface KnownIds {
  readonly numbers: ReadonlyMap<number, string>;
  readonly mac?: string | undefined;
}
export type Directory = (player: string) => KnownIds | undefined;

const brief = (value: number): number => Number(value.toPrecision(4));

/** Coordinates, angles and speeds lie in a range where only one random word in seven does. */
const isPlausibleFloat = (value: number): boolean => value === 0 || (Math.abs(value) > 1e-4 && Math.abs(value) < 1e7);

export function findFloats(all: readonly Sample[], pairs: readonly Pair[], width: number): Candidate[] {
  return [...spots(width, [4])].flatMap((spot): Candidate[] => {
    const read = ({ bytes }: Sample): number =>
      spot.endian === 'be' ? bytes.readFloatBE(spot.offset) : bytes.readFloatLE(spot.offset);
    const samples = all.filter((sample) => reaches(sample, spot));
    if (!mostly(samples, 0.95, (sample) => isPlausibleFloat(read(sample)))) return [];
    const values = samples.map(read).filter(isPlausibleFloat);
    if (new Set(values).size < 4) return [];
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const moves = pairs
      .filter((pair) => pair.every((sample) => reaches(sample, spot)))
      .map(([before, after]) => Math.abs(read(after) - read(before)));
    const roughness = median(moves) / (most - least);
    const top = spot.endian === 'be' ? spot.offset : spot.offset + 3;
    // One constant byte before three random ones also reads as a float.
    if (!(roughness < 0.1) && distinct(samples, ({ bytes }) => bytes[top]) < 2) return [];
    const evidence = `from ${brief(least)} to ${brief(most)}${roughness < 0.1 ? ', changing smoothly' : ''}`;
    return [
      {
        score: RANK.float + 5 * tidiness(spot) + 0.3 * (1 - Math.min(1, 4 * (roughness || 0))),
        proposal: { ...spot, kind: 'float', evidence },
      },
    ];
  });
}

function textAt({ bytes, size }: Sample, offset: number, trailer: number): Buffer {
  const field = bytes.subarray(offset, size - trailer);
  const upTo = (isEnd: (byte: number) => boolean): Buffer =>
    field.subarray(0, field.some(isEnd) ? field.findIndex(isEnd) : field.length);
  const wide = upTo((byte) => byte < 0x20 || byte === 0x7f);
  return isUtf8(wide) ? wide : upTo((byte) => byte < 0x20 || byte >= 0x7f);
}

export function findText(samples: readonly Sample[], width: number, trailer: number): Candidate[] {
  return Array.from({ length: width }, (_, offset) => offset).flatMap((offset): Candidate[] => {
    const startsText = ({ bytes }: Sample): boolean => (bytes[offset] ?? 0) > 0x20;
    if (
      !mostly(samples, 0.95, startsText) ||
      !mostly(samples, 0.9, (sample) => textAt(sample, offset, trailer).length >= 2)
    )
      return [];
    const texts = samples.map((sample) => textAt(sample, offset, trailer));
    const words = [...new Set(texts.map(String))];
    const letters = words.join('').match(/[\p{L}\p{N} _]/gu)?.length ?? 0;
    const endsCleanly = (sample: Sample, index: number): boolean =>
      offset + (texts[index]?.length ?? 0) === sample.size - trailer ||
      sample.bytes[offset + (texts[index]?.length ?? 0)] === 0;
    const isTerminated = samples.every(endsCleanly);
    const lengths = texts.map(({ length }) => length);
    let size = isTerminated ? Math.max(...lengths) : Math.min(...lengths);
    if (median(lengths) < 3 || size < (isTerminated ? 3 : 4) || letters < 0.7 * words.join('').length) return [];
    // The same few bytes in every payload are a magic number.
    if (distinct(texts, (text) => String(text.subarray(0, size))) < 2 && !(isTerminated && size > 4)) return [];
    const variable = offset + size > width;
    while (isTerminated && offset + size < width && samples.every(({ bytes }) => bytes[offset + size] === 0)) size++;
    const evidence = listed(
      words.slice(0, 40).map((word) => `"${shortened(word, 24)}"`),
      3,
    );
    return [
      {
        score: RANK.text + size / 10_000,
        proposal: { offset, size, kind: 'text', ...(variable && { variable }), evidence },
      },
    ];
  });
}

const MAC_SIZE = 6;

/** Fields that hold a known id of the sender or the receiver, or that are fixed for each of them. */
export function findIds(samples: readonly Sample[], width: number, directory: Directory): Candidate[] {
  return (['sender', 'receiver'] as const).flatMap((role) => {
    const players = [...groupBy(samples, (sample) => sample[role]).values()];
    const bias = role === 'sender' ? 0.001 : 0;
    return [...spots(width, [1, 2, 4, MAC_SIZE])].flatMap((spot): Candidate[] => {
      const value = (sample: Sample): number => valueAt(sample, spot);
      const meaning = (sample: Sample): string | undefined => {
        const { numbers, mac } = directory(sample[role]) ?? {};
        if (spot.size !== MAC_SIZE) return numbers?.get(value(sample));
        return spot.endian === 'be' &&
          mac?.replaceAll(':', '') === sample.bytes.toString('hex', spot.offset, spot.offset + MAC_SIZE)
          ? 'MAC'
          : undefined;
      };
      const isAligned = spot.offset % spot.size === 0 || spot.size === MAC_SIZE;
      const width = (isAligned ? spot.size : -spot.size) / 100;
      if (
        mostly(samples, 0.95, (sample) => meaning(sample) !== undefined) &&
        (distinct(samples, value) > 1 || value(samples[0] as Sample) > 0xff)
      ) {
        const evidence = `the ${role}'s ${samples.map(meaning).find(Boolean)}`;
        return [
          {
            score: RANK.knownId + bias + tidiness(spot) + width,
            proposal: { ...spot, endian: spot.size === MAC_SIZE ? undefined : spot.endian, kind: 'id', evidence },
          },
        ];
      }
      const isFixed =
        players.length > 1 &&
        players.length <= samples.length / 3 &&
        players.every((own) => own.every((sample) => value(sample) === value(own[0] as Sample)));
      const firsts = players.map(([first]) => first as Sample);
      const differs = (at: number): boolean => distinct(firsts, ({ bytes }) => bytes[at]) > 1;
      const [low, high] =
        spot.endian === 'be' ? [spot.offset + spot.size - 1, spot.offset] : [spot.offset, spot.offset + spot.size - 1];
      const isZeroExtended = isAligned && spot.size === 2 && firsts.every(({ bytes }) => bytes[high] === 0);
      if (!isFixed || !differs(low) || !(differs(high) || isZeroExtended)) return [];
      const evidence = `fixed for each ${role}: ${listed(
        [...new Set(firsts.map(value))].sort((a, b) => a - b),
        4,
      )}`;
      return [
        { score: RANK.id + bias + tidiness(spot) + spot.size / 100, proposal: { ...spot, kind: 'id', evidence } },
      ];
    });
  });
}
