import { type Command, Option } from 'commander';
import { UsageError } from '../core/errors.js';

const LIVE = 'it reads captures and makes none; pipe one in: tcpdump -U -w - | playshark -';

/** tshark's flags that playshark lacks, each with the nearest thing. */
const MISSING: Readonly<Record<string, string>> = {
  'i a b B D I L p s y': LIVE,
  f: 'a capture filter belongs to the capture tool; a display filter goes after -Y',
  R: 'use -Y',
  2: 'a reply already points to its request in one pass; leave it out',
  'z q Q': 'use playshark summary FILE for statistics, and playshark diagnose FILE for findings',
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
  for (const [letters, nearest] of Object.entries(MISSING)) {
    for (const letter of letters.split(' ')) {
      command.addOption(new Option(`-${letter} [value]`).hideHelp()).on(`option:${letter}`, () => {
        throw new UsageError(`tshark's -${letter} is not supported: ${nearest}`);
      });
    }
  }
  return command;
}
