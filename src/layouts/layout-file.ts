import { Malformed, NOT_CAPTURED } from '../core/cursor.js';
import { type Fields, type Layout, REDACTED } from '../core/field.js';
import { LAYOUT_FORMAT } from '../core/formats.js';
import { record } from '../core/layout.js';
import type { Layer, Message, Range } from '../core/message.js';
import type { Protocol } from '../core/protocol.js';
import { Registry } from '../core/registry.js';
import { bytes, remaining } from '../core/scalars.js';
import { counted, shortened } from '../core/text.js';
import { compileFilter, type Filter } from '../filter/filter.js';
import { type Entry, readDocuments } from './document.js';
import { FieldCompiler, identifier } from './fields.js';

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

/** The carriers show the same bytes raw, so a secret among them is masked there too. */
function maskCarriers({ layers }: Message, { source, start, end }: Range): void {
  const raw = source.bytes.toString('hex', start, end);
  for (const { fields } of layers) if (fields.data === raw) fields.data = REDACTED;
}

/** One layout of a `--layout` file: a protocol on top of the payloads that its filter selects. */
export class UserLayout {
  readonly protocol: Protocol;
  readonly filter: Filter;
  private readonly layout: Layout<unknown>;
  private readonly payloadSize: number | undefined;

  constructor(document: Entry, earlier: readonly Protocol[], showSecrets: boolean) {
    document.keys();
    const format = document.at('playshark_layout');
    if (typeof format.value === 'number' && format.value > LAYOUT_FORMAT)
      format.fail(
        `this layout has format ${format.value}, and needs a newer playshark; this one reads ${LAYOUT_FORMAT}`,
      );
    document.allowOnly(KEYS);
    if (format.value !== LAYOUT_FORMAT) format.mustBe(`the format's version, ${LAYOUT_FORMAT}`);

    const registry = new Registry(earlier);
    const key = identifier(document.at('name'));
    if ([...registry.keys, ...earlier.map((each) => each.key), ...FILTER_WORDS].includes(key))
      document.at('name').fail(`the name "${key}" is taken`);
    const [appliesTo, size, endian] = [document.at('applies_to'), document.at('payload_size'), document.at('endian')];
    this.filter = compileFilter(appliesTo.text(), registry, { showSecrets, label: `${appliesTo.place}: applies_to` });
    if (size.isPresent && !(Number.isInteger(size.value) && (size.value as number) >= 0)) size.mustBe('a whole number');
    this.payloadSize = size.value as number | undefined;

    const compiler = new FieldCompiler(endian.isPresent ? endian.choice(['le', 'be'] as const) : 'le');
    this.layout = record(compiler.shape(document.at('fields'), new Map([['unread', false]])));
    this.protocol = {
      key,
      title: document.at('title').optionalText() ?? 'From a layout file',
      layouts: () => [this.layout, unread],
      meanings: { unread: 'the bytes after the point where the layout stopped', ...compiler.meanings },
    };
  }

  /** Adds this layout's layer to a message that it applies to. */
  apply(message: Message): void {
    const { payload } = message;
    if (!payload || (message.masksPayloads && !message.options.showSecrets)) return;
    const size = payload.end - payload.start;
    if (this.payloadSize === undefined ? size === 0 : this.payloadSize !== size) return;
    if (!this.filter.matches(message)) return;
    const fields = message.begin(this.protocol.key);
    const heldSecrets = message.holdsSecrets;
    (message.current as Layer).isFromLayoutFile = true;
    const isWhole = this.read(message, payload);
    if (message.holdsSecrets && !heldSecrets && !message.options.showSecrets) maskCarriers(message, payload);
    const { unread: _, ...read } = fields;
    // The fields take the place of the carrier's preview of the raw bytes.
    message.info = `${message.info.replace(/: ([\da-f]+…?|".*"…?)$/s, '')}: ${describe(read)}${isWhole ? '' : ' (partial fit)'}`;
  }

  private read(message: Message, { source, start, end }: Range): boolean {
    const { key } = this.protocol;
    const cursor = message.cursorOver(source, start, end);
    let cause: string | undefined;
    try {
      message.read(cursor, this.layout);
    } catch (problem) {
      if (!(problem instanceof Malformed)) throw problem;
      (message.current as Layer).isComplete = false;
      if (problem === NOT_CAPTURED) return false;
      cause = problem.reason;
    }
    const { at } = cursor;
    if (at < end && end <= source.bytes.length) message.read(message.cursorOver(source, at, end), unread);
    if (cause)
      message.flag('warning', `${key}.partial_fit`, `stopped at byte ${at - start} of the payload: ${cause}`, 'unread');
    else if (at < end)
      message.flag('note', `${key}.trailing_bytes`, `${counted(end - at, 'byte')} after the last field`, 'unread');
    return cause === undefined;
  }
}

/** The layouts of one file. Each may refer to the fields of those before it. */
export function loadLayouts(
  file: string,
  text: string,
  earlier: readonly Protocol[],
  showSecrets: boolean,
): UserLayout[] {
  const layouts: UserLayout[] = [];
  for (const document of readDocuments(file, text))
    layouts.push(new UserLayout(document, [...earlier, ...layouts.map(({ protocol }) => protocol)], showSecrets));
  return layouts;
}
