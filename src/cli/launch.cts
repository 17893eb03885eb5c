// The command is one script, which scripts/command.js joins and compiles ahead: loading and parsing its modules would
// take longer than most captures. This file and bin/ are CommonJS, so that Node need not start its module loader.
import fs = require('node:fs');
import path = require('node:path');
import url = require('node:url');
import vm = require('node:vm');

const SCRIPT = path.join(__dirname, '..', 'command', 'main.js');
/** V8 refuses another version's bytecode, but does not notice every other difference between builds. */
const BYTECODE = path.join(SCRIPT, '..', `${process.version}-${process.platform}-${process.arch}.bytecode`);

/** `main` runs a command line and returns the exit status. */
function loadCommand(): { main(args: readonly string[]): Promise<number>; saveBytecode(): void } {
  const filename = url.pathToFileURL(SCRIPT).href;
  const cachedData = fs.existsSync(BYTECODE) ? fs.readFileSync(BYTECODE) : undefined;
  const script = new vm.Script(fs.readFileSync(SCRIPT, 'latin1'), { filename, cachedData });
  const { main } = script.runInThisContext()(require, filename, Buffer);
  return { main, saveBytecode: () => fs.writeFileSync(BYTECODE, script.createCachedData()) };
}

export = loadCommand;
