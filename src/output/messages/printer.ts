import type { Direction } from '../../core/flow.js';
import type { Message } from '../../core/message.js';

export type Spill = (text: string) => void;

/** One output format. Each method returns the text to write. */
export interface Printer {
  begin?(): string;
  /** Where `spill` is given, long text goes there in parts, and only its end is returned. */
  print(message: Message, spill?: Spill): string;
  end?(): string;
}

const SPILL_AT = 16 * 1024;

/** What is left of the text, after `spill` has had it if it is long. */
export function spilled(text: string, spill: Spill | undefined): string {
  if (!spill || text.length < SPILL_AT) return text;
  spill(text);
  return '';
}

/** A copy in one run of memory: quick to write again and again, and keeping no larger text alive. */
export const flattened = (text: string): string => [text.slice(0, 1), text.slice(1)].join('');

/** Formats a direction's addresses once, rather than for each message. */
export function perDirection(format: (direction: Direction) => string): (direction: Direction) => string {
  const cache = new WeakMap<Direction, string>();
  return (direction) => {
    let text = cache.get(direction);
    if (text === undefined) {
      text = flattened(format(direction));
      cache.set(direction, text);
    }
    return text;
  };
}
