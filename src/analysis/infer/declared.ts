// What a layout file already says of a payload.
import type { Layer, Message, Range, Span } from '../../core/message.js';
import type { Proposal } from './proposal.js';
import type { Endian, Mark, Sample, Spot } from './samples.js';

/** One of the game's messages, or a piece of its stream. */
export interface Unit {
  readonly bytes: Buffer;
  readonly marks?: readonly Mark[];
}

/** The names under which a layout holds the place of bytes without explaining them. */
export const isOpenName = (name: string): boolean => /^_?(unknown(_\w+)?|unread)$/i.test(name);

/** The order in which the bytes spell the value. Undefined for a bit field, or where both orders do. */
function endianOf({ source, start, end, value, traits }: Span): Endian | undefined {
  const size = end - start;
  if (size < 2 || end > source.bytes.length) return undefined;
  const bytes = Buffer.from(source.bytes.subarray(start, end));
  const read = (): number =>
    traits.kind === 'float'
      ? bytes[size === 4 ? 'readFloatLE' : 'readDoubleLE']()
      : bytes[traits.isSigned ? 'readIntLE' : 'readUIntLE'](0, size);
  if (typeof value !== 'number' || (traits.kind !== 'float' && size > 4)) return undefined;
  const little = read();
  bytes.reverse();
  const [toLittle, toBig] = [little, read()].map((each) => Math.abs(each - value) <= 1e-6 * Math.abs(value));
  return toLittle === toBig ? undefined : toLittle ? 'le' : 'be';
}

function unitOf({ spans }: Layer, owner: unknown, { source, start, end }: Range): Unit {
  const marks = spans
    .filter((span) => span.owner === owner && span.source === source && span.start >= start && span.end <= end)
    .filter((span) => span.end > span.start)
    .map((span) => ({
      name: String(span.name),
      offset: span.start - start,
      size: span.end - span.start,
      endian: endianOf(span),
      isOpen: span.traits.privacy === 'payload' || isOpenName(String(span.name)),
    }));
  return { bytes: source.bytes.subarray(start, end), marks };
}

/** The messages that a traced layout read in this payload. Undefined if the payload is one that it hands on. */
export function declaredUnits(message: Message, payload: Range): { layout: string; units: Unit[] } | undefined {
  const layer = message.current;
  if (!layer?.isFromLayoutFile) return undefined;
  const { key: layout, fields, spans } = layer;
  if ('no_boundary' in layer.kind.experts) {
    const whole = spans.filter(({ owner }) => owner === fields.messages);
    return { layout, units: whole.map((span) => unitOf(layer, span.value, span)) };
  }
  if (spans.some(({ traits, start }) => traits.privacy === 'payload' && start === payload.start)) return undefined;
  return { layout, units: [unitOf(layer, fields, payload)] };
}

/** Where the field of this name lies, if that is one place in nearly all the samples. */
export function spotNamed(samples: readonly Sample[], name: string): Spot | undefined {
  const marks = samples.flatMap(({ marks }) => marks?.find((mark) => mark.name === name) ?? []);
  const [first] = marks;
  if (!first || first.size > 4 || marks.some(({ offset, size }) => offset !== first.offset || size !== first.size))
    return undefined;
  const endian = first.size === 1 ? undefined : (marks.find((mark) => mark.endian)?.endian ?? 'le');
  return { offset: first.offset, size: first.size, endian };
}

/** The fields that all the samples have. From one whose size varies, the rest is kept with it, but for a fixed trailer. */
export function declaredIn(samples: readonly Sample[]): Proposal[] {
  const fields: Proposal[] = [];
  for (const { name, offset, size, isOpen } of samples[0]?.marks ?? []) {
    const marks = samples.flatMap((sample) => sample.marks?.find((mark) => mark.name === name) ?? []);
    if (isOpen || marks.length < samples.length) continue;
    const field = {
      kind: 'declared',
      name,
      evidence: name,
      endian: marks.find((mark) => mark.endian)?.endian,
    } as const;
    const isSized = marks.every((mark) => mark.size === size);
    const fromEnd = new Set(marks.map((mark, index) => mark.offset - (samples[index] as Sample).size));
    const last = fields.at(-1);
    if (marks.every((mark) => mark.offset === offset)) {
      const largest = Math.max(...marks.map((mark) => mark.size));
      // Bit fields share their bytes.
      if (last?.offset === offset) fields[fields.length - 1] = { ...last, evidence: `${last.evidence}, ${name}` };
      else fields.push({ ...field, offset, size: largest, ...(!isSized && { variable: true }) });
    } else if (isSized && fromEnd.size === 1) fields.push({ ...field, offset: [...fromEnd][0] as number, size });
    else if (last?.variable) fields[fields.length - 1] = { ...last, evidence: `${last.evidence}, ${name}` };
  }
  return fields;
}

/** By name, where each place-holder starts, if that is the same in all the samples. */
export function openIn(samples: readonly Sample[]): Map<string, Spot> {
  const open = new Map<string, Spot>();
  const moving = new Set<string>();
  for (const { name, offset, size, isOpen } of samples.flatMap(({ marks = [] }) => marks)) {
    if (!isOpen) continue;
    const known = open.get(name) ?? { offset, size };
    if (known.offset !== offset) moving.add(name);
    open.set(name, { offset, size: Math.max(size, known.size) });
  }
  for (const name of moving) open.delete(name);
  return open;
}
