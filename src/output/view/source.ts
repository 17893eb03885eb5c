// How the viewer asks for messages. A report answers from embedded records, and the page from its worker.
import type { Severity } from '../../core/message.js';

/** One line of the list. */
export interface RowText {
  readonly frame: number;
  readonly time: number;
  readonly from: string;
  readonly to: string;
  readonly protocol: string;
  readonly info: string;
  readonly severity?: Severity | undefined;
  /** Something that happened to a connection, such as a reset. It is evidence, but no message. */
  readonly isEvent?: true;
}

export interface Row extends RowText {
  /** Its place in the unfiltered list, from 0. */
  readonly id: number;
}

export interface DetailNode {
  readonly text: string;
  readonly value?: string;
  /** The index of a dump, and the range in it. */
  readonly bytes?: readonly [dump: number, start: number, end: number];
  readonly severity?: Severity;
  readonly children?: readonly DetailNode[];
}

export interface Dump {
  readonly title: string;
  /** Two characters a byte; `**` for a masked one. */
  readonly hex: string;
}

export interface Detail {
  readonly tree: readonly DetailNode[];
  readonly dumps: readonly Dump[];
}

/** A row must pass both. With both empty, every row does, and its index is its id. */
export interface Query {
  readonly filter: string;
  /** Words, each of which must be somewhere in the row or its fields, in any case. */
  readonly search: string;
}

export const EVERY_ROW: Query = { filter: '', search: '' };

export interface Listing {
  /** With the connection events among them. */
  readonly rows: number;
  /** The messages, by innermost protocol. */
  readonly protocols: Readonly<Record<string, number>>;
}

export interface Mistake {
  /** The message of the filter's UsageError: the reason, and perhaps the filter with a caret under the place. */
  readonly mistake: string;
}

export interface Completion {
  readonly name: string;
  readonly meaning: string;
}

export interface MessageSource {
  /** Called before `rows` or `indexOf` get that query, unless it is `EVERY_ROW`. */
  list(query: Query): Promise<Listing | Mistake>;
  /** From `start` up to, and without, `end`. */
  rows(query: Query, start: number, end: number): Promise<Row[]>;
  /** -1 if the query hides it. */
  indexOf(query: Query, id: number): Promise<number>;
  /** The rows of these frames, in the order of the list. */
  rowsOfFrames(frames: readonly number[]): Promise<Row[]>;
  detail(id: number): Promise<Detail>;
  /** The protocols and fields that fit the start of a name. */
  complete(start: string): Promise<Completion[]>;
}
