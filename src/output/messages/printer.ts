import type { Direction } from '../../core/flow.js';
import type { Message } from '../../core/message.js';

/** One output format. Each method returns the text to write. */
export interface Printer {
  begin?(): string;
  print(message: Message): string;
  end?(): string;
}

/** Formats a direction's addresses once, rather than for each message. */
export function perDirection(format: (direction: Direction) => string): (direction: Direction) => string {
  const cache = new WeakMap<Direction, string>();
  return (direction) => {
    let text = cache.get(direction);
    if (text === undefined) {
      text = format(direction);
      cache.set(direction, text);
    }
    return text;
  };
}
