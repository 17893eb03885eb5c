import { LIMITS } from '../core/limits.js';
import type { NoticeKind } from '../core/notice.js';
import { counted } from '../core/text.js';

const RECAPTURE = 'If the capture tool reported drops, give it a larger buffer or a narrower filter.';

export const TCP_GAP: NoticeKind = {
  id: 'tcp.gap',
  severity: 'warning',
  describe: (count, bytes) => `the capture lacks ${counted(bytes, 'byte')} of TCP data, in ${counted(count, 'gap')}`,
  advice: RECAPTURE,
};

export const SKIPPED: NoticeKind = {
  id: 'stream.skipped',
  severity: 'note',
  describe: (_, bytes) => `${counted(bytes, 'byte')} belonged to no whole message and were skipped`,
};

export const BUFFER_LIMIT: NoticeKind = {
  id: 'limit.buffers',
  severity: 'warning',
  describe: (count) =>
    `stopped waiting for the rest of a message ${counted(count, 'time')}, at the limit of ${LIMITS.messageBytes >> 20} MiB for one or ${LIMITS.bufferedBytes >> 20} MiB for all flows`,
};

export const TABLE_LIMIT: NoticeKind = {
  id: 'limit.table',
  severity: 'note',
  describe: (_, entries) =>
    `a table of players, sessions or unanswered requests reached its limit: ${counted(entries, 'old entry', 'old entries')} forgotten`,
};

export const TLS_TO_GAME_SERVER: NoticeKind = {
  id: 'undecodable.tls',
  severity: 'warning',
  describe: (count) => `${counted(count, 'connection')} to a game's server used TLS, which cannot be decoded`,
  advice: 'Capture behind the proxy that ends it, or point the game at a plain http:// server.',
};

export const TLS_ON_GAME_PORT: NoticeKind = {
  id: 'undecodable.tls',
  severity: 'note',
  describe: (count) =>
    `${counted(count, 'connection')} on a port that a game uses carried TLS, so whose traffic it is cannot be seen`,
  advice: "If it is the game's, capture behind the proxy that ends it, or point the game at a plain http:// server.",
};
