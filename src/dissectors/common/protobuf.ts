import type { Long, Field as ProtoField, Reader, Type } from 'protobufjs';
import { lazyLibrary } from '#platform';
import { type Cursor, Malformed, NOT_CAPTURED } from '../../core/cursor.js';
import {
  type Declare,
  type Field,
  type Fields,
  isUndeclared,
  type Kind,
  type Names,
  type Traits,
} from '../../core/field.js';
import { lazy } from '../../core/lazy.js';
import { custom, declaredBy } from '../../schema/layout.js';
import { jsonFloat } from '../../schema/scalars.js';
import { attempt, delimit, readUint32, readVarint, skipVarint } from './protobuf-varints.js';

const protobuf = lazyLibrary('protobufjs');

const [VARINT, LENGTH_DELIMITED, FIXED32] = [0, 2, 5];

/** The library's own conversion is slow, and most values fit a number. */
const decimal = (value: Long): string =>
  value.high >>> 21 === 0 ? `${value.high * 2 ** 32 + (value.low >>> 0)}` : value.toString();

/** By protobuf type: what the record holds, the wire type, and how to read all but strings and bytes. */
const SCALARS: Readonly<Record<string, readonly [Kind, number, ((reader: Reader) => unknown)?]>> = {
  uint32: ['integer', VARINT, readUint32],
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

/** What reading needs of `traits` is copied out, since they come in too many shapes to be quick. */
interface Member {
  readonly name: string;
  /** Where the name of its value goes, if its values have names. */
  readonly nameKey: string;
  readonly names: Names | undefined;
  readonly traits: Traits;
  readonly isList: boolean;
  readonly isGuarded: boolean;
  /** A brief reading only checks it. */
  readonly isDetail: boolean;
  readonly wireType: number;
  readonly read: ((reader: Reader) => unknown) | undefined;
  /** Those of its own type, if it is a message. */
  readonly members: (() => Members) | undefined;
}

/** By field number. */
type Members = ReadonlyMap<number, Member>;

const UNKNOWN_FIELD: Traits = { kind: 'object' };
const UNKNOWN_DATA: Traits = { kind: 'bytes', privacy: 'unknown' };
const UNKNOWN_NUMBER: Traits = { kind: 'int64', privacy: 'unknown', encoding: 'varint' };

/** Reads proto3 messages into records, with the range of every value. A type is parsed when it is first needed. */
export class ProtobufSchema {
  private readonly sources: () => ReadonlyMap<string, string>;
  private readonly membersByType = new Map<string, Members>();
  private readonly checkKeys = lazy(() => checkKeys(this.types(), Object.keys(this.traits)));

  /**
   * `source` has no nested types. `traits` are by `Message.field`, or by a field's name in every message.
   * `essentials` names the fields that a brief reading needs.
   */
  constructor(
    source: string,
    private readonly traits: Readonly<Record<string, Partial<Traits>>>,
    private readonly essentials: Readonly<Record<string, true>> = {},
  ) {
    this.sources = lazy(
      () => new Map([...source.matchAll(/^message (\w+) \{[^}]*\}/gm)].map(([text, name]) => [name as string, text])),
    );
  }

  /** A message that takes all the bytes that remain. */
  message(typeName: string): Field<Fields> {
    const members = lazy(() => this.members(typeName));
    return custom(
      'object',
      (cursor, into, name) => {
        const body: Fields = {};
        into[name] = body;
        const reader = new (protobuf().Reader)(cursor.bytes);
        reader.pos = cursor.at;
        this.readMessage(members(), reader, cursor.end, body, cursor);
        cursor.at = cursor.end;
        return body;
      },
      {
        members: declaredBy((declare) => {
          this.checkKeys();
          this.declare(members(), declare);
          declare('unknown_fields', { kind: 'json', isList: true, privacy: 'harmless' });
        }),
      },
    );
  }

  private type(name: string): Type {
    const source = this.sources().get(name);
    if (!source) throw new Error(`the protobuf schema has no message ${name}`);
    return protobuf().parse(`syntax = "proto3";${source}`, { keepCase: true }).root.get(name) as Type;
  }

  private types(): Type[] {
    return [...this.sources().keys()].map((name) => this.type(name));
  }

  private members(typeName: string): Members {
    let members = this.membersByType.get(typeName);
    if (!members) {
      members = new Map(this.type(typeName).fieldsArray.map((field) => [field.id, this.describe(typeName, field)]));
      this.membersByType.set(typeName, members);
    }
    return members;
  }

  private describe(owner: string, { name, type: typeName, repeated }: ProtoField): Member {
    const [kind, wireType, read] = SCALARS[typeName] ?? ['object', LENGTH_DELIMITED];
    const extra = this.traits[`${owner}.${name}`] ?? this.traits[name];
    const traits: Traits = { kind, isList: repeated, ...(SIGNED.has(typeName) && { isSigned: true }), ...extra };
    return {
      name,
      nameKey: `${name}_name`,
      names: traits.names,
      traits,
      isList: repeated,
      isGuarded: traits.privacy !== undefined || isUndeclared(traits),
      isDetail: kind !== 'object' && !this.essentials[name] && !this.essentials[`${name}_name`],
      wireType,
      read,
      members: kind === 'object' ? lazy(() => this.members(typeName)) : undefined,
    };
  }

  private declare(members: Members, declare: Declare): void {
    for (const { name, traits, members: inner } of members.values()) {
      declare(name, inner ? { ...traits, members: declaredBy((nested) => this.declare(inner(), nested)) } : traits);
      if (traits.names) declare(`${name}_name`, { kind: 'text', choices: [...Object.values(traits.names), 'UNKNOWN'] });
    }
  }

  private readMessage(members: Members, reader: Reader, end: number, into: Fields, cursor: Cursor): void {
    const { message } = cursor;
    const { isBrief } = message;
    while (reader.pos < end) {
      message.countField();
      const start = reader.pos;
      const tag = readVarint(reader, end, cursor);
      const member = members.get(tag >>> 3);
      const wireType = tag & 7;
      if (message.isTraced) message.markSyntax(cursor.source, start, reader.pos);
      if (member?.wireType === wireType) {
        if (!(isBrief && member.isDetail && skip(wireType, reader, end, cursor)))
          this.readValue(member, reader, end, into, cursor);
      } else if (member?.isList && member.read && wireType === LENGTH_DELIMITED) {
        const packedEnd = delimit(reader, end, cursor);
        while (reader.pos < packedEnd) {
          message.countField();
          this.readValue(member, reader, packedEnd, into, cursor);
        }
      } else this.readUnknown(tag, start, reader, end, into, cursor);
    }
  }

  private readValue(member: Member, reader: Reader, end: number, into: Fields, cursor: Cursor): void {
    const { name, traits, isList, read, members } = member;
    const { message, source, bytes } = cursor;
    const valueEnd = read ? end : delimit(reader, end, cursor);
    const start = reader.pos;
    if (isList) into[name] ??= [];
    const list = isList ? (into[name] as unknown[]) : undefined;
    let value: unknown;
    if (members) value = (list ? undefined : into[name]) ?? {};
    else if (read) value = read === readUint32 ? readVarint(reader, end, cursor) : attempt(reader, end, cursor, read);
    else {
      if (valueEnd > bytes.length) throw NOT_CAPTURED;
      reader.pos = valueEnd;
      value = bytes.toString(traits.kind === 'bytes' ? 'hex' : 'utf8', start, valueEnd);
      if (traits.privacy === 'payload') message.markPayload(source, start, valueEnd);
    }
    if (member.isGuarded && !members) value = message.guard(value, traits);
    // A message is attached before it is read, so that a short one keeps what it had.
    if (list) list.push(value);
    else into[name] = value;
    if (members) this.readMessage(members(), reader, valueEnd, value as Fields, cursor);
    if (member.names) into[member.nameKey] = member.names[value as number] ?? 'UNKNOWN';
    if (message.isTraced)
      message.trace(list ?? into, list ? list.length - 1 : name, traits, source, start, reader.pos, value);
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

/** Steps over a value, and fails as reading it would. False if it must be read after all. */
function skip(wireType: number, reader: Reader, end: number, cursor: Cursor): boolean {
  if (wireType !== LENGTH_DELIMITED) return wireType === VARINT && skipVarint(reader, end, cursor);
  reader.pos = delimit(reader, end, cursor);
  if (reader.pos > cursor.bytes.length) throw NOT_CAPTURED;
  return true;
}

/** A misspelt key would leave its field unmasked, so it is refused. */
function checkKeys(types: readonly Type[], keys: readonly string[]): true {
  const names = new Set(
    types.flatMap((type) => type.fieldsArray.flatMap(({ name }) => [name, `${type.name}.${name}`])),
  );
  const unknown = keys.filter((key) => !names.has(key));
  if (unknown.length > 0) throw new Error(`the protobuf schema has no field ${unknown.join(', ')}`);
  return true;
}
