import { CommanderError } from 'commander';
import { CaptureError, OutputError, UsageError } from '../core/errors.js';
import { printable } from '../core/text.js';
import { EXIT } from './exit.js';
import { createProgram } from './program.js';
import { abandonWaitingCalls } from './signals.js';
import { fittedTo, prepareTerminal, say, standardOutput } from './terminal.js';

/** A line of carets points into the line above it, so both are cut to the part around the carets. */
function underlinedOrFitted(lines: string[]): string {
  const at = lines.findIndex((line) => /^ *\^[\^~]*$/.test(line));
  const { isTTY, columns } = process.stderr;
  if (at < 1 || !isTTY || !columns) return fittedTo(process.stderr, `${lines.join('\n')}\n`);
  const start = Math.max(0, (lines[at] as string).indexOf('^') - Math.floor(columns / 2));
  const isLong = (lines[at - 1] as string).length > columns;
  const cut = (line: string, index: number): string =>
    isLong && (index === at || index === at - 1) ? line.slice(start, start + columns) : line;
  return fittedTo(process.stderr, `${lines.map(cut).join('\n')}\n`);
}

/** Runs a command line and returns the exit status. */
export async function main(args: readonly string[]): Promise<number> {
  process.stdout.on('error', standardOutput.fail);
  process.stderr.on('error', () => {});
  let status: number = EXIT.ok;
  const program = createProgram((result) => {
    status = result;
  });
  await prepareTerminal();
  for (const command of [program, ...program.commands])
    command.configureOutput({
      writeOut: (text) => process.stdout.write(fittedTo(process.stdout, text)),
      writeErr: (text) => process.stderr.write(fittedTo(process.stderr, text)),
    });
  try {
    if (args.length === 0) program.help({ error: true });
    await program.parseAsync(args, { from: 'user' });
    if (status === EXIT.interrupted) abandonWaitingCalls();
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    if (!(error instanceof UsageError || error instanceof CaptureError || error instanceof OutputError)) throw error;
    const [first = '', ...rest] = error.message.split('\n');
    say(first);
    if (rest.length > 0) process.stderr.write(underlinedOrFitted(rest.map(printable)));
    return error instanceof UsageError ? EXIT.usage : EXIT.capture;
  }
}
