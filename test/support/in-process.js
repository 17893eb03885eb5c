import { vi } from 'vitest';
import { EXIT } from '../../src/cli/exit.js';
import { createProgram } from '../../src/cli/program.js';
import { standardOutput } from '../../src/cli/terminal.js';
import { CaptureError, UsageError } from '../../src/core/errors.js';

export const COMMAND_NAMES = createProgram(() => {}).commands.map((command) => command.name());

/** Runs a command line in this process. It throws whatever a user would see as a stack trace. */
export async function runInProcess(args) {
  const [printed, said] = [[], []];
  const spies = [
    vi.spyOn(standardOutput, 'write').mockImplementation((data) => printed.push(Buffer.from(data))),
    vi.spyOn(process.stderr, 'write').mockImplementation((text) => said.push(text)),
  ];
  let status;
  try {
    await createProgram((result) => {
      status = result;
    }).parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof UsageError || error instanceof CaptureError)) throw error;
    status = error instanceof UsageError ? EXIT.usage : EXIT.capture;
    said.push(error.message);
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
  return { status, stdout: Buffer.concat(printed), stderr: said.join('') };
}
