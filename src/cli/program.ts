import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addCaptureOptions, examples, formatOption } from './options.js';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

/** The commands and their options. Each command's code is loaded only when it runs. */
export function createProgram(finish: (status: number) => void): Command {
  const program = new Command('playshark')
    .description('Dissects game netplay in a pcap or pcapng capture: PSP ad hoc, shadNet and DirectPlay.')
    .version(version, '-v, --version')
    .exitOverride();

  addCaptureOptions(program.command('dissect', { isDefault: true }))
    .description('print each message of a capture (the default command)')
    .argument('[file]', 'a capture, or - for standard input')
    .option('-V, --tree', 'print the annotated tree of every layer')
    .option('-O, --only <protocols>', 'print the tree of these layers only')
    .option('-x, --hex', "print each message's bytes, with its fields marked")
    .addOption(formatOption('text', 'json', 'ndjson'))
    .addHelpText('after', examples(['playshark game.pcapng', 'one line for each message']))
    .action(async (file, options) => finish(await (await import('./dissect.js')).dissect(file, options)));

  return program;
}
