// Saves the bytecode of the functions that listing a capture calls. Loading all of it would take longer than a short
// run does, and V8 compiles any other function when it is first called.
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import v8 from 'node:v8';
import loadCommand from '../dist/cli/launch.cjs';

const folder = new URL('../captures/', import.meta.url);
const { main, saveBytecode } = loadCommand();
// V8 takes bytecode only under the flags that saved it, and a run may change them.
v8.setFlagsFromString = () => {};
for (const name of readdirSync(folder).filter((each) => /\.pcap(ng)?$/.test(each)))
  await main([fileURLToPath(new URL(name, folder))]);
saveBytecode();
