import type { Datagram, Frame } from '../../core/flow.js';
import { layerKind } from '../../core/layer-kind.js';
import type { NoticeKind } from '../../core/notice.js';
import type { DissectionContext, Protocol } from '../../core/protocol.js';

// Traffic that a game may be using and that cannot be decoded. It makes no record, and is named once.

/** Names a flow at its first bytes, and ignores the rest. */
function namer(kind: NoticeKind, context: DissectionContext): (first: { frame: Frame }) => void {
  let isNamed = false;
  return ({ frame }) => {
    if (!isNamed) context.notice(kind, frame);
    isNamed = true;
  };
}

/** Tested after every announcement, so that a game's own datagrams are never taken for these. */
export const unreadableDatagrams = <const Key extends string>(
  key: Key,
  kind: NoticeKind,
  isAnnounced: (datagram: Datagram) => boolean,
): Protocol & { readonly key: Key } => ({
  ...layerKind<never>()(key, {}),
  title: key,
  holdsSecrets: false,
  layouts: () => [],
  datagram: { isAnnounced, connect: (_, context) => ({ receive: namer(kind, context) }) },
});
