import { endpoint } from '../../core/flow.js';
import type { Expert } from '../../core/message.js';
import { printable } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { type TimeFormat, timeWriter } from '../time.js';
import { type Encoded, encoded } from '../utf8-writer.js';
import { bytePrinter, NEWLINE, type Printer, rememberedByEnds } from './printer.js';

const NUMBER_WIDTH = 5;
const ENDPOINT_WIDTH = 21;
const PROTOCOL_WIDTH = 8;
const SPACE = 0x20;

export const expertText = ({ severity, message }: Expert, palette: Palette): string =>
  palette.severity[severity](`[${severity}: ${printable(message)}]`);

/** One line for each message: frame, time, source, destination, protocol, info. */
export function linePrinter(palette: Palette, timeFormat: TimeFormat): Printer {
  const writeTime = timeWriter(timeFormat);
  const [startFaint, endFaint] = palette.faint('|').split('|');
  const ends = rememberedByEnds(({ src, srcport, dst, dstport }) =>
    encoded(
      `${endFaint} ${endpoint(src, srcport).padStart(ENDPOINT_WIDTH)} → ${endpoint(dst, dstport).padEnd(ENDPOINT_WIDTH)} `,
    ),
  );
  const labels = new Map<string, Encoded>();
  const label = (protocol: string): Encoded => {
    const paint = palette.cycle[labels.size % palette.cycle.length] ?? String;
    const painted = encoded(paint(`${protocol.padEnd(PROTOCOL_WIDTH)} `));
    labels.set(protocol, painted);
    return painted;
  };
  return bytePrinter(({ frame, direction, protocol, headline, preview, expert }, out) => {
    if (startFaint) out.text(startFaint);
    out.integer(frame.number, NUMBER_WIDTH);
    out.ascii(SPACE);
    writeTime(frame, out);
    out.copy(ends(direction));
    out.copy(labels.get(protocol) ?? label(protocol));
    out.printable(headline);
    if (preview) out.printable(preview);
    if (expert) out.text(` ${expert.map((each) => expertText(each, palette)).join(' ')}`);
    out.ascii(NEWLINE);
  });
}
