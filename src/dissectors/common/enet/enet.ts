import { type Cursor, Malformed } from '../../../core/cursor.js';
import type { Traits } from '../../../core/field.js';
import { advance, type Datagram, type Flow, type Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { NoticeKind } from '../../../core/notice.js';
import type { DatagramDecoder, DissectionContext, Protocol } from '../../../core/protocol.js';
import { counted, spoken } from '../../../core/text.js';
import { derived, record } from '../../../schema/layout.js';
import { EnetConnection } from './connection.js';
import {
  acknowledgedOnFirstChannel,
  chatterEnd,
  command,
  datagramHeader,
  ENET,
  type EnetMessage,
  headerSize,
  isCompressed,
} from './layouts.js';
import { probe } from './probe.js';

const COMPRESSED: NoticeKind = {
  id: 'undecodable.compressed_enet',
  severity: 'warning',
  describe: (count) =>
    `${counted(count, 'compressed ENet datagram')} cannot be decoded: the coder is the application's own choice`,
  advice: 'aemu_postoffice never compresses; turn compression off, or use the relay over TCP.',
};

const PAYLOAD: Traits = { kind: 'bytes', privacy: 'payload' };
const NO_BYTES = Buffer.alloc(0);

/** One UDP flow, which may hold several connections in turn. */
class EnetDecoder implements DatagramDecoder {
  private connection: EnetConnection | undefined = undefined;
  /** Most commands are chatter. The one-line view gets a flow's first, so that it can say what it hides. */
  private skipsChatter = false;

  constructor(
    private readonly flow: Flow,
    private readonly context: DissectionContext,
  ) {}

  receive(datagram: Datagram): void {
    if (isCompressed(datagram.bytes)) {
      this.context.notice(COMPRESSED, datagram.frame);
      return;
    }
    let at: number | undefined = headerSize(datagram.bytes);
    do at = (this.skipsChatter ? this.skipChatter(datagram, at) : undefined) ?? this.receiveCommand(datagram, at);
    while (at !== undefined && at < datagram.bytes.length);
  }

  end(frame: Frame): void {
    this.connection?.end(frame);
  }

  /** Returns where the next command starts, if this one is a whole acknowledgement or ping. */
  private skipChatter({ bytes, direction }: Datagram, at: number): number | undefined {
    const end = chatterEnd(bytes, at);
    const acknowledged = end === undefined ? undefined : acknowledgedOnFirstChannel(bytes, at);
    if (acknowledged !== undefined) this.connection?.acknowledge(direction, acknowledged);
    return end;
  }

  /** Returns where the next command starts, unless this one was malformed. */
  private receiveCommand(datagram: Datagram, at: number): number | undefined {
    const { context } = this;
    let data: { start: number; end: number } | undefined;
    const message = context.decode(datagram.direction, datagram, (message, cursor) => {
      data = readCommand(message, cursor, at);
    });
    const carrier = message.current;
    const emitted = context.messageCount;
    if (data && carrier) {
      const m = carrier.fields as EnetMessage;
      if (m.type === 'CONNECT') message.anchorFlow();
      const bytes = data.end === data.start ? NO_BYTES : datagram.bytes.subarray(data.start, data.end);
      const { frame, packet } = datagram;
      const flowOffset = advance(datagram.flowOffset, data.start);
      this.connectionFor(m, datagram).receive(message, m, {
        bytes,
        missing: data.end - data.start - bytes.length,
        frame,
        packet,
        flowOffset,
        carrier,
      });
      const carriedMessage = context.messageCount > emitted && 'length' in m;
      if (carriedMessage) {
        context.skipRecord(message);
        return data.end;
      }
      this.describe(message, m, data);
    }
    context.publish(message);
    return data?.end;
  }

  /** A CONNECT with the same id is a retransmission; a new id starts a new connection on the same ports. */
  private connectionFor(m: EnetMessage, { direction, frame }: Datagram): EnetConnection {
    const connectId = m.type === 'CONNECT' ? m.connect_id : undefined;
    if (this.connection && (connectId === undefined || connectId === this.connection.connectId)) return this.connection;
    this.connection?.end(frame);
    if (connectId !== undefined) this.flow.opener = direction;
    this.connection = new EnetConnection(this.flow, this.context, connectId, frame);
    return this.connection;
  }

  private describe(message: Message, m: EnetMessage, { start, end }: { start: number; end: number }): void {
    // Data is shown here only when no protocol on top takes it.
    if ((this.flow.protocol === ENET.key || m.channel !== 0) && 'length' in m && end <= message.source.bytes.length) {
      m.data = message.guard(message.source.bytes.toString('hex', start, end), PAYLOAD);
      message.trace(m, 'data', PAYLOAD, message.source, start, end, m.data);
      message.markPayload(message.source, start, end);
    }
    message.isChatter = m.type === 'ACKNOWLEDGE' || m.type === 'PING';
    this.skipsChatter ||= message.isChatter && message.isBrief;
    message.info = `${describeCommand(m)}${m.retransmission ? ', sent again' : ''}`;
    message.previewPayload();
  }
}

function readCommand(message: Message, cursor: Cursor, at: number): { start: number; end: number } {
  message.sharesItsBytes = true;
  if (message.isBrief && at <= cursor.bytes.length) message.begin(ENET);
  else message.readLayer(ENET, cursor, datagramHeader);
  cursor.at = at;
  const m = message.read(cursor, command);
  if (m.type === 'UNKNOWN')
    throw new Malformed(`command ${m.command} does not exist, so the rest of the datagram cannot be read`);
  const length = 'length' in m ? m.length : 0;
  if (length > cursor.remaining) throw new Malformed(`the length says ${length}, but ${cursor.remaining} bytes remain`);
  return { start: cursor.at, end: cursor.at + length };
}

function describeCommand(m: EnetMessage): string {
  if (m.type === 'ACKNOWLEDGE') return `acknowledges ${m.ack_seq} on channel ${m.channel}`;
  if (m.type === 'CONNECT' || m.type === 'VERIFY_CONNECT') {
    return `${m.type === 'CONNECT' ? 'connects' : 'accepts the connection'}, MTU ${m.mtu}, ${counted(m.channel_count, 'channel')}`;
  }
  if ('fragment_count' in m)
    return `fragment ${m.fragment_number + 1} of ${m.fragment_count}, ${counted(m.length, 'byte')}`;
  if (m.type === 'SEND_RELIABLE') return `reliable packet ${m.seq}, ${counted(m.length, 'byte')}`;
  return 'length' in m
    ? `${spoken(m.type.slice('SEND_'.length))} packet, ${counted(m.length, 'byte')}`
    : spoken(m.type);
}

export const enet = {
  ...ENET,
  isCommon: true,
  title: 'ENet',
  holdsSecrets: false,
  layouts: () => [datagramHeader, command, record({ data: derived('bytes', { privacy: 'payload' }) })],
  meanings: {
    compressed: 'whether everything after the header is compressed',
    session_id: 'changes when a peer slot is reused',
    peer_id: "the receiver's slot; 4095 before one is assigned",
    sent_time: 'a wrapping millisecond clock',
    command: "the low four bits of a command's first byte, which give its type",
    channel: '255 is the connection itself',
    seq: 'the reliable sequence number, for each direction and channel',
    ack_seq: 'the one number that is acknowledged',
    ack_time: 'the sent_time of that command',
    length: 'bytes of data in this command',
    mtu: 'the largest datagram; the lower of the two ends wins',
    outgoing_peer_id: "the sender's slot, which the other end must put in its headers as peer_id",
    incoming_session_id: 'the session_id proposed for one direction; 255 leaves the choice to the server',
    outgoing_session_id: 'the same for the other direction',
    window_size: 'reliable bytes that may be unacknowledged at one time',
    incoming_bandwidth: 'bytes a second that the sender can receive; 0 for no limit',
    outgoing_bandwidth: 'bytes a second that the sender can send; 0 for no limit',
    throttle_interval: 'milliseconds over which round trips are measured, to throttle unreliable packets',
    throttle_acceleration: 'how far the throttle opens after a quick round trip, in 32nds',
    throttle_deceleration: 'how far the throttle closes after a slow round trip, in 32nds',
    channel_count: 'channels asked for',
    connect_id: 'tells a new connection from a retransmitted CONNECT',
    user_data: "a number for the application's use",
    start_seq: "the number of a packet's first fragment",
    fragment_count: 'fragments in the packet',
    fragment_number: 'this fragment, from 0',
    fragment_offset: 'where it lies in the packet',
    total_length: 'bytes in the packet',
    unsequenced_group: 'counts unsequenced packets from 1',
    unreliable_seq: 'counts unreliable packets',
    retransmission: 'the command was already seen',
    lost_before: 'unsequenced packets skipped just before this one',
    data: 'data that no protocol on top takes',
  },
  payloadFacts(message) {
    // What ENet has carried for another protocol is in order already.
    const m = message.builtIn?.key === ENET.key && message.payload ? message.partOf(ENET) : undefined;
    if (!m) return {};
    const isReliable = m.type === 'SEND_RELIABLE' || m.type === 'SEND_FRAGMENT';
    return { channel: m.channel, sequence: isReliable ? m.seq : undefined };
  },
  datagram: {
    probe,
    connect: (flow, context): DatagramDecoder => new EnetDecoder(flow, context),
  },
} satisfies Protocol;
