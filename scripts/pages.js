// Bundles what runs in a browser, from src/page/ to dist/page/. The library must be compiled first.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const SHIMS = './scripts/browser-shims.js';

/** It fails to build if the code imports any other of Node's modules. */
export const FOR_BROWSER = {
  absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
  bundle: true,
  platform: 'browser',
  inject: [SHIMS],
  alias: { util: SHIMS, fs: SHIMS, os: SHIMS },
};

/** By the name in dist/page/. */
const BUNDLES = {
  'report.js': { entryPoints: ['src/page/report/main.ts'], alias: { '#platform': './src/page/report/platform.ts' } },
  'viewer.css': { entryPoints: ['src/page/viewer/viewer.css'] },
};

export async function buildPages() {
  for (const [name, options] of Object.entries(BUNDLES))
    await build({ ...FOR_BROWSER, minify: true, outfile: `dist/page/${name}`, ...options });
}
