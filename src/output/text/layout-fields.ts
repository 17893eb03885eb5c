// Proposals, as the fields of a layout file.
import type { Group, TypeSelector } from '../../analysis/infer/infer.js';
import type { Proposal } from '../../analysis/infer/proposal.js';
import type { Spot } from '../../analysis/infer/samples.js';
import { hexNumber, printable } from '../../core/text.js';

export type Draft = Record<string, unknown>;

const INTEGER_SIZES = [1, 2, 3, 4, 8];

export const typeOf = ({ selector }: Group): TypeSelector | undefined =>
  selector && 'offset' in selector ? selector : undefined;
const trailerOf = ({ fields }: Group): number => -Math.min(0, ...fields.map(({ offset }) => offset));
const restBefore = (trailer: number): string => `rest${trailer ? ` - ${trailer}` : ''}`;
const placeHolder = (offset: number, size: number | string): Draft => ({
  name: `unknown_${offset}`,
  type: 'bytes',
  size,
});
const withoutDocs = (fields: readonly Draft[]): string => JSON.stringify(fields.map(({ doc: _, ...field }) => field));

export const nameOf = ({ kind, offset, echoes }: Pick<Proposal, 'kind' | 'offset' | 'echoes'>): string =>
  offset < 0 ? kind : `${echoes === undefined ? kind : 'echo'}_${offset}`;

/** Writes fields for one layout. */
export class FieldWriter {
  /** `littleEndian` is the suffix that such a number needs, which depends on the layout's own order. */
  constructor(private readonly littleEndian: '' | 'le' = '') {}

  /** The fields from `start` to the end of the payloads, with a switch if the groups have a type field. */
  rest(groups: readonly Group[], start: number, declaredType?: string): Draft[] {
    const typed = groups.filter(typeOf);
    const type = typed[0] && typeOf(typed[0]);
    if (!type) return this.shared(groups, start) ?? [placeHolder(start, 'rest')];
    const { offset, width: size = 1, endian } = type;
    if (offset < start && !declaredType) return this.shared(typed, start) ?? [placeHolder(start, 'rest')];
    const after = Math.max(start, offset + size);
    const name = offset < start ? declaredType : 'kind';
    const header =
      offset < start
        ? []
        : [...this.header(typed, start, offset), { name, type: this.number('u', { offset, size, endian }) }];
    // What all types have next, such as a stream's length, is written once.
    const end = this.sharedEnd(typed, after);
    const cases = new Map(typed.map((group) => [typeOf(group)?.value, this.caseOf(group, end)]));
    return [...header, ...this.header(typed, after, end), { switch: name, cases, default: [placeHolder(end, 'rest')] }];
  }

  caseOf(group: Group, start: number): Draft {
    return {
      name: `TYPE_${hexNumber(typeOf(group)?.value ?? 0)
        .slice(2)
        .toUpperCase()}`,
      fields: this.fields(group, start),
    };
  }

  /** The fields from `start` to `end` or to the payloads' end, if every group agrees on them. */
  shared(groups: readonly Group[], start: number, end?: number): Draft[] | undefined {
    const [first = [], ...others] = groups.map((group) => this.fields(group, start, end));
    return others.every((each) => withoutDocs(each) === withoutDocs(first)) ? first : undefined;
  }

  /** Where the last length field ends that every group has. */
  private sharedEnd(groups: readonly Group[], start: number): number {
    const lengths = (groups[0]?.fields ?? []).filter(
      ({ kind, offset, size }) =>
        kind === 'length' &&
        offset >= start &&
        groups.every(({ fields }) =>
          fields.some((each) => each.kind === kind && each.offset === offset && each.size === size),
        ),
    );
    return Math.max(start, ...lengths.map(({ offset, size }) => offset + size));
  }

  /** The fields that every group has between two offsets, and place-holders for the others. */
  private header(groups: readonly Group[], start: number, end: number): Draft[] {
    const [first] = groups;
    if (!first || start >= end) return [];
    const isShared = ({ offset, size }: Proposal): boolean => this.shared(groups, offset, offset + size) !== undefined;
    return this.fields(
      { ...first, fields: first.fields.filter((field) => field.offset >= 0 && isShared(field)) },
      start,
      end,
    );
  }

  /** Fields that cover the bytes with no gap. */
  private fields(group: Group, start: number, end?: number): Draft[] {
    const isInside = ({ offset, size, variable, kind }: Proposal): boolean =>
      kind !== 'declared' &&
      (offset < 0 ? end === undefined : offset >= start && (end === undefined || (!variable && offset + size <= end)));
    const drafts: Draft[] = [];
    let at = start;
    for (const field of group.fields.filter(isInside)) {
      if (field.offset > at) drafts.push(placeHolder(at, field.offset - at));
      // A trailer is found from the end only if something takes all before it.
      if (
        field.offset < 0 &&
        at >= 0 &&
        at < group.largest + field.offset &&
        !String(drafts.at(-1)?.size).startsWith('rest')
      )
        drafts.push(placeHolder(at, restBefore(trailerOf(group))));
      drafts.push({ name: nameOf(field), ...this.typeOf(field, trailerOf(group)), doc: printable(field.evidence) });
      at = field.offset < 0 ? -1 : field.offset + field.size;
    }
    if (end !== undefined && at < end) drafts.push(placeHolder(at, end - at));
    else if (end === undefined && at >= 0 && at < group.largest && !String(drafts.at(-1)?.size).startsWith('rest'))
      drafts.push(placeHolder(at, 'rest'));
    return drafts;
  }

  private number(letter: 'u' | 'f', { size, endian }: Spot): string {
    return `${letter}${8 * size}${size === 1 ? '' : endian === 'be' ? 'be' : this.littleEndian}`;
  }

  private typeOf(field: Proposal & { varint?: boolean; utf16?: boolean }, trailer: number): Draft {
    const { kind, size, endian, variable, varint, utf16 } = field;
    if (variable || kind === 'text')
      return {
        type: kind !== 'text' ? 'bytes' : utf16 ? 'utf16' : 'text',
        size: variable ? restBefore(trailer) : size,
      };
    if (kind === 'float') return { type: this.number('f', field) };
    if (kind === 'id' && size === 6) return { type: 'mac' };
    const isInteger = size === 1 || (endian && !varint && INTEGER_SIZES.includes(size));
    return isInteger ? { type: this.number('u', field) } : { type: 'bytes', size };
  }
}
