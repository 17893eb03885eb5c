import { type Command, Option } from 'commander';
import { UsageError } from '../core/errors.js';

const LIVE = 'it reads captures and makes none; pipe one in: tcpdump -U -w - | playshark -';

/** tshark's flags that playshark lacks, each with the nearest thing. */
const MISSING: Readonly<Record<string, string>> = {
  'i a A b B D I L p s y': LIVE,
  f: 'a capture filter belongs to the capture tool; a display filter goes after -Y',
  R: 'use -Y',
  z: 'use playshark summary FILE or playshark stats FILE for statistics, playshark follow FILE for streams, and playshark diagnose FILE for findings',
  F: '-w always writes pcapng; convert it with editcap -F',
  G: 'use playshark fields',
  'j J': 'use -T ndjson and jq, or -T fields with -e',
  'o C': 'there are no preferences; -d names the protocol on a port',
  X: 'there are no Lua scripts; describe a payload with --layout FILE',
  'N H W': 'names are never resolved',
  S: 'use -T ndjson for one message a line',
  u: 'use -t for the time format',
  'K U M g': 'see playshark dissect --help for what there is',
};

const MISSING_LONG: Readonly<Record<string, string>> = {
  'enable-protocol disable-protocol enable-heuristic disable-heuristic':
    '-d names the protocol on a port, and -Y chooses what is shown',
  'export-objects': 'use playshark follow FILE',
  hexdump: 'use -x',
  'no-duplicate-keys': 'no record has a key twice; leave it out',
  'capture-comment': 'add one afterwards with editcap --capture-comment',
  'temp-dir': 'set TMPDIR, or TEMP on Windows',
  'display-filter read-filter': 'use -Y',
};

export const MISSING_FORMATS: Readonly<Record<string, string>> = {
  ek: 'ndjson',
  jsonraw: 'json',
  pdml: 'json',
  psml: 'fields',
  tabs: 'fields',
  ps: 'text',
};

export function addTsharkHints(command: Command): Command {
  // Nothing is ever resolved, so -n is already so.
  command.addOption(new Option('-n').hideHelp());
  // A reply points to its request without a second pass, and --packets takes one by itself.
  command.addOption(new Option('-2').hideHelp());
  command.addOption(new Option('-Q').implies({ quiet: true }).hideHelp());
  for (const [names, nearest] of Object.entries(MISSING_LONG)) {
    for (const name of names.split(' ')) {
      command.addOption(new Option(`--${name} [value]`).hideHelp()).on(`option:${name}`, () => {
        throw new UsageError(`tshark's --${name} is not supported: ${nearest}`);
      });
    }
  }
  for (const [letters, nearest] of Object.entries(MISSING)) {
    for (const letter of letters.split(' ')) {
      command.addOption(new Option(`-${letter} [value]`).hideHelp()).on(`option:${letter}`, () => {
        throw new UsageError(`tshark's -${letter} is not supported: ${nearest}`);
      });
    }
  }
  return command
    .option('--packets', "also show each packet of a game's flow that completes no message")
    .option('-q, --quiet', 'print no messages, only what was lost or left undecoded');
}
