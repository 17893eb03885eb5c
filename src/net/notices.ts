import { LIMITS } from '../core/limits.js';
import type { NoticeKind } from '../core/notice.js';
import type { Protocol } from '../core/protocol.js';
import type { TableShare } from '../core/table-share.js';
import { counted, grouped } from '../core/text.js';
import { ENCRYPTED_WIFI } from './link.js';

const WIFI_IS_ENCRYPTED: NoticeKind = {
  id: 'undecodable.encrypted_wifi',
  severity: 'warning',
  describe: (count) => `${counted(count, 'encrypted Wi-Fi frame')} cannot be decoded`,
  advice: "Capture on a player's machine without monitor mode, or decrypt the file first with airdecap-ng.",
};

/** Link payloads that a game may be using, and that cannot be decoded, by `LinkHeader.type`. */
export const undecodableLinks = (protocols: readonly Protocol[]): ReadonlyMap<number, NoticeKind> =>
  new Map([
    [ENCRYPTED_WIFI, WIFI_IS_ENCRYPTED],
    ...protocols.flatMap(({ undecodableEtherTypes = [] }) => [...undecodableEtherTypes]),
  ]);

const LINK_NAMES: Readonly<Record<number, string>> = {
  187: 'Bluetooth',
  189: 'Linux USB',
  201: 'Bluetooth',
  220: 'Linux USB',
  249: 'USBPcap',
  253: 'netlink',
};

export const unsupportedLink = (type: number): NoticeKind => ({
  id: 'capture.unsupported_link',
  severity: 'warning',
  describe: (count) =>
    `link type ${type}${type in LINK_NAMES ? ` (${LINK_NAMES[type]})` : ''} is not supported: ${counted(count, 'packet')} skipped`,
  advice: 'Capture on the network interface that the game uses.',
});

export const snapped = (snapLength: number): NoticeKind => ({
  id: 'capture.snapshot_length',
  severity: 'warning',
  describe: (count, bytes) =>
    `the snapshot length of ${snapLength} bytes cut ${counted(count, 'packet')} short, by ${counted(bytes, 'byte')} in all`,
  advice: 'Capture again with whole packets: tcpdump -s 0, or pktmon start --pkt-size 0.',
});

export const DAMAGED_HEADER: NoticeKind = {
  id: 'capture.damaged_header',
  severity: 'warning',
  describe: (count) => `${counted(count, 'packet')} had a damaged or cut IP, TCP or UDP header`,
};

export const DAMAGED_IPX_HEADER: NoticeKind = {
  ...DAMAGED_HEADER,
  describe: (count) => `${counted(count, 'packet')} had a cut IPX header`,
};

export const EMPTY_RECORD: NoticeKind = {
  id: 'capture.empty_records',
  severity: 'note',
  describe: (count) => `the file has ${counted(count, 'empty record')}, as a power cut or a full disk leaves`,
};

export const INCOMPLETE_DATAGRAM: NoticeKind = {
  id: 'ip.incomplete_datagram',
  severity: 'warning',
  describe: (count) => `${counted(count, 'fragmented IP datagram')} never became complete`,
  advice: 'A capture filter on ports drops every fragment but the first; filter by host instead.',
};

export const flowLimit = (share: TableShare): NoticeKind => ({
  id: 'limit.flows',
  severity: 'warning',
  describe: (count) =>
    `more than the limit of ${grouped(share.of(LIMITS.flows))} flows were open at once: ${counted(count, 'idle flow')} forgotten, and read as new if they went on`,
});

export const BEFORE_START: NoticeKind = {
  id: 'tcp.before_start',
  severity: 'note',
  describe: (_, bytes) =>
    `${counted(bytes, 'byte')} from before the point where the capture joined a connection came late, and were skipped`,
};
