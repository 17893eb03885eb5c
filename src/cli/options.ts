import { type Command, InvalidArgumentError, Option } from 'commander';
import type { DecodeAs } from '../engine/catalog.js';
import type { SetupOptions } from '../tasks/setup.js';
import type { ColourChoice } from './terminal.js';
import { MISSING_FORMATS } from './tshark.js';

/** The options of every command that reads a capture. */
export interface CaptureOptions extends SetupOptions {
  readonly readFile?: readonly string[];
  readonly color: ColourChoice;
}

const HIGHEST_PORT = 65535;

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}

/** As in tshark, `N-M` is a range and `N:C` is C ports from N. */
function decodeAs(text: string, earlier: DecodeAs[] = []): DecodeAs[] {
  const parts = /^(tcp|udp)\.port\s*==?\s*(\d+)(?:([-:])(\d+))?\s*,\s*(\S+)$/.exec(text.trim());
  if (!parts) throw new InvalidArgumentError('Write it as tcp.port==7312,adhocctl or udp.port==9000-9010,data.');
  const [, transport, first, separator, second, protocol = ''] = parts;
  const firstPort = Number(first);
  const lastPort = separator === ':' ? firstPort + Number(second) - 1 : Number(second ?? first);
  if (lastPort < firstPort || lastPort > HIGHEST_PORT)
    throw new InvalidArgumentError(`Ports run upwards from 0 to ${HIGHEST_PORT}.`);
  return [...earlier, { transport: transport === 'tcp' ? 'tcp' : 'udp', firstPort, lastPort, protocol }];
}

export const colourOption = (): Option =>
  new Option('--color <when>', 'colour the output; NO_COLOR is honoured')
    .choices(['auto', 'always', 'never'])
    .default('auto');

export const layoutOption = (): Option =>
  new Option('--layout <file>', "decode a game's payloads as a YAML file describes them; repeat it for more").argParser(
    collect,
  );

export function formatOption(...formats: string[]): Option {
  return new Option('-T, --format <format>', 'output format')
    .choices(formats)
    .default(formats[0])
    .argParser((format) => {
      if (formats.includes(format)) return format;
      const nearest = MISSING_FORMATS[format] ?? '';
      throw new InvalidArgumentError(
        formats.includes(nearest)
          ? `That format of tshark's is not supported; the nearest is -T ${nearest}.`
          : `Choose from ${formats.join(', ')}.`,
      );
    });
}

export function addCaptureOptions(command: Command): Command {
  return command
    .option('-r, --read-file <file>', 'a capture, as tshark names it', collect)
    .option('-d, --decode-as <rule>', 'decode a port as a protocol: tcp.port==7312,adhocctl', decodeAs)
    .option('--player <name>', "read only this player's own connections")
    .option('--session <name>', 'read only the members of this group, room or session')
    .addOption(layoutOption())
    .option('--show-secrets', 'print passwords, tokens, keys, and values not known to be harmless')
    .addOption(colourOption());
}

export const examples = (...lines: (readonly [command: string, purpose: string])[]): string =>
  `\nExamples:\n${lines.map(([command, purpose]) => `  ${command}\n      ${purpose}`).join('\n')}`;
