import { type Fields, type Layout, REDACTED } from '../core/field.js';
import type { Message, Range } from '../core/message.js';
import { forEachField } from '../schema/walk.js';

/** Shorter hex could be part of a payload by chance. */
const SHORTEST_COPY = 8;

export function declaresSecret(layout: Layout<unknown>): boolean {
  let found = false;
  forEachField(layout.root, (_, traits) => {
    const { privacy, members } = traits.elements ?? traits;
    found ||= privacy === 'secret' || (members !== undefined && declaresSecret(members));
  });
  return found;
}

/** The carriers show the same bytes raw, whole or in parts, so a secret among them is masked there too. */
export function maskCarriers({ layers }: Message, { source, start, end }: Range): void {
  const [hex, text] = [source.bytes.toString('hex', start, end), source.bytes.toString('utf8', start, end)];
  const isCopy = (value: string): boolean =>
    value === hex || value === text || (value.length >= SHORTEST_COPY && hex.includes(value));
  const maskIn = (fields: Fields): void => {
    for (const [name, value] of Object.entries(fields)) {
      if (typeof value === 'string' && isCopy(value)) fields[name] = REDACTED;
      else if (typeof value === 'object' && value !== null) maskIn(value as Fields);
    }
  };
  for (const { fields } of layers.slice(0, -1)) maskIn(fields);
}
