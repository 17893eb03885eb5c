import { Cursor, type FieldSink, Malformed, type Source } from '../core/cursor.js';
import type { Fields, Layout, Traits } from '../core/field.js';
import { LIMITS } from '../core/limits.js';
import type { Range, Span } from '../core/message.js';
import { grouped } from '../core/text.js';

/** Of a message whose end only a layout can tell. */
export const LARGEST_MESSAGE = 128 * 1024;

/** Reads a layout. Gives the reason if it stopped early. */
export function tryToFill(layout: Layout<unknown>, cursor: Cursor, into: Fields): Malformed | undefined {
  try {
    layout.fill(cursor, into);
    return undefined;
  } catch (problem) {
    if (problem instanceof Malformed) return problem;
    throw problem;
  }
}

/** Stands in for a message, so that bytes can be read before it is decided what may be shown. It masks nothing. */
export class Probe implements FieldSink {
  readonly isBrief = false;
  readonly masksPayloads = false;
  readonly spans: Span[] = [];
  payload: Range | undefined = undefined;
  private fieldCount = 0;

  constructor(readonly isTraced: boolean) {}

  guard<T>(value: T): T {
    return value;
  }

  trace(
    owner: object,
    name: string | number,
    traits: Traits,
    source: Source,
    start: number,
    end: number,
    value?: unknown,
  ): void {
    this.spans.push({ owner, name, traits, source, start, end, value });
  }

  markSyntax(): void {}

  markPayload(source: Source, start: number, end: number): void {
    this.payload = { source, start, end };
  }

  countField(): void {
    if (++this.fieldCount > LIMITS.fieldsPerMessage)
      throw new Malformed(`it has more than the limit of ${grouped(LIMITS.fieldsPerMessage)} fields`);
  }

  cursorOver(source: Source, start = 0, end = source.bytes.length): Cursor {
    return new Cursor(this, source, start, end);
  }
}
