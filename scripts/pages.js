// Bundles what runs in a browser, from src/page/ to dist/page/. The library must be compiled first.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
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
  'app.css': { entryPoints: ['src/page/app/app.css'] },
};

const SAMPLE = new URL('../captures/ppsspp-fault-port-offset.pcap', import.meta.url);

/** A string literal, which is smaller than the bytes and safe inside a script element. */
const packed = (bytes) => JSON.stringify(gzipSync(bytes).toString('base64'));

/** The page's script carries its worker and its sample. */
async function appBundle() {
  const worker = await build({ ...FOR_BROWSER, minify: true, write: false, entryPoints: ['src/page/worker/main.ts'] });
  return {
    entryPoints: ['src/page/app/main.ts'],
    define: { PACKED_WORKER: packed(worker.outputFiles[0].contents), PACKED_SAMPLE: packed(readFileSync(SAMPLE)) },
  };
}

export async function buildPages() {
  for (const [name, options] of Object.entries({ ...BUNDLES, 'app.js': await appBundle() }))
    await build({ ...FOR_BROWSER, minify: true, outfile: `dist/page/${name}`, ...options });
}
