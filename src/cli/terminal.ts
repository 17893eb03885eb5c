import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { systemReason } from '../core/errors.js';
import type { Message, Severity } from '../core/message.js';
import { printable, printableJson } from '../core/text.js';
import type { Printer } from '../output/messages/printer.js';
import { colouredPalette, type Palette, PLAIN } from '../output/palette.js';
import { Utf8Writer } from '../output/utf8-writer.js';
import { EXIT } from './exit.js';

export type ColourChoice = 'auto' | 'always' | 'never';

/** Text is encoded in short runs, since one wide character makes its whole run slow. */
const ENCODE_AT = 2048;
const DEFAULT_WIDTH = 100;
const WIDEST_PARAGRAPH = 120;

/** Undefined for a pipe or a file. Some terminals give no size. */
const columnsOfTerminal = ({ isTTY, columns }: NodeJS.WriteStream): number | undefined =>
  isTTY ? columns || DEFAULT_WIDTH : undefined;

let fold: ((text: string, width: number | undefined) => string) | undefined;

/** Loads what folding takes, which a run without a terminal never needs. */
export async function prepareTerminal(): Promise<void> {
  if (process.stdout.isTTY || process.stderr.isTTY) fold = (await import('../output/width.js')).fitted;
}

/** Prose or a table as this stream should get it: folded if it is a terminal. */
export const fittedTo = (stream: NodeJS.WriteStream, text: string): string =>
  fold?.(text, columnsOfTerminal(stream)) ?? text;

export async function paletteFor(choice: ColourChoice): Promise<Palette> {
  const isWanted =
    choice === 'auto'
      ? process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb'
      : choice === 'always';
  const columns = columnsOfTerminal(process.stdout);
  if (!isWanted) return { ...PLAIN, columns };
  const { Chalk } = await import('chalk');
  return { ...colouredPalette(new Chalk({ level: 1 })), columns };
}

/** Node makes a socket of a terminal or a pipe. `isFIFO` cannot tell, since it is always false on Windows. */
export const isOutputAFile = (): boolean => !(process.stdout instanceof Socket);

export const terminalWidth = (): number => Math.min(process.stdout.columns || DEFAULT_WIDTH, WIDEST_PARAGRAPH);

/** One line on standard error. */
export function say(text: string, severity?: Severity): void {
  process.stderr.write(fittedTo(process.stderr, `playshark: ${severity ? `${severity}: ` : ''}${printable(text)}\n`));
}

/** The one way to standard output. Once its reader has gone, what is written is dropped and the command goes on. */
class StandardOutput {
  isClosed = false;
  private exitsWhenClosed = false;
  private wake = (): void => {};

  readonly fail = (error: unknown): void => {
    const { code } = error as NodeJS.ErrnoException;
    // A reader that has had enough, such as `head`, is no failure.
    if (code !== 'EPIPE' && code !== 'EOF') {
      say(`the output cannot be written: ${systemReason(error)}`);
      process.exit(EXIT.capture);
    }
    if (this.exitsWhenClosed) process.exit(EXIT.ok);
    this.isClosed = true;
    this.wake();
  };

  /** For a command that has nothing else to give: no file, and no verdict in its exit status. */
  exitWhenClosed(): void {
    this.exitsWhenClosed = true;
  }

  write(data: Buffer | string): void {
    if (this.isClosed) return;
    try {
      // Node's stream for a file takes a short write, as on a full disk, for a whole one.
      if (isOutputAFile()) writeFileSync(process.stdout.fd, data);
      else process.stdout.write(data);
    } catch (error) {
      this.fail(error);
    }
  }

  /** Waits for a slow reader. */
  async drain(): Promise<void> {
    if (this.isClosed || !process.stdout.writableNeedDrain) return;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      process.stdout.once('drain', resolve);
    });
  }
}

export const standardOutput = new StandardOutput();

/** Standard output, written in large pieces. */
export class Output {
  private pending = '';
  private readonly bytes = new Utf8Writer((data) => {
    standardOutput.write(data);
    // A slow reader has yet to take these bytes.
    return process.stdout.writableLength > 0;
  });
  private readonly spill = (text: string): void => this.write(text);

  constructor(private readonly isLineBuffered = false) {}

  write(text: string): void {
    this.pending += text;
    if (this.isLineBuffered) this.flush();
    else if (this.pending.length >= ENCODE_AT) this.encode();
  }

  /** Text for people to read, in whole lines. */
  prose(text: string): void {
    this.write(fittedTo(process.stdout, text));
  }

  message(printer: Printer, message: Message): void {
    if (printer.encode) {
      this.encode();
      printer.encode(message, this.bytes);
      if (this.isLineBuffered) this.flush();
    } else this.write(printer.print(message, this.spill));
  }

  json(value: unknown): void {
    this.write(`${printableJson(JSON.stringify(value, undefined, 2))}\n`);
  }

  /** Flushes, and waits for a slow reader. */
  async drain(): Promise<void> {
    this.flush();
    await standardOutput.drain();
  }

  private encode(): void {
    if (this.pending === '') return;
    this.bytes.text(this.pending);
    this.pending = '';
  }

  private flush(): void {
    this.encode();
    this.bytes.flush();
  }
}
