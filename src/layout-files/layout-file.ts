import { Malformed, NOT_CAPTURED } from '../core/cursor.js';
import { UsageError } from '../core/errors.js';
import { type Fields, type Layout, REDACTED } from '../core/field.js';
import { LAYOUT_FORMAT } from '../core/formats.js';
import { type LayerKind, layerKind } from '../core/layer-kind.js';
import type { Layer, Message, Range } from '../core/message.js';
import type { Protocol } from '../core/protocol.js';
import { counted, shortened } from '../core/text.js';
import { compileFilter, type Filter } from '../filter/filter.js';
import { record } from '../schema/layout.js';
import { Registry } from '../schema/registry.js';
import { bytes, remaining } from '../schema/scalars.js';
import { unknown } from '../schema/traits.js';
import { type Entry, readDocuments } from './document.js';
import { FieldCompiler, identifier } from './fields.js';
import { Scope } from './scope.js';
import { declaresSecret, maskCarriers } from './secrets.js';
import { oddSpaceMistake } from './yaml.js';

const KEYS = ['playshark_layout', 'name', 'title', 'applies_to', 'payload_size', 'endian', 'fields'];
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
const FIELDS_IN_INFO = 8;
const LONGEST_VALUE_IN_INFO = 32;

const unread = record({ unread: bytes(remaining()) });
const maskedUnread = record({ unread: unknown(bytes(remaining())) });

function describe({ type, ...fields }: Fields): string {
  const shown = Object.entries(fields)
    .filter(([name, value]) => typeof value !== 'object' && value !== REDACTED && !(`${name}_name` in fields))
    .map(([name, value]) => {
      const brief = typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(5)) : value;
      return `${name.replace(/_name$/, (suffix) => (name.slice(0, -suffix.length) in fields ? '' : suffix))}=${shortened(String(brief), LONGEST_VALUE_IN_INFO)}`;
    });
  const head = type === undefined ? [] : [typeof type === 'string' ? type : `type=${type}`];
  return [...head, ...shown.slice(0, FIELDS_IN_INFO), ...(shown.length > FIELDS_IN_INFO ? ['…'] : [])].join(' ');
}

const EXPERTS = {
  partial_fit: ['warning', 'The payload fits the layout file only in part; the rest is in `unread`'],
} as const;

type UserProtocol = Protocol & LayerKind<string, Fields, keyof typeof EXPERTS>;

interface Definition {
  readonly protocol: UserProtocol;
  readonly layout: Layout<unknown>;
  readonly payloadSize: number | undefined;
  readonly appliesTo: Entry;
}

function define(document: Entry, taken: Set<string>, total: { fields: number; characters: number }): Definition {
  document.keys();
  const format = document.at('playshark_layout');
  if (typeof format.value === 'number' && format.value > LAYOUT_FORMAT)
    format.fail(`this layout has format ${format.value}, and needs a newer playshark; this one reads ${LAYOUT_FORMAT}`);
  document.allowOnly(KEYS);
  if (format.value !== LAYOUT_FORMAT) format.mustBe(`the format's version, ${LAYOUT_FORMAT}`);

  const key = identifier(document.at('name'));
  if (taken.has(key)) document.at('name').fail(`the name "${key}" is taken`);
  taken.add(key);
  const [appliesTo, size, endian] = [document.at('applies_to'), document.at('payload_size'), document.at('endian')];
  if (size.isPresent && !(Number.isInteger(size.value) && (size.value as number) >= 0)) size.mustBe('a whole number');

  const compiler = new FieldCompiler(endian.isPresent ? endian.choice(['le', 'be'] as const) : 'le', total);
  const scope = new Scope();
  scope.declare(document, 'unread', false);
  const layout = record(compiler.shape(document.at('fields'), scope));
  const protocol: UserProtocol = {
    ...layerKind<Fields>()(key, EXPERTS),
    title: document.at('title').optionalLabel() ?? 'From a layout file',
    layouts: () => [layout, unread],
    meanings: { unread: 'the bytes after the point where the layout stopped', ...compiler.meanings },
  };
  return { protocol, layout, payloadSize: size.value as number | undefined, appliesTo };
}

/** One layout of a `--layout` file: a protocol on top of the payloads that its filter selects. */
export class UserLayout {
  readonly protocol: UserProtocol;
  private readonly layout: Layout<unknown>;
  private readonly payloadSize: number | undefined;
  private readonly hasSecret: boolean;

  constructor(
    { protocol, layout, payloadSize }: Definition,
    readonly filter: Filter,
  ) {
    this.protocol = protocol;
    this.layout = layout;
    this.payloadSize = payloadSize;
    this.hasSecret = declaresSecret(layout);
  }

  /** Adds this layout's layer to a message that it applies to. */
  apply(message: Message): void {
    const { payload } = message;
    // A payload that the capture cut is not read, but a hex dump would show what there is of it.
    if (!payload && message.missing > 0 && this.hasSecret && this.filter.matches(message))
      message.payloadHoldsSecrets = true;
    if (!payload || (message.masksPayloads && !message.options.showSecrets)) return;
    const size = payload.end - payload.start;
    if (this.payloadSize === undefined ? size === 0 : this.payloadSize !== size) return;
    if (!this.filter.matches(message)) return;
    const fields = message.begin(this.protocol);
    (message.current as Layer).isFromLayoutFile = true;
    const isWhole = this.read(message, payload);
    if (message.payloadHoldsSecrets && !message.options.showSecrets) maskCarriers(message, payload);
    const { unread: _, ...read } = fields;
    // The fields take the place of the carrier's preview of the raw bytes.
    message.info = `${message.headline}: ${describe(read)}${isWhole ? '' : ' (partial fit)'}`;
  }

  private read(message: Message, { source, start, end }: Range): boolean {
    const { experts } = this.protocol;
    const cursor = message.cursorOver(source, start, end);
    const heldSecrets = message.holdsSecrets;
    message.holdsSecrets = false;
    let stop: Malformed | undefined;
    try {
      message.read(cursor, this.layout);
    } catch (problem) {
      if (!(problem instanceof Malformed)) throw problem;
      (message.current as Layer).isComplete = false;
      stop = problem;
    }
    // Where reading stopped early, the secret may be in what is left.
    message.payloadHoldsSecrets ||= message.holdsSecrets || (this.hasSecret && stop !== undefined);
    message.holdsSecrets = heldSecrets || message.payloadHoldsSecrets;
    const { at } = cursor;
    if (end > source.bytes.length && message.payloadHoldsSecrets) message.mask('_cut', source, at, end);
    if (stop === NOT_CAPTURED) return false;
    if (at < end && end <= source.bytes.length)
      message.read(message.cursorOver(source, at, end), message.payloadHoldsSecrets ? maskedUnread : unread);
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
    return new UserLayout(definition, filter);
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
