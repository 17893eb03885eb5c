import type { Source } from './cursor.js';
import type { Fields, Traits } from './field.js';
import type { LayerKind, Severity } from './layer-kind.js';

export interface Expert {
  readonly severity: Severity;
  readonly id: string;
  readonly message: string;
}

export interface Range {
  readonly source: Source;
  readonly start: number;
  readonly end: number;
}

/** Where one value was read. The tree, the hex dump and `scrub` are all made from these. */
export interface Span extends Range {
  readonly owner: object;
  readonly name: string | number;
  readonly traits: Traits;
  readonly value: unknown;
}

export interface Layer {
  readonly kind: LayerKind;
  readonly key: string;
  readonly fields: Fields;
  /** False when reading stopped early: `fields` then does not fit its type. */
  isComplete: boolean;
  /** Recorded only when an output asks for ranges. */
  readonly spans: Span[];
  /** Expert notes, each with the field that it is about. */
  notes: { readonly expert: Expert; readonly field: string | undefined }[] | undefined;
  /** What the tree says of the layer as a whole, such as that nobody has seen its layout on the wire. */
  remark?: string;
  isFromLayoutFile?: boolean;
}
