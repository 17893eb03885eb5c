import type { Source } from '../../core/cursor.js';
import { type Direction, destinationOf, type FlowEvent, type Frame, sourceOf } from '../../core/flow.js';
import type { Expert, Message } from '../../core/message.js';
import { counted, grouped, printable, shortened } from '../../core/text.js';
import { type VisibleBytes, visibleBytes } from '../../core/visible-bytes.js';
import type { PageDump, PageMessage, PageNode } from '../../page/data.js';
import { layerHeading, layerTree, type TreeNode, type TreeSources } from '../messages/tree.js';

const MIB = 1024 * 1024;
/** For the start of the capture, and again for the frames that the page links to. */
const ROOM = { messages: 3000, bytes: 3 * MIB };
const MOST_DUMPED_BYTES = 2048;
const MOST_NODES = 400;
const MOST_OF_ONE_FRAME = 16;
const LONGEST_INFO = 300;

export const EVENT_WORDS: Readonly<Record<FlowEvent['kind'], string>> = {
  connect: 'asks for a connection',
  accept: 'accepts the connection',
  close: 'closes the connection',
  reset: 'resets the connection',
  resend: 'sends data again',
  gap: 'data is missing before this packet',
  icmp: 'an ICMP error says that a packet was not delivered',
};

const expertNode = ({ severity, id, message }: Expert): PageNode => ({
  text: `${severity} ${id}`,
  value: printable(message),
  severity,
});

function dumpOf({ source: { bytes, unpacked }, masked }: VisibleBytes): PageDump {
  const shown = Array.from(bytes.subarray(0, MOST_DUMPED_BYTES), (byte, at) =>
    masked[at] ? '**' : byte.toString(16).padStart(2, '0'),
  );
  const cut = shown.length < bytes.length ? `, the first ${grouped(shown.length)} shown` : '';
  return { title: `${unpacked?.name ?? 'message'} (${counted(bytes.length, 'byte')}${cut})`, hex: shown.join('') };
}

function treeOf({ layers }: Message, dumps: readonly Source[], sources: TreeSources): PageNode[] {
  let room = MOST_NODES;
  function convert(nodes: readonly TreeNode[]): PageNode[] {
    const converted: PageNode[] = [];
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
    const remark = layer.remark ? [{ text: layer.remark, severity: 'note' }] : [];
    return {
      text: layerHeading(layer, sources.registry),
      children: [...remark, ...convert(nodes), ...experts.map(expertNode)],
    };
  });
}

const envelope = (
  { number, time }: Frame,
  direction: Direction,
): Pick<PageMessage, 'frame' | 'time' | 'from' | 'to'> => ({
  frame: number,
  time,
  from: sourceOf(direction),
  to: destinationOf(direction),
});

class Allowance {
  messages = 0;
  bytes = 0;

  get isSpent(): boolean {
    return this.messages >= ROOM.messages || this.bytes >= ROOM.bytes;
  }
}

/** The messages that the page holds: those from the start, and those that it links to. */
export class MessageList {
  omitted = 0;
  private readonly entries: { frame: number; json: string }[] = [];
  private readonly opening = new Allowance();
  private readonly linked = new Allowance();
  private readonly keptOfFrame = new Map<number, number>();

  constructor(
    private readonly sources: TreeSources,
    private readonly isLinked: (frame: number) => boolean,
  ) {}

  /** How many are listed before the first that was left out. */
  get leading(): number {
    return this.opening.messages;
  }

  /** The pieces of an array of `PageMessage`, safe inside a script element. */
  get json(): string[] {
    const ordered = this.entries.toSorted((a, b) => a.frame - b.frame);
    return ['[', ...ordered.flatMap(({ json }, index) => (index === 0 ? [json] : [',', json])), ']'];
  }

  message(message: Message): void {
    const { frame, ends, protocol, info, expert } = message;
    const allowance = this.opening.isSpent ? this.allowanceFor(frame) : this.opening;
    if (!allowance) {
      this.omitted++;
      return;
    }
    const views = visibleBytes(message);
    const dumped = views.map(({ source }) => source);
    this.keep(allowance, {
      ...envelope(frame, ends),
      protocol,
      info: printable(shortened(info, LONGEST_INFO)),
      severity: ['error', 'warning'].find((level) => expert?.some(({ severity }) => severity === level)),
      tree: treeOf(message, dumped, this.sources),
      dumps: views.map(dumpOf),
    });
  }

  /** A reset or an unanswered SYN is evidence too, though it holds no message. */
  event({ kind, frame, direction }: FlowEvent): void {
    const allowance = this.allowanceFor(frame);
    const row = { protocol: direction.flow.transport, info: EVENT_WORDS[kind], severity: 'note', tree: [], dumps: [] };
    if (allowance) this.keep(allowance, { ...envelope(frame, direction), ...row });
  }

  private allowanceFor({ number }: Frame): Allowance | undefined {
    const hasRoom = !this.linked.isSpent && (this.keptOfFrame.get(number) ?? 0) < MOST_OF_ONE_FRAME;
    return hasRoom && this.isLinked(number) ? this.linked : undefined;
  }

  private keep(allowance: Allowance, entry: PageMessage): void {
    const json = JSON.stringify(entry).replaceAll('<', '\\u003c');
    this.entries.push({ frame: entry.frame, json });
    this.keptOfFrame.set(entry.frame, (this.keptOfFrame.get(entry.frame) ?? 0) + 1);
    allowance.messages++;
    allowance.bytes += json.length;
  }
}
