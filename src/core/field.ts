import type { Cursor } from './cursor.js';
import type { Fields, Names, ValueTraits } from './value.js';

export * from './value.js';

/** What is declared of a value, and of the values inside it. */
export interface Traits extends ValueTraits {
  /** Of a list whose elements are read, and masked, one by one. */
  readonly elements?: Traits;
  /** The fields inside an object, or inside each element of a list. */
  readonly members?: Layout<unknown>;
}

/** Whether it could hold anything, and nothing says what. A number, an address or one of a few words cannot. */
export const isUndeclared = ({ privacy, kind, choices, elements }: Traits): boolean =>
  privacy === undefined && (kind === 'text' || kind === 'bytes' || kind === 'json') && !choices && !elements;

/** A number of bytes or elements. A string is the name of an earlier field that holds it. */
export type Count =
  | number
  | string
  | { readonly node: 'field'; readonly name: string; readonly plus: number }
  | { readonly node: 'remaining'; readonly less: number }
  | ((cursor: Cursor, fields: Fields) => number);

/** A string is the name of an earlier field, which must not be zero. */
export type Condition = string | ((fields: Fields, cursor: Cursor) => unknown);

/** Up to 32 bits. */
export interface IntegerNode {
  readonly node: 'integer';
  readonly size: number;
  readonly isSigned: boolean;
  readonly isBigEndian: boolean;
}

export interface ListNode {
  readonly node: 'list';
  /** Without it, elements follow until only `trailer` bytes remain. */
  readonly count: Count | undefined;
  readonly trailer: number;
  readonly element: Member;
}

export type Decoder<T> = (bytes: Buffer, start: number, end: number) => T;

/** How one value lies on the wire. A function that returns undefined leaves the field out. */
export type Wire =
  | IntegerNode
  | ListNode
  | { readonly node: 'bits'; readonly word: Wire; readonly mask: number; readonly shift: number; readonly from: number }
  /** `format` names what `decode` does, such as `mac`, `f32be` or `utf8`. */
  | { readonly node: 'sized'; readonly length: Count; readonly format: string; readonly decode: Decoder<unknown> }
  /** Its bytes become the message's payload. */
  | { readonly node: 'payload'; readonly inner: Wire }
  /** It is malformed if it takes no bytes. */
  | { readonly node: 'nonEmpty'; readonly inner: Wire }
  | { readonly node: 'nested'; readonly members: Layout<unknown> }
  | {
      readonly node: 'columns';
      readonly count: number;
      readonly indexName: string;
      readonly columns: readonly Member[];
    }
  | { readonly node: 'derived' }
  | { readonly node: 'constant'; readonly value: string }
  /** Neither function may move the cursor. */
  | { readonly node: 'computed'; readonly compute: (fields: Fields, cursor: Cursor) => unknown }
  | { readonly node: 'mapped'; readonly inner: Wire; readonly convert: (value: never, cursor: Cursor) => unknown }
  /** A container attaches itself to `into` first, so that a short message keeps what it had. */
  | { readonly node: 'custom'; readonly read: (cursor: Cursor, into: Fields, name: string | number) => unknown };

export interface Field<T> extends Traits {
  readonly wire: Wire;
  /** Where it lies, counted from `Cursor.base`. An offset of 0 means that it is absent. */
  readonly offset?: Count;
  /** Never set: it carries the type of the value. */
  readonly yields?: () => T;
}

/** A field with its name, and all that can be decided before any bytes are read. */
export interface Member {
  readonly node: 'member';
  readonly name: string;
  readonly field: Field<unknown>;
  readonly wire: Wire;
  readonly offset: Count | undefined;
  readonly names: Names | undefined;
  readonly nameKey: string;
  /** A leading underscore keeps a field out of the record; only the tree shows it. */
  readonly isScratch: boolean;
  /** Whether its value must pass `Message.guard`. */
  readonly isGuarded: boolean;
  /** Only the tree has a use for its value, which is no secret, so a plain reading may step over it. */
  readonly isSkippable: boolean;
}

export type Part = Member | LayoutNode;

export interface VariantsNode {
  readonly node: 'variants';
  /** The earlier field that selects the case. */
  readonly tag: string;
  readonly cases: ReadonlyMap<number, Layout<unknown>>;
  /** Without it, a number that has no case is malformed. */
  readonly otherwise: Layout<unknown> | undefined;
}

/** Reports one field, and the message type that has it. */
export type Declare = (name: string, traits: Traits, messageType?: string) => void;

/** How the fields of one object lie on the wire. */
export type LayoutNode =
  | VariantsNode
  | { readonly node: 'record'; readonly parts: readonly Part[] }
  /** Each member starts where the first does. */
  | { readonly node: 'views'; readonly members: readonly Member[] }
  | { readonly node: 'when'; readonly condition: Condition; readonly body: LayoutNode }
  | { readonly node: 'region'; readonly length: Count; readonly body: LayoutNode }
  /** Says which type of message has the fields. */
  | { readonly node: 'message'; readonly type: string; readonly body: LayoutNode }
  | { readonly node: 'jump'; readonly offset: string }
  /** Counts towards the limit on the fields of one message. */
  | { readonly node: 'tally'; readonly fields: number }
  /** The members of a custom field, which reads them itself. */
  | { readonly node: 'declared'; readonly declare: (declare: Declare) => void };

/** A tree of nodes, with the reader that src/schema makes for it. */
export interface Layout<T> {
  readonly root: LayoutNode;
  /** Undefined when it varies. */
  readonly size: number | undefined;
  fill(cursor: Cursor, into: Fields): void;
  /** Never set: it carries the type of the value. */
  readonly value?: T;
}

export type Value<L> = L extends Layout<infer T> ? T : never;
