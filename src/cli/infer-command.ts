import { type Command, Option } from 'commander';
import { addCaptureOptions, examples, formatOption } from './options.js';

export function addInfer(program: Command, finish: (status: number) => void): void {
  addCaptureOptions(program.command('infer'))
    .description('what is the structure of these unknown bytes?')
    .argument('[files...]', 'one capture or several, or - for standard input')
    .option('-Y, --filter <filter>', 'the messages whose payloads to study; without it, all')
    .addOption(formatOption('text', 'json'))
    .option('--type-field <where>', "the message's type: an offset such as 1 or 4:u16be, a layout's field, or none")
    .addOption(
      new Option('--split <by>', 'study the sides of a port apart; auto does where they differ').choices([
        'auto',
        'direction',
        'sender',
        'none',
      ]),
    )
    .option(
      '--events <file>',
      'show what changes at the times in a file of notes ("12.5 jump"), or with chat at chat lines',
    )
    .option('--emit-layout [file]', 'write a draft layout file, or print it in place of the tables')
    .addHelpText(
      'after',
      examples(
        ["playshark infer game.pcapng -Y 'shadp2p.dst_vport == 3659'", 'the fields of one virtual port'],
        ['playshark infer game.pcapng -d udp.port==9000,data -Y data --emit-layout game.yaml', 'a draft for --layout'],
        [
          'playshark infer game.pcapng --layout game.yaml --emit-layout game2.yaml',
          'keep its fields, and search the rest',
        ],
        ['playshark infer game.pcapng --events notes.txt', 'which message is the jump?'],
      ),
    )
    .action(async (files, options) => finish(await (await import('./infer.js')).infer(files, options)));
}
