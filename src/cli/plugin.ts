import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, posix, win32 } from 'node:path';
import { OutputError, systemReason } from '../core/errors.js';
import { PLUGIN_HEADING, pluginSource } from '../output/wireshark/plugin.js';
import { Setup, type SetupOptions } from '../tasks/setup.js';
import { EXIT } from './exit.js';
import { OutputFile } from './output-file.js';
import { refuseOverwriting } from './paths.js';
import { Output, say } from './terminal.js';

/** What Wireshark's About window calls "Personal Lua Plugins". */
export const pluginFolder = (platform: NodeJS.Platform, home: string, appData: string | undefined): string =>
  platform === 'win32'
    ? win32.join(appData || win32.join(home, 'AppData', 'Roaming'), 'Wireshark', 'plugins')
    : posix.join(home, '.local', 'lib', 'wireshark', 'plugins');

/** Returns the file's path. */
async function install(source: string, layouts: readonly string[]): Promise<string> {
  const folder = pluginFolder(process.platform, homedir(), process.env.APPDATA);
  const path = join(folder, 'playshark.lua');
  let isAnothers: boolean;
  try {
    mkdirSync(folder, { recursive: true });
    isAnothers = existsSync(path) && !readFileSync(path, 'utf8').startsWith(PLUGIN_HEADING);
  } catch (error) {
    throw new OutputError(`${path} cannot be written: ${systemReason(error)}`);
  }
  if (isAnothers) throw new OutputError(`${path} exists, and playshark did not write it; rename it and try again`);
  const file = new OutputFile(path, layouts);
  file.write(Buffer.from(source));
  await file.commit();
  return path;
}

export async function plugin(options: SetupOptions & { readonly install?: boolean }): Promise<number> {
  refuseOverwriting('-', options.layout ?? []);
  const source = pluginSource((await Setup.from(options)).registry);
  const output = new Output();
  output.write(options.install ? `installed ${await install(source, options.layout ?? [])}\n` : source);
  await output.drain();
  if (options.install) say('restart Wireshark, and open a capture that playshark annotate has written');
  return EXIT.ok;
}
