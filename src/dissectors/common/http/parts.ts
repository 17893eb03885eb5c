import type { Source } from '../../../core/cursor.js';
import { REDACTED, type Traits } from '../../../core/field.js';
import type { Message, Range } from '../../../core/message.js';

/** Marks the name of a header, a parameter or a tag that no declaration knows. It is shown, but `scrub` blanks it. */
export function markUnknownName(message: Message, source: Source, start: number, end: number): void {
  if (message.isTraced && end > start)
    message.trace(
      {},
      '_name',
      { kind: 'object', privacy: 'harmless', unknownName: [start, end] },
      source,
      start,
      end,
      {},
    );
}

/** Text with a syntax of its own, such as a form, whose values are masked one by one. */
export class Parts {
  private readonly masked: (readonly [start: number, end: number])[] = [];
  /** The values' spans belong to this and not to the layer, so that the tree shows only the whole text. */
  private readonly owner = {};

  constructor(
    private readonly message: Message,
    readonly range: Range,
  ) {}

  get hasMasked(): boolean {
    return this.masked.length > 0;
  }

  /** Declares one value, and returns it as it may be shown. */
  add(name: string, traits: Traits, start: number, end: number, value: string): string {
    this.message.countField();
    const shown = this.message.guard(value, traits);
    this.message.trace(this.owner, name, traits, this.range.source, start, end, shown);
    this.note(traits, start, end);
    return shown;
  }

  /** Takes account of a value that another reader has declared. */
  note({ privacy }: Traits, start: number, end: number): void {
    if (end > start && this.message.conceals(privacy) && !this.message.options.showSecrets)
      this.masked.push([start, end]);
  }

  /** The whole, with each masked value replaced. */
  get text(): string {
    const { bytes } = this.range.source;
    let [text, at] = ['', this.range.start];
    for (const [start, end] of this.masked.sort(([a], [b]) => a - b)) {
      if (start >= at) text += bytes.toString('utf8', at, start) + REDACTED;
      at = Math.max(at, end);
    }
    return text + bytes.toString('utf8', at, this.range.end);
  }
}
