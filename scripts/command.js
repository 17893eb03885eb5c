// Makes the script and the bytecode that src/cli/launch.cts runs, from the modules in dist/.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, posix, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));

/** Every shadNet capture needs it, and finding and parsing its thirty files takes as long as the rest of start-up. */
const withProtobufInside = (source) =>
  source.replace("lazyLibrary('protobufjs')", "((loaded) => () => (loaded ??= require('protobufjs')))()");

const [MAIN, LISTING] = ['dist/cli/main.js', 'dist/cli/dissect.js'];

/** Our modules that an `import()` names, but for the listing's. */
async function lateModules() {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: [MAIN],
    write: false,
    bundle: true,
    platform: 'node',
    packages: 'external',
    format: 'esm',
    metafile: true,
  });
  const imports = Object.values(metafile.inputs).flatMap((input) => input.imports);
  const late = imports.filter(({ kind, external, path }) => kind === 'dynamic-import' && !external && path !== LISTING);
  return [...new Set(late.map(({ path }) => path))];
}

/**
 * esbuild makes variables of all that an `import()` can reach, and V8 then checks each function and constant at every
 * use, which costs long captures 5%. So it is given static imports only: first what a listing needs, and after a mark
 * the rest. `restOnFirstUse` then makes a function of all that follows the mark.
 */
const entryOf = (late) =>
  [
    `export { main } from './${MAIN}';`,
    "import 'data:text/javascript,REST_BEGINS()';",
    ...late.map((path, index) => `import * as module${index} from './${path}';`),
    `REST_ENDS({ ${late.map((path, index) => `'${path}': module${index}`)} });`,
  ].join('\n');

const restOnFirstUse = (script) =>
  script
    .replace(/REST_BEGINS\(\s*\);/, 'let restOfModules;function loadRest(){')
    .replace(/REST_ENDS\(([^)]*)\);/, 'return $1}function lateModule(path){return (restOfModules??=loadRest())[path]}');

const staticImports = {
  name: 'static imports',
  setup({ onLoad }) {
    onLoad({ filter: /\.js$/, namespace: 'file' }, ({ path }) => {
      if (!path.startsWith(`${root}dist`)) return undefined;
      const folder = relative(root, dirname(path)).replaceAll(sep, '/');
      let imports = '';
      const source = readFileSync(path, 'utf8').replace(/\bimport\('(\.[^']+)'\)/g, (_, specifier) => {
        const target = posix.join(folder, specifier);
        if (target !== LISTING) return `Promise.resolve(lateModule('${target}'))`;
        imports = `import * as listing$ from '${specifier}';`;
        return 'Promise.resolve(listing$)';
      });
      return { contents: `${withProtobufInside(source)}\n${imports}` };
    });
  },
};

/** It is slow to load, and being an ES module it cannot be a `lazyLibrary`. */
const wrapAnsiOnFirstUse = {
  name: 'wrap-ansi on first use',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^wrap-ansi$/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'lazy' } : undefined,
    );
    onLoad({ filter: /^/, namespace: 'lazy' }, () => ({
      contents: "export default (...args) => require('wrap-ansi').default(...args);",
      resolveDir: root,
    }));
  },
};

/** commander loads it for commands that are programs of their own, which we have none of. */
const withoutChildProcess = {
  name: 'no child processes',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes('commander') ? { path, namespace: 'unused' } : undefined,
    );
    onLoad({ filter: /^/, namespace: 'unused' }, () => ({ contents: '' }));
  },
};

/** esbuild leaves wide characters in regular expressions, and one of them would double the script's memory. */
const asAscii = (source) =>
  source.replace(/[\x80-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

export async function buildCommand() {
  const { outputFiles } = await build({
    absWorkingDir: root,
    stdin: { contents: entryOf(await lateModules()), resolveDir: root },
    // As deep as dist/cli, so that paths relative to a module stay right.
    outfile: 'dist/command/main.js',
    write: false,
    bundle: true,
    platform: 'node',
    plugins: [staticImports, wrapAnsiOnFirstUse, withoutChildProcess],
    // The script's value is a function that returns the exports.
    format: 'iife',
    globalName: 'command',
    // The global `Buffer` is a getter, which V8 would call at every use.
    banner: { js: '(function (require, scriptUrl, Buffer) {' },
    footer: { js: 'return command; })' },
    define: { 'import.meta.url': 'scriptUrl' },
    supported: { 'dynamic-import': false },
    minifyWhitespace: true,
    lineLimit: 200,
  });
  const [{ path, text }] = outputFiles;
  mkdirSync(dirname(path));
  writeFileSync(path, asAscii(restOnFirstUse(text)));

  execFileSync(process.execPath, [`${root}scripts/bytecode.js`], { stdio: 'ignore' });
}
