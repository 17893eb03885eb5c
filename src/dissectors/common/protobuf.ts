import type { Long, Field as ProtoField, Reader, Root, Type } from 'protobufjs';
import { lazyLibrary } from '#platform';
import { utf8Text } from '../../core/bytes.js';
import { type Cursor, Malformed, NOT_CAPTURED } from '../../core/cursor.js';
import type { Declare, Field, Fields, Kind, Traits } from '../../core/field.js';
import { lazy } from '../../core/lazy.js';
import { custom, declaredBy } from '../../schema/layout.js';
import { jsonFloat } from '../../schema/scalars.js';

const protobuf = lazyLibrary('protobufjs');

const [VARINT, LENGTH_DELIMITED, FIXED32] = [0, 2, 5];

const readVarint = (reader: Reader): number => reader.uint32();

/** The library's own conversion is slow, and most values fit a number. */
const decimal = (value: Long): string =>
  value.high >>> 21 === 0 ? `${value.high * 2 ** 32 + (value.low >>> 0)}` : value.toString();

/** By protobuf type: what the record holds, the wire type, and how to read all but strings and bytes. */
const SCALARS: Readonly<Record<string, readonly [Kind, number, ((reader: Reader) => unknown)?]>> = {
  uint32: ['integer', VARINT, (reader) => reader.uint32()],
  int32: ['integer', VARINT, (reader) => reader.int32()],
  sint32: ['integer', VARINT, (reader) => reader.sint32()],
  uint64: ['int64', VARINT, (reader) => decimal(reader.uint64())],
  int64: ['int64', VARINT, (reader) => decimal(reader.int64())],
  bool: ['boolean', VARINT, (reader) => reader.bool()],
  float: ['float', FIXED32, (reader) => jsonFloat(reader.float())],
  string: ['text', LENGTH_DELIMITED],
  bytes: ['bytes', LENGTH_DELIMITED],
};

const SIGNED = new Set(['int32', 'sint32', 'int64']);

interface Member {
  readonly name: string;
  /** Where the name of its value goes, if its values have names. */
  readonly nameKey: string;
  readonly traits: Traits;
  readonly wireType: number;
  readonly read: ((reader: Reader) => unknown) | undefined;
  readonly type: Type | undefined;
}

const UNKNOWN_FIELD: Traits = { kind: 'object' };
const UNKNOWN_DATA: Traits = { kind: 'bytes', privacy: 'unknown' };
const UNKNOWN_NUMBER: Traits = { kind: 'int64', privacy: 'unknown', encoding: 'varint' };

/** Reads proto3 messages into records, with the range of every value. Nothing is loaded until one is read. */
export class ProtobufSchema {
  private readonly root: () => Root;
  private readonly membersByType = new Map<Type, Map<number, Member>>();

  /** `traits` are by `Message.field`, or by a field's name in every message. */
  constructor(
    source: string,
    private readonly traits: Readonly<Record<string, Partial<Traits>>>,
  ) {
    this.root = lazy(() => {
      const { root } = protobuf().parse(`syntax = "proto3";${source}`, { keepCase: true });
      checkKeys(root, Object.keys(traits));
      return root;
    });
  }

  /** A message that takes all the bytes that remain. */
  message(typeName: string): Field<Fields> {
    const type = lazy(() => this.root().lookupType(typeName));
    return custom(
      'object',
      (cursor, into, name) => {
        const body: Fields = {};
        into[name] = body;
        const reader = protobuf().Reader.create(cursor.bytes);
        reader.pos = cursor.at;
        this.readMessage(type(), reader, cursor.end, body, cursor);
        cursor.at = cursor.end;
        return body;
      },
      {
        members: declaredBy((declare) => {
          this.declare(type(), declare);
          declare('unknown_fields', { kind: 'json', isList: true, privacy: 'harmless' });
        }),
      },
    );
  }

  private members(type: Type): Map<number, Member> {
    let members = this.membersByType.get(type);
    if (!members) {
      members = new Map(type.fieldsArray.map((field) => [field.id, this.describe(type, field)]));
      this.membersByType.set(type, members);
    }
    return members;
  }

  private describe(owner: Type, { name, type: typeName, repeated }: ProtoField): Member {
    const [kind, wireType, read] = SCALARS[typeName] ?? ['object', LENGTH_DELIMITED];
    const extra = this.traits[`${owner.name}.${name}`] ?? this.traits[name];
    const type = kind === 'object' ? this.root().lookupType(typeName) : undefined;
    return {
      name,
      nameKey: `${name}_name`,
      wireType,
      read,
      type,
      traits: { kind, isList: repeated, ...(SIGNED.has(typeName) && { isSigned: true }), ...extra },
    };
  }

  private declare(type: Type, declare: Declare): void {
    for (const { name, traits, type: inner } of this.members(type).values()) {
      declare(name, inner ? { ...traits, members: declaredBy((nested) => this.declare(inner, nested)) } : traits);
      if (traits.names) declare(`${name}_name`, { kind: 'text', choices: [...Object.values(traits.names), 'UNKNOWN'] });
    }
  }

  private readMessage(type: Type, reader: Reader, end: number, into: Fields, cursor: Cursor): void {
    const members = this.members(type);
    while (reader.pos < end) {
      cursor.message.countField();
      const start = reader.pos;
      const tag = attempt(reader, end, cursor, readVarint);
      const member = members.get(tag >>> 3);
      const wireType = tag & 7;
      cursor.message.markSyntax(cursor.source, start, reader.pos);
      if (member?.wireType === wireType) this.readValue(member, reader, end, into, cursor);
      else if (member?.traits.isList && member.read && wireType === LENGTH_DELIMITED) {
        const packedEnd = delimit(reader, end, cursor);
        while (reader.pos < packedEnd) {
          cursor.message.countField();
          this.readValue(member, reader, packedEnd, into, cursor);
        }
      } else this.readUnknown(tag, start, reader, end, into, cursor);
    }
  }

  private readValue(
    { name, nameKey, traits, read, type }: Member,
    reader: Reader,
    end: number,
    into: Fields,
    cursor: Cursor,
  ): void {
    const { message, source, bytes } = cursor;
    const valueEnd = read ? end : delimit(reader, end, cursor);
    const start = reader.pos;
    if (traits.isList) into[name] ??= [];
    const owner = (traits.isList ? into[name] : into) as Fields;
    const key = traits.isList ? (into[name] as unknown[]).length : name;
    if (type) {
      owner[key] ??= {};
      this.readMessage(type, reader, valueEnd, owner[key] as Fields, cursor);
    } else if (read) owner[key] = message.guard(attempt(reader, end, cursor, read), traits);
    else {
      if (valueEnd > bytes.length) throw NOT_CAPTURED;
      reader.pos = valueEnd;
      const value = traits.kind === 'bytes' ? bytes.toString('hex', start, valueEnd) : utf8Text(bytes, start, valueEnd);
      owner[key] = message.guard(value, traits);
      if (traits.privacy === 'payload') message.markPayload(source, start, valueEnd);
    }
    if (traits.names) into[nameKey] = traits.names[owner[key] as number] ?? 'UNKNOWN';
    message.trace(owner, key, traits, source, start, reader.pos, owner[key]);
  }

  private readUnknown(tag: number, start: number, reader: Reader, end: number, into: Fields, cursor: Cursor): void {
    const { message, source, bytes } = cursor;
    const [number, wireType] = [tag >>> 3, tag & 7];
    if (number === 0) throw new Malformed('the protobuf has a field numbered 0');
    const valueEnd = wireType === LENGTH_DELIMITED ? delimit(reader, end, cursor) : undefined;
    const valueStart = reader.pos;
    const entry: Fields = { number, wire_type: wireType };
    const [name, traits] = wireType === VARINT ? ['value', UNKNOWN_NUMBER] : ['data', UNKNOWN_DATA];
    const value = attempt(reader, end, cursor, () => {
      if (wireType === VARINT) return reader.uint64().toString();
      if (valueEnd === undefined) reader.skipType(wireType);
      else reader.skip(valueEnd - valueStart);
      return bytes.toString('hex', valueStart, reader.pos);
    });
    entry[name] = message.guard(value, traits);
    message.trace(entry, name, traits, source, valueStart, reader.pos, entry[name]);
    into.unknown_fields ??= [];
    const entries = into.unknown_fields as Fields[];
    message.trace(entries, entries.push(entry) - 1, UNKNOWN_FIELD, source, start, reader.pos, entry);
  }
}

/** A misspelt key would leave its field unmasked, so it is refused. */
function checkKeys(root: Root, keys: readonly string[]): void {
  const names = new Set(
    (root.nestedArray as Type[]).flatMap((type) =>
      type.fieldsArray.flatMap(({ name }) => [name, `${type.name}.${name}`]),
    ),
  );
  const unknown = keys.filter((key) => !names.has(key));
  if (unknown.length > 0) throw new Error(`the protobuf schema has no field ${unknown.join(', ')}`);
}

/** Runs a read that must stay before `end`, turning the library's errors into ours. */
function attempt<T>(reader: Reader, end: number, cursor: Cursor, read: (reader: Reader) => T): T {
  let value: T;
  try {
    value = read(reader);
  } catch (error) {
    if (!(error instanceof RangeError)) throw new Malformed(`the protobuf is invalid: ${(error as Error).message}`);
    throw end > cursor.bytes.length ? NOT_CAPTURED : new Malformed('a protobuf value runs past the end of its message');
  }
  if (reader.pos > end) throw new Malformed('a protobuf value runs past the end of its message');
  return value;
}

/** Reads a length and returns where the value ends. */
function delimit(reader: Reader, end: number, cursor: Cursor): number {
  const start = reader.pos;
  const length = attempt(reader, end, cursor, readVarint);
  if (reader.pos + length > end)
    throw new Malformed(`a protobuf field claims ${length} bytes, but ${end - reader.pos} remain`);
  cursor.message.markSyntax(cursor.source, start, reader.pos);
  return reader.pos + length;
}
