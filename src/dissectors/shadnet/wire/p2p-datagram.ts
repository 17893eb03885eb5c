import type { Cursor } from '../../../core/cursor.js';
import type { Message } from '../../../core/message.js';
import type { DissectionContext } from '../../../core/protocol.js';
import { gameData, readGameData } from '../../common/game-bytes.js';
import { betweenPlayers, routeText, sizeText } from '../../common/route-text.js';
import { Copies } from './bbsc/copies.js';
import { isModPacket, MOD_VPORT, readModPacket } from './bbsc/mod.js';
import { BBSCMOD } from './bbsc/mod-layouts.js';
import { BLOODBORNE_VPORTS, bloodborneRecords, isRunOfRecords } from './bloodborne.js';
import {
  type Framing,
  fitsPs4,
  fitsVport6,
  HEADERS,
  isEncrypted,
  type P2pHeader,
  SHADP2P,
  SIGNALING_VPORT,
  signalingFraming,
} from './framings.js';
import { type Ends, type Peer, Peers } from './peers.js';
import { peerNames } from './published.js';
import { decodeSignaling, isSignaling, SHADSIG } from './shadsig.js';
import { decodeStun, REPLY_SIZE } from './shadstun.js';

const LEG_WORDS = { 'to relay': ', to the relay', 'from relay': ', from the relay' };

/** Decodes an emulator's datagram from its virtual-port header on, whether it came directly or through a relay. */
export class PeerDatagrams {
  private readonly peers: Peers;
  private readonly copies: Copies;

  constructor(context: DissectionContext) {
    this.peers = context.shared(Peers);
    this.copies = context.shared(Copies);
  }

  /** `mayBeReplayed` says that a relay which has not shown yet could carry it later. */
  decode(message: Message, cursor: Cursor, ends: Ends, mayBeReplayed: boolean): void {
    const { peers } = this;
    const start = cursor.at;
    const sender = peers.at(ends.source);
    const receiver = peers.at(ends.destination);
    const header = this.readHeader(message, cursor, sender?.framing ?? receiver?.framing);
    const isClear = !isEncrypted(header);
    const isOnSignalingPort = isClear && header.dst_vport === SIGNALING_VPORT;
    if (isOnSignalingPort && (cursor.remaining === REPLY_SIZE || !isSignaling(cursor.bytes, cursor.at))) {
      decodeStun(message, cursor, peers, header.framing, ends);
      this.publishNames(message, ends);
      return;
    }
    if (isClear && isModPacket(header.dst_vport, cursor.bytes, cursor.at)) {
      nameEnds(message, header, sender, receiver);
      this.readMod(message, cursor, header, ends);
    } else if (isOnSignalingPort) {
      decodeSignaling(message, cursor, peers, header.framing, ends);
      this.publishNames(message, ends);
    } else {
      nameEnds(message, header, sender, receiver);
      readDatagram(message, cursor, header);
    }
    if (ends.leg !== 'direct') message.predicate += LEG_WORDS[ends.leg];
    if (mayBeReplayed || this.copies.isRelayInUse) this.findOriginal(message, start, header, ends);
  }

  private readHeader(message: Message, cursor: Cursor, framingOfEnds: Framing | undefined): P2pHeader {
    const bytes = cursor.at === 0 ? cursor.bytes : cursor.bytes.subarray(cursor.at);
    const known = signalingFraming(bytes) ?? framingOfEnds ?? this.peers.lastFraming;
    const framing: Framing = known ?? (fitsPs4(bytes) ? 'ps4' : 'vport');
    const header = message.readLayer<P2pHeader>(SHADP2P, cursor, HEADERS[framing]);
    if (framing !== 'vport') message.remark('this framing comes from source, and has not been seen on the wire');
    if (!known && framing === 'vport' && fitsVport6(bytes)) {
      message.addExpert(
        SHADP2P.experts.framing_unsure,
        'no signaling has shown the framing, and these bytes also fit the proposed six-byte header',
        'framing',
      );
    }
    return header;
  }

  private publishNames(message: Message, { source, destination }: Ends): void {
    if (!message.isBrief) peerNames.set(message, [this.peers.at(source)?.name, this.peers.at(destination)?.name]);
  }

  private readMod(message: Message, cursor: Cursor, header: P2pHeader, { source, destination }: Ends): void {
    message.begin(BBSCMOD);
    const what = readModPacket(message, cursor, header.dst_vport === MOD_VPORT);
    for (const address of [source, destination]) this.peers.learn(message, address, undefined, header.framing);
    message.describe(
      betweenPlayers(header.src_online_id ?? source, undefined, header.dst_online_id ?? destination, undefined),
      ` ${what}`,
    );
  }

  private findOriginal(message: Message, start: number, header: P2pHeader, { leg, source, destination }: Ends): void {
    const { peers } = this;
    const receiver = peers.at(destination)?.name;
    const isAddressed = this.copies.isRelayInUse && message.partOf(SHADSIG)?.to_member_id !== undefined;
    const sender = peers.at(source)?.name ?? source;
    const original = this.copies.originalOf(message, start, { leg, sender, destination, receiver, isAddressed });
    if (!original) return;
    message.isCopy = true;
    message.predicate += ' (copy)';
    message.dependOn(original.requiredPackets);
    header.copy_of = original.frame.number;
    // A room's signaling does not name its receiver, but the relayed copy does.
    if (!isAddressed || (receiver && original.receiver)) return;
    peers.learn(message, receiver ? original.destination : destination, receiver ?? original.receiver);
    this.publishNames(message, { leg, source, destination });
  }
}

function nameEnds(message: Message, header: P2pHeader, sender: Peer | undefined, receiver: Peer | undefined): void {
  message.dependOn(sender?.requiredPackets ?? receiver?.requiredPackets);
  if (sender?.name) header.src_online_id = sender.name;
  if (receiver?.name) header.dst_online_id = receiver.name;
}

const route = routeText((name = 'vport', vport) => (vport === undefined ? name : `${name}:${vport}`));

function readDatagram(message: Message, cursor: Cursor, header: P2pHeader): void {
  const start = cursor.at;
  const { src_online_id, src_vport, dst_online_id, dst_vport, length } = header;
  message.describe(route(src_online_id, src_vport, dst_online_id, dst_vport), sizeText(length));
  if (isEncrypted(header)) {
    message.read(cursor, gameData);
    message.predicate += ', encrypted';
    return;
  }
  readGameData(message, cursor);
  if (!message.isBrief && BLOODBORNE_VPORTS.includes(dst_vport ?? 0) && isRunOfRecords(cursor.bytes, start)) {
    cursor.at = start;
    message.read(cursor, bloodborneRecords);
  }
}
