import type { Command } from 'commander';
import { addCaptureOptions, examples, formatOption, positiveInteger } from './options.js';

export function addFollow(program: Command, finish: (status: number) => void): void {
  addCaptureOptions(program.command('follow'))
    .description("the game's own bytes, by conversation and direction")
    .argument('[files...]', 'one capture or several, or - for standard input')
    .option('-Y, --filter <filter>', 'the messages whose payloads to show; without it, all')
    .addOption(formatOption('hex', 'text', 'raw'))
    .option('--stream <n>', 'only this direction of one conversation, as the headings number it', positiveInteger)
    .option('--messages', "whole messages, in place of the game's bytes inside them")
    .option('-w, --write <file>', 'write to this file, and print nothing')
    .addHelpText(
      'after',
      examples(
        ["playshark follow game.pcap -Y 'shadp2p.dst_vport == 3659'", 'one virtual port, as hex'],
        [
          'playshark follow game.pcap -Y relay -T raw --stream 2 -w game.bin',
          "one player's bytes, without the relay's",
        ],
        ['playshark follow game.pcap -Y http --messages -T text', 'requests and responses, with secrets masked'],
      ),
    )
    .action(async (files, options) => finish(await (await import('./follow.js')).follow(files, options)));
}
