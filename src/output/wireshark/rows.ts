import type { Finding } from '../../analysis/findings.js';
import type { Source } from '../../core/cursor.js';
import type { Fields } from '../../core/field.js';
import type { Expert, Layer, Message, Range } from '../../core/message.js';
import { printable, shortened } from '../../core/text.js';
import { visibleBytes } from '../../core/visible-bytes.js';
import { LayerTree, layerHeading, membersOf, type TreeNode, type TreeSources } from '../messages/tree.js';

/** Wireshark shows no more of a line in its tree. */
const LONGEST_LABEL = 240;
const MASK = 0x2a;
/** All but printable ASCII, the escape and the end of a row. Wireshark changes or splits a comment at some of it. */
const ESCAPED = /[^ -$&-:<-~]+/g;

const escaped = (cell: string | number): string =>
  String(cell).replace(ESCAPED, (run) => Buffer.from(run).toString('hex').replace(/../g, '%$&'));

/** One row of the stored format, which docs/wireshark.md describes. */
const row = (...cells: (string | number)[]): string => `${cells.map(escaped).join('\t')};`;

export const messageRow = ({ protocol, info }: Message): string => row('m', protocol, printable(info));

export const findingRow = ({ severity, id, message, advice }: Finding): string =>
  row('f', severity, id, printable(message), printable(advice));

export const omissionRow = (text: string): string => row('o', text);

const expertRow = (depth: number, { severity, id, message }: Expert): string =>
  row('e', depth, severity, id, printable(message));

/** The rows that follow a message's own: its masked bytes, and the tree of each layer. */
export class TreeRows {
  text = '';
  private readonly tabs = new Map<Source, { readonly number: number; readonly bytes: Buffer }>();

  constructor(
    message: Message,
    private readonly sources: TreeSources,
  ) {
    for (const { source, masked } of visibleBytes(message)) {
      const bytes = Buffer.from(source.bytes.map((byte, at) => (masked[at] ? MASK : byte)));
      this.tabs.set(source, { number: this.tabs.size + 1, bytes });
      this.text += `s\t${escaped(printable(source.unpacked?.name ?? message.protocol))}\t${bytes.toString('hex')};`;
    }
    for (const layer of message.layers) this.addLayer(layer);
    const placed = new Set(message.layers.flatMap(({ notes = [] }) => notes.map(({ expert }) => expert)));
    for (const expert of message.expert ?? []) if (!placed.has(expert)) this.text += expertRow(0, expert);
  }

  private addLayer(layer: Layer): void {
    const tree = new LayerTree(layer, this.sources);
    this.text += row('n', 0, layer.key, this.place(this.extentOf(layer)), layerHeading(layer, this.sources.registry));
    if (layer.remark) this.text += row('n', 1, '', '', `[${layer.remark}]`);
    this.addMembers(tree, tree.members(layer.fields, layer.key), layer.fields, layer.key, 1);
    for (const { expert } of layer.notes ?? []) this.text += expertRow(1, expert);
  }

  /** `path` is undefined below a name that no declaration knows. */
  private addMembers(
    tree: LayerTree,
    nodes: readonly TreeNode[],
    owner: Fields,
    path: string | undefined,
    depth: number,
  ): void {
    const isList = Array.isArray(owner);
    // A stranger's key with a dot in it must not pass for a declared field further down.
    const pathOf = (key: string): string | undefined =>
      isList ? path : path === undefined || key.includes('.') ? undefined : `${path}.${key}`;
    const spans = tree.spansOf(owner);
    const members = membersOf(owner, spans);
    const folded = new Set(Object.keys(owner).filter((key) => owner[key] !== undefined));
    for (const { key } of members) if (key !== undefined) folded.delete(key);
    for (const [index, { key, spanIndex }] of members.entries()) {
      const node = nodes[index] as TreeNode;
      if (key === undefined) {
        this.text += row('n', depth, '', this.place(node.range), `(${labelOf(node)})`);
        continue;
      }
      this.addValue(tree, node, owner[key], pathOf(key), depth);
      // The tree shows a number's name with the number, but a filter needs it as a field.
      const nameKey = spans[spanIndex]?.traits.nameKey ?? `${key}_name`;
      if (!folded.delete(nameKey)) continue;
      const nameNode = { ...tree.member(owner, path ?? '', nameKey, undefined), range: node.range };
      this.addValue(tree, nameNode, owner[nameKey], pathOf(nameKey), depth + 1);
    }
    for (const key of folded)
      this.addValue(tree, tree.member(owner, path ?? '', key, undefined), owner[key], pathOf(key), depth);
  }

  private addValue(tree: LayerTree, node: TreeNode, value: unknown, path: string | undefined, depth: number): void {
    const field = path === undefined ? undefined : this.sources.registry.field(path);
    const cells = (name: string): (string | number)[] => [depth, name, this.place(node.range), labelOf(node)];
    if (typeof value !== 'object' || value === null) {
      if (!field || value === null) this.text += row('n', ...cells(''));
      else if (field.kinds.has('bytes') && value !== '' && this.hexAt(node.range) === value)
        this.text += row('b', ...cells(field.path));
      else this.text += row('v', ...cells(field.path), String(value).replaceAll('\0', '\\x00'));
      return;
    }
    const isList = Array.isArray(value);
    if (field && !isList && field.kinds.has('json')) this.text += row('v', ...cells(field.path), JSON.stringify(value));
    else this.text += row('n', ...cells(field && !isList ? field.path : ''));
    // A short list is one line in the terminal's tree. Here each element is an occurrence of the field.
    const children = node.children.length > 0 ? node.children : tree.members(value as Fields, path ?? '');
    this.addMembers(tree, children, value as Fields, path, depth + 1);
  }

  /** What a layer's fields cover of the first bytes that it was read from. */
  private extentOf({ spans }: Layer): Range | undefined {
    const source = spans[0]?.source;
    if (!source) return undefined;
    let [start, end] = [source.bytes.length, 0];
    for (const span of spans)
      if (span.source === source) [start, end] = [Math.min(start, span.start), Math.max(end, span.end)];
    return { source, start, end };
  }

  /** Empty for a carrier's header, which lies outside the message's bytes. */
  private place(range: Range | undefined): string {
    const tab = range && this.tabs.get(range.source);
    return tab && range.end >= range.start ? `${tab.number},${range.start},${range.end - range.start}` : '';
  }

  private hexAt(range: Range | undefined): string | undefined {
    return range && this.tabs.get(range.source)?.bytes.toString('hex', range.start, range.end);
  }
}

const labelOf = ({ name, text }: TreeNode): string => shortened(text === '' ? name : `${name}: ${text}`, LONGEST_LABEL);
