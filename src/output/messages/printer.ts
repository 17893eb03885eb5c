import type { Direction } from '../../core/flow.js';
import type { Message } from '../../core/message.js';
import { flattened } from '../../core/text.js';
import { Utf8Writer } from '../utf8-writer.js';

export const NEWLINE = 0x0a;

export type Spill = (text: string) => void;

/** One output format. Each method returns the text to write. */
export interface Printer {
  begin?(): string;
  /** Where `spill` is given, long text goes there in parts, and only its end is returned. */
  print(message: Message, spill?: Spill): string;
  /** What `print` gives, but as bytes, which is quicker. */
  encode?(message: Message, out: Utf8Writer): void;
  end?(): string;
}

/** The printer of a format that is written as bytes. */
export function bytePrinter(encode: (message: Message, out: Utf8Writer) => void): Printer {
  let text = '';
  const out = new Utf8Writer((data) => {
    text += data.toString();
    return false;
  });
  return {
    encode,
    print(message) {
      text = '';
      encode(message, out);
      out.flush();
      return text;
    },
  };
}

const DIRECTION_SLOTS = 1024;
const SPILL_AT = 16 * 1024;

/** What is left of the text, after `spill` has had it if it is long. */
export function spilled(text: string, spill: Spill | undefined): string {
  if (!spill || text.length < SPILL_AT) return text;
  spill(text);
  return '';
}

/** Formats a direction's addresses once, rather than for each message. `format` may reuse the value that gives way. */
export function rememberedByDirection<T>(
  format: (direction: Direction, former: T | undefined) => T,
): (direction: Direction) => T {
  // Only the latest are kept: a WeakMap of them all would make every collection slower.
  const directions = new Array<Direction | undefined>(DIRECTION_SLOTS).fill(undefined);
  const values = new Array<T | undefined>(DIRECTION_SLOTS).fill(undefined);
  return (direction) => {
    const { flow, index } = direction;
    const at = (4 * flow.stream + (flow.transport === 'tcp' ? 0 : 2) + index) & (DIRECTION_SLOTS - 1);
    if (directions[at] !== direction) {
      directions[at] = direction;
      values[at] = format(direction, values[at]);
    }
    return values[at] as T;
  };
}

/** The same, for every direction that is still in use. */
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
