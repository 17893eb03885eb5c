import type { Cursor } from './cursor.js';

export type Fields = Record<string, unknown>;

/** What a value is, for filters and for display. `int64` is a decimal string; `json` is free-form. */
export type Kind =
  'integer' | 'int64' | 'float' | 'boolean' | 'text' | 'bytes' | 'mac' | 'ip' | 'guid' | 'object' | 'json';

/**
 * What may be done with a value. `harmless` is shown and shared. `secret`, `unknown` and `carried` are masked
 * everywhere: `unknown` is what no declaration explains, and `carried` bytes become a message of their own.
 * The rest is shown, and `scrub` replaces or blanks it.
 */
export type Privacy =
  'harmless' | 'secret' | 'unknown' | 'carried' | 'email' | 'name' | 'chat' | 'address' | 'payload' | 'padding';

export type Names = Readonly<Record<number, string>>;

export const REDACTED = '<redacted>';

export interface Traits {
  readonly kind: Kind;
  /** Undefined when it varies. */
  readonly size?: number;
  readonly isList?: boolean;
  /** Of a whole number: whether it can be negative. */
  readonly isSigned?: boolean;
  readonly unit?: string;
  readonly hex?: boolean;
  /** Names for the numbers. They go in the sibling `nameKey`, by default `x_name`. */
  readonly names?: Names;
  readonly nameKey?: string;
  /** Every value that a text field can have, so that a filter's misspelling is caught. */
  readonly choices?: readonly string[];
  /** Names for the bits, spelt out in the tree. */
  readonly flags?: Names;
  /** More for the tree to say about a value. */
  readonly explain?: (value: never) => string | undefined;
  /** Text, bytes and JSON are `unknown` without it. */
  readonly privacy?: Privacy;
  /** How the value is written on the wire, so that what replaces it still parses. */
  readonly encoding?: 'url' | 'xml' | 'varint';
  /** Where a member's name lies, if no declaration knows it. An object may be a table whose keys are people. */
  readonly unknownName?: readonly [start: number, end: number];
  /** Of a list whose elements are read, and masked, one by one. */
  readonly elements?: Traits;
  /** The right value for a one-byte checksum at `at`, so that an edited message can be sealed again. */
  readonly checksum?: (bytes: Buffer, at: number) => number;
  /** The fields inside an object, or inside each element of a list. */
  readonly members?: Layout<unknown>;
}

/** Whether it could hold anything, and nothing says what. A number, an address or one of a few words cannot. */
export const isUndeclared = ({ privacy, kind, choices, elements }: Traits): boolean =>
  privacy === undefined && (kind === 'text' || kind === 'bytes' || kind === 'json') && !choices && !elements;

export interface Field<T> extends Traits {
  /** Returns undefined to leave the field out. A container attaches itself to `into` first. */
  readonly read: (cursor: Cursor, into: Fields, name: string | number) => T;
  /** Moves the cursor to the field. False means that the field is absent. */
  readonly locate?: (cursor: Cursor, into: Fields) => boolean;
}

/** Tells the registry of one field, and of the message type that has it. */
export type Declare = (name: string, traits: Traits, messageType?: string) => void;

/** Fields that are read into one object. */
export interface Layout<T> {
  readonly size: number | undefined;
  readonly fill: (cursor: Cursor, into: Fields) => void;
  readonly declare: (declare: Declare) => void;
  /** Never set: it carries the type of the value. */
  readonly value?: T;
}

export type Value<L> = L extends Layout<infer T> ? T : never;

/** A field bound to its name, with all that can be decided beforehand. */
export class Slot {
  /** A leading underscore keeps a field out of the record; only the tree shows it. */
  readonly isScratch: boolean;
  private readonly read: Field<unknown>['read'];
  private readonly locate: Field<unknown>['locate'];
  private readonly names: Names | undefined;
  readonly nameKey: string;
  /** False where `Message.guard` would always let the value through. */
  readonly isGuarded: boolean;

  constructor(
    readonly name: string,
    readonly field: Field<unknown>,
  ) {
    this.isScratch = name.startsWith('_');
    this.read = field.read;
    this.locate = field.locate;
    this.names = field.names;
    this.nameKey = field.nameKey ?? `${name}_name`;
    this.isGuarded = field.privacy !== undefined || isUndeclared(field);
  }

  fill(cursor: Cursor, into: Fields, name: string | number = this.name): void {
    cursor.reading = name;
    if (this.locate && !this.locate(cursor, into)) return;
    const { message, at: start } = cursor;
    let value = this.read(cursor, into, name);
    if (value === undefined) return;
    if (this.isGuarded) value = message.guard(value, this.field);
    if (this.isScratch) cursor.scratch[name] = value;
    else into[name] = value;
    if (this.names) into[this.nameKey] = this.names[value as number] ?? 'UNKNOWN';
    if (message.isTraced) message.trace(into, name, this.field, cursor.source, start, cursor.at, value);
  }

  declare(declare: Declare): void {
    if (!this.isScratch) declare(this.name, this.field);
    if (this.names)
      declare(this.nameKey, { kind: 'text', names: this.names, choices: [...Object.values(this.names), 'UNKNOWN'] });
  }
}
