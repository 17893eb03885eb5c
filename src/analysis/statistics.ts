import { BoundedMap } from '../core/bounded-map.js';
import { type Direction, destinationOf, type Frame, flowKey, sourceOf } from '../core/flow.js';
import type { Message } from '../core/message.js';
import type { TableShare } from '../core/table-share.js';
import { flattened } from '../core/text.js';

export interface TypeCount {
  readonly protocol: string;
  readonly type: string;
  messages: number;
  bytes: number;
}

export interface Conversation {
  readonly transport: string;
  readonly stream: number;
  readonly from: string;
  readonly to: string;
  readonly protocol: string;
  messages: number;
  bytes: number;
  readonly start: number;
  end: number;
}

const MOST_CONVERSATIONS_KEPT = 1000;

const byMessages = (a: { messages: number }, b: { messages: number }): number => b.messages - a.messages;

/** Counts messages by protocol, type and conversation. A copy counts only in its conversation. */
export class Statistics {
  conversationCount = 0;
  private readonly byType = new Map<string, Map<string, TypeCount>>();
  private latest: TypeCount | undefined = undefined;
  private busiestForgotten: Conversation[] = [];
  private readonly byFlow: BoundedMap<number, Conversation>;

  constructor(share: TableShare) {
    const keepBusiest = (forgotten: ReadonlyMap<number, Conversation>): void => {
      this.busiestForgotten = [...this.busiestForgotten, ...forgotten.values()]
        .sort(byMessages)
        .slice(0, MOST_CONVERSATIONS_KEPT);
    };
    this.byFlow = new BoundedMap(keepBusiest, undefined, share);
  }

  message({ protocol, current, source, ends, frame, isCopy }: Message): void {
    const conversation = this.conversation(ends, frame, protocol);
    conversation.messages++;
    conversation.bytes += source.bytes.length;
    conversation.end = Math.max(conversation.end, frame.time);
    if (isCopy) return;
    const count = this.countOf(protocol, String(current?.fields.type ?? ''));
    count.messages++;
    count.bytes += source.bytes.length;
  }

  /** By innermost protocol. */
  get protocols(): { protocol: string; messages: number; bytes: number }[] {
    const sum = (types: Map<string, TypeCount>, name: 'messages' | 'bytes'): number =>
      [...types.values()].reduce((total, count) => total + count[name], 0);
    return [...this.byType]
      .map(([protocol, types]) => ({ protocol, messages: sum(types, 'messages'), bytes: sum(types, 'bytes') }))
      .sort(byMessages);
  }

  get types(): TypeCount[] {
    return [...this.byType.values()].flatMap((types) => [...types.values()]).sort(byMessages);
  }

  /** The busiest. */
  get conversations(): Conversation[] {
    return [...this.busiestForgotten, ...this.byFlow.values()].sort(byMessages).slice(0, MOST_CONVERSATIONS_KEPT);
  }

  private countOf(protocol: string, type: string): TypeCount {
    if (this.latest?.type === type && this.latest.protocol === protocol) return this.latest;
    const types = this.byType.get(protocol) ?? new Map<string, TypeCount>();
    this.latest = types.get(type) ?? { protocol, type, messages: 0, bytes: 0 };
    if (this.latest.messages === 0) this.byType.set(protocol, types.set(type, this.latest));
    return this.latest;
  }

  private conversation({ flow }: Direction, frame: Frame, protocol: string): Conversation {
    const known = this.byFlow.get(flowKey(flow));
    if (known) return known;
    const { transport, stream, opener = flow.directions[0] } = flow;
    const conversation = {
      transport,
      stream,
      from: flattened(sourceOf(opener)),
      to: flattened(destinationOf(opener)),
      protocol: flow.protocol ?? protocol,
      messages: 0,
      bytes: 0,
      start: frame.time,
      end: frame.time,
    };
    this.byFlow.set(flowKey(flow), conversation);
    this.conversationCount++;
    return conversation;
  }
}
