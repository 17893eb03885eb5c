import { type Cursor, Malformed } from '../../../../core/cursor.js';
import { NO_SIGN, PROOF } from '../../../../core/evidence.js';
import type { Message } from '../../../../core/message.js';
import {
  type Boundary,
  NEED_MORE,
  type Protocol,
  type StreamDecoder,
  type Verdict,
  type Window,
} from '../../../../core/protocol.js';
import { counted, grouped } from '../../../../core/text.js';
import { SHADP2P } from '../framings.js';
import { CHANNEL_PORT } from '../ports.js';
import { mayStartWith, startsWith } from './magic.js';
import { readModPacket, UNSEEN } from './mod.js';
import {
  BBSCMOD,
  channelHeader,
  ENVELOPE,
  empty,
  envelope,
  MAGIC,
  MOD_MEANINGS,
  PACKET_TYPES,
  PEER_COUNT,
  packet,
  peerCount,
  placement,
  target,
} from './mod-layouts.js';

// The TCP channel: BBSC's packets, each behind its length, which the server passes on to every other player.

const LENGTH_SIZE = 4;
/** A greater length makes either end close. */
const LONGEST = 65_536;
const ENVELOPE_SIZE = 13;
const PEER_COUNT_START = '\x02\0\0\0\x7f';
const PEER_COUNT_SIZE = 6;
const NONE: readonly Boundary[] = [];

const decoder: StreamDecoder = {
  measure(bytes, at, end) {
    if (end - at < LENGTH_SIZE) return NEED_MORE;
    const length = bytes.readUInt32LE(at);
    return length > LONGEST ? { shown: LENGTH_SIZE } : LENGTH_SIZE + length;
  },
  decode(message: Message, cursor: Cursor, fromClient: boolean): void {
    message.begin(BBSCMOD, { direction: fromClient ? 'c2s' : 's2c' });
    message.remark(UNSEEN);
    const { length } = message.read(cursor, channelHeader);
    if (length > LONGEST) throw new Malformed(`a length over ${grouped(LONGEST)} makes the receiver close`);
    if (length === 0) {
      message.read(cursor, empty);
      message.info = 'an empty message';
    } else if (!fromClient && cursor.bytes[cursor.at] === PEER_COUNT) {
      message.info = `${counted(message.read(cursor, peerCount).peer_count, 'other player')} on the channel`;
      message.noteTrailingBytes(cursor);
    } else message.info = readModPacket(message, cursor, true);
  },
};

/** An envelope shows itself anywhere. The shorter signs count only where the protocol is expected. */
function recognise({ bytes, at, end, fromClient, isExpected }: Window): readonly Boundary[] | 'more' {
  const body = at + LENGTH_SIZE;
  if (isExpected && !fromClient && startsWith(PEER_COUNT_START, bytes, at, end))
    return [{ length: PEER_COUNT_SIZE, evidence: 'likely' }];
  if (end < body) return 'more';
  const size = bytes.readUInt32LE(at);
  if (size > LONGEST || !mayStartWith(MAGIC, bytes, body, end)) return NONE;
  if (end <= body + MAGIC.length) return 'more';
  const [type, length] = [bytes[body + MAGIC.length], LENGTH_SIZE + size];
  if (type !== ENVELOPE)
    return isExpected && size > MAGIC.length && PACKET_TYPES.has(type) ? [{ length, evidence: 'likely' }] : NONE;
  if (size <= ENVELOPE_SIZE + MAGIC.length || !mayStartWith(MAGIC, bytes, body + ENVELOPE_SIZE, end)) return NONE;
  return startsWith(MAGIC, bytes, body + ENVELOPE_SIZE, end) ? [{ length, evidence: 'certain' }] : 'more';
}

/** The server's first words are a count of players, alone or with a message of the channel behind it. */
function opens({ bytes, at, end }: Window): Verdict {
  if (!mayStartWith(PEER_COUNT_START, bytes, at, end)) return 'no';
  const next = at + PEER_COUNT_SIZE;
  if (end < next) return 'more';
  const isFollowed =
    mayStartWith(PEER_COUNT_START, bytes, next, end) || mayStartWith(MAGIC, bytes, next + LENGTH_SIZE, end);
  return isFollowed ? 'yes' : 'no';
}

/** Both ends send the same packets, so without the handshake or the usual port, the lower port is the server's. */
function weigh({ direction, fromClient, isExpected }: Window, boundary: Boundary | undefined): number {
  const hasRightRoles = isExpected || direction.flow.opener || fromClient === direction.srcport >= direction.dstport;
  return boundary && hasRightRoles ? PROOF : NO_SIGN;
}

export const bbscmod = {
  ...BBSCMOD,
  title: 'BBSC co-op packets',
  holdsSecrets: false,
  carriers: { udp: SHADP2P.key },
  layouts: () => [channelHeader, envelope, packet, target, placement, peerCount, empty],
  meanings: MOD_MEANINGS,
  payloadFacts: () => ({ seriesFields: ['packet_type'] }),
  stream: { ports: [CHANNEL_PORT], speaksFirst: 'server', opens, recognise, weigh, connect: () => decoder },
} satisfies Protocol;
