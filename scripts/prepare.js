// Compiles the source on `npm ci`, `npm pack` and an install from git.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const { env } = process;
const node = (...args) => execFileSync(process.execPath, args, { cwd: root, stdio: ['ignore', 2, 2] });

/**
 * For `npm install -g git+…`, npm runs a second global install inside a temporary clone. That leaves
 * the package as a link to the clone, which is about to be deleted; an empty folder lets npm unpack.
 */
function replaceLinkToClone() {
  const modules = process.platform === 'win32' ? ['node_modules'] : ['lib', 'node_modules'];
  const installed = join(env.npm_config_global_prefix, ...modules, env.npm_package_name);
  const isLink = lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || !existsSync(installed) || realpathSync(installed) !== realpathSync(root)) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

// Set during that second install, which has no compiler.
if (!env._PACOTE_NO_PREPARE_) {
  const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';
  if (isGlobal && basename(root).startsWith('git-clone')) replaceLinkToClone();
  const compiler = join(root, 'node_modules', 'typescript', 'bin', 'tsc');
  if (!existsSync(compiler)) {
    node(env.npm_execpath, 'ci', '--global=false', '--location=project', '--ignore-scripts', '--include=dev');
  }
  node(join(root, 'scripts', 'compile.js'));
}
