import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import { UsageError } from '../core/errors.js';
import { didYouMean } from '../core/suggest.js';
import { TIME_FORMATS } from '../output/time.js';
import { ALL_KINDS } from '../tasks/scrub/identities/kinds.js';
import { addFollow } from './follow-command.js';
import { prepareHeapFor } from './heap.js';
import { addInfer } from './infer-command.js';
import {
  addCaptureOptions,
  collect,
  colourOption,
  examples,
  formatOption,
  layoutOption,
  positiveInteger,
} from './options.js';
import { addPage } from './page-command.js';
import { statOf } from './paths.js';
import { addTsharkHints } from './tshark.js';
import { addWiresharkCommands } from './wireshark-commands.js';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

type Finish = (status: number) => void;

const captureCommand = (program: Command, name: string, description: string, isDefault = false): Command =>
  addCaptureOptions(
    program
      .command(name, { isDefault })
      .description(description)
      .argument('[files...]', 'one capture or several, or - for standard input'),
  );

function addDissect(program: Command, finish: Finish): Command {
  return addTsharkHints(
    captureCommand(program, 'dissect', 'what is in this capture, message by message? (the default)', true),
  )
    .option('-V, --tree', 'print the annotated tree of every layer')
    .option('-O, --only <protocols>', 'print the tree of these layers only')
    .option('-x, --hex', "print each message's bytes, with its fields marked")
    .addOption(formatOption('text', 'json', 'ndjson', 'fields'))
    .option('-e, --field <field>', 'a column for -T fields; repeat it for more', collect)
    .option(
      '-E, --field-option <option>',
      'header=y, separator=, quote=d, occurrence=f, aggregator=, or bom=y',
      collect,
    )
    .option('-Y, --filter <filter>', "a display filter, in Wireshark's syntax")
    .option('-c, --count <packets>', 'stop after this many packets', positiveInteger)
    .addOption(
      new Option('-t, --time <format>', 'r relative, a clock, ad with date, e epoch, d delta')
        .choices(TIME_FORMATS)
        .default('r'),
    )
    .option('-l, --line-buffered', 'flush after each message')
    .option('-w, --write <file>', 'write the packets of the matching messages as pcapng, with comments')
    .option('-P, --print', 'print the messages too, with -w')
    .addHelpText(
      'after',
      examples(
        ['playshark game.pcapng', 'one line for each message'],
        ["playshark game.pcapng -Y 'lotr2.type == CHAT' -V -x", 'the tree and the bytes of every line of chat'],
        ["playshark game.pcapng -T ndjson | jq -r '.adhocctl.nickname // empty'", 'every nickname'],
        ['playshark game.pcapng -T fields -e frame.number -e info -E header=y -E separator=,', 'CSV for a spreadsheet'],
        ['playshark game.pcapng -d udp.port==9000,data', 'raw payloads on a port that nothing claims'],
        ['tcpdump -i any -U -w - not tcp port 443 | playshark -', 'live, as the packets arrive'],
      ),
    )
    .action(async (files: string[], options) => {
      const [file = ''] = files;
      const stray = files.length > 1 ? files.findLast((each) => !statOf(each)) : undefined;
      if (stray !== undefined) {
        const suggestion =
          !statOf(file) &&
          didYouMean(
            file,
            program.commands.map((command) => command.name()),
          );
        throw new UsageError(
          suggestion
            ? `there is no command "${file}"${suggestion}`
            : `"${stray}" is no file; a display filter goes after -Y, in quotes`,
        );
      }
      finish(await (await import('./dissect.js')).dissect(files, options));
    });
}

function addSummary(program: Command, finish: Finish): void {
  captureCommand(program, 'summary', 'who played, and what happened?')
    .option('--all', 'leave out no player, event or row')
    .addOption(formatOption('text', 'json'))
    .addHelpText(
      'after',
      examples(
        ['playshark summary game.pcapng', 'players, sessions, a timeline and counts'],
        ["playshark summary game.pcapng -T json | jq '.players[].name'", 'just the names'],
      ),
    )
    .action(async (files, options) => finish(await (await import('./summary.js')).summary(files, options)));
}

function addDiagnose(program: Command, finish: Finish): void {
  captureCommand(program, 'diagnose', 'why did it not work?')
    .addOption(formatOption('text', 'json'))
    .option('--check', 'exit with 3 if there is a warning or an error')
    .addHelpText(
      'after',
      examples(
        ['playshark diagnose game.pcapng', 'the faults, the likeliest root cause first'],
        ['playshark diagnose host.pcapng guest.pcapng', 'both sides of one session, joined'],
        ['playshark diagnose game.pcapng --check -T json', 'for a script'],
      ),
    )
    .action(async (files, options) => finish(await (await import('./diagnose.js')).diagnose(files, options)));
}

function addCompare(program: Command, finish: Finish): void {
  addCaptureOptions(program.command('compare'))
    .description('what never arrived? Or: where does a bad session leave a good one?')
    .argument('[files...]', 'two captures')
    .usage('A B [options]')
    .addOption(formatOption('text', 'json'))
    .addHelpText(
      'after',
      examples(
        ['playshark compare host.pcapng guest.pcapng', 'loss and delay between the two ends of one session'],
        ['playshark compare good.pcapng bad.pcapng', 'where two sessions part'],
      ),
    )
    .action(async (files, options) => finish(await (await import('./compare.js')).compare(files, options)));
}

function addStats(program: Command, finish: Finish): void {
  captureCommand(program, 'stats', 'who lags, and who sends how much?')
    .option('--all', 'leave out no player or path')
    .addOption(formatOption('text', 'json'))
    .addHelpText(
      'after',
      examples(
        ['playshark stats server.pcapng', 'round trips, resends, rates and silences'],
        ['playshark stats server.pcapng --session LOBBY1 -T json', 'one group, with its series over time'],
      ),
    )
    .action(async (files, options) => finish(await (await import('./stats.js')).stats(files, options)));
}

function addQuestions(program: Command, finish: Finish): void {
  addCaptureOptions(program.command('questions'))
    .description('which open protocol questions do these captures settle?')
    .argument('[files...]', 'captures to pool; with none, the questions are listed')
    .addOption(formatOption('text', 'json', 'markdown'))
    .option('--id <id>', 'only the questions with this id or prefix, with their full evidence', collect)
    .option('--all', 'also the unsettled ones, and those that no capture can settle')
    .option('--given <filter>', 'test a claim of your own on the messages that pass this filter')
    .option('--expect <filter>', 'what must hold in each of them')
    .option('--check', 'exit with 3 if a claim is refuted')
    .addHelpText(
      'after',
      examples(
        ['playshark questions', 'the open questions, and what to record for each'],
        ['playshark questions lobby.pcapng game.pcapng', 'what the two captures confirm and refute'],
        ['playshark questions game.pcapng --id lotr2.triple_send', 'the table of opcode, length and copies'],
        [
          "playshark questions game.pcapng --given 'lotr2.opcode == 10' --expect 'lotr2.copy == 1'",
          'a claim of your own',
        ],
      ),
    )
    .action(async (files, options) => finish(await (await import('./questions.js')).questions(files, options)));
}

function addScrub(program: Command, finish: Finish): void {
  captureCommand(program, 'scrub', 'make a capture that is safe to post')
    .requiredOption('-w, --write <file>', 'the pcapng file to write, or - for standard output')
    .option('--keep <kinds>', `leave these as they are: ${ALL_KINDS.join(', ')}`, collect)
    .option('--blank-payloads', "zero the games' own payloads (the default)")
    .option(
      '--no-blank-payloads',
      "keep the games' own payloads, which may hold chat, names or another program's passwords",
    )
    .addHelpText(
      'after',
      examples(
        ['playshark scrub game.pcapng -w safe.pcapng', 'the same messages, with stand-ins for all that is personal'],
        ['playshark scrub game.pcapng -w safe.pcapng --keep names,chat', 'for people who know the players'],
      ),
    )
    .action(async (files, options) => finish(await (await import('./scrub.js')).scrub(files, options)));
}

function addReport(program: Command, finish: Finish): void {
  captureCommand(program, 'report', 'all of it in one HTML page, for someone without the tool')
    .requiredOption('-o, --output <file>', 'the page to write, or - for standard output')
    .option('--scrub', 'make it from a scrubbed copy, so that it is fit to post')
    .addHelpText(
      'after',
      examples(
        ['playshark report game.pcapng -o game.html', 'a page that needs no network'],
        ['playshark report game.pcapng --scrub -o bug.html', 'the same without names, chat or addresses'],
      ),
    )
    .action(async (files, options) => finish(await (await import('./report.js')).report(files, options)));
}

function addFields(program: Command, finish: Finish): void {
  program
    .command('fields')
    .description('what can I filter on?')
    .argument('[protocol]', 'list only the fields of this one')
    .addOption(formatOption('text', 'json'))
    .addOption(layoutOption())
    .addOption(colourOption())
    .addHelpText(
      'after',
      examples(
        ['playshark fields relay', "the relay's fields, with their types and meanings"],
        ['playshark fields | grep -i nickname', 'search them all'],
      ),
    )
    .action(async (protocol, options) => finish(await (await import('./fields.js')).fields(protocol, options)));
}

/** The commands and their options. Each command's code is loaded only when it runs. */
export function createProgram(finish: Finish): Command {
  const program = new Command('playshark')
    .description('Dissects game netplay in a pcap or pcapng capture: PSP ad hoc, shadNet and shadPS4, and DirectPlay.')
    .usage('[command] FILE... [options]')
    .version(version, '-v, --version')
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'playshark:')) })
    .configureHelp({
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace('[options]', '').trim()}`,
    })
    .hook('preAction', (_, command) => prepareHeapFor(command.opts().layout))
    .exitOverride();
  const dissect = addDissect(program, finish);
  for (const add of [
    addSummary,
    addDiagnose,
    addCompare,
    addStats,
    addQuestions,
    addInfer,
    addFollow,
    addScrub,
    addReport,
    addPage,
    addWiresharkCommands,
    addFields,
  ])
    add(program, finish);
  return program.addHelpText('after', () => {
    const options = dissect.helpInformation().split('Options:')[1];
    return `\nOptions of dissect:${options}${examples(
      ['playshark game.pcapng', 'one line for each message'],
      ["playshark game.pcapng -Y 'shadnet.error != 0' -V", 'the tree of every refusal'],
      ['playshark diagnose game.pcapng', 'why the players could not meet'],
      ['playshark help COMMAND', "a command's own options and examples"],
    )}`;
  });
}
