import type { Fields, Layout } from '../core/field.js';
import { LAYOUT_FORMAT } from '../core/formats.js';
import { type LayerKind, layerKind } from '../core/layer-kind.js';
import type { Protocol } from '../core/protocol.js';
import { list, nested, record, type Shape } from '../schema/layout.js';
import { bytes, type Count, remaining } from '../schema/scalars.js';
import { unknown } from '../schema/traits.js';
import type { Entry } from './document.js';
import { countOf, FieldCompiler, identifier } from './fields.js';
import { Scope } from './scope.js';

const KEYS = [
  'playshark_layout',
  'name',
  'title',
  'applies_to',
  'payload_size',
  'endian',
  'private',
  'stream',
  'message_size',
  'delimiter',
  'fields',
];

const rest = bytes(remaining());
export const UNREAD = { shown: record({ unread: rest }), masked: record({ unread: unknown(rest) }) };
export const UNFINISHED = { shown: record({ unfinished: rest }), masked: record({ unfinished: unknown(rest) }) };

const EXPERTS = {
  partial_fit: ['warning', 'The payload fits the layout file only in part; the rest is in `unread`'],
} as const;
const STREAM_EXPERTS = {
  ...EXPERTS,
  no_boundary: ['warning', 'Where a message of the stream starts is not known; the bytes are in `unread`'],
  guessed_boundary: ['note', 'Messages fit from the start of this payload, so one is taken to start there'],
} as const;

export type UserProtocol = Protocol & LayerKind<string, Fields, keyof typeof EXPERTS>;

/** How a stream is cut into messages. */
export interface Framing {
  /** The fields that are read to learn the size. */
  readonly head: Layout<unknown>;
  /** Without it, the message ends with `head`. */
  readonly size: Count | undefined;
  /** The byte that ends each message, in place of both. */
  readonly delimiter?: number;
  readonly experts: LayerKind<string, Fields, keyof typeof STREAM_EXPERTS>['experts'];
}

export interface Definition {
  readonly protocol: UserProtocol;
  readonly layout: Layout<unknown>;
  readonly payloadSize: number | undefined;
  readonly appliesTo: Entry;
  /** A size or a count is `rest`, so the fields alone do not say where they end. */
  readonly runsToEnd: boolean;
  readonly framing: Framing | undefined;
}

/** The fields up to the one that `size` counts on. */
function headOf(shape: Shape, size: Count): Layout<unknown> {
  const name = typeof size === 'object' && size.node === 'field' ? size.name : undefined;
  const parts = Object.entries(shape);
  const last = parts.findIndex(([key, part]) =>
    'root' in part ? part.root.node === 'views' && part.root.members.some((bit) => bit.name === name) : key === name,
  );
  return record(Object.fromEntries(parts.slice(0, last + 1)));
}

function framingOf(
  document: Entry,
  shape: Shape,
  scope: Scope,
  firstRest: Entry | undefined,
): Omit<Framing, 'experts'> {
  const [entry, last] = [document.at('message_size'), document.at('delimiter')];
  if (last.isPresent) {
    const { wholeNumber: delimiter = 256 } = last;
    if (entry.isPresent) last.fail('a stream has either a "message_size" or a "delimiter"');
    if (delimiter > 255) last.mustBe("a byte's number, such as 10 for a line feed");
    return { head: record({}), size: undefined, delimiter };
  }
  if (!entry.isPresent) {
    firstRest?.fail('in a stream, "rest" needs a "message_size" or a "delimiter" to say where the message ends');
    return { head: record(shape), size: undefined };
  }
  const size = countOf(entry, scope);
  if (size === 0 || (typeof size === 'object' && size.node === 'remaining'))
    entry.mustBe('a number above 0, or a field such as "length + 4"');
  return { head: headOf(shape, size), size };
}

export function define(document: Entry, taken: Set<string>, total: { fields: number; characters: number }): Definition {
  document.keys();
  const format = document.at('playshark_layout');
  if ((format.number ?? 0) > LAYOUT_FORMAT)
    format.fail(
      `this layout has format ${format.number}, and needs a newer playshark; this one reads ${LAYOUT_FORMAT}`,
    );
  document.allowOnly(KEYS);
  if (format.number !== LAYOUT_FORMAT) format.mustBe(`the format's version, ${LAYOUT_FORMAT}`);

  const key = identifier(document.at('name'));
  if (taken.has(key)) document.at('name').fail(`the name "${key}" is taken`);
  taken.add(key);
  const chosen = <T extends string | boolean>(name: string, choices: readonly T[]): T | undefined =>
    document.at(name).isPresent ? document.at(name).choice(choices) : undefined;
  const size = document.at('payload_size');
  const isStream = chosen('stream', [true, false]);
  if (size.isPresent && size.wholeNumber === undefined) size.mustBe('a whole number');
  if (size.isPresent && isStream)
    size.fail('the payloads of a stream have any size; "message_size" gives that of a message');
  for (const name of ['message_size', 'delimiter'])
    if (document.at(name).isPresent && !isStream) document.at(name).fail(`"${name}" needs "stream: true"`);

  const compiler = new FieldCompiler(
    chosen('endian', ['le', 'be'] as const) ?? 'le',
    total,
    chosen('private', [false]) === false,
  );
  const scope = new Scope();
  scope.declare(document, 'unread', false);
  const shape = compiler.shape(document.at('fields'), scope);
  const layout = record(shape);
  const common = {
    layout,
    payloadSize: size.wholeNumber,
    appliesTo: document.at('applies_to'),
    runsToEnd: compiler.firstRest !== undefined,
  };
  const title = document.at('title').optionalLabel() ?? 'From a layout file';
  const meanings = { unread: 'the bytes after the point where the layout stopped', ...compiler.meanings };
  if (!isStream) {
    const protocol = { ...layerKind<Fields>()(key, EXPERTS), title, layouts: () => [layout, UNREAD.shown], meanings };
    return { ...common, protocol, framing: undefined };
  }
  const messages = list('to-end', nested(record({ layout, unread: UNREAD.shown })));
  const protocol = {
    ...layerKind<Fields>()(key, STREAM_EXPERTS),
    title,
    layouts: () => [record({ messages }), UNFINISHED.shown, UNREAD.shown],
    meanings: {
      messages: 'the messages of the stream that end in this payload',
      unfinished: 'bytes of a message that a later payload ends',
      ...meanings,
    },
  };
  const framing = { ...framingOf(document, shape, scope, compiler.firstRest), experts: protocol.experts };
  return { ...common, protocol, framing };
}
