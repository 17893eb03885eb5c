import { BoundedMap } from '../core/bounded-map.js';
import { Budget } from '../core/budget.js';
import { Cursor, Malformed, NOT_CAPTURED } from '../core/cursor.js';
import { OWN_EXPERTS } from '../core/experts.js';
import type { Chunk, Direction, Flow, FlowEvent, FlowOffset, Frame } from '../core/flow.js';
import { type DecodeOptions, Message } from '../core/message.js';
import { type NoticeKind, Notices } from '../core/notice.js';
import type { Packet } from '../core/packet.js';
import type { CarriedStream, Decode, DissectionContext, Protocol } from '../core/protocol.js';
import { joinSlices, type Slice } from '../core/slice.js';
import { TableShare } from '../core/table-share.js';
import { counted } from '../core/text.js';
import type { Sighting } from '../net/sighting.js';
import { type Catalog, isStreamProtocol, type StreamProtocol } from './catalog.js';
import { TABLE_LIMIT } from './notices.js';
import { TunnelWatch } from './tunnels.js';

/** Receives what a run finds. */
export interface Listener {
  message(message: Message): void;
  event?(event: FlowEvent): void;
  /** Each TCP segment and UDP datagram, after any messages that it completed. */
  transported?(direction: Direction, frame: Frame, payloadBytes: number): void;
  /** Each of them with a payload, as long as there has been no message. */
  beforeFirstMessage?(direction: Direction): void;
  /** Each packet, after any messages that it completed. */
  readonly sighted?: (sighting: Sighting, packet: Packet) => void;
  /** Traffic that the capture holds twice, across a NAT or from merged recordings, is then decoded once. */
  readonly wantsEachPacketOnce?: boolean;
  /** A chunk of a datagram is a copy of the bytes at `to`. Needs provenance. */
  duplicate?(chunk: Chunk, to: FlowOffset): void;
  /** A carrier's message that makes no record of its own. */
  recordSkipped?(message: Message): void;
}

/** The state of one run, as dissectors see it, and the one place where messages are made. */
export class Context implements DissectionContext {
  readonly budget = new Budget();
  readonly tableShare = new TableShare();
  readonly notices = new Notices();
  private readonly reportForgottenEntries = ({ size }: { size: number }): void => this.reportForgotten(size);
  readonly names = this.table<string, string>();
  /** Flows with secrets that the user has had decoded as something else. */
  readonly maskedFlows = new WeakSet<Flow>();
  readonly tunnels: TunnelWatch;
  messageCount = 0;
  private readonly states = new Map<unknown, unknown>();
  private readonly carried = new BoundedMap<string, readonly Protocol[]>();
  private inner: (() => void)[] = [];

  constructor(
    readonly catalog: Catalog,
    readonly options: DecodeOptions,
    private readonly listener: Listener,
    private readonly dispatch: (flow: Flow, among: readonly StreamProtocol[]) => CarriedStream,
  ) {
    this.tunnels = new TunnelWatch(catalog.protocols);
  }

  shared<T>(State: new (context: DissectionContext) => T): T {
    let state = this.states.get(State) as T | undefined;
    if (state === undefined) {
      state = new State(this);
      this.states.set(State, state);
    }
    return state;
  }

  table<K, V>(limit?: number): BoundedMap<K, V> {
    return new BoundedMap(this.reportForgottenEntries, limit, limit === undefined ? this.tableShare : undefined);
  }

  reportForgotten(count: number): void {
    this.notices.add(TABLE_LIMIT, undefined, count);
  }

  carriedBy(key: string): readonly Protocol[] {
    return this.carried.obtain(key, () =>
      this.catalog.protocols.filter(({ carriers = {} }) => Object.values(carriers).includes(key)),
    );
  }

  decodedAs(flow: Flow): string | undefined {
    return this.catalog.ruleFor(flow)?.protocol;
  }

  openStream(flow: Flow, carrier: string): CarriedStream {
    return this.dispatch(flow, this.carriedBy(carrier).filter(isStreamProtocol));
  }

  duplicate(chunk: Chunk, to: FlowOffset): void {
    this.listener.duplicate?.(chunk, to);
  }

  skipRecord(message: Message): void {
    this.listener.recordSkipped?.(message);
  }

  report(event: FlowEvent): void {
    this.listener.event?.(event);
  }

  notice(kind: NoticeKind, frame: Frame | undefined, amount?: number): void {
    this.notices.add(kind, frame, amount);
  }

  emit(direction: Direction, chunk: Chunk, decode: Decode): void {
    this.publish(this.decode(direction, chunk, decode));
  }

  emitInner({ direction, ends, frame, layers }: Message, parts: readonly Slice[], decode: Decode): void {
    // Over IPX, only that layer says who sent it.
    const carrier = ends.flow.transport === 'ipx' ? layers[0] : undefined;
    const chunk = { ...joinSlices(parts), missing: 0, frame, packet: frame, flowOffset: undefined, carrier };
    this.inner.push(() =>
      this.emit(direction, chunk, (message, cursor) => {
        message.ends = ends;
        decode(message, cursor);
      }),
    );
  }

  /** Never throws: what goes wrong becomes an expert error on the message. */
  decode(direction: Direction, chunk: Chunk, decode: Decode): Message {
    const { bytes, missing, flowOffset } = chunk;
    const message = new Message(chunk.frame, direction, { bytes }, missing, this.options);
    if (chunk.carrier) message.addLayer({ ...chunk.carrier });
    message.packetParts =
      chunk.packetParts ?? (flowOffset && [{ packet: chunk.packet, flowOffset, length: bytes.length }]);
    message.masksPayloads = this.catalog.hasRules && this.maskedFlows.has(direction.flow);
    try {
      decode(message, new Cursor(message, message.source, 0, bytes.length + missing));
    } catch (problem) {
      explainFailure(message, problem);
    }
    return message;
  }

  publish(message: Message): void {
    if (message.layers.length === 0) return;
    if (message.missing > 0 && !message.isCutExplained) {
      message.addLayerExpert('incomplete', `the capture cut off its last ${counted(message.missing, 'byte')}`);
    }
    this.messageCount++;
    this.listener.message(message);
    if (this.inner.length === 0) return;
    const waiting = this.inner;
    this.inner = [];
    for (const emit of waiting) emit();
  }
}

function explainFailure(message: Message, problem: unknown): void {
  const layer = message.current;
  if (!layer) throw problem;
  layer.isComplete = false;
  const name = message.info || (typeof layer.fields.type === 'string' ? layer.fields.type : 'message');
  message.info = `${name} (${problem === NOT_CAPTURED ? 'incomplete' : 'malformed'})`;
  if (problem === NOT_CAPTURED) return;
  if (problem instanceof Malformed) message.addLayerExpert('malformed', problem.reason);
  else {
    message.options.onBug?.(problem);
    // An unforeseen error's text could quote captured bytes, so only its kind is shown.
    message.addExpert(
      OWN_EXPERTS.bug,
      `playshark failed on this message (${(problem as Error).name}); please report it`,
    );
  }
}
