import { type Direction, destinationOf, sourceOf } from '../../core/flow.js';
import type { Expert, Range } from '../../core/message.js';
import { PREVIEW_BYTES } from '../../core/preview.js';
import { printable } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { type TimeFormat, timeWriter } from '../time.js';
import { type Encoded, encoded, Utf8Writer } from '../utf8-writer.js';
import { bytePrinter, NEWLINE, type Printer, rememberedByDirection } from './printer.js';

const NUMBER_WIDTH = 5;
const ENDPOINT_WIDTH = 21;
const PROTOCOL_WIDTH = 8;
const SPACE = 0x20;
const [MOST_ENCODED, LONGEST_ENCODED] = [4096, 128];
const BEFORE_PREVIEW = encoded(': ');
const ARROW = encoded(' → ');
const ELLIPSIS = encoded('…');

export const expertText = ({ severity, message }: Expert, palette: Palette): string =>
  palette.severity[severity](`[${severity}: ${printable(message)}]`);

function encodedOnce(format: (text: string) => string): (text: string) => Encoded {
  const known = new Map<string, Encoded>();
  return (text) => {
    let bytes = known.get(text);
    if (!bytes) {
      if (known.size === MOST_ENCODED) known.clear();
      bytes = encoded(format(text));
      known.set(text, bytes);
    }
    return bytes;
  };
}

function writeEnds(direction: Direction, out: Utf8Writer): void {
  const from = sourceOf(direction);
  const to = destinationOf(direction);
  out.spaces(1 + Math.max(0, ENDPOINT_WIDTH - from.length));
  out.printable(from);
  out.copy(ARROW);
  out.printable(to);
  out.spaces(1 + Math.max(0, ENDPOINT_WIDTH - to.length));
}

/** Writes `hexPreview(range)`. */
function writePreview({ source, start, end }: Range, out: Utf8Writer): void {
  out.copy(BEFORE_PREVIEW);
  out.hex(source.bytes, start, Math.min(end, start + PREVIEW_BYTES));
  if (end - start > PREVIEW_BYTES) out.copy(ELLIPSIS);
}

/** One line for each message: frame, time, source, destination, protocol, info. */
export function linePrinter(palette: Palette, timeFormat: TimeFormat): Printer {
  const writeTime = timeWriter(timeFormat);
  const [startFaint, endFaint] = palette.faint('|').split('|');
  const draft = new Utf8Writer(() => false);
  const ends = rememberedByDirection<Encoded>((direction, former) => {
    if (endFaint) draft.text(endFaint);
    writeEnds(direction, draft);
    return draft.takeBack(former);
  });
  let protocols = 0;
  const label = encodedOnce((protocol) =>
    (palette.cycle[protocols++ % palette.cycle.length] ?? String)(`${protocol.padEnd(PROTOCOL_WIDTH)} `),
  );
  const subjectOf = encodedOnce(printable);
  return bytePrinter(({ frame, direction, protocol, subject, predicate, quote, previewed, expert }, out) => {
    if (startFaint) out.text(startFaint);
    out.integer(frame.number, NUMBER_WIDTH);
    out.ascii(SPACE);
    writeTime(frame, out);
    out.copy(ends(direction));
    out.copy(label(protocol));
    if (subject.length > LONGEST_ENCODED) out.printable(subject);
    else if (subject) out.copy(subjectOf(subject));
    if (predicate) out.printable(predicate);
    if (previewed) writePreview(previewed, out);
    else if (quote) out.printable(quote);
    if (expert) out.text(` ${expert.map((each) => expertText(each, palette)).join(' ')}`);
    out.ascii(NEWLINE);
  });
}
