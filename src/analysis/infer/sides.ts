// A client and its server, or a host and its guests, often speak differently on one port. Pooled payloads show more
// (ids, echoes), so they are split only where the sides really differ.
import { groupBy } from '../../core/group-by.js';
import type { Group } from './infer.js';
import type { Proposal } from './proposal.js';
import { FEWEST_SAMPLES, neighbours, type Sample } from './samples.js';
import { type Choice, type SeriesName, sideOf } from './series.js';

export const SPLITS = ['auto', 'direction', 'sender', 'none'] as const;
export type Split = (typeof SPLITS)[number];

export interface Side extends Choice {
  has(sample: Sample): boolean;
}

const BYTES_COMPARED = 48;
const MOST_SENDERS = 16;
const FEWEST_FOR_A_SIDE = 2 * FEWEST_SAMPLES;
/** Clocks and counters pass for each other. */
const MEANINGS: Partial<Record<Proposal['kind'], string>> = {
  counter: 'count',
  timestamp: 'count',
  float: 'float',
  text: 'text',
  length: 'length',
  checksum: 'checksum',
};

/** For each byte, how often it differs from that in the payload before. */
function restlessness(samples: readonly Sample[]): number[] {
  const pairs = neighbours(samples);
  return Array.from(
    { length: BYTES_COMPARED },
    (_, at) => pairs.filter(([a, b]) => a.bytes[at] !== b.bytes[at]).length / pairs.length,
  );
}

function shareNoSize(one: readonly Sample[], other: readonly Sample[]): boolean {
  const sizes = new Set(one.map(({ size }) => size));
  return other.every(({ size }) => !sizes.has(size));
}

/** A quick sign of a difference, so that most series are inferred only once. */
function unlikeness(samples: readonly Sample[], [side]: readonly Side[]): number {
  const [one, other] = [true, false].map((is) => samples.filter((sample) => side?.has(sample) === is)) as [
    Sample[],
    Sample[],
  ];
  if (Math.min(one.length, other.length) < FEWEST_FOR_A_SIDE) return 0;
  const theirs = restlessness(other);
  return (
    restlessness(one).filter((share, at) => Math.abs(share - (theirs[at] as number)) > 0.6).length +
    (shareNoSize(one, other) ? 2 : 0)
  );
}

const claimsOf = ({ fields }: Group): Proposal[] => fields.filter(({ kind, offset }) => MEANINGS[kind] && offset >= 0);
const typeOf = ({ selector }: Group): string => (selector && 'offset' in selector ? JSON.stringify(selector) : '');

/** Whether the same bytes of the same kind of message are one thing on one side, and another on the other. */
const contradict = (ones: readonly Group[], others: readonly Group[]): boolean =>
  ones.some((one) =>
    others.some(
      (other) =>
        typeOf(one) === typeOf(other) &&
        (typeOf(one) !== '' || JSON.stringify(one.selector) === JSON.stringify(other.selector)) &&
        claimsOf(one).some((a) =>
          claimsOf(other).some(
            (b) =>
              MEANINGS[a.kind] !== MEANINGS[b.kind] && a.offset < b.offset + b.size && b.offset < a.offset + a.size,
          ),
        ),
    ),
  );

/** Bytes with a meaning, in the average payload. */
const explained = (groups: readonly Group[]): number =>
  groups.reduce((sum, group) => sum + group.samples * claimsOf(group).reduce((bytes, { size }) => bytes + size, 0), 0) /
  groups.reduce((sum, { samples }) => sum + samples, 0);

export class Splitter {
  /** `senderFilter` gives the display filter for a sender's payloads. */
  constructor(
    private readonly name: SeriesName,
    private readonly samples: readonly Sample[],
    private readonly senderFilter: (sender: string) => string | undefined,
    private readonly infer: (side: Side) => Group[],
  ) {}

  split(how: Split): { side: Side; groups: Group[] }[] {
    const inferred = (sides: readonly Side[]): { side: Side; groups: Group[] }[] =>
      sides.map((side) => ({ side, groups: this.infer(side) }));
    const forced = how === 'direction' ? this.directions() : how === 'sender' ? this.senders() : [];
    if (forced.length > 1) return inferred(forced);
    const whole = inferred([{ ...this.name, has: () => true }]);
    const sides = how === 'auto' ? this.leastAlike() : undefined;
    if (!sides) return whole;
    const apart = inferred(sides);
    const [pooled = [], one = [], other = []] = [...whole, ...apart].map(({ groups }) => groups);
    const differ = contradict(one, other) || explained([...one, ...other]) >= 1.25 * explained(pooled) + 2;
    return differ ? apart : whole;
  }

  private directions(): Side[] {
    const { name, samples } = this;
    if (samples.some(({ isToPort }) => isToPort === undefined)) return [];
    return [true, false]
      .map((isToPort) => ({ ...sideOf(name, isToPort), has: (sample: Sample) => sample.isToPort === isToPort }))
      .filter((side) => samples.some(side.has));
  }

  private senders(): Side[] {
    const { label, filter } = this.name;
    const senders = [...groupBy(this.samples, ({ sender }) => sender).keys()];
    // A draft could not tell them apart.
    if (!senders.every(this.senderFilter)) return [];
    return senders.map((sender) => ({
      label: `${label} from ${sender}`,
      filter: `${filter} && ${this.senderFilter(sender)}`,
      has: (sample) => sample.sender === sender,
    }));
  }

  /** The two directions, or one sender against all the others, as a host stands to its guests. */
  private leastAlike(): Side[] | undefined {
    const { label, filter } = this.name;
    const senders = this.senders();
    const hosts = (senders.length > MOST_SENDERS ? [] : senders).map((host): Side[] => [
      host,
      senders.length === 2
        ? (senders.find((each) => each !== host) as Side)
        : {
            label: `${label} from the others`,
            filter: `${filter} && !(${host.filter.slice(filter.length + ' && '.length)})`,
            has: (sample) => !host.has(sample),
          },
    ]);
    const ranked = [this.directions(), ...hosts]
      .filter((sides) => sides.length === 2)
      .map((sides) => ({ sides, score: unlikeness(this.samples, sides) }))
      .sort((a, b) => b.score - a.score);
    return ranked.find(({ score }) => score >= 2)?.sides;
  }
}
