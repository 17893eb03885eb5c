import type { Source } from '../../core/cursor.js';
import { type Direction, destinationOf, type FlowEvent, type Frame, sourceOf } from '../../core/flow.js';
import type { Expert, Message } from '../../core/message.js';
import { counted, grouped, printable, shortened } from '../../core/text.js';
import { type VisibleBytes, visibleBytes } from '../../core/visible-bytes.js';
import { layerHeading, layerTree, type TreeNode, type TreeSources } from '../messages/tree.js';
import { searchText } from './query.js';
import type { Detail, DetailNode, Dump, RowText } from './source.js';

export const MOST_DUMPED_BYTES = 2048;
const MOST_NODES = 400;
const LONGEST_INFO = 300;

const EVENT_WORDS: Readonly<Record<FlowEvent['kind'], string>> = {
  connect: 'asks for a connection',
  accept: 'accepts the connection',
  close: 'closes the connection',
  reset: 'resets the connection',
  resend: 'sends data again',
  gap: 'data is missing before this packet',
  icmp: 'an ICMP error says that a packet was not delivered',
};

const expertNode = ({ severity, id, message }: Expert): DetailNode => ({
  text: `${severity} ${id}`,
  value: printable(message),
  severity,
});

function dumpOf({ source: { bytes, unpacked }, masked }: VisibleBytes): Dump {
  const shown = Array.from(bytes.subarray(0, MOST_DUMPED_BYTES), (byte, at) =>
    masked[at] ? '**' : byte.toString(16).padStart(2, '0'),
  );
  const cut = shown.length < bytes.length ? `, the first ${grouped(shown.length)} shown` : '';
  return { title: `${unpacked?.name ?? 'message'} (${counted(bytes.length, 'byte')}${cut})`, hex: shown.join('') };
}

function treeOf({ layers }: Message, dumps: readonly Source[], sources: TreeSources): DetailNode[] {
  let room = MOST_NODES;
  function convert(nodes: readonly TreeNode[]): DetailNode[] {
    const converted: DetailNode[] = [];
    for (const { name, text, range, children, experts = [] } of nodes) {
      if (room-- <= 0) return [...converted, { text: `… ${grouped(nodes.length - converted.length)} more left out` }];
      const below = [...experts.map(expertNode), ...convert(children)];
      converted.push({
        text: name,
        value: text,
        ...(range && { bytes: [dumps.indexOf(range.source), range.start, range.end] }),
        ...(below.length > 0 && { children: below }),
      });
    }
    return converted;
  }
  return layers.map((layer) => {
    const { nodes, experts } = layerTree(layer, sources);
    const remark = layer.remark ? [{ text: layer.remark, severity: 'note' as const }] : [];
    return {
      text: layerHeading(layer, sources.registry),
      children: [...remark, ...convert(nodes), ...experts.map(expertNode)],
    };
  });
}

const envelope = ({ number, time }: Frame, direction: Direction): Pick<RowText, 'frame' | 'time' | 'from' | 'to'> => ({
  frame: number,
  time,
  from: sourceOf(direction),
  to: destinationOf(direction),
});

export function rowOf({ frame, ends, protocol, info, expert }: Message): RowText {
  return {
    ...envelope(frame, ends),
    protocol,
    info: printable(shortened(info, LONGEST_INFO)),
    severity: (['error', 'warning'] as const).find((level) => expert?.some(({ severity }) => severity === level)),
  };
}

/** A reset or an unanswered SYN is evidence too, though it holds no message. */
export const rowOfEvent = ({ kind, frame, direction }: FlowEvent): RowText => ({
  ...envelope(frame, direction),
  protocol: direction.flow.transport,
  info: EVENT_WORDS[kind],
  isEvent: true,
});

/** The tree and the masked bytes of a traced message. */
export function detailOf(message: Message, sources: TreeSources): Detail {
  const views = visibleBytes(message);
  const dumped = views.map(({ source }) => source);
  return { tree: treeOf(message, dumped, sources), dumps: views.map(dumpOf) };
}

/** What a search looks through, without the work of the dumps. */
export const searchTextOf = (message: Message, sources: TreeSources): string =>
  searchText(rowOf(message), treeOf(message, [], sources));
