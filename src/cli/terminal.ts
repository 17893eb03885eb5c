import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import type { Severity } from '../core/message.js';
import { printable, printableJson } from '../core/text.js';
import { colouredPalette, type Palette, PLAIN } from '../output/palette.js';

export type ColourChoice = 'auto' | 'always' | 'never';

const FLUSH_AT = 64 * 1024;
const DEFAULT_WIDTH = 100;
const WIDEST_PARAGRAPH = 120;

export async function paletteFor(choice: ColourChoice): Promise<Palette> {
  const isWanted =
    choice === 'auto'
      ? process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb'
      : choice === 'always';
  if (!isWanted) return PLAIN;
  const { Chalk } = await import('chalk');
  return colouredPalette(new Chalk({ level: 1 }));
}

export const isOutputAFile = (): boolean => !process.stdout.isTTY && !fstatSync(1).isFIFO() && !fstatSync(1).isSocket();

export const terminalWidth = (): number => Math.min(process.stdout.columns || DEFAULT_WIDTH, WIDEST_PARAGRAPH);

/** One line on standard error. */
export function say(text: string, severity?: Severity): void {
  process.stderr.write(`playshark: ${severity ? `${severity}: ` : ''}${printable(text)}\n`);
}

/** Standard output, written in large pieces. */
export class Output {
  private pending = '';

  constructor(private readonly flushAt: number = FLUSH_AT) {}

  write(text: string): void {
    this.pending += text;
    if (this.pending.length >= this.flushAt) this.flush();
  }

  json(value: unknown): void {
    this.write(`${printableJson(JSON.stringify(value, undefined, 2))}\n`);
  }

  /** Flushes, and waits for a slow reader. */
  async drain(): Promise<void> {
    this.flush();
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
  }

  private flush(): void {
    if (this.pending === '') return;
    process.stdout.write(this.pending);
    this.pending = '';
  }
}
