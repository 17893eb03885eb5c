import { isZero } from '../../../core/bytes.js';
import type { Value } from '../../../core/field.js';
import type { Datagram } from '../../../core/flow.js';
import { layerKind } from '../../../core/layer-kind.js';
import type { Decode, Protocol } from '../../../core/protocol.js';
import { counted } from '../../../core/text.js';
import { record } from '../../../schema/layout.js';
import { mac, u8, u16be, u32be } from '../../../schema/scalars.js';
import { hex, measured } from '../../../schema/traits.js';
import { gameData, readGameData } from '../../common/game-bytes.js';
import { PLAYER_IDS_SIZE } from './commands.js';
import { Decoders } from './decoder.js';
import { holdsSystemMessage, startsWithPlay } from './envelope.js';
import type { GameCatalog } from './games.js';
import { Sessions } from './sessions.js';

// From IPXWrapper's source. No capture of it is known.

const HEADER_SIZE = 27;
const header = record({
  packet_type: u8,
  dst_network: hex(u32be),
  dst_node: mac,
  dst_socket: u16be,
  src_network: hex(u32be),
  src_node: mac,
  src_socket: u16be,
  length: measured(u16be, 'bytes'),
});

export const IPXWRAPPER = layerKind<Value<typeof header> & Partial<Value<typeof gameData>>>()('ipxwrapper', {
  bad_length: ['warning', 'The length in the header is not that of the payload'],
});

const hasHeader = ({ bytes, missing }: Datagram): boolean =>
  bytes.length > HEADER_SIZE && bytes.readUInt16BE(HEADER_SIZE - 2) === bytes.length + missing - HEADER_SIZE;

/** Unknown, RIP, echo, error, PEP, SPX, NCP and NetBIOS. */
const PACKET_TYPES = [0, 1, 2, 3, 4, 5, 17, 20];

/** Its usual port is in the ephemeral range, where any program may land, so the rest of the header must be sound too. */
const hasAddresses = (bytes: Buffer): boolean =>
  PACKET_TYPES.includes(bytes.readUInt8(0)) &&
  !isZero(bytes, 5, 11) &&
  bytes.readUInt16BE(11) !== 0 &&
  !isZero(bytes, 17, 23) &&
  bytes.readUInt16BE(23) !== 0;

export const ipxwrapperProtocol = (games: GameCatalog, dplay: Protocol) =>
  ({
    ...IPXWRAPPER,
    title: 'IPX in UDP, by IPXWrapper',
    holdsSecrets: false,
    wraps: dplay,
    layouts: () => [header, gameData],
    meanings: {
      packet_type: "IPX's packet type",
      dst_network: 'the IPX network addressed',
      dst_node: 'the node addressed',
      dst_socket: 'the IPX socket addressed; DirectPlay looks for sessions on 42367',
      src_network: "the sender's IPX network",
      src_node: "the sender's node",
      src_socket: "the sender's IPX socket",
      length: 'payload bytes',
      data: 'a payload that is not DirectPlay',
    },
    datagram: {
      ports: [54792],
      resembles: ({ bytes }) => holdsSystemMessage(bytes),
      probe(datagram, isExpected, _, context) {
        if (!hasHeader(datagram)) return 'no';
        const { bytes } = datagram;
        const isFromPlayer =
          bytes.length >= HEADER_SIZE + PLAYER_IDS_SIZE &&
          context.shared(Sessions).byId.get(bytes.readUInt32LE(HEADER_SIZE));
        return (isExpected && hasAddresses(bytes)) || isFromPlayer || startsWithPlay(bytes, HEADER_SIZE, bytes.length)
          ? 'yes'
          : 'no';
      },
      connect(flow, context) {
        const decoders = new Decoders(context, games, flow);
        const decode: Decode = (message, cursor) => {
          const { length, src_socket, dst_socket } = message.readLayer(IPXWRAPPER, cursor, header);
          message.remark("this layout is from IPXWrapper's source; it has not been seen on the wire");
          if (length !== cursor.remaining)
            message.addExpert(
              IPXWRAPPER.experts.bad_length,
              `${counted(cursor.remaining, 'byte')} follow the header`,
              'length',
            );
          const decoder = decoders.of(message.direction);
          if (decoder.recognises(cursor)) decoder.datagram(message, cursor);
          else {
            message.info = `socket ${src_socket} → ${dst_socket}, ${counted(length, 'byte')}`;
            readGameData(message, cursor);
          }
        };
        return { receive: (datagram) => context.emit(datagram.direction, datagram, decode) };
      },
    },
  }) satisfies Protocol;
