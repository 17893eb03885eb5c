import { EndNames } from '../analysis/end-names.js';
import type { Message } from '../core/message.js';
import { FAMILIES } from '../dissectors/index.js';
import { withHexDump } from '../output/messages/hex.js';
import type { Printer } from '../output/messages/printer.js';
import { fittedPrinter, screenLinePrinter } from '../output/messages/screen-lines.js';
import type { PrintOptions } from './printers.js';
import { paletteFor } from './terminal.js';

export interface Screen {
  readonly printer: Printer;
  /** Takes every message before the filter does, since any of them may name a player. */
  learn?(message: Message): void;
}

/** What takes the place of a text printer on a terminal. */
export async function onScreen(piped: Printer, { tree, only, hex, time, color }: PrintOptions): Promise<Screen> {
  const palette = await paletteFor(color);
  const { columns } = palette;
  if (columns === undefined) return { printer: piped };
  if (tree || only) return { printer: fittedPrinter(piped, columns) };
  const names = new EndNames(FAMILIES);
  const lines = screenLinePrinter(palette, time, columns, (direction) => names.senderOf(direction));
  return {
    printer: hex ? fittedPrinter(withHexDump(lines, palette), columns) : lines,
    learn: (message) => names.learn(message),
  };
}
