import { groupBy } from '../../core/group-by.js';
import { listed } from '../../core/text.js';
import { floatAt, isPlausibleFloat } from './floats.js';
import { bytesOf, changesAt, moveOf, pairsReaching } from './integers.js';
import { type Candidate, type Proposal, RANK, tidiness } from './proposal.js';
import { distinct, type Endian, mostly, type Pair, type Sample, spots, valueAt } from './samples.js';

/** What is known of a player from elsewhere in the capture. */
export interface KnownIds {
  readonly numbers: ReadonlyMap<number, string>;
  readonly mac?: string | undefined;
}
export type Directory = (player: string) => KnownIds | undefined;

const MAC_SIZE = 6;
/** The sender's and the receiver's side by side. A longer stretch may be any state of a player. */
const LONGEST_IDS = 8;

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
      const isZeroExtended = isAligned && spot.size <= 4 && firsts.every(({ bytes }) => bytes[high] === 0);
      if (!isFixed || spot.size === MAC_SIZE || !differs(low) || !(differs(high) || isZeroExtended)) return [];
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

/**
 * Being fixed for each player is weak evidence: so is a position at rest, and the high byte of a number that moves slowly.
 * Such an id stands only if neither can explain it.
 */
export function isBelievableId(
  { proposal: id, score }: Candidate,
  chosen: readonly Candidate[],
  samples: readonly Sample[],
  pairs: readonly Pair[],
): boolean {
  if (score >= RANK.knownId) return true;
  const players = distinct(samples, ({ sender, receiver }) => `${sender} ${receiver}`);
  const fieldAt = (at: number): Proposal | undefined =>
    chosen.map(({ proposal }) => proposal).find(({ offset, size }) => offset <= at && at < offset + size);
  const isPersonal = (at: number): boolean =>
    (fieldAt(at)?.kind ?? 'id') === 'id' &&
    distinct(samples, ({ bytes }) => bytes[at]) > 1 &&
    distinct(samples, ({ sender, receiver, bytes }) => `${sender} ${receiver} ${bytes[at]}`) === players;
  let [start, end] = [id.offset, id.offset + id.size];
  while (isPersonal(start - 1)) start--;
  while (isPersonal(end) && end - start <= LONGEST_IDS) end++;
  if (end - start > LONGEST_IDS) return false;
  const isFloat = (endian: Endian): boolean =>
    samples.every((sample) => isPlausibleFloat(floatAt(sample, { ...id, endian })));
  if (id.size === 4 && (isFloat('le') || isFloat('be'))) return false;
  return [id.offset - 1, id.offset + id.size].every((at) => {
    const neighbour = fieldAt(at);
    const isLoneByteCounter = neighbour?.kind === 'counter' && neighbour.size === 1;
    if (isLoneByteCounter) return pairs.some(([before, after]) => (after.bytes[at] ?? 0) < (before.bytes[at] ?? 0));
    if (neighbour && neighbour.kind !== 'unknown') return true;
    const moves = pairsReaching(pairs, { offset: at, size: 1 }).filter((pair) => changesAt(pair, at));
    if (!neighbour)
      return moves.length === 0 || !mostly(moves, 0.8, (pair) => Math.abs(moveOf(pair, { offset: at, size: 1 })) <= 1);
    // A zero closes a number, and its low end leads nowhere.
    return bytesOf(neighbour).at(-1) !== at || samples.every(({ bytes }) => bytes[at] === 0);
  });
}
