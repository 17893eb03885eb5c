import { destinationOf, sourceOf } from '../../core/flow.js';
import type { Expert } from '../../core/message.js';
import { integerText, printable } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { type TimeFormat, timeFormatter } from '../time.js';
import { type Printer, perDirection } from './printer.js';

const ENDPOINT_WIDTH = 21;
const PROTOCOL_WIDTH = 8;

const expertText = ({ severity, message }: Expert, palette: Palette): string =>
  palette.severity[severity](`[${severity}: ${printable(message)}]`);

/** One line for each message: frame, time, source, destination, protocol, info. */
export function linePrinter(palette: Palette, timeFormat: TimeFormat): Printer {
  const time = timeFormatter(timeFormat);
  const ends = perDirection(
    (direction) =>
      ` ${sourceOf(direction).padStart(ENDPOINT_WIDTH)} → ${destinationOf(direction).padEnd(ENDPOINT_WIDTH)} `,
  );
  const labels = new Map<string, string>();
  const label = (protocol: string): string => {
    const painted = (palette.cycle[labels.size % palette.cycle.length] ?? String)(
      `${protocol.padEnd(PROTOCOL_WIDTH)} `,
    );
    labels.set(protocol, painted);
    return painted;
  };
  return {
    print({ frame, direction, protocol, info, expert }) {
      const when = palette.faint(
        `${frame.number < 10_000 ? String(frame.number).padStart(5) : integerText(frame.number)} ${time(frame)}`,
      );
      const line = when + ends(direction) + (labels.get(protocol) ?? label(protocol)) + printable(info);
      return expert ? `${line} ${expert.map((each) => expertText(each, palette)).join(' ')}\n` : `${line}\n`;
    },
  };
}
