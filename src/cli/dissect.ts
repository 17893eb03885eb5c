import { UsageError } from '../core/errors.js';
import { Registry } from '../core/registry.js';
import { listed } from '../core/text.js';
import { PROTOCOLS } from '../dissectors/index.js';
import { withHexDump } from '../output/hex.js';
import { jsonArrayPrinter, ndjsonPrinter } from '../output/json.js';
import { linePrinter } from '../output/lines.js';
import type { Printer } from '../output/printer.js';
import type { TreeSources } from '../output/tree.js';
import { treePrinter } from '../output/tree-text.js';
import { chooseInput } from './input.js';
import type { CaptureOptions } from './options.js';
import { Reading } from './reading.js';
import { Output, paletteFor } from './terminal.js';

export interface DissectOptions extends CaptureOptions {
  readonly format: 'text' | 'json' | 'ndjson';
  readonly tree?: boolean;
  readonly only?: string;
  readonly hex?: boolean;
}

function layersNamed(names: string, registry: Registry): Set<string> {
  const keys = new Set(names.split(',').map((name) => name.trim()));
  for (const key of keys) {
    if (!registry.keys.includes(key))
      throw new UsageError(`-O: there is no protocol "${key}"; choose from ${listed(registry.protocolKeys, 99)}`);
  }
  return keys;
}

async function choosePrinter(options: DissectOptions, sources: TreeSources): Promise<Printer> {
  if (options.format === 'json') return jsonArrayPrinter();
  if (options.format === 'ndjson') return ndjsonPrinter();
  const palette = await paletteFor(options.color);
  const only = options.only === undefined ? undefined : layersNamed(options.only, sources.registry);
  const printer = options.tree || only ? treePrinter(palette, sources, only) : linePrinter(palette, 'r');
  return options.hex ? withHexDump(printer, palette) : printer;
}

export async function dissect(file: string | undefined, options: DissectOptions): Promise<number> {
  const registry = new Registry(PROTOCOLS);
  const printer = await choosePrinter(options, { registry, nameOf: (mac) => reading.engine.nameOf(mac) });
  const output = new Output();
  const trace = options.format === 'text' && Boolean(options.tree || options.only || options.hex);
  const isOneLineView = options.format === 'text' && !options.tree && !options.only;
  let opening = printer.begin?.() ?? '';
  const reading: Reading = new Reading(
    chooseInput(file, options.readFile),
    { ...options, trace, keepPace: () => output.drain() },
    {
      message(message) {
        if (message.isChatter && isOneLineView) return;
        output.write(opening + printer.print(message));
        opening = '';
      },
    },
  );
  await reading.read();
  if (!reading.wasRefused) output.write(opening + (printer.end?.() ?? ''));
  await output.drain();
  return reading.conclude();
}
