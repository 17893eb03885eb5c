import type { Message } from '../core/message.js';
import type { Layers } from '../dissectors/types.js';

/** A layer as its type, unless it is absent, malformed or cut. */
export function layerOf<K extends keyof Layers>(message: Message, key: K): Layers[K] | undefined {
  const layer = message.layer(key);
  return layer?.isComplete ? (layer.fields as unknown as Layers[K]) : undefined;
}

/** What could be read of a layer, whole or not. */
export const partOf = <K extends keyof Layers>(message: Message, key: K): Partial<Layers[K]> | undefined =>
  message.layer(key)?.fields as Partial<Layers[K]> | undefined;

export const expertOf = ({ expert }: Message, id: string): string | undefined =>
  expert?.find((each) => each.id === id)?.message;
