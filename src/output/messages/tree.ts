import { type Fields, REDACTED, type Traits } from '../../core/field.js';
import { groupBy } from '../../core/group-by.js';
import type { Expert, Layer, Range, Span } from '../../core/message.js';
import { counted, hexNumber, printable, shortened } from '../../core/text.js';
import type { Registry } from '../../schema/registry.js';
import { flagNames } from '../../schema/traits.js';

/** One line of the annotated tree. Its text is already safe for a terminal. */
export interface TreeNode {
  readonly name: string;
  readonly text: string;
  /** Absent for a field that the dissector worked out rather than read. */
  readonly range: Range | undefined;
  /** On the wire, but not in the record. */
  readonly isStructural: boolean;
  readonly children: readonly TreeNode[];
  experts?: Expert[];
}

export interface TreeSources {
  readonly registry: Registry;
  /** A player's name for a MAC address. */
  nameOf(mac: string): string | undefined;
}

const LONGEST_BYTES = 48;
const LONGEST_TEXT = 1000;
const LEAF: readonly TreeNode[] = [];

/** Up to this many spans, searching them is quicker than indexing them. */
const FEW = 32;

function indexFinder(spans: readonly Span[]): (key: string) => number {
  if (spans.length <= FEW && typeof spans[0]?.name !== 'number')
    return (key) => spans.findIndex(({ name }) => name === key);
  const indexes = new Map(spans.map(({ name }, index) => [String(name), index] as const).reverse());
  return (key) => indexes.get(key) ?? -1;
}

/** One member of an object, in the order in which the tree shows them. */
export interface Member {
  /** Undefined for a structural field, which only its span has. */
  readonly key: string | undefined;
  /** Among the object's spans; -1 for a field that was not read from the wire. */
  readonly spanIndex: number;
}

/** Depends only on the object's keys and on its spans' names and traits, never on a value. */
export function membersOf(owner: Fields, spans: readonly Span[]): Member[] {
  const indexOf = indexFinder(spans);
  // A number's name is shown with the number.
  const folded: string[] = [];
  for (const { name, traits } of Array.isArray(owner) ? [] : spans)
    if (traits.names) folded.push(traits.nameKey ?? `${name}_name`);
  const members: Member[] = [];
  let next = 0;
  function addStructural(until: number): void {
    for (; next < until; next++)
      if (!Object.hasOwn(owner, (spans[next] as Span).name)) members.push({ key: undefined, spanIndex: next });
  }
  for (const key of Object.keys(owner)) {
    if (owner[key] === undefined || folded.includes(key)) continue;
    const spanIndex = spans[next]?.name === key ? next : indexOf(key);
    addStructural(spanIndex);
    if (next === spanIndex) next++;
    members.push({ key, spanIndex });
  }
  addStructural(spans.length);
  return members;
}

/** Joins a layer's fields to the ranges that were recorded while they were read. */
export class LayerTree {
  private spansByOwner: Map<object, Span[]> | undefined = undefined;

  constructor(
    private readonly layer: Layer,
    private readonly sources: TreeSources,
  ) {}

  members(owner: Fields, path: string): TreeNode[] {
    const spans = this.spansOf(owner);
    return membersOf(owner, spans).map(({ key, spanIndex }) => this.member(owner, path, key, spans[spanIndex]));
  }

  member(owner: Fields, path: string, key: string | undefined, span: Span | undefined): TreeNode {
    if (key === undefined) {
      const { name, value, traits } = span as Span;
      const text = this.format(value, traits);
      return { name: String(name).slice(1), text, range: span, isStructural: true, children: LEAF };
    }
    return Array.isArray(owner)
      ? this.node(`[${key}]`, owner[key], span, path)
      : this.node(key, owner[key], span, `${path}.${key}`);
  }

  spansOf(owner: object): readonly Span[] {
    const { spans } = this.layer;
    if (spans.length > FEW) {
      this.spansByOwner ??= groupBy(spans, (span) => span.owner);
      return this.spansByOwner.get(owner) ?? [];
    }
    for (const span of spans) if (span.owner !== owner) return spans.filter((each) => each.owner === owner);
    return spans;
  }

  private node(key: string, value: unknown, span: Span | undefined, path: string): TreeNode {
    const range = span?.traits.size === 0 ? undefined : span;
    const name = printable(key);
    const traits = span?.traits ?? this.sources.registry.field(path)?.traits;
    if (typeof value !== 'object' || value === null) {
      return { name, text: this.format(value, traits), range, isStructural: false, children: LEAF };
    }
    if (
      Array.isArray(value) &&
      value.length <= 16 &&
      value.every((item) => typeof item !== 'object') &&
      traits?.kind !== 'mac'
    ) {
      return {
        name,
        text: `[${value.map((item) => this.format(item, traits)).join(', ')}]`,
        range,
        isStructural: false,
        children: LEAF,
      };
    }
    const text = Array.isArray(value) ? counted(value.length, 'element') : (this.explanation(value, traits) ?? '');
    return { name, text, range, isStructural: false, children: this.members(value as Fields, path) };
  }

  private explanation(value: unknown, traits: Traits | undefined): string | undefined {
    const text = traits?.kind === 'mac' ? this.sources.nameOf(value as string) : traits?.explain?.(value as never);
    return text === undefined ? undefined : printable(text);
  }

  private format(value: unknown, traits: Traits | undefined): string {
    if (value === REDACTED && traits?.privacy && !traits.explain) return REDACTED;
    const text = typeof value === 'number' ? formatNumber(value, traits) : formatOther(value, traits);
    const explanation = this.explanation(value, traits);
    return explanation ? `${text} (${explanation})` : text;
  }
}

const inHex = (value: number): string => hexNumber(value, value > 0xffff ? 8 : 2);

function formatNumber(value: number, traits: Traits | undefined): string {
  if (!traits) return String(value);
  if (traits.names) return `${traits.names[value] ?? 'UNKNOWN'} (${traits.hex ? inHex(value) : value})`;
  if (traits.flags) return `${inHex(value)} (${describeFlags(value, traits)})`;
  if (traits.unit) return `${value} ${value === 1 && traits.unit === 'bytes' ? 'byte' : traits.unit}`;
  return traits.hex && value > 9 ? `${value} = ${inHex(value)}` : String(value);
}

function describeFlags(value: number, { flags = {} }: Traits): string {
  const unnamed = Object.keys(flags).reduce((left, bit) => left & ~Number(bit), value);
  return [...flagNames(value, flags), ...(unnamed === 0 ? [] : [hexNumber(unnamed)])].join(' | ') || 'none';
}

function formatOther(value: unknown, traits: Traits | undefined): string {
  if (typeof value !== 'string' || value === REDACTED) return String(value);
  if (traits?.kind === 'bytes') {
    if (value.length <= 2 * LONGEST_BYTES) return value || '(empty)';
    return `${value.slice(0, 2 * LONGEST_BYTES)}… (${counted(value.length / 2, 'byte')})`;
  }
  const text = printable(shortened(value, LONGEST_TEXT));
  const isFreeText = !traits || traits.kind === 'json' || (traits.kind === 'text' && !traits.choices);
  return isFreeText ? `"${text}"` : text;
}

/** A layer's fields, with each expert note on the field that it is about. */
export function layerTree(layer: Layer, sources: TreeSources): { nodes: TreeNode[]; experts: Expert[] } {
  const nodes = new LayerTree(layer, sources).members(layer.fields, layer.key);
  const experts: Expert[] = [];
  for (const { expert, field } of layer.notes ?? []) {
    const node = nodes.find(({ name }) => name === field);
    if (node) node.experts = [...(node.experts ?? []), expert];
    else experts.push(expert);
  }
  return { nodes, experts };
}

export function layerHeading({ key, fields }: Layer, registry: Registry): string {
  return `${registry.protocol(key)?.title ?? key} (${key})${typeof fields.type === 'string' ? `: ${printable(fields.type)}` : ''}`;
}
