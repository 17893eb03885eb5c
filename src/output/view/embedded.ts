// What a report embeds. Its script reads nothing else.
import type { Fields, Kind } from '../../core/field.js';
import type { RegisteredField, Registry } from '../../schema/registry.js';
import type { RecordEnvelope } from '../messages/json.js';
import type { Detail, RowText } from './source.js';
import type { View } from './view.js';

/** What a display filter reads of a message. */
export interface Filterable {
  readonly record: RecordEnvelope & Fields;
  /** Each layer's key, and where it starts in the first dump. */
  readonly layers: readonly (readonly [key: string, start: number])[];
  /** Where the game's own bytes lie in a dump, unless they are masked or decoded. */
  readonly payload: readonly [dump: number, start: number, end: number] | undefined;
}

export interface EmbeddedMessage extends RowText, Detail {
  /** A connection event has none. */
  readonly filterable?: Filterable;
}

/** Without what is empty, false or unbounded. */
export type EmbeddedField = Pick<RegisteredField, 'path' | 'meaning'> &
  Partial<Pick<RegisteredField, 'isList' | 'isSecret' | 'largestSize' | 'namePath' | 'numberPath' | 'names'>> & {
    readonly kinds: readonly Kind[];
    readonly choices?: readonly string[];
  };

export interface Embedded {
  readonly view: View;
  readonly showsSecrets: boolean;
  /** By the first part of their names. A layout file's are among them. */
  readonly fields: Readonly<Record<string, readonly EmbeddedField[]>>;
  readonly messages: readonly EmbeddedMessage[];
}

function embeddedField(field: RegisteredField): EmbeddedField {
  const { path, meaning, kinds, isList, isSecret, largestSize, namePath, numberPath, names, choices } = field;
  return {
    path,
    meaning,
    kinds: [...kinds],
    namePath,
    numberPath,
    ...(isList && { isList }),
    ...(isSecret && { isSecret }),
    ...(Number.isFinite(largestSize) && { largestSize }),
    ...(names.length > 0 && { names }),
    ...(choices.size > 0 && { choices: [...choices] }),
  };
}

export const embeddedFields = (registry: Registry): Embedded['fields'] =>
  Object.fromEntries(registry.keys.map((key) => [key, [...registry.fieldsOf(key).values()].map(embeddedField)]));
