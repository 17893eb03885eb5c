import type { Chunk, Datagram, Direction, Flow } from '../core/flow.js';
import type { Protocol } from '../core/protocol.js';
import { BoundaryFinder, StreamWindow } from './boundary.js';
import type { StreamProtocol } from './catalog.js';
import type { Context } from './context.js';
import { Servers } from './servers.js';
import { StreamBuffer } from './stream-buffer.js';

// `-d` can have a protocol with secrets read as one without. Such a flow has its payloads masked.

/** Every offset is tried in this many bytes of a flow, and after that only where a segment starts. */
const BYTES_SEARCHED = 64 * 1024;
/** Kept for a header that a segment's end has cut. */
const TAIL_BYTES = 2048;
const SEGMENTS_AWAITED = 8;

const mayCarrySecrets = ({ holdsSecrets, datagram }: Protocol): boolean =>
  holdsSecrets !== false || datagram?.resembles !== undefined;

/** The protocols whose secrets `chosen` would not know to mask. */
const guarded = <P extends Protocol>(among: readonly P[], chosen: Protocol): P[] =>
  among.filter((each) => mayCarrySecrets(each) && each !== chosen && each.wraps !== chosen && chosen.wraps !== each);

function hasPortOf(protocols: readonly Protocol[], kind: 'stream' | 'datagram', context: Context, flow: Flow): boolean {
  const named = context.catalog.ruleFor(flow)?.serverPort ?? 0;
  return (
    protocols.some((each) => each[kind]?.ports?.includes(named)) ||
    context.catalog.byPort(flow, protocols, kind) !== undefined
  );
}

/** Returns a test to run on each datagram before it is decoded. */
export function watchDatagrams(context: Context, flow: Flow, chosen: Protocol): (datagram: Datagram) => void {
  const protocols = guarded(context.catalog.datagrams, chosen);
  if (hasPortOf(protocols, 'datagram', context, flow)) context.maskedFlows.add(flow);
  return (datagram) => {
    const isGuarded = protocols.some(
      ({ datagram: each }) =>
        each.resembles?.(datagram) ||
        each.probe?.(datagram, false, [], context) === 'yes' ||
        each.isAnnounced?.(datagram, context),
    );
    if (isGuarded) context.maskedFlows.add(flow);
  };
}

export class StreamWatch {
  private readonly protocols: readonly StreamProtocol[];
  private readonly buffers = [new StreamBuffer(), new StreamBuffer()] as const;
  private bytesSeen = 0;
  private segmentsSeen = 0;
  private mayBeOpening = false;

  constructor(
    private readonly context: Context,
    private readonly flow: Flow,
    among: readonly StreamProtocol[],
    chosen: Protocol,
  ) {
    this.protocols = guarded(among, chosen);
    const servers = flow.directions.map((client) => context.shared(Servers).of(client)?.protocol);
    if (hasPortOf(this.protocols, 'stream', context, flow) || this.protocols.some(({ key }) => servers.includes(key)))
      context.maskedFlows.add(flow);
  }

  /** Whether the first segments should wait, since a later one may show that they end a message with a secret. */
  get isUndecided(): boolean {
    return !this.isSettled && this.segmentsSeen < SEGMENTS_AWAITED && (!this.flow.opener || this.mayBeOpening);
  }

  private get isSettled(): boolean {
    return this.protocols.length === 0 || this.context.maskedFlows.has(this.flow);
  }

  add(direction: Direction, chunk: Chunk): void {
    if (this.isSettled) return;
    const buffer = this.buffers[direction.index];
    const isThorough = this.bytesSeen < BYTES_SEARCHED;
    this.bytesSeen += chunk.bytes.length;
    this.segmentsSeen++;
    buffer.append(chunk);
    this.mayBeOpening = false;
    let undecidedFrom = buffer.end;
    for (const { stream } of this.protocols) {
      for (const fromClient of [true, false]) {
        const finder = new BoundaryFinder(
          stream,
          buffer,
          new StreamWindow(buffer, direction, fromClient, false, this.context),
        );
        for (let at = buffer.at; at < buffer.end; at = isThorough ? at + 1 : buffer.segmentEnd(at)) {
          const found = finder.confirm(at, buffer.isSegmentEdge(at));
          if (found === 'more') {
            if (buffer.end - at <= TAIL_BYTES) undecidedFrom = Math.min(undecidedFrom, at);
            this.mayBeOpening ||= at === buffer.at && buffer.position === 0;
          } else if (found) {
            this.context.maskedFlows.add(this.flow);
            return;
          }
        }
      }
    }
    buffer.consume(undecidedFrom - buffer.at);
    buffer.retain();
  }
}
