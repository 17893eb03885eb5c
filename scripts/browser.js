// Bundles the compiled library for a browser's worker.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const SHIMS = './scripts/browser-shims.js';

/** A script that defines `playshark`. It fails to build if the library imports any other of Node's modules. */
export async function browserBundle() {
  const { outputFiles } = await build({
    absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
    entryPoints: ['dist/index.js'],
    bundle: true,
    platform: 'browser',
    globalName: 'playshark',
    inject: [SHIMS],
    alias: { util: SHIMS, fs: SHIMS, os: SHIMS },
    write: false,
  });
  return outputFiles[0].text;
}
