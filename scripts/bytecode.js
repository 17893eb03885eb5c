// Saves the bytecode of the functions that listing a capture calls. Loading all of it would take longer than a short
// run does, and V8 compiles any other function when it is first called.
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import loadCommand from '../dist/cli/launch.cjs';

const folder = new URL('../captures/', import.meta.url);
const { main, saveBytecode } = loadCommand();
process.setMaxListeners(0);
for (const name of readdirSync(folder).filter((each) => /\.pcap(ng)?$/.test(each)))
  await main([fileURLToPath(new URL(name, folder))]);
saveBytecode();
