import { CommanderError } from 'commander';
import { CaptureError, OutputError, UsageError } from '../core/errors.js';
import { printable } from '../core/text.js';
import { EXIT } from './exit.js';
import { createProgram } from './program.js';
import { abandonWaitingCalls } from './signals.js';
import { say, standardOutput } from './terminal.js';

/** Runs a command line and returns the exit status. */
export async function main(args: readonly string[]): Promise<number> {
  process.stdout.on('error', standardOutput.fail);
  process.stderr.on('error', () => {});
  let status: number = EXIT.ok;
  const program = createProgram((result) => {
    status = result;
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
    if (rest.length > 0) process.stderr.write(`${rest.map(printable).join('\n')}\n`);
    return error instanceof UsageError ? EXIT.usage : EXIT.capture;
  }
}
