import type { Cursor } from '../../../core/cursor.js';
import { type Datagram, destinationOf, type Flow, sourceOf } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { DatagramDecoder, DissectionContext, Protocol, Verdict } from '../../../core/protocol.js';
import { gameData } from '../../common/game-bytes.js';
import { MOST_REPLAYED } from './bbsc/copies.js';
import { startsWith } from './bbsc/magic.js';
import { isRelayDatagram, RelayDatagrams } from './bbsc/relay.js';
import { bloodborneRecords } from './bloodborne.js';
import { HEADERS, SHADP2P, SIGNALING_HEADER_SIZE, signalingFraming } from './framings.js';
import { SHADP2P_MEANINGS } from './meanings.js';
import { PeerDatagrams } from './p2p-datagram.js';
import { directEnds, type Ends, Peers } from './peers.js';
import { STUN_PORT } from './ports.js';
import { relayedEnds } from './published.js';
import { isSignaling } from './shadsig.js';
import { isExactPing, PING_SIZE, REPLY_SIZE } from './shadstun.js';

class PeerDecoder implements DatagramDecoder {
  private readonly datagrams: PeerDatagrams;
  private readonly ends: readonly Ends[];
  private count = 0;

  constructor(
    flow: Flow,
    private readonly context: DissectionContext,
  ) {
    this.datagrams = context.shared(PeerDatagrams);
    this.ends = flow.directions.map(directEnds);
  }

  receive(datagram: Datagram): void {
    const { context } = this;
    // The relay's magic would pass for two virtual ports.
    const decode = isRelayDatagram(datagram.bytes) ? context.shared(RelayDatagrams).decode : this.decode;
    context.emit(datagram.direction, datagram, decode);
  }

  private readonly decode = (message: Message, cursor: Cursor): void =>
    this.datagrams.decode(
      message,
      cursor,
      this.ends[message.direction.index] as Ends,
      this.count++ < 2 * MOST_REPLAYED,
    );
}

/** BBSC's virtual port 3173 at both ends and its magic, in the fork's framing and in later upstream's. */
const MOD_STARTS = ['\x0c\x65\x0c\x65SHAD', '\xff\x83\x0c\x65\x0c\x65SHAD'];

const isUnicast = (firstOctet: number): boolean => firstOctet > 0 && firstOctet < 224;

/** Quake and Source engine queries also start `ff ff ff ff`, so that alone proves nothing. */
function probe({ bytes, direction }: Datagram, isExpected: boolean): Verdict {
  const framing = signalingFraming(bytes);
  if (!framing) return MOD_STARTS.some((start) => startsWith(start, bytes, 0)) ? 'yes' : 'no';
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
  payloadFacts(message) {
    const ends = relayedEnds.get(message);
    const { src_vport, dst_vport } = message.partOf(SHADP2P) ?? {};
    return {
      seriesFields: ['dst_vport'],
      senderPort: src_vport,
      receiverPort: dst_vport,
      sender: ends?.source,
      receiver: ends?.destination,
    };
  },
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
