// Hamachi's protocol is closed. These layouts are those that nDPI tests for, and have not been seen on the wire.
import { isZero } from '../../../core/bytes.js';
import type { ByteRange, TunnelKind, TunnelPacket, TunnelSignature } from '../../../core/tunnel.js';
import { distinctIds, eachWay, usesPort } from './bytes.js';

const kind: TunnelKind = { name: 'Hamachi', adapter: "Hamachi's own adapter, which has an address in 25.0.0.0/8" };

const [SERVER_MARK, SERVER_MARK_AT] = [0x7b7a0dad, 12];

const toServer: TunnelSignature = {
  kind,
  transport: 'tcp',
  length: { size: 4 },
  fits: ({ bytes, size }) => size > 300 && size <= 0xffff && bytes.readUInt32BE(SERVER_MARK_AT) === SERVER_MARK,
  judge: () => 'certain',
  shown: () => ({
    kept: [
      [0, 4],
      [SERVER_MARK_AT, SERVER_MARK_AT + 4],
    ],
  }),
};

const RELAY_PORT = 17771;
const LONG_ID: ByteRange = [0, 4];
const COUNTER: ByteRange = [4, 8];
const SHORT_ID: ByteRange = [8, 10];
const [OPENING_SIZE, SHORTEST_LATER, PACKETS_EACH_WAY] = [76, 46, 3];

const isOpening = ({ bytes, size }: TunnelPacket): boolean => size === OPENING_SIZE && isZero(bytes, 0, 8);

function isNumbered({ bytes, size }: TunnelPacket): boolean {
  const [id, counter] = [bytes.readInt32BE(LONG_ID[0]), bytes.readUInt32BE(COUNTER[0])];
  return size >= SHORTEST_LATER && id !== 0 && id !== -1 && counter >= 1 && counter <= 0xffff;
}

const toPeer: TunnelSignature = {
  kind,
  transport: 'udp',
  fits: (packet) => packet.bytes.length >= SHORT_ID[1] && (isOpening(packet) || isNumbered(packet)),
  judge(run) {
    const later = run.filter((packet) => !isOpening(packet));
    const ways = eachWay(later);
    const hasOwnIds = (range: ByteRange): boolean =>
      ways.every((packets) => distinctIds(packets, range) === 1) && distinctIds(later, range) === 2;
    const counts = ways.every((packets) => distinctIds(packets, COUNTER) >= PACKETS_EACH_WAY);
    if (!counts || !hasOwnIds(LONG_ID) || !hasOwnIds(SHORT_ID)) return undefined;
    // Many games also start with a constant and a counter.
    const isVouchedFor = run.length - later.length >= 2 || run.some(({ direction }) => usesPort(direction, RELAY_PORT));
    return isVouchedFor ? 'certain' : 'unconfirmed';
  },
  shown: (packet) => (isOpening(packet) ? {} : { kept: [COUNTER], replaced: [LONG_ID, SHORT_ID] }),
};

export const HAMACHI = [toServer, toPeer];
