import type { Command } from 'commander';
import { examples } from './options.js';

export function addPage(program: Command, finish: (status: number) => void): void {
  program
    .command('page')
    .description('write a web page on which players read and scrub their own captures')
    .requiredOption('-o, --output <file>', 'the page to write, or - for standard output')
    .addHelpText('after', examples(['playshark page -o playshark.html', 'it works from disk or any static host']))
    .action(async (options) => finish(await (await import('./page.js')).page(options)));
}
