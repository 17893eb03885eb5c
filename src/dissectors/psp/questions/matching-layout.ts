import type { Evidence } from '../../../analysis/questions/evidence.js';
import { everyCaseOnce } from '../../../analysis/questions/measures.js';
import type { Frame } from '../../../core/flow.js';
import { counted, listed } from '../../../core/text.js';
import type { PspModel } from '../model/model.js';
import { ACCEPT, type Dialect } from '../wire/matching-layouts.js';

/** Too short a time for a game to close its lobby, use the port itself, and open the lobby again. */
const STILL_OPEN_SECONDS = 3;
const MOST_MISFITS = 16;
const MAY_BE_GAME_DATA = "the lobby may have closed, and its port be the game's own again";
const LENGTH_TESTED = 'length tested';

/** What one player sends to another's lobby port, from the first lobby packet to a BYE. */
interface Sender {
  lastFit: Frame;
  misfits: { readonly frame: Frame; readonly size: number }[];
}

/** Judges every datagram on a lobby's port, decoded or not. One that does not fit counts if the lobby goes on around it. */
export function watchLayout(model: PspModel, evidence: Evidence, dialect: Dialect): void {
  const settle = (sender: Sender, wasOpen: boolean): void => {
    for (const { frame, size } of sender.misfits) {
      if (wasOpen) evidence.check(false, frame, `a datagram of ${counted(size, 'byte')} amid the lobby's does not fit`);
      else evidence.setAside(frame, MAY_BE_GAME_DATA, true);
    }
    sender.misfits = [];
  };
  const senders = model.tables.create<string, Sender>((sender) => settle(sender, false));
  model.on('datagram', ({ matching, from, to, route, message, isEcho }) => {
    const key = `${from.key} ${to.key} ${route.src_port} ${route.dst_port}`;
    const sender = senders.get(key);
    const { frame } = message;
    const size = route.length ?? 0;
    if (isEcho || (matching && matching.dialect !== dialect)) return;
    if (!sender) {
      // This packet was taken for a lobby's because it fits, so it is no case.
      if (matching && matching.type !== 'BYE' && size > 1) senders.set(key, { lastFit: frame, misfits: [] });
      return;
    }
    if (message.missing > 0) return evidence.setAside(frame, 'the capture lacks part of the datagram', false);
    if (!matching && message.expert)
      return evidence.setAside(frame, 'the stream that carried it is damaged there', false);
    if (!matching) {
      if (sender.misfits.length < MOST_MISFITS) sender.misfits.push({ frame, size });
      else evidence.setAside(frame, MAY_BE_GAME_DATA, true);
      return;
    }
    // Any game might send a single byte, so one does not show that the lobby goes on.
    if (size === 1 && sender.misfits.length > 0) return;
    settle(sender, frame.time - sender.lastFit.time <= STILL_OPEN_SECONDS);
    sender.lastFit = frame;
    evidence.check(true, frame).count(frame, matching.type);
    // A flow can be recognised by its HELLO, JOIN or ACCEPT, and a length of 0 has no byte order.
    if (matching.opcode > ACCEPT && 'length' in matching && matching.length > 0) evidence.facts.add(LENGTH_TESTED);
    if (matching.type === 'BYE') senders.delete(key);
  });
}

export const layoutHolds = everyCaseOnce(
  ({ facts }) => facts.has(LENGTH_TESTED),
  (evidence) => `the sizes add up in ${listed(evidence.column(0), 12)}`,
);
