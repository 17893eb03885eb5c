import { NOT_CAPTURED } from '../core/cursor.js';
import { UsageError } from '../core/errors.js';
import type { Layer, Message, Range } from '../core/message.js';
import type { Protocol } from '../core/protocol.js';
import { counted } from '../core/text.js';
import { compileFilter, type Filter } from '../filter/filter.js';
import { Registry } from '../schema/registry.js';
import { type Definition, define, UNREAD, type UserProtocol } from './definition.js';
import { describe } from './describe.js';
import { type Entry, readDocuments } from './document.js';
import { readMaskedBody } from './masked-body.js';
import { LARGEST_MESSAGE, Probe, tryToFill } from './probe.js';
import { declaresSecret, maskCarriers } from './secrets.js';
import { StreamReader } from './stream.js';
import { oddSpaceMistake } from './yaml.js';

const FILTER_WORDS = [
  'and',
  'or',
  'xor',
  'not',
  'in',
  'any',
  'all',
  'eq',
  'ne',
  'lt',
  'le',
  'gt',
  'ge',
  'contains',
  'matches',
];

/** One layout of a `--layout` file: a protocol on top of the payloads that its filter selects. */
export class UserLayout {
  readonly protocol: UserProtocol;
  private readonly hasSecret: boolean;
  private readonly stream: StreamReader | undefined;

  constructor(
    private readonly definition: Definition,
    readonly filter: Filter,
    carriers: ReadonlyMap<string, Protocol>,
  ) {
    this.protocol = definition.protocol;
    this.hasSecret = declaresSecret(definition.layout);
    this.stream = definition.framing && new StreamReader(definition, definition.framing, carriers);
  }

  /** Adds this layout's layer to a message that it applies to. */
  apply(message: Message): void {
    const { payload } = message;
    // A payload that the capture cut is not read, but a hex dump would show what there is of it.
    if (!payload && message.missing > 0 && this.hasSecret && this.filter.matches(message))
      message.payloadHoldsSecrets = true;
    const isRead = payload !== undefined && this.selects(message, payload);
    this.stream?.watch(message, isRead);
    if (!isRead) return;
    const fields = message.begin(this.protocol);
    (message.current as Layer).isFromLayoutFile = true;
    let text: string;
    if (this.stream) {
      // Any payload may hold a part of the secret.
      message.payloadHoldsSecrets ||= this.hasSecret;
      message.holdsSecrets ||= this.hasSecret;
      text = this.stream.read(message, payload);
    } else {
      const isWhole = message.unknownCommandFields
        ? readMaskedBody(message, this.definition, payload)
        : this.read(message, payload);
      const { unread: _, ...read } = fields;
      text = `${describe(read)}${isWhole ? '' : ' (partial fit)'}`;
    }
    if (message.payloadHoldsSecrets && !message.options.showSecrets) maskCarriers(message, payload);
    // The fields take the place of the carrier's preview of the raw bytes.
    const isAllMasked = message.unknownCommandFields && text === '';
    message.info = `${message.headline}: ${isAllMasked ? 'masked, without "private: false" or --show-secrets' : text}`;
  }

  /** For a protocol in which only the command tells a message's size. `rest` is what has come after the header. */
  measureBody(header: Message, rest: Buffer): number | 'more' | undefined {
    const { layout, payloadSize, runsToEnd } = this.definition;
    if (this.stream || !this.asksForUnknownCommand(header) || !this.filter.matches(header)) return undefined;
    if (payloadSize !== undefined) return payloadSize <= LARGEST_MESSAGE ? payloadSize : undefined;
    if (runsToEnd) return undefined;
    const cursor = new Probe(false).cursorOver({ bytes: rest }, 0, LARGEST_MESSAGE);
    const stop = tryToFill(layout, cursor, {});
    return stop === NOT_CAPTURED ? 'more' : stop ? undefined : cursor.at;
  }

  private selects(message: Message, { source, start, end }: Range): boolean {
    const { payloadSize } = this.definition;
    if (message.masksPayloads && !message.options.showSecrets) return false;
    if (payloadSize === undefined ? end === start : payloadSize !== end - start) return false;
    if (this.stream && end > source.bytes.length) return false;
    if (message.unknownCommandFields && (this.stream || !this.asksForUnknownCommand(message))) return false;
    return this.filter.matches(message);
  }

  /** A filter such as `shadnet` was written for a game's payloads, and must not lay a masked body open. */
  private asksForUnknownCommand({ unknownCommandFields = [], layers }: Message): boolean {
    const { fields, protocols } = this.filter;
    return (
      [...fields].some((field) => unknownCommandFields.includes(field)) ||
      layers.some(({ isFromLayoutFile, key }) => isFromLayoutFile && [...protocols].includes(key))
    );
  }

  private read(message: Message, { source, start, end }: Range): boolean {
    const { experts } = this.protocol;
    const cursor = message.cursorOver(source, start, end);
    const heldSecrets = message.holdsSecrets;
    message.holdsSecrets = false;
    const layer = message.current as Layer;
    const stop = tryToFill(this.definition.layout, cursor, layer.fields);
    layer.isComplete = !stop;
    // Where reading stopped early, the secret may be in what is left.
    message.payloadHoldsSecrets ||= message.holdsSecrets || (this.hasSecret && stop !== undefined);
    message.holdsSecrets = heldSecrets || message.payloadHoldsSecrets;
    const { at } = cursor;
    if (end > source.bytes.length && message.payloadHoldsSecrets) message.mask('_cut', source, at, end);
    if (stop === NOT_CAPTURED) return false;
    if (at < end && end <= source.bytes.length)
      message.read(message.cursorOver(source, at, end), message.payloadHoldsSecrets ? UNREAD.masked : UNREAD.shown);
    if (stop)
      message.addExpert(experts.partial_fit, `stopped at byte ${at - start} of the payload: ${stop.reason}`, 'unread');
    else if (at < end)
      message.addExpert(experts.trailing_bytes, `${counted(end - at, 'byte')} after the last field`, 'unread');
    return stop === undefined;
  }
}

function compileLayouts(documents: readonly Entry[], earlier: readonly Protocol[], showSecrets: boolean): UserLayout[] {
  const taken = new Set([...new Registry(earlier).keys, ...earlier.map(({ key }) => key), ...FILTER_WORDS]);
  const total = { fields: 0, characters: 0, steps: 0 };
  const definitions = documents.map((document) => define(document, taken, total));
  const protocols = definitions.map(({ protocol }) => protocol);
  const registry = new Registry([...earlier, ...protocols]);
  const carriers = new Map(earlier.map((protocol) => [protocol.key, protocol]));
  const notYetRead = new Set(protocols.map(({ key }) => key));

  function filterOf(appliesTo: Entry): Filter {
    try {
      return compileFilter(appliesTo.text(), registry, { showSecrets, label: 'applies_to', patterns: total });
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      const [cause = '', ...slice] = error.message.split('\n');
      return appliesTo.fail(cause, `\n${slice.join('\n')}`);
    }
  }

  return definitions.map((definition) => {
    const filter = filterOf(definition.appliesTo);
    for (const key of filter.protocols)
      if (notYetRead.has(key))
        definition.appliesTo.fail(
          `applies_to can use only the layouts before this one, and "${key}" is not among them`,
        );
    notYetRead.delete(definition.protocol.key);
    return new UserLayout(definition, filter, carriers);
  });
}

/** The layouts of one file. Each may refer to the fields of those before it. */
export function loadLayouts(
  file: string,
  text: string,
  earlier: readonly Protocol[],
  showSecrets: boolean,
): UserLayout[] {
  try {
    return compileLayouts(readDocuments(file, text), earlier, showSecrets);
  } catch (error) {
    throw (error instanceof UsageError && oddSpaceMistake(file, text)) || error;
  }
}
