import { CommanderError } from 'commander';
import { CaptureError, OutputError, systemReason, UsageError } from '../core/errors.js';
import { EXIT } from './exit.js';
import { createProgram } from './program.js';
import { say } from './terminal.js';

function onOutputError(error: NodeJS.ErrnoException): void {
  // A reader that has had enough, such as `head`, is no failure.
  if (error.code === 'EPIPE' || error.code === 'EOF') process.exit(EXIT.ok);
  say(`the output cannot be written: ${systemReason(error)}`);
  process.exit(EXIT.capture);
}

/** Runs a command line and returns the exit status. */
export async function main(args: readonly string[]): Promise<number> {
  process.stdout.on('error', onOutputError);
  process.stderr.on('error', () => {});
  let status: number = EXIT.ok;
  const program = createProgram((result) => {
    status = result;
  });
  try {
    if (args.length === 0) program.help({ error: true });
    await program.parseAsync(args, { from: 'user' });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    if (!(error instanceof UsageError || error instanceof CaptureError || error instanceof OutputError)) throw error;
    const [first = '', ...rest] = error.message.split('\n');
    say(first);
    if (rest.length > 0) process.stderr.write(`${rest.join('\n')}\n`);
    return error instanceof UsageError ? EXIT.usage : EXIT.capture;
  }
}
