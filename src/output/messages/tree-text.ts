import { relativeTime } from '../../core/flow.js';
import type { Expert, Layer, Message, Range } from '../../core/message.js';
import { counted, printable } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { calendar, sixDecimals } from '../time.js';
import { type Printer, perDirection } from './printer.js';
import { layerHeading, layerTree, type TreeNode, type TreeSources } from './tree.js';

const RANGE_WIDTH = 11;
/** The same few ranges recur in every message. */
const PLACES_REMEMBERED = 128;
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

  const places = new Array<string>(PLACES_REMEMBERED ** 2);
  function placeOf({ source, start, end }: Range): string {
    const format = (): string =>
      palette.faint(`${source.unpacked ? '~' : ''}${start}+${end - start}`.padStart(RANGE_WIDTH));
    if (source.unpacked || end >= PLACES_REMEMBERED) return format();
    places[start * PLACES_REMEMBERED + end] ??= format();
    return places[start * PLACES_REMEMBERED + end] as string;
  }

  function nodeLines(nodes: readonly TreeNode[], indent: string): string {
    let lines = '';
    for (const { name, text, range, isStructural, children, experts } of nodes) {
      const label = isStructural ? name : palette.name(name);
      const line = text === '' ? label : `${label}: ${text}`;
      const isDerived = !range && children.length === 0;
      lines += `${range ? placeOf(range) : MARGIN}${indent}${isStructural ? palette.faint(`(${line})`) : isDerived ? `[${line}]` : line}\n`;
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

  const addressLines = perDirection(
    ({ src, dst, srcport, dstport, flow }) =>
      `${palette.strong('Internet Protocol (ip)')}: ${src} to ${dst}\n${palette.strong(TRANSPORTS[flow.transport])}: ${srcport} to ${dstport}, stream ${flow.stream}\n`,
  );
  let clock = { seconds: Number.NaN, text: '' };
  function envelopeLines({ frame, direction, source, info }: Message): string {
    if (clock.seconds !== frame.seconds) clock = { seconds: frame.seconds, text: calendar(frame.seconds, true) };
    return (
      `${palette.strong(`Frame ${frame.number}: ${printable(info)}`)}\n` +
      `${MARGIN}  at ${sixDecimals(relativeTime(frame))} s (${clock.text} UTC), a message of ${counted(source.bytes.length, 'byte')}\n` +
      addressLines(direction)
    );
  }

  return { print: (message) => `${envelopeLines(message)}${message.layers.map(layerLines).join('')}\n` };
}
