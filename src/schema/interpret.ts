import { type Cursor, Malformed } from '../core/cursor.js';
import type { Fields, IntegerNode, Layout, ListNode, Member, Part, VariantsNode, Wire } from '../core/field.js';
import { resolve } from './counts.js';

// This defines what each node means. Specialised code must agree with it, and leaves it the rare cases.

type Key = string | number;

export const EMPTY_ELEMENT = new Malformed('an element of a list takes no bytes');

export function caseOf({ tag, cases, otherwise }: VariantsNode, number: number): Layout<unknown> {
  const body = cases.get(number) ?? otherwise;
  if (!body) throw new Malformed(`there is no case for ${tag} ${number}`);
  return body;
}

/** Reads a part into `into`. */
export function interpret(part: Part, cursor: Cursor, into: Fields): void {
  switch (part.node) {
    case 'member':
      readMember(part, cursor, into, into, part.name);
      break;
    case 'record':
      for (const each of part.parts) interpret(each, cursor, into);
      break;
    case 'views': {
      const { at } = cursor;
      for (const member of part.members) {
        cursor.at = at;
        readMember(member, cursor, into, into, member.name);
      }
      break;
    }
    case 'message':
      interpret(part.body, cursor, into);
      break;
    case 'variants':
      interpret(caseOf(part, resolve(part.tag, cursor, into)).root, cursor, into);
      break;
    case 'when': {
      const { condition } = part;
      if (typeof condition === 'string' ? resolve(condition, cursor, into) : condition(into, cursor))
        interpret(part.body, cursor, into);
      break;
    }
    case 'region': {
      const end = cursor.narrow(resolve(part.length, cursor, into));
      interpret(part.body, cursor, into);
      cursor.widen(end);
      break;
    }
    case 'jump':
      cursor.reading = part.offset;
      if (!seek(cursor, resolve(part.offset, cursor, into)))
        throw new Malformed(`${part.offset.replace(/^_/, '')} is 0, though something must be there`);
      break;
    case 'tally':
      for (let index = 0; index < part.fields; index++) cursor.message.countField();
      break;
    default:
      part.node satisfies 'declared';
  }
}

/** Follows an offset field. False if it is 0. */
export function seek(cursor: Cursor, offset: number): boolean {
  if (offset !== 0) cursor.seek(cursor.base + offset);
  return offset !== 0;
}

/** The value goes in `owner[key]`. Counts come from `fields`, which for an element is the object that has the list. */
function readMember(member: Member, cursor: Cursor, fields: Fields, owner: Fields, key: Key): void {
  cursor.reading = key;
  if (member.offset !== undefined && !seek(cursor, resolve(member.offset, cursor, fields))) return;
  const { message, at: start } = cursor;
  if (member.isSkippable && !message.isTraced && !message.masksPayloads) {
    cursor.take(member.field.size as number);
    return;
  }
  let value = readValue(member.wire, cursor, fields, owner, key);
  if (value === undefined) return;
  if (member.isGuarded) value = message.guard(value, member.field);
  (member.isScratch ? cursor.scratch : owner)[key] = value;
  if (member.names) owner[member.nameKey] = member.names[value as number] ?? 'UNKNOWN';
  if (message.isTraced) message.trace(owner, key, member.field, cursor.source, start, cursor.at, value);
}

export function readValue(wire: Wire, cursor: Cursor, fields: Fields, owner: Fields, key: Key): unknown {
  const start = cursor.at;
  switch (wire.node) {
    case 'integer':
      return readInteger(wire, cursor.bytes, cursor.take(wire.size));
    case 'derived':
      return undefined;
    case 'sized':
      cursor.take(resolve(wire.length, cursor, fields));
      return wire.decode(cursor.bytes, start, cursor.at);
    case 'bits':
      return (((readValue(wire.word, cursor, fields, owner, key) as number) & wire.mask) >>> wire.shift) + wire.from;
    case 'constant':
      return wire.value;
    case 'computed':
      return wire.compute(fields, cursor);
    case 'mapped':
      return wire.convert(readValue(wire.inner, cursor, fields, owner, key) as never, cursor);
    case 'payload': {
      const value = readValue(wire.inner, cursor, fields, owner, key);
      cursor.message.markPayload(cursor.source, start, cursor.at);
      return value;
    }
    case 'nonEmpty': {
      const value = readValue(wire.inner, cursor, fields, owner, key);
      if (cursor.at === start) throw EMPTY_ELEMENT;
      return value;
    }
    case 'nested':
      owner[key] ??= {};
      interpret(wire.members.root, cursor, owner[key] as Fields);
      return owner[key];
    case 'list':
      return readList(wire, cursor, fields, owner, key);
    case 'columns': {
      const rows: Fields[] = [];
      while (rows.length < wire.count) rows.push({ [wire.indexName]: rows.length + 1 });
      owner[key] = rows;
      for (const column of wire.columns) for (const row of rows) readMember(column, cursor, row, row, column.name);
      return rows;
    }
    case 'custom':
      return wire.read(cursor, owner, key);
  }
}

function readInteger({ size, isSigned, isBigEndian }: IntegerNode, bytes: Buffer, at: number): number {
  if (isSigned) return isBigEndian ? bytes.readIntBE(at, size) : bytes.readIntLE(at, size);
  return isBigEndian ? bytes.readUIntBE(at, size) : bytes.readUIntLE(at, size);
}

function readList(
  { count, trailer, element }: ListNode,
  cursor: Cursor,
  fields: Fields,
  owner: Fields,
  key: Key,
): unknown[] {
  const end = count === undefined ? cursor.narrow(cursor.remaining - trailer) : undefined;
  const items: unknown[] = [];
  owner[key] = items;
  const total = count === undefined ? undefined : resolve(count, cursor, fields);
  for (let index = 0; total === undefined ? cursor.remaining > 0 : index < total; index++) {
    cursor.message.countField();
    readMember(element, cursor, fields, items as unknown as Fields, index);
  }
  if (end !== undefined) cursor.widen(end);
  return items;
}
