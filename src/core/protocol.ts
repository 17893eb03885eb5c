import type { BoundedMap } from './bounded-map.js';
import type { Budget } from './budget.js';
import type { Cursor } from './cursor.js';
import type { Layout } from './field.js';
import type { Chunk, Datagram, Direction, Flow, FlowEvent, FlowOffset, Frame, StreamSink, Transport } from './flow.js';
import type { NativeIpx } from './ipx.js';
import type { LayerKind } from './layer-kind.js';
import type { DecodeOptions, Message } from './message.js';
import type { NoticeKind } from './notice.js';
import type { PayloadFacts } from './payload-facts.js';
import type { Slice } from './slice.js';
import type { TableShare } from './table-share.js';
import type { IpTunnelSignature, TunnelSignature } from './tunnel.js';

/** All that the engine knows of a protocol. */
export interface Protocol extends LayerKind {
  readonly title: string;
  /** Several families may list it as a carrier, so its messages alone show none of them. */
  readonly isCommon?: boolean;
  /** Every layout that it reads, for the field registry. */
  readonly layouts: () => readonly Layout<unknown>[];
  /** What the fields mean, by path or by last name. Absent if it makes no records. */
  readonly meanings?: Readonly<Record<string, string>>;
  /**
   * Taken to be true unless it is false. Bytes that no field explains are then masked, as is all of a flow that the
   * user has had decoded as something else.
   */
  readonly holdsSecrets?: boolean;
  /** The protocols that `-d` must choose to reach this one. */
  readonly carriers?: Readonly<Partial<Record<Transport, string>>>;
  /** The protocol whose messages it holds, and hands on to be decoded and masked. */
  readonly wraps?: Protocol;
  /** For a game's own protocol: the size of its header before the payload, which `follow` keeps. */
  readonly gameHeaderBytes?: number;
  payloadFacts?(message: Message): PayloadFacts;
  readonly stream?: StreamDissector;
  readonly datagram?: DatagramDissector;
  /** Tried in this order, on traffic that no protocol has claimed. */
  readonly tunnels?: readonly (TunnelSignature | IpTunnelSignature)[];
  /** EtherTypes under which it travels in a form that cannot be decoded, each with the note to give. */
  readonly undecodableEtherTypes?: ReadonlyMap<number, NoticeKind>;
  /** Makes the run's one receiver of IPX that has no IP under it. */
  nativeIpx?(context: DissectionContext): (packet: NativeIpx) => void;
}

export type Verdict = 'yes' | 'no' | 'more';
export type Decode = (message: Message, cursor: Cursor) => void;

/** A position in a stream whose framing is not known yet. */
export interface Window {
  readonly bytes: Buffer;
  readonly at: number;
  readonly end: number;
  /** Whether a segment, or a message already recognised, ends just before `at`. */
  readonly isAligned: boolean;
  /** The end of the segment that holds `at`. */
  readonly segmentEnd: number;
  readonly direction: Direction;
  readonly fromClient: boolean;
  /** Whether the port or the user vouches for the protocol. */
  readonly isExpected: boolean;
  readonly context: DissectionContext;
}

/** A position at which a message may start. */
export interface Boundary {
  readonly length: number;
  /**
   * `certain` is accepted at once. `likely` must end where a segment ends or another message starts.
   * `weak` must start a segment and chain exactly to the end of one.
   */
  readonly evidence: 'certain' | 'likely' | 'weak';
  /** For a protocol with several framings; the messages of a chain must agree on it. */
  readonly framing?: string;
}

/** A length is not known yet. */
export const NEED_MORE = 0;
/** A length is not known yet, but what has come is worth showing if no more does. */
export const UNFINISHED = Number.MAX_VALUE;
/** The message runs until the sender closes. */
export const UNTIL_CLOSE = Number.POSITIVE_INFINITY;

/** The framing is broken here. The first `shown` bytes are decoded, then the engine looks for a boundary. */
export interface Unframed {
  readonly shown: number;
  /** Those bytes are the header of an unknown command, whose size a layout file may know. */
  readonly isUnknownCommand?: true;
}

/** Follows one connection of a protocol that other programs speak too, until it shows itself a game's. */
export interface Audition {
  /** `window` starts a little before the newest bytes. */
  passes(window: Window): boolean;
  /** Whether another connection to the same service has passed. */
  isAtKnownServer(): boolean;
}

/** How a stream shows that it is a game's. A port or a loose shape never does alone. */
export interface StreamEvidence {
  /** Every message proves the protocol by itself, so none depends on the first. */
  readonly isSelfEvident?: boolean;
  /**
   * What a message is worth; without this, one that starts a segment is proof.
   * `boundary` is undefined if the capture cut the message short. `window.isExpected` means its usual port.
   */
  weigh?(window: Window, boundary: Boundary | undefined): number;
  /** For a protocol whose framing says nothing of whose traffic it is. */
  audition?(client: Direction, context: DissectionContext): Audition;
}

export interface DatagramEvidence {
  /** For a protocol that holds or carries secrets: a looser test than `probe`, for masking a flow under `-d`. */
  resembles?(datagram: Datagram): boolean;
}

export interface StreamDissector extends StreamEvidence {
  readonly ports?: readonly number[];
  /** Who sends the bytes that `opens` tests. */
  readonly speaksFirst?: 'client' | 'server';
  /** Whether these are the first bytes of such a connection. */
  opens?(window: Window): Verdict;
  /** The messages that could start here, likeliest first. It finds the framing mid-stream, and again after a gap. */
  readonly recognise: ((window: Window) => readonly Boundary[] | 'more') | 'each segment';
  /** Whether another protocol has announced this flow. */
  isAnnounced?(direction: Direction, frame: Frame, context: DissectionContext): boolean;
  connect(client: Direction, context: DissectionContext): StreamDecoder;
}

export interface StreamDecoder {
  /** The length of the message at `at`. It is asked again whenever more bytes have come. */
  measure(bytes: Buffer, at: number, end: number, fromClient: boolean): number | Unframed;
  decode(message: Message, cursor: Cursor, fromClient: boolean): void;
  /** Decodes a message that came whole, beside the stream, as ENet's unsequenced packets do. */
  decodeWhole?(message: Message, cursor: Cursor, fromClient: boolean): void;
  /** Whether what is known of the connection allows this boundary. */
  allows?(boundary: Boundary, fromClient: boolean): boolean;
  /** Bytes were skipped, and decoding goes on at this boundary. */
  resume?(boundary: Boundary, fromClient: boolean): void;
  /** Bytes were lost in this direction. */
  interrupt?(fromClient: boolean): void;
}

/** For a stream that has no framing: each segment that adds bytes is one message. */
export const bySegment = (
  decoderFor: (context: DissectionContext) => Decode,
): Pick<StreamDissector, 'recognise' | 'connect'> => ({
  recognise: 'each segment',
  connect: (_, context) => ({ measure: () => NEED_MORE, decode: decoderFor(context) }),
});

export interface DatagramDissector extends DatagramEvidence {
  readonly ports?: readonly number[];
  /** On `more` the engine holds the datagram, and passes it with the next in `earlier`. */
  probe?(datagram: Datagram, isExpected: boolean, earlier: readonly Datagram[], context: DissectionContext): Verdict;
  isAnnounced?(datagram: Datagram, context: DissectionContext): boolean;
  /** `serverPort` is the port that vouched for the protocol, if one did. */
  connect(flow: Flow, context: DissectionContext, serverPort: number | undefined): DatagramDecoder;
}

export interface DatagramDecoder {
  receive(datagram: Datagram): void;
  end?(frame: Frame): void;
}

export interface CarriedStream extends StreamSink {
  /** Takes a packet that is one whole message, and no part of the ordered bytes. */
  whole(direction: Direction, chunk: Chunk): void;
}

/** What the engine offers to dissectors during one run. */
export interface DissectionContext {
  readonly options: DecodeOptions;
  readonly budget: Budget;
  /** The protocols that name this one as a carrier. */
  carriedBy(key: string): readonly Protocol[];
  /** Players' names by MAC address, which the tree shows beside each. */
  readonly names: BoundedMap<string, string>;
  /** State that outlives a flow: one instance of each class for each capture. */
  shared<T>(State: new (context: DissectionContext) => T): T;
  readonly tableShare: TableShare;
  /** A bounded table that reports having to forget. Without a `limit` of its own, it keeps to `tableShare`. */
  table<K, V>(limit?: number): BoundedMap<K, V>;
  /** The same report, for a bounded list. */
  reportForgotten(count: number): void;
  /** Decodes bytes as one message and hands it on. */
  emit(direction: Direction, chunk: Chunk, decode: Decode): void;
  /** The two halves of `emit`, for a carrier that makes a record only if what it carries does not. */
  decode(direction: Direction, chunk: Chunk, decode: Decode): Message;
  publish(message: Message): void;
  readonly messageCount: number;
  /** Emits a message that came inside others, once `outer`, the last of them, is out. */
  emitInner(outer: Message, parts: readonly Slice[], decode: Decode): void;
  /** The protocol that the user named for this flow with `-d`. */
  decodedAs(flow: Flow): string | undefined;
  /** Runs the stream protocols that name this carrier over it, in place of TCP. */
  openStream(flow: Flow, carrier: string): CarriedStream;
  /** Says that a chunk of a datagram is a copy of the bytes at `to`. */
  duplicate(chunk: Chunk, to: FlowOffset): void;
  /** Takes a carrier's message that makes no record, since what it carried did. */
  skipRecord(message: Message): void;
  report(event: FlowEvent): void;
  notice(kind: NoticeKind, frame: Frame | undefined, amount?: number): void;
}
