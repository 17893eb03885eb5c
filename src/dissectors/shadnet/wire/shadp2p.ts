import type { Cursor } from '../../../core/cursor.js';
import { type Datagram, destinationOf, type Flow, sourceOf } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { DatagramDecoder, DissectionContext, Protocol, Verdict } from '../../../core/protocol.js';
import { counted } from '../../../core/text.js';
import { record } from '../../../schema/layout.js';
import { payload } from '../../../schema/scalars.js';
import { preview } from '../../common/preview.js';
import { BLOODBORNE_VPORTS, bloodborneRecords, isRunOfRecords } from './bloodborne.js';
import {
  type Framing,
  fitsPs4,
  fitsVport6,
  HEADERS,
  isEncrypted,
  type P2pHeader,
  SHADP2P,
  SIGNALING_HEADER_SIZE,
  SIGNALING_VPORT,
  signalingFraming,
} from './framings.js';
import { SHADP2P_MEANINGS } from './meanings.js';
import { type Peer, Peers } from './peers.js';
import { STUN_PORT } from './ports.js';
import { peerNames } from './published.js';
import { decodeSignaling, isSignaling } from './shadsig.js';
import { decodeStun, isExactPing, PING_SIZE, REPLY_SIZE } from './shadstun.js';

const gameData = record({ data: payload() });

class PeerDecoder implements DatagramDecoder {
  private readonly peers: Peers;
  private readonly endpoints: readonly string[];

  constructor(
    flow: Flow,
    private readonly context: DissectionContext,
  ) {
    this.peers = context.shared(Peers);
    this.endpoints = flow.directions.map(sourceOf);
  }

  receive(datagram: Datagram): void {
    this.context.emit(datagram.direction, datagram, this.decode);
  }

  private readonly decode = (message: Message, cursor: Cursor): void => {
    const { index } = message.direction;
    const [sender, receiver] = [this.peerAt(index), this.peerAt(1 - index)];
    const known = signalingFraming(cursor.bytes) ?? sender?.framing ?? receiver?.framing ?? this.peers.lastFraming;
    const framing: Framing = known ?? (fitsPs4(cursor.bytes) ? 'ps4' : 'vport');
    const header = message.readLayer<P2pHeader>(SHADP2P, cursor, HEADERS[framing]);
    if (framing !== 'vport') message.remark('this framing comes from source, and has not been seen on the wire');
    if (!known && framing === 'vport' && fitsVport6(cursor.bytes)) {
      message.addExpert(
        SHADP2P.experts.framing_unsure,
        'no signaling has shown the framing, and these bytes also fit the proposed six-byte header',
        'framing',
      );
    }
    if (header.dst_vport !== SIGNALING_VPORT || isEncrypted(header)) {
      this.game(message, cursor, header, sender, receiver);
      return;
    }
    if (isSignaling(cursor.bytes, cursor.at) && cursor.remaining !== REPLY_SIZE)
      decodeSignaling(message, cursor, this.peers, framing);
    else decodeStun(message, cursor, this.peers, framing);
    peerNames.set(message, [this.peerAt(index)?.name, this.peerAt(1 - index)?.name]);
  };

  private peerAt(end: number): Peer | undefined {
    return this.peers.at(this.endpoints[end] as string);
  }

  private game(
    message: Message,
    cursor: Cursor,
    header: P2pHeader,
    sender: Peer | undefined,
    receiver: Peer | undefined,
  ): void {
    message.dependOn(sender?.requiredPackets ?? receiver?.requiredPackets);
    if (sender?.name) header.src_online_id = sender.name;
    if (receiver?.name) header.dst_online_id = receiver.name;
    const start = cursor.at;
    const socket = (peer: Peer | undefined, vport: number | undefined): string =>
      `${peer?.name ?? 'vport'}${vport === undefined ? '' : `:${vport}`}`;
    message.info = `${socket(sender, header.src_vport)} → ${socket(receiver, header.dst_vport)} ${counted(header.length, 'byte')}`;
    const { data } = message.read(cursor, gameData);
    if (isEncrypted(header)) message.info += ', encrypted';
    else message.preview = preview(data);
    if (
      BLOODBORNE_VPORTS.includes(header.dst_vport ?? 0) &&
      !isEncrypted(header) &&
      isRunOfRecords(cursor.bytes, start)
    ) {
      cursor.at = start;
      message.read(cursor, bloodborneRecords);
    }
  }
}

const isUnicast = (firstOctet: number): boolean => firstOctet > 0 && firstOctet < 224;

/** Quake and Source engine queries also start `ff ff ff ff`, so that alone proves nothing. */
function probe({ bytes, direction }: Datagram, isExpected: boolean): Verdict {
  const framing = signalingFraming(bytes);
  if (!framing) return 'no';
  const start = SIGNALING_HEADER_SIZE[framing];
  if (isSignaling(bytes, start) || isExactPing(bytes, start)) return 'yes';
  const size = bytes.length - start;
  if (!isExpected) return 'no';
  if (direction.srcport === STUN_PORT && size === REPLY_SIZE) return isUnicast(bytes.readUInt8(start)) ? 'yes' : 'no';
  // A nameless or overlong ping is still claimed, so that the fault can be shown.
  return direction.dstport === STUN_PORT && size >= PING_SIZE && bytes[start] === 1 && bytes[start + 16] === 0
    ? 'yes'
    : 'no';
}

export const shadp2p = {
  ...SHADP2P,
  title: 'shadPS4 virtual ports',
  holdsSecrets: false,
  layouts: () => [...Object.values(HEADERS), gameData, bloodborneRecords],
  meanings: SHADP2P_MEANINGS,
  payloadFacts: () => ({ seriesFields: ['dst_vport'] }),
  datagram: {
    ports: [STUN_PORT],
    probe,
    isAnnounced({ direction }, context) {
      const peers = context.shared(Peers);
      return !peers.isEmpty && (peers.at(sourceOf(direction)) ?? peers.at(destinationOf(direction))) !== undefined;
    },
    connect: (flow, context): DatagramDecoder => new PeerDecoder(flow, context),
  },
} satisfies Protocol;
