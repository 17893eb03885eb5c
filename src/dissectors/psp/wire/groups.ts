import type { BoundedMap } from '../../../core/bounded-map.js';
import type { DissectionContext } from '../../../core/protocol.js';
import type { AdhocSession, Member } from './session.js';

/** The most clients that a server admits from one address. */
const MOST_SESSIONS_PER_ADDRESS = 16;

/** The players at the two ends of a peer-to-peer flow. A MAC is undefined if its login was not captured. */
export interface Peers {
  readonly src_mac: string | undefined;
  readonly dst_mac: string | undefined;
  /** The session whose announcements show that they share a group. */
  readonly session: AdhocSession;
}

/** Which addresses share a group. Peer-to-peer traffic has no header, so this is how it is recognised. */
export class Groups {
  /** By the client's own address. */
  private readonly sessionsFrom: BoundedMap<string, AdhocSession[]>;
  /** By a member's announced address: the session that was last told of it. */
  private readonly lastToldOf: BoundedMap<string, AdhocSession>;

  constructor(private readonly context: DissectionContext) {
    this.sessionsFrom = context.table();
    this.lastToldOf = context.table();
  }

  /** The server has told a session of a member. */
  announce(session: AdhocSession, member: Member): void {
    if (session.addMember(member)) this.context.reportForgotten(1);
    this.lastToldOf.set(member.ip, session);
    const sessions = this.sessionsFrom.obtain(session.address, () => []);
    if (!sessions.includes(session)) sessions.push(session);
    if (sessions.length > MOST_SESSIONS_PER_ADDRESS) sessions.shift();
  }

  /** The players at two addresses, if the server has put them in one group. */
  peers(src: string, dst: string, time: number): Peers | undefined {
    if (this.sessionsFrom.size === 0) return undefined;
    const sender = this.sessionsFrom.get(src)?.find((session) => session.macAt(dst, time));
    const receiver = this.sessionsFrom.get(dst)?.find((session) => session.macAt(src, time));
    // An end's own session names that end by its login, and the other end by its announcement.
    if (sender) {
      const src_mac = sender.identity?.mac ?? (receiver ?? sender).macAt(src, time);
      return { src_mac, dst_mac: sender.macAt(dst, time), session: sender };
    }
    if (receiver) return { src_mac: receiver.macAt(src, time), dst_mac: receiver.identity?.mac, session: receiver };
    // Neither end's session was captured, but a third member may have been told of both.
    const session = this.lastToldOf.get(src);
    const [src_mac, dst_mac] = [session?.macAt(src, time), session?.macAt(dst, time)];
    return session && src_mac && dst_mac ? { src_mac, dst_mac, session } : undefined;
  }
}
