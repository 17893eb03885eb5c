import type { FieldsOf } from '../core/layer-kind.js';
import type { data } from './common/data.js';
import type { FAMILIES } from './index.js';

type Listed = (typeof FAMILIES)[number]['protocols'][number] | typeof data;
/** A protocol that only names traffic has no fields. */
type Recorded = Listed extends infer P ? (P extends Listed ? (unknown extends FieldsOf<P> ? never : P) : never) : never;

/** Several families may add fields to one common protocol. */
type FieldsOfAll<P> = (P extends unknown ? (fields: FieldsOf<P>) => void : never) extends (fields: infer All) => void
  ? All
  : never;

/** The fields of each protocol's layer, by its key, when the layer was read whole. */
export type Layers = { [Key in Recorded['key']]: FieldsOfAll<Extract<Recorded, { readonly key: Key }>> };
