import { BoundedMap } from '../../../core/bounded-map.js';
import { type Chunk, type Direction, type Flow, type Frame, reverse } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { CarriedStream, DissectionContext } from '../../../core/protocol.js';
import { joinSlices } from '../../../core/slice.js';
import { Reassembly } from '../reassembly.js';
import { distance, ReliableChannel } from './channel.js';
import { ENET, type EnetMessage } from './layouts.js';

/** ENet's own window for unsequenced packets. */
const GROUPS_REMEMBERED = 1024;
const MOST_UNRELIABLE_REASSEMBLIES = 16;

class Side {
  channel: ReliableChannel | undefined = undefined;
  groups: BoundedMap<number, true> | undefined = undefined;
  highestGroup: number | undefined = undefined;
  fragments: BoundedMap<string, Reassembly> | undefined = undefined;
  hasDisconnected = false;
}

/** One connection: it turns commands into the streams and packets that they carry. */
export class EnetConnection {
  private readonly stream: CarriedStream;
  private readonly sides = [new Side(), new Side()] as const;
  private isAccepted = false;

  /** `connectId` is undefined when the capture starts after the CONNECT. */
  constructor(
    private readonly flow: Flow,
    private readonly context: DissectionContext,
    readonly connectId: number | undefined,
    private readonly firstFrame: Frame,
  ) {
    this.stream = context.openStream(flow, ENET.key);
    if (connectId !== undefined) for (const direction of flow.directions) this.channel(direction, 1);
  }

  /** `data` is what follows the command's fields. */
  receive(message: Message, m: EnetMessage, data: Chunk): void {
    const { direction, frame } = message;
    const side = this.sides[direction.index];
    if (m.type === 'CONNECT' && !this.isAccepted) this.context.report({ kind: 'connect', direction, frame });
    else if (m.type === 'VERIFY_CONNECT' && !this.isAccepted) {
      this.isAccepted = true;
      this.context.report({ kind: 'accept', direction, frame });
    } else if (m.type === 'DISCONNECT') {
      if (side.hasDisconnected) m.retransmission = true;
      else this.context.report({ kind: 'close', direction, frame });
      side.hasDisconnected = true;
    } else if (m.channel === 0) this.receiveOnChannel(message, m, data, side);
  }

  /** `direction` is that of the acknowledgement. */
  acknowledge(direction: Direction, seq: number): void {
    this.sides[reverse(direction).index].channel?.acknowledge(seq);
  }

  end(frame: Frame): void {
    for (const direction of this.flow.directions) {
      const { channel, hasDisconnected } = this.sides[direction.index];
      channel?.finish();
      this.stream.end(direction, frame, hasDisconnected);
    }
  }

  private channel(direction: Direction, first: number): ReliableChannel {
    const side = this.sides[direction.index];
    const space = `enet ${this.firstFrame.number} ${direction.index}`;
    side.channel ??= new ReliableChannel(first, direction, this.stream, this.context, space);
    return side.channel;
  }

  private receiveOnChannel(message: Message, m: EnetMessage, data: Chunk, side: Side): void {
    const { direction, frame } = message;
    if (m.type === 'ACKNOWLEDGE') this.acknowledge(direction, m.ack_seq);
    else if (m.type === 'SEND_RELIABLE' || m.type === 'SEND_FRAGMENT') {
      const arrival = this.channel(direction, m.seq).add(m.seq, data);
      if (arrival === 'repeat') m.retransmission = true;
      if (arrival === 'repeat' || arrival === 'filled') this.context.report({ kind: 'resend', direction, frame });
    } else if (m.type === 'SEND_UNRELIABLE' || (m.type === 'SEND_UNSEQUENCED' && isNewGroup(side, m)))
      this.stream.whole(direction, data);
    else if (m.type === 'SEND_UNRELIABLE_FRAGMENT' && m.fragment_number < m.fragment_count && data.missing === 0) {
      side.fragments ??= new BoundedMap(undefined, MOST_UNRELIABLE_REASSEMBLIES);
      const parts = side.fragments.obtain(
        `${m.seq} ${m.start_seq} ${m.fragment_count}`,
        () => new Reassembly(this.context, frame),
      );
      const packetParts = data.flowOffset && [
        { packet: frame, flowOffset: data.flowOffset, length: data.bytes.length },
      ];
      const whole =
        parts.add(m.fragment_number, { bytes: Buffer.from(data.bytes), packetParts }) &&
        parts.take(m.fragment_count, (nth) => nth);
      if (whole) this.stream.whole(direction, { ...data, ...joinSlices(whole) });
    }
  }
}

/** Groups count from 1: a repeat is a duplicate, and a jump is a loss. */
function isNewGroup(side: Side, m: EnetMessage & { unsequenced_group: number }): boolean {
  const group = m.unsequenced_group;
  side.groups ??= new BoundedMap(undefined, GROUPS_REMEMBERED);
  if (side.groups.get(group)) {
    m.retransmission = true;
    return false;
  }
  side.groups.set(group, true);
  const ahead = distance(side.highestGroup ?? group - 1, group);
  if (ahead > 0) side.highestGroup = group;
  if (ahead > 1) m.lost_before = ahead - 1;
  return true;
}
