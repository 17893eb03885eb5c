import { UsageError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import type { Message } from '../core/message.js';
import type { Protocol } from '../core/protocol.js';
import { PROTOCOLS } from '../dissectors/index.js';
import type { DecodeAs } from '../engine/catalog.js';
import type { Listener } from '../engine/context.js';
import { Engine, type EngineOptions } from '../engine/engine.js';
import type { Filter } from '../filter/filter.js';
import type { UserLayout } from '../layout-files/layout-file.js';
import { needsHeaders } from '../schema/access.js';
import { PAYLOAD_FIELDS } from '../schema/packet-fields.js';
import { Registry } from '../schema/registry.js';
import type { FocusOptions } from './focus/choice.js';
import { readText, textOf } from './text-file.js';

export interface SetupOptions extends FocusOptions {
  /** Ports to decode as a given protocol, as with `-d`. */
  readonly decodeAs?: readonly DecodeAs[];
  /** Paths of layout files. */
  readonly layout?: readonly string[];
  /** The texts of further layout files, by the names that errors should give them. */
  readonly layoutTexts?: Readonly<Record<string, string>>;
  /** Leave secrets and unknown values unmasked. */
  readonly showSecrets?: boolean;
}

const LAYOUT_FILE = { noun: 'layout file', mostBytes: LIMITS.layoutFileBytes };

const protocolsWith = (layouts: readonly UserLayout[]): Protocol[] => [
  ...PROTOCOLS,
  ...layouts.map(({ protocol }) => protocol),
];

/** The protocols, the registry and the decoding options of a run. */
export class Setup {
  readonly registry: Registry;
  /** Whether a filter reads a message's bytes. */
  needsTrace: boolean;
  private describer: (() => EngineOptions['describe']) | undefined;

  private constructor(
    private readonly layouts: readonly UserLayout[],
    readonly options: SetupOptions,
    /** The layout files as they were written. */
    readonly layoutTexts: readonly string[],
  ) {
    this.registry = new Registry(protocolsWith(layouts));
    this.needsTrace = layouts.some(({ filter }) => filter.needsTrace);
  }

  static async from(options: SetupOptions): Promise<Setup> {
    const layouts: UserLayout[] = [];
    const texts: string[] = [];
    const load = async (name: string, text: string): Promise<void> => {
      texts.push(text);
      const { loadLayouts } = await import('../layout-files/layout-file.js');
      layouts.push(...loadLayouts(name, text, protocolsWith(layouts), options.showSecrets === true));
    };
    for (const path of new Set(options.layout)) await load(path, await readText(path, LAYOUT_FILE));
    for (const [name, text] of Object.entries(options.layoutTexts ?? {}))
      await load(name, textOf(name, Buffer.from(text), LAYOUT_FILE));
    const setup = new Setup(layouts, options, texts);
    for (const { filter } of layouts) await setup.provide(filter.fields, 'applies_to');
    return setup;
  }

  /** Whether only one player's or one session's packets are read. */
  get isFocused(): boolean {
    return this.options.player !== undefined || this.options.session !== undefined;
  }

  /** The same, but for everyone's packets. */
  get unfocused(): Setup {
    if (!this.isFocused) return this;
    const setup = new Setup(this.layouts, { ...this.options, player: undefined, session: undefined }, this.layoutTexts);
    setup.describer = this.describer;
    return setup;
  }

  /** Makes later passes read packets' headers, if one of these fields needs them. Only `listPackets` gives payloads. */
  async provide(paths: Iterable<string>, label: string, listsPackets = false): Promise<void> {
    const payload = listsPackets ? undefined : [...paths].find((path) => PAYLOAD_FIELDS.includes(path));
    if (payload) throw new UsageError(`${label}: ${payload} is only for listing messages; use data.data here`);
    if (![...paths].some(needsHeaders)) return;
    const { PacketDescriber } = await import('../net/describe.js');
    this.describer = () => new PacketDescriber().describe;
  }

  async filter(text: string, label = '-Y', listsPackets = false): Promise<Filter> {
    const { compileFilter } = await import('../filter/filter.js');
    const filter = compileFilter(text, this.registry, { showSecrets: this.options.showSecrets, label });
    this.needsTrace ||= filter.needsTrace;
    await this.provide(filter.fields, label, listsPackets);
    return filter;
  }

  engine(plan: EngineOptions, listener: Listener): Engine {
    const { decodeAs, showSecrets } = this.options;
    const withLayouts = (message: Message): void => {
      for (const layout of this.layouts) layout.apply(message);
      listener.message(message);
    };
    const measureBody = (header: Message, rest: Buffer): number | 'more' | undefined =>
      this.layouts.map((layout) => layout.measureBody(header, rest)).find((size) => size !== undefined);
    return new Engine(
      PROTOCOLS,
      {
        decodeAs,
        showSecrets,
        measureBody: this.layouts.length > 0 ? measureBody : undefined,
        describe: this.describer?.(),
        ...plan,
        trace: plan.trace || this.needsTrace,
      },
      this.layouts.length === 0 ? listener : { ...listener, message: withLayouts },
    );
  }
}
