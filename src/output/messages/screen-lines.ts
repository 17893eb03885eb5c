import { type Direction, endpoint, relativeTime } from '../../core/flow.js';
import type { Message } from '../../core/message.js';
import { printable } from '../../core/text.js';
import type { Paint, Palette } from '../palette.js';
import { type TimeFormat, timeWriter } from '../time.js';
import { clipped, columnsOf, fitted, folded, padded } from '../width.js';
import { expertText } from './lines.js';
import { bytePrinter, type Printer } from './printer.js';

/** From this width on there is room for microseconds, for ports and for wider columns. */
const ROOMY = 120;
const SHORTEST_PREVIEW = 8;

/** One line for each message, for a terminal: names in place of addresses, and folded to the width. */
export function screenLinePrinter(
  palette: Palette,
  timeFormat: TimeFormat,
  width: number,
  senderOf: (direction: Direction) => string | undefined,
): Printer {
  const isRoomy = width >= ROOMY;
  const writeTime = timeWriter(timeFormat);
  const clock = bytePrinter(({ frame }, out) => writeTime(frame, out));
  const timeOf = (message: Message): string =>
    timeFormat === 'r' && !isRoomy ? relativeTime(message.frame).toFixed(3).padStart(7) : clock.print(message);
  function nameOf({ direction, isPacket }: Message, address: string, port: number): string {
    // A packet's record has a direction of its own making, so the flow's is found by its address. It may have no flow.
    const sending = direction.flow.directions?.find(({ src, srcport }) => src === address && srcport === port);
    const needsPort = isRoomy || isPacket || direction.src === direction.dst;
    return printable((sending && senderOf(sending)) ?? (needsPort ? endpoint(address, port) : address));
  }
  const paints = new Map<string, Paint>();
  return {
    print(message) {
      const { frame, direction, protocol, preview, expert = [] } = message;
      if (!paints.has(protocol)) paints.set(protocol, palette.cycle[paints.size % palette.cycle.length] ?? String);
      const [from, to] = [
        nameOf(message, direction.src, direction.srcport),
        nameOf(message, direction.dst, direction.dstport),
      ];
      const { route, headline } = message;
      const namesTheEnds = route && printable(route.sender ?? '') === from && printable(route.receiver ?? '') === to;
      const ends = namesTheEnds ? printable(route.ends) : `${from} → ${to}`;
      const said = printable(namesTheEnds ? headline.slice(route.ends.length + 1) : headline);
      const lead = `${String(frame.number).padStart(5)} ${timeOf(message)} `;
      const label = paints.get(protocol)?.(protocol.padEnd(isRoomy ? 8 : 0));
      let line = `${palette.faint(lead)}${padded(ends, isRoomy ? 36 : 20)} ${label} ${said}`;
      // Only the first bytes of a payload give way: they are a sample already.
      const room = width - columnsOf(line);
      if (room >= SHORTEST_PREVIEW) line += clipped(printable(preview), room);
      else if (room < 0) line += printable(preview);
      for (const each of expert) line += ` ${expertText(each, palette)}`;
      return `${folded(line, width, lead.length + 2)}\n`;
    },
  };
}

/** Folds the lines of a tree or a hex dump. */
export const fittedPrinter = (printer: Printer, width: number): Printer => ({
  print: (message, spill) => fitted(printer.print(message, spill && ((text) => spill(fitted(text, width)))), width),
});
