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

/** What is declared of one value. */
export interface ValueTraits {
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
  /** A program's own fixed words in a personal field. They identify nobody, so `scrub` keeps them. */
  readonly stockTexts?: readonly string[];
  /** How the value is written on the wire, so that what replaces it still parses. */
  readonly encoding?: 'url' | 'xml' | 'varint';
  /** Where a member's name lies, if no declaration knows it. An object may be a table whose keys are people. */
  readonly unknownName?: readonly [start: number, end: number];
  /** The right value for a one-byte checksum at `at`, so that an edited message can be sealed again. */
  readonly checksum?: (bytes: Buffer, at: number) => number;
}
