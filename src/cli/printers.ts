import { UsageError } from '../core/errors.js';
import { didYouMean } from '../core/suggest.js';
import { listed } from '../core/text.js';
import { type ColumnStyle, columnPrinter, DEFAULT_COLUMN_STYLE } from '../output/messages/columns.js';
import { chosenFieldsJson, jsonArrayPrinter, ndjsonPrinter } from '../output/messages/json.js';
import { linePrinter } from '../output/messages/lines.js';
import type { Printer } from '../output/messages/printer.js';
import type { TreeSources } from '../output/messages/tree.js';
import type { TimeFormat } from '../output/time.js';
import { occurrences, type Reference, resolveField } from '../schema/access.js';
import { PACKET_FIELDS } from '../schema/packet-fields.js';
import type { Registry } from '../schema/registry.js';
import { type ColourChoice, paletteFor } from './terminal.js';

export interface PrintOptions {
  readonly format: 'text' | 'json' | 'ndjson' | 'fields';
  readonly tree?: boolean;
  readonly only?: string;
  readonly hex?: boolean;
  readonly field?: string[];
  readonly fieldOption?: string[];
  readonly time: TimeFormat;
  readonly color: ColourChoice;
}

function layersNamed(names: string, registry: Registry): Set<string> {
  const keys = new Set(names.split(',').map((name) => name.trim()));
  for (const key of keys) {
    if (registry.keys.includes(key)) continue;
    throw new UsageError(
      `-O: there is no protocol "${key}"${didYouMean(key, registry.keys) || `; choose from ${listed(registry.protocolKeys, 99)}`}`,
    );
  }
  return keys;
}

const YES_OR_NO = { y: true, n: false };
const CHARACTERS: Readonly<Record<string, string>> = { '/t': '\t', '\\t': '\t', '/s': ' ' };
const STYLE_CHOICES: Readonly<Record<string, Readonly<Record<string, unknown>>>> = {
  header: YES_OR_NO,
  bom: YES_OR_NO,
  quote: { d: '"', s: "'", n: '' },
  occurrence: { f: 'f', l: 'l', a: 'a' },
};

function columnStyle(settings: readonly string[]): ColumnStyle {
  const style: ColumnStyle & Record<string, unknown> = { ...DEFAULT_COLUMN_STYLE };
  for (const setting of settings) {
    const [, name = setting, value = ''] = /^([^=]*)=(.*)$/s.exec(setting) ?? [];
    const names = Object.keys(DEFAULT_COLUMN_STYLE);
    if (!names.includes(name))
      throw new UsageError(
        `-E: there is no option "${name}"${didYouMean(name, names) || `; there are ${listed(names)}`}`,
      );
    const choices = STYLE_CHOICES[name];
    if (choices ? !Object.hasOwn(choices, value) : value === '') {
      throw new UsageError(
        `-E: write ${name}=${choices ? Object.keys(choices).join('|') : 'CHARACTER, with /t for a tab and /s for a space'}`,
      );
    }
    style[name] = choices ? choices[value] : Object.hasOwn(CHARACTERS, value) ? CHARACTERS[value] : value;
  }
  return style;
}

export function resolveColumn(name: string, registry: Registry): Reference {
  const found = resolveField(name, registry);
  if (typeof found === 'string') throw new UsageError(`-e: ${found}`);
  return found;
}

function column(name: string, registry: Registry): Reference {
  const found = resolveColumn(name, registry);
  const show = PACKET_FIELDS.get(found.path)?.show;
  const get: Reference['get'] = show
    ? (message) => occurrences(found.get(message)).map((each) => show(each as never))
    : found.get;
  return { ...found, path: name, get };
}

/** The printer that the flags ask for. Every name in them is checked here, before a packet is read. */
export async function choosePrinter(options: PrintOptions, sources: TreeSources): Promise<Printer> {
  const { format, field = [], fieldOption = [] } = options;
  if (format === 'fields' && field.length === 0)
    throw new UsageError('-T fields needs at least one -e FIELD; playshark fields lists them');
  if (format === 'text' && field.length > 0) throw new UsageError('-e goes with -T fields, -T json or -T ndjson');
  if (format !== 'fields' && fieldOption.length > 0) throw new UsageError('-E goes with -T fields');
  if (format !== 'text' && options.hex)
    throw new UsageError('-x goes with the text output; a record has its undecoded bytes in data');
  const columns = field.map((name) => column(name, sources.registry));
  if (format === 'fields') return columnPrinter(columns, columnStyle(fieldOption));
  const json = columns.length > 0 ? chosenFieldsJson(columns) : undefined;
  if (format !== 'text') return format === 'json' ? jsonArrayPrinter(json) : ndjsonPrinter(json);
  const palette = await paletteFor(options.color);
  const only = options.only === undefined ? undefined : layersNamed(options.only, sources.registry);
  const printer =
    options.tree || only
      ? (await import('../output/messages/tree-text.js')).treePrinter(palette, sources, only)
      : linePrinter(palette, options.time);
  return options.hex ? (await import('../output/messages/hex.js')).withHexDump(printer, palette) : printer;
}
