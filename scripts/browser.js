// Bundles the compiled library for a browser's worker.
import { build } from 'esbuild';
import { FOR_BROWSER } from './pages.js';

/** A script that defines `playshark`. */
export async function browserBundle() {
  const { outputFiles } = await build({
    ...FOR_BROWSER,
    entryPoints: ['dist/index.js'],
    globalName: 'playshark',
    write: false,
  });
  return outputFiles[0].text;
}
