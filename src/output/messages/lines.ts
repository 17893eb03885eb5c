import { destinationOf, sourceOf } from '../../core/flow.js';
import type { Expert } from '../../core/message.js';
import { printable, threeDigits } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { type TimeFormat, timeFormatter } from '../time.js';
import { type Printer, perDirection } from './printer.js';

const NUMBER_WIDTH = 5;
const ENDPOINT_WIDTH = 21;
const PROTOCOL_WIDTH = 8;

const expertText = ({ severity, message }: Expert, palette: Palette): string =>
  palette.severity[severity](`[${severity}: ${printable(message)}]`);

/** The number and the space after it, joined from two texts that are seldom new. */
function frameNumberFormatter(): (number: number) => string {
  const endings = Array.from({ length: 1000 }, (_, value) => `${threeDigits(value)} `);
  let [thousands, start] = [0, ''];
  return (number) => {
    if (number < 1000) return `${String(number).padStart(NUMBER_WIDTH)} `;
    const now = Math.floor(number / 1000);
    if (now !== thousands) [thousands, start] = [now, String(now).padStart(NUMBER_WIDTH - 3)];
    return start + endings[number - now * 1000];
  };
}

/** One line for each message: frame, time, source, destination, protocol, info. */
export function linePrinter(palette: Palette, timeFormat: TimeFormat): Printer {
  const time = timeFormatter(timeFormat);
  const endsText = perDirection(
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
  const frameNumber = frameNumberFormatter();
  return {
    print({ frame, ends, protocol, info, expert }) {
      const when = palette.faint(frameNumber(frame.number) + time(frame));
      const line = when + endsText(ends) + (labels.get(protocol) ?? label(protocol)) + printable(info);
      return expert ? `${line} ${expert.map((each) => expertText(each, palette)).join(' ')}\n` : `${line}\n`;
    },
  };
}
