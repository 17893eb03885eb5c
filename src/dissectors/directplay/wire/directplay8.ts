import type { Datagram } from '../../../core/flow.js';
import type { NoticeKind } from '../../../core/notice.js';
import { counted } from '../../../core/text.js';
import { unreadableDatagrams } from '../../common/undecodable.js';
import { FIRST_PORT, LAST_PORT } from './ports.js';

const DIRECTPLAY_8: NoticeKind = {
  id: 'undecodable.directplay8',
  severity: 'warning',
  describe: (count) =>
    `${counted(count, 'flow')} used DirectPlay 8, which is another protocol than DirectPlay 3 and 4, and is not decoded`,
  advice: 'Wireshark decodes it as dpnet; -d udp.port==2302,data --show-secrets shows the bytes.',
};

const isDirectPlayPort = (port: number): boolean => port >= FIRST_PORT && port <= LAST_PORT;

function isDirectPlay8({ bytes, direction: { srcport, dstport } }: Datagram): boolean {
  const isQuery = dstport === 6073 && bytes[1] === 2 && (bytes[4] === 2 || (bytes[4] === 1 && bytes.length >= 21));
  // A response describes its session in 80 bytes, and says so.
  const isResponse = srcport === 6073 && bytes[1] === 3 && bytes.length >= 92 && bytes.readUInt32LE(12) === 80;
  if (bytes[0] === 0 && (isQuery || isResponse)) return true;
  const isConnect =
    bytes.length >= 16 && (bytes.readUInt8(0) & 0xf7) === 0x80 && bytes.readUInt8(1) >= 1 && bytes.readUInt8(1) <= 3;
  return (
    isConnect &&
    bytes.readUInt16LE(6) === 1 &&
    bytes.readUInt16LE(4) <= 6 &&
    (bytes.length === 16 || (bytes.length === 48 && isDirectPlayPort(dstport)))
  );
}

export const directplay8 = unreadableDatagrams('directplay8', DIRECTPLAY_8, isDirectPlay8);
