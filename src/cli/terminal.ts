import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import type { Severity } from '../core/message.js';
import { printable, printableJson } from '../core/text.js';
import { colouredPalette, type Palette, PLAIN } from '../output/palette.js';

export type ColourChoice = 'auto' | 'always' | 'never';

const BUFFER_SIZE = 64 * 1024;
/** Text is encoded in short runs, since one wide character makes its whole run slow. */
const ENCODE_AT = 2048;
const MOST_BYTES_PER_UNIT = 3;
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
  private buffer = Buffer.allocUnsafeSlow(BUFFER_SIZE);
  private used = 0;

  constructor(private readonly isLineBuffered = false) {}

  write(text: string): void {
    this.pending += text;
    if (this.isLineBuffered) this.flush();
    else if (this.pending.length >= ENCODE_AT) this.encode();
  }

  json(value: unknown): void {
    this.write(`${printableJson(JSON.stringify(value, undefined, 2))}\n`);
  }

  /** Flushes, and waits for a slow reader. */
  async drain(): Promise<void> {
    this.flush();
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
  }

  private encode(): void {
    const { pending } = this;
    const mostBytes = MOST_BYTES_PER_UNIT * pending.length;
    this.pending = '';
    if (this.used + mostBytes > BUFFER_SIZE) this.send();
    if (mostBytes > BUFFER_SIZE) process.stdout.write(pending);
    else this.used += this.buffer.write(pending, this.used);
  }

  private send(): void {
    if (this.used === 0) return;
    process.stdout.write(this.buffer.subarray(0, this.used));
    this.used = 0;
    // A slow reader has yet to take these bytes.
    if (process.stdout.writableLength > 0) this.buffer = Buffer.allocUnsafeSlow(BUFFER_SIZE);
  }

  private flush(): void {
    this.encode();
    this.send();
  }
}
