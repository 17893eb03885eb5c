import { relativeTime } from '../../core/flow.js';
import type { Expert, Layer, Message, Range } from '../../core/message.js';
import { counted, flattened, integerText, printable } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { calendar, sixDecimals } from '../time.js';
import { headerLines } from './packet-record.js';
import { type Printer, perDirection, type Spill, spilled } from './printer.js';
import { layerHeading, layerTree, type TreeNode, type TreeSources } from './tree.js';
import { PlannedLines } from './tree-plan.js';

const RANGE_WIDTH = 11;
/** The same few ranges recur in every message. */
const OFFSETS_REMEMBERED = 128;
const HEADINGS_REMEMBERED = 512;
const LONGEST_REMEMBERED_HEADING = 200;
const TRANSPORTS = { tcp: 'Transmission Control Protocol (tcp)', udp: 'User Datagram Protocol (udp)' };
const MARGIN = ' '.repeat(RANGE_WIDTH);
const BEFORE_TIME = flattened(`\n${MARGIN}  at `);

/** The annotated tree of `-V` and `-O`. Each field is led by its offset+size; worked-out fields are in brackets. */
export function treePrinter(palette: Palette, sources: TreeSources, only: ReadonlySet<string> | undefined): Printer {
  const expertLines = (experts: readonly Expert[], indent: string): string =>
    experts
      .map(
        ({ severity, id, message }) =>
          `${MARGIN}${indent}${palette.severity[severity](`! ${severity} ${id}: ${printable(message)}`)}\n`,
      )
      .join('');

  const rangeTexts = new Array<string>(OFFSETS_REMEMBERED ** 2);
  function rangeText({ source, start, end }: Range): string {
    const format = (): string =>
      palette.faint(`${source.unpacked ? '~' : ''}${start}+${end - start}`.padStart(RANGE_WIDTH));
    if (source.unpacked || end >= OFFSETS_REMEMBERED) return format();
    rangeTexts[start * OFFSETS_REMEMBERED + end] ??= flattened(format());
    return rangeTexts[start * OFFSETS_REMEMBERED + end] as string;
  }

  function withNode(before: string, node: TreeNode, indent: string, spill?: Spill): string {
    const { name, text, range, isStructural, children, experts } = node;
    const label = isStructural ? name : palette.name(name);
    const line = text === '' ? label : `${label}: ${text}`;
    const isDerived = !range && children.length === 0;
    let lines = `${before}${range ? rangeText(range) : MARGIN}${indent}${isStructural ? palette.faint(`(${line})`) : isDerived ? `[${line}]` : line}\n`;
    if (experts) lines += expertLines(experts, `${indent}  `);
    for (const child of children) lines = withNode(lines, child, `${indent}  `, spill);
    return spilled(lines, spill);
  }

  const headings = new Map<string, Map<unknown, string>>();
  function headingLine(layer: Layer): string {
    const { type } = layer.fields;
    let byType = headings.get(layer.key);
    const known = byType?.get(type);
    if (known) return known;
    const line = flattened(`${palette.strong(layerHeading(layer, sources.registry))}\n`);
    byType ??= new Map();
    if (typeof type !== 'object' && byType.size < HEADINGS_REMEMBERED && line.length < LONGEST_REMEMBERED_HEADING)
      headings.set(layer.key, byType.set(type, line));
    return line;
  }

  const planned = new PlannedLines(sources, (node) => withNode('', node, '  '));
  function withLayer(before: string, layer: Layer, spill: Spill | undefined): string {
    let lines = before + headingLine(layer);
    if (only && !only.has(layer.key)) return lines + expertLines(layer.notes?.map(({ expert }) => expert) ?? [], '  ');
    if (layer.remark) lines += `${MARGIN}  ${palette.faint(`[${layer.remark}]`)}\n`;
    const fieldLines = planned.of(layer);
    if (fieldLines !== undefined) return lines + fieldLines;
    const { nodes, experts } = layerTree(layer, sources);
    for (const node of nodes) lines = withNode(lines, node, '  ', spill);
    return lines + expertLines(experts, '  ');
  }

  const addressLines = perDirection(({ src, dst, srcport, dstport, flow }) =>
    flow.transport === 'ipx'
      ? ''
      : `${palette.strong('Internet Protocol (ip)')}: ${src} to ${dst}\n${palette.strong(TRANSPORTS[flow.transport])}: ${srcport} to ${dstport}, stream ${flow.stream}\n`,
  );
  let clock = { seconds: Number.NaN, text: '' };
  function envelopeLines({ frame, direction, source, info }: Message): string {
    if (clock.seconds !== frame.seconds)
      clock = { seconds: frame.seconds, text: flattened(` s (${calendar(frame.seconds, true)} UTC), a message of `) };
    const title = palette.strong(`Frame ${integerText(frame.number)}: ${printable(info)}`);
    return `${title}${BEFORE_TIME}${sixDecimals(relativeTime(frame))}${clock.text}${counted(source.bytes.length, 'byte')}\n${addressLines(direction)}`;
  }

  function packetLines(packet: Message): string {
    const { frame, info } = packet;
    const time = `${sixDecimals(relativeTime(frame))} s (${calendar(frame.seconds, true)} UTC)`;
    const headers = headerLines(packet, palette, `${MARGIN}  `, only);
    return `${palette.strong(`Frame ${frame.number}: ${printable(info)}`)}${BEFORE_TIME}${time}, a packet that completes no message\n${headers}\n`;
  }

  return {
    print(message, spill) {
      if (message.isPacket) return packetLines(message);
      let lines = envelopeLines(message);
      for (const layer of message.layers) lines = withLayer(lines, layer, spill);
      return `${lines}\n`;
    },
  };
}
