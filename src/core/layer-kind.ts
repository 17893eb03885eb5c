export type Severity = 'note' | 'warning' | 'error';

/** A kind of expert note: something that a dissector remarks on one message. */
export interface ExpertKind {
  readonly id: string;
  readonly severity: Severity;
  /** Its row in the manual. */
  readonly meaning: string;
}

type ExpertTable<Name extends string> = Readonly<Record<Name, readonly [Severity, meaning: string]>>;

/** What can happen to a layer of any protocol. */
export const EXPERTS_OF_EVERY_LAYER = {
  malformed: ['error', 'The bytes break the layout; the fields before the fault are kept'],
  incomplete: ['warning', 'The message stops short: an error, unless only the snapshot length cut it'],
  trailing_bytes: ['note', 'Bytes follow the last known field'],
} as const satisfies ExpertTable<string>;

/** Names one protocol's layer. Code passes this in place of a key, so the compiler knows the fields and the notes. */
export interface LayerKind<Key extends string = string, T = unknown, Expert extends string = never> {
  /** Its key in records, and its name in filters. */
  readonly key: Key;
  readonly experts: Readonly<Record<Expert | keyof typeof EXPERTS_OF_EVERY_LAYER, ExpertKind>>;
  /** Never set: it carries the type of the fields, when the layer was read whole. */
  readonly fields?: T;
}

export type FieldsOf<Kind> = Kind extends LayerKind<string, infer T> ? T : never;

/** Each gets the id `prefix.name`. */
export const declareExperts = <Name extends string>(
  prefix: string,
  table: ExpertTable<Name>,
): Readonly<Record<Name, ExpertKind>> =>
  Object.fromEntries(
    Object.entries<ExpertTable<Name>[Name]>(table).map(([name, [severity, meaning]]) => [
      name,
      { id: `${prefix}.${name}`, severity, meaning },
    ]),
  ) as Record<Name, ExpertKind>;

/** Two calls, so that the fields' type is given and the rest is inferred: `layerKind<Pong>()('pong', {})`. */
export const layerKind =
  <T>() =>
  <const Key extends string, Expert extends string = never>(
    key: Key,
    experts: ExpertTable<Expert>,
  ): LayerKind<Key, T, Expert> => ({
    key,
    experts: declareExperts(key, { ...EXPERTS_OF_EVERY_LAYER, ...experts } as ExpertTable<
      Expert | keyof typeof EXPERTS_OF_EVERY_LAYER
    >),
  });
