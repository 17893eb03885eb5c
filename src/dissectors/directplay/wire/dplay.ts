import type { Cursor } from '../../../core/cursor.js';
import type { Datagram } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import {
  type Boundary,
  type DatagramDecoder,
  type DissectionContext,
  NEED_MORE,
  type Protocol,
  type StreamDecoder,
  type Unframed,
  type Window,
} from '../../../core/protocol.js';
import { gameData } from '../../common/game-bytes.js';
import { contextFields, playerIds } from './commands.js';
import { Decoders } from './decoder.js';
import { envelopeSize, holdsSystemMessage, startsWithPlay, wholeEnvelopeSize } from './envelope.js';
import type { GameCatalog } from './games.js';
import { DPLAY } from './layers.js';
import { MEANINGS } from './meanings.js';
import { PORTS } from './ports.js';
import { reliableHeader, wrapsSystemMessage } from './reliable.js';
import { Sessions } from './sessions.js';
import { terminatorOf } from './strings.js';
import { ENVELOPE_SIZE, replyAddress, sizeAndToken } from './structures.js';

export type { DplayMessage } from './layers.js';

const CHAT = 45;
const CHAT_HEADER = 24;
const LONGEST_BARE_CHAT = 4096;
const NONE: readonly Boundary[] = [];

function recognise({ bytes, at, end }: Window): readonly Boundary[] | 'more' {
  if (end - at >= 4 && envelopeSize(bytes, at) === undefined) return NONE;
  if (end - at < ENVELOPE_SIZE) return 'more';
  const length = wholeEnvelopeSize(bytes, at);
  return length === undefined ? NONE : [{ length, evidence: 'certain' }];
}

/** The specification gives `CHAT` no envelope, so on TCP only its text's terminator can end it. */
function measureBareChat(bytes: Buffer, at: number, end: number): number | Unframed {
  if (end - at < CHAT_HEADER) return NEED_MORE;
  const textAt = at + bytes.readUInt32LE(at + 20);
  if (bytes.readUInt16LE(at + 4) !== CHAT || textAt < at + CHAT_HEADER) return { shown: 0 };
  const terminator = terminatorOf(bytes, textAt, Math.min(end, at + LONGEST_BARE_CHAT));
  if (terminator >= 0) return terminator + 2 - at;
  return end - at < LONGEST_BARE_CHAT ? NEED_MORE : { shown: 0 };
}

class DplayStream implements StreamDecoder {
  constructor(private readonly decoders: Decoders) {}

  measure(bytes: Buffer, at: number, end: number): number | Unframed {
    if (end - at < 4) return NEED_MORE;
    return envelopeSize(bytes, at) ?? (startsWithPlay(bytes, at, end) ? measureBareChat(bytes, at, end) : { shown: 4 });
  }

  decode(message: Message, cursor: Cursor): void {
    message.begin(DPLAY);
    const decoder = this.decoders.of(message.direction);
    if (startsWithPlay(cursor.bytes, 0, cursor.bytes.length)) decoder.bare(message, cursor);
    else decoder.enveloped(message, cursor);
  }
}

const hasEnvelope = ({ bytes }: Datagram): boolean =>
  bytes.length >= ENVELOPE_SIZE && wholeEnvelopeSize(bytes, 0) !== undefined;

function datagramDecoder(decoders: Decoders, context: DissectionContext): DatagramDecoder {
  return {
    receive: (datagram) =>
      context.emit(datagram.direction, datagram, (message, cursor) =>
        decoders.of(message.direction).datagram(message, cursor),
      ),
  };
}

/** The envelope is distinctive, so content alone decides, on any port. */
export const dplayProtocol = (games: GameCatalog) =>
  ({
    ...DPLAY,
    title: 'DirectPlay',
    holdsSecrets: true,
    layouts: () => [
      sizeAndToken,
      replyAddress,
      games.systemMessage,
      playerIds,
      gameData,
      contextFields,
      reliableHeader,
    ],
    meanings: MEANINGS,
    payloadFacts(message) {
      const dplay = message.partOf(DPLAY);
      const id = dplay && 'from_player' in dplay ? dplay.from_player : undefined;
      const seriesFields = [message.unknownCommandFields ? 'command' : 'type'];
      return { seriesFields, ids: [{ of: 'sender', id, meaning: 'DirectPlay id' }] };
    },
    stream: {
      ports: PORTS,
      isSelfEvident: true,
      opens(window) {
        const found = recognise(window);
        return found === 'more' ? found : found.length > 0 ? 'yes' : 'no';
      },
      recognise,
      connect: ({ flow }, context): StreamDecoder => new DplayStream(new Decoders(context, games, flow)),
    },
    datagram: {
      ports: PORTS,
      resembles: ({ bytes }) => holdsSystemMessage(bytes),
      probe: (datagram) => (hasEnvelope(datagram) || wrapsSystemMessage(datagram.bytes, 0) ? 'yes' : 'no'),
      isAnnounced: ({ direction, bytes }, context) => context.shared(Sessions).expectsDatagram(direction, bytes),
      connect: (flow, context) => datagramDecoder(new Decoders(context, games, flow), context),
    },
  }) satisfies Protocol;
