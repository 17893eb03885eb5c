import type { Expert, Layer, Message } from '../core/message.js';
import { counted, printable } from '../core/text.js';
import type { Palette } from './palette.js';
import type { Printer } from './printer.js';
import { calendar, sixDecimals } from './time.js';
import { layerHeading, layerTree, type TreeNode, type TreeSources } from './tree.js';

const RANGE_WIDTH = 11;
const TRANSPORTS = { tcp: 'Transmission Control Protocol (tcp)', udp: 'User Datagram Protocol (udp)' };
const MARGIN = ' '.repeat(RANGE_WIDTH);

/** The annotated tree of `-V` and `-O`. Each field is led by its offset+size; worked-out fields are in brackets. */
export function treePrinter(palette: Palette, sources: TreeSources, only: ReadonlySet<string> | undefined): Printer {
  const expertLines = (experts: readonly Expert[], indent: string): string =>
    experts
      .map(
        ({ severity, id, message }) =>
          `${MARGIN}${indent}${palette.severity[severity](`! ${severity} ${id}: ${printable(message)}`)}\n`,
      )
      .join('');

  function nodeLines(nodes: readonly TreeNode[], indent: string): string {
    let lines = '';
    for (const { name, text, range, isStructural, children, experts } of nodes) {
      const place = range
        ? `${range.source.unpacked ? '~' : ''}${range.start}+${range.end - range.start}`.padStart(RANGE_WIDTH)
        : MARGIN;
      const line = text === '' ? name : `${name}: ${text}`;
      const painted = text === '' ? palette.name(name) : `${palette.name(name)}: ${text}`;
      const isDerived = !range && children.length === 0;
      lines += `${palette.faint(place)}${indent}${isStructural ? palette.faint(`(${line})`) : isDerived ? `[${painted}]` : painted}\n`;
      if (experts) lines += expertLines(experts, `${indent}  `);
      if (children.length > 0) lines += nodeLines(children, `${indent}  `);
    }
    return lines;
  }

  function layerLines(layer: Layer): string {
    const heading = `${palette.strong(layerHeading(layer, sources.registry))}\n`;
    if (only && !only.has(layer.key))
      return heading + expertLines(layer.notes?.map(({ expert }) => expert) ?? [], '  ');
    const { nodes, experts } = layerTree(layer, sources);
    const remark = layer.remark ? `${MARGIN}  ${palette.faint(`[${layer.remark}]`)}\n` : '';
    return heading + remark + nodeLines(nodes, '  ') + expertLines(experts, '  ');
  }

  let clock = { seconds: Number.NaN, text: '' };
  function envelopeLines({ frame, direction, source, info }: Message): string {
    const { src, dst, srcport, dstport, flow } = direction;
    if (clock.seconds !== frame.seconds) clock = { seconds: frame.seconds, text: calendar(frame.seconds, true) };
    return (
      `${palette.strong(`Frame ${frame.number}: ${printable(info)}`)}\n` +
      `${MARGIN}  at ${sixDecimals(frame.time)} s (${clock.text} UTC), a message of ${counted(source.bytes.length, 'byte')}\n` +
      `${palette.strong('Internet Protocol (ip)')}: ${src} → ${dst}\n` +
      `${palette.strong(TRANSPORTS[flow.transport])}: ${srcport} → ${dstport}, stream ${flow.stream}\n`
    );
  }

  return { print: (message) => `${envelopeLines(message)}${message.layers.map(layerLines).join('')}\n` };
}
