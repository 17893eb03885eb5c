import type { Command } from 'commander';
import { addCaptureOptions, examples, layoutOption } from './options.js';

/** `annotate` and `plugin`. */
export function addWiresharkCommands(program: Command, finish: (status: number) => void): void {
  addCaptureOptions(program.command('annotate'))
    .description("make a copy that shows playshark's trees and findings in Wireshark")
    .argument('[files...]', 'a capture, or - for standard input')
    .usage('[file] [options]')
    .requiredOption('-w, --write <file>', 'the pcapng file to write, or - for standard output')
    .addHelpText(
      'after',
      examples(['playshark annotate game.pcap -w game-annotated.pcapng', 'then filter on ps.shadnet.error != 0']),
    )
    .action(async (files, options) => finish(await (await import('./annotate.js')).annotate(files, options)));
  program
    .command('plugin')
    .description('the Lua plugin with which Wireshark shows an annotated copy')
    .option('--install', "put it in your own folder of Wireshark's plugins, and do not print it")
    .addOption(layoutOption())
    .addHelpText(
      'after',
      examples(
        ['playshark plugin --install', 'once, and again after an upgrade'],
        ['playshark plugin --install --layout game.yaml', "with filters on a layout's fields too"],
        ['playshark plugin > playshark.lua', 'for tshark -X lua_script:playshark.lua'],
      ),
    )
    .action(async (options) => finish(await (await import('./plugin.js')).plugin(options)));
}
