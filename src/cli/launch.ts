import { createRequire } from 'node:module';
import type { Script } from 'node:vm';

// The command is one script, which scripts/command.js joins and compiles ahead: loading and parsing its modules would
// take longer than most captures.

const SCRIPT = new URL('../command/main.js', import.meta.url);
/** V8 refuses another version's bytecode, but does not notice every other difference between builds. */
export const BYTECODE = new URL(`${process.version}-${process.platform}-${process.arch}.bytecode`, SCRIPT);

// An `import` of these would load all that they load lazily.
const require = createRequire(SCRIPT);
const fs: typeof import('node:fs') = require('node:fs');
const vm: typeof import('node:vm') = require('node:vm');

export const commandScript = (cachedData?: Buffer): Script =>
  new vm.Script(fs.readFileSync(SCRIPT, 'latin1'), { filename: SCRIPT.href, cachedData });

/** Runs a command line and returns the exit status. */
export function launch(args: readonly string[]): Promise<number> {
  const script = commandScript(fs.existsSync(BYTECODE) ? fs.readFileSync(BYTECODE) : undefined);
  const { main }: typeof import('./main.js') = script.runInThisContext()(require, SCRIPT.href);
  return main(args);
}
