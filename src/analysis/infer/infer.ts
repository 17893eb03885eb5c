import { groupBy } from '../../core/group-by.js';
import { counted, hexNumber } from '../../core/text.js';
import { findCounters } from './counters.js';
import { findDates } from './dates.js';
import { withEchoes } from './echoes.js';
import { findFloats } from './floats.js';
import { findChecksum, findLengths } from './framing.js';
import { findTypeByte, isGroupedBySize } from './grouping.js';
import { type Directory, findIds, isBelievableId } from './ids.js';
import { describeLeftovers, looksRandom } from './leftovers.js';
import { type Candidate, choose, chooseInContext, isSequence, type Proposal, RANK } from './proposal.js';
import { findQuantities } from './quantities.js';
import {
  distinct,
  type Endian,
  FEWEST_SAMPLES,
  neighbours,
  type Pair,
  reaches,
  type Sample,
  type Sampler,
  type Spot,
  valueAt,
} from './samples.js';
import { findText, findTextLengths, findWideText } from './text.js';

/** A value of the type field. Only a field wider than a byte has a `width` and an `endian`. */
export interface TypeSelector {
  readonly offset: number;
  readonly value: number;
  readonly width?: number;
  readonly endian?: Endian | undefined;
}

/** What the user already knows of a series. */
export interface Steering {
  /** Where the samples are one side's, those of both sides in capture order, in which to find echoes. */
  readonly everything?: readonly Sample[] | undefined;
  /** The type field, of 1 to 4 bytes. With `none` the payloads stay in one group, whatever their sizes. */
  readonly type?: Spot | 'none' | undefined;
  /** The fields already declared in all of these samples. They are kept as given, and their bytes are not searched. */
  readonly declared?: ((samples: readonly Sample[]) => readonly Proposal[]) | undefined;
}

/** Payloads that seem to share one structure. */
export interface Group {
  readonly name: string;
  /** Of all the payloads; estimated from the samples when they were sampled. */
  readonly count: number;
  readonly samples: number;
  readonly senders: number;
  readonly smallest: number;
  readonly largest: number;
  /** What sets it apart from the other groups of its series. */
  readonly selector?: TypeSelector | { readonly size: number };
  readonly note?: string;
  readonly fields: readonly Proposal[];
}

/** Fields are looked for this far into a payload. */
const STUDIED_BYTES = 256;

const widthOf = (samples: readonly Sample[], trailer: number, share = 0): number =>
  Math.min(
    STUDIED_BYTES,
    (samples.map(({ size }) => size).sort((a, b) => a - b)[Math.floor(share * samples.length)] ?? 0) - trailer,
  );

const trailerOf = (chosen: readonly Candidate[]): number =>
  -Math.min(0, ...chosen.map(({ proposal }) => proposal.offset));

const isSmoothFloat = ({ proposal, score }: Candidate): boolean => proposal.kind === 'float' && score >= RANK.float;

/** A float that moves steadily has a byte that counts by one. */
function withoutFloatParts(counters: readonly Candidate[], floats: readonly Candidate[]): Candidate[] {
  const isInside = ({ offset, size, endian }: Proposal, float: Proposal): boolean =>
    offset >= float.offset &&
    offset + size <= float.offset + 4 &&
    float.offset % 4 === 0 &&
    (endian ?? float.endian) === float.endian &&
    (float.endian === 'be' ? offset + size < float.offset + 4 : offset > float.offset);
  return counters.filter(
    ({ proposal }) =>
      !floats.some((float) => isSmoothFloat(float) && float.proposal.size === 4 && isInside(proposal, float.proposal)),
  );
}

/** The top byte of a float is often a capital letter. */
const withoutFloatTails = (texts: readonly Candidate[], floats: readonly Candidate[]): Candidate[] =>
  texts.filter(
    ({ proposal: { offset } }) =>
      !floats.some(
        (float) =>
          isSmoothFloat(float) &&
          float.proposal.offset < offset &&
          offset < float.proposal.offset + float.proposal.size,
      ),
  );

class Inference {
  constructor(
    private readonly everything: readonly Sample[],
    private readonly directory: Directory,
  ) {}

  /** `share` of the samples may be too short for a field. */
  candidates(
    samples: readonly Sample[],
    pairs: readonly Pair[],
    inherited: readonly Candidate[],
    share = 0,
  ): Candidate[] {
    const sealed = inherited.some(({ proposal }) => proposal.kind === 'checksum')
      ? [...inherited]
      : choose(findChecksum(samples), inherited);
    const trailer = trailerOf(sealed);
    const width = widthOf(samples, trailer, share);
    const long = samples.filter(({ size }) => size >= width + trailer);
    const floats = findFloats(samples, pairs, width);
    const found = [
      ...findLengths(samples, width),
      ...withoutFloatParts(findCounters(pairs, width), floats),
      ...findDates(samples, width),
      ...floats,
      ...withoutFloatTails([...findText(long, width, trailer), ...findWideText(long, width, trailer)], choose(floats)),
      ...findTextLengths(long, width, trailer),
      ...findQuantities(pairs, width),
      ...findIds(long, width, this.directory),
    ];
    const chosen = withEchoes(chooseInContext(found, sealed, width), samples, this.everything, width);
    return chosen.filter((each) => each.proposal.kind !== 'id' || isBelievableId(each, chosen, long, pairs));
  }

  fields(samples: readonly Sample[], shared: readonly Candidate[]): Pick<Group, 'fields' | 'note'> {
    const trailer = trailerOf(shared);
    const inherited = shared.filter(
      ({ proposal: { offset, size }, score, supporters }) =>
        score === RANK.given ||
        (samples.every((sample) => sample.size >= (offset < 0 ? size + 1 : offset + size + trailer)) &&
          samples.filter((sample) => supporters?.has(sample) ?? true).length >= samples.length / 2),
    );
    const isFew = samples.length < FEWEST_SAMPLES;
    const pairs = neighbours(samples);
    const chosen = isFew ? inherited : this.candidates(samples, pairs, inherited);
    const width = widthOf(samples, trailerOf(chosen));
    const largest = Math.max(...samples.map(({ size }) => size)) - trailerOf(chosen);
    const fields: Proposal[] = [];
    const fillTo = (end: number): void => {
      const last = fields.at(-1);
      const start = last ? last.offset + last.size : 0;
      if (start < end)
        fields.push(
          ...(isFew
            ? [{ offset: start, size: end - start, kind: 'unknown', evidence: 'too few samples' } as const]
            : describeLeftovers(samples, start, end)),
        );
    };
    for (const { proposal } of chosen
      .filter((each) => each.proposal.offset >= 0)
      .sort((a, b) => a.proposal.offset - b.proposal.offset)) {
      fillTo(Math.min(width, proposal.offset));
      fields.push(proposal);
    }
    fillTo(width);
    const end = Math.max(0, ...fields.map(({ offset, size }) => offset + size));
    if (end < largest && !fields.at(-1)?.variable) {
      fields.push({
        offset: end,
        size: largest - end,
        kind: 'unknown',
        variable: true,
        evidence: end === STUDIED_BYTES ? `not studied past ${STUDIED_BYTES} bytes` : 'in some payloads only',
      });
    }
    fields.push(...chosen.map(({ proposal }) => proposal).filter(({ offset }) => offset < 0));
    if (isFew)
      return { fields, note: `too few samples: ${counted(samples.length, 'payload')}, and it takes ${FEWEST_SAMPLES}` };
    const isRandom = fields.every(({ kind }) => kind === 'unknown') && looksRandom(samples, 0, largest);
    return isRandom ? { fields, note: 'the bytes look random, as encrypted or compressed ones do' } : { fields };
  }
}

/** Proposes the structure of one series of payloads. */
export function inferStructure(
  label: string,
  { samples, count }: Pick<Sampler, 'samples' | 'count'>,
  directory: Directory,
  steering: Steering = {},
): Group[] {
  const inference = new Inference(steering.everything ?? samples, directory);
  const pairs = neighbours(samples);
  const isFew = samples.length < FEWEST_SAMPLES;
  const given = (proposal: Proposal): Candidate => ({ score: RANK.given, proposal });
  const declaredIn = (members: readonly Sample[]): Candidate[] => (steering.declared?.(members) ?? []).map(given);
  const named = typeof steering.type === 'object' ? steering.type : undefined;
  const known = choose(named ? [given({ ...named, kind: 'enum', evidence: '' })] : [], declaredIn(samples));
  // A header's counter runs through every type of message, so it shows only before they are grouped.
  const overall = isFew ? [] : inference.candidates(samples, pairs, known, 0.1).filter((each) => !known.includes(each));
  const header = overall.filter(
    (each) => isSequence(each) || ['length', 'checksum'].includes(each.proposal.kind) || each.score >= RANK.knownId,
  );
  const claimed = overall.filter((each) => header.includes(each) || ['float', 'text'].includes(each.proposal.kind));
  const found = isFew || steering.type ? undefined : findTypeByte(samples, pairs, claimed);
  const type = named ?? (found && { offset: found.offset, size: 1 });
  const isBySize = !type && !steering.type && isGroupedBySize(samples, claimed);
  const keyOf = (sample: Sample): number =>
    type ? (reaches(sample, type) ? valueAt(sample, type) : -1) : isBySize ? sample.size : 0;

  return [...groupBy(samples, keyOf)]
    .sort((a, b) => a[0] - b[0])
    .map(([key, members]) => {
      const typed = key >= 0 ? type : undefined;
      const selector = typed
        ? { offset: typed.offset, value: key, ...(typed.size > 1 && { width: typed.size, endian: typed.endian }) }
        : isBySize && { size: key };
      const evidence = `the type ${type?.size === 1 ? 'byte' : 'field'}, ${hexNumber(key)} in this group${found ? `; ${found.evidence}` : ''}`;
      const typeField = typed ? [given({ ...typed, kind: 'enum', values: [key], evidence })] : [];
      const sizes = members.map(({ size }) => size);
      const which = typed
        ? `type ${hexNumber(key)}`
        : isBySize
          ? counted(key, 'byte')
          : key < 0
            ? 'too short for a type'
            : '';
      return {
        name: [label, which].filter(Boolean).join(', '),
        count: Math.round((count * members.length) / samples.length),
        samples: members.length,
        senders: distinct(members, ({ sender }) => sender),
        smallest: Math.min(...sizes),
        largest: Math.max(...sizes),
        ...(selector && { selector }),
        ...inference.fields(members, choose([...header, ...typeField], declaredIn(members))),
      };
    });
}
