import type { Protocol } from '../../../core/protocol.js';
import { gameData } from '../game-bytes.js';
import { dosboxDissector } from './dosbox.js';
import { contextFields, dosboxHeader, IPX, MEANINGS, maskedData, nativeHeader } from './layouts.js';
import { type Passenger, payloadReader, readHeader } from './packet.js';

/** IPX straight on the link, and in DOSBox's UDP. */
export const ipxProtocol = (passenger: Passenger) =>
  ({
    ...IPX,
    title: 'IPX',
    isCommon: true,
    holdsSecrets: false,
    wraps: passenger.protocol,
    layouts: () => [contextFields, nativeHeader, dosboxHeader, gameData, maskedData],
    meanings: MEANINGS,
    payloadFacts: () => ({ seriesFields: ['dst_socket'] }),
    datagram: dosboxDissector(passenger),
    nativeIpx(context) {
      const readPayload = payloadReader(passenger, context);
      return (packet) =>
        context.emit(packet.direction, packet, (message, cursor) => {
          const { frameType } = packet;
          readHeader(message, cursor, nativeHeader, { type: 'DATA', ...(frameType && { frame_type: frameType }) });
          readPayload(message, cursor);
        });
    },
  }) satisfies Protocol;
