import type { BoundedMap } from '../../../core/bounded-map.js';
import { NO_PACKETS } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { DissectionContext } from '../../../core/protocol.js';

interface Member {
  readonly mac: string;
  readonly address: string;
  leftAt: number | undefined;
}

/** Datagrams are still in flight when a member leaves. */
const SECONDS_KEPT_AFTER_LEAVING = 10;
const MOST_MEMBERS = 256;
/** The most clients that a server admits from one address. */
const MOST_VIEWS_PER_ADDRESS = 16;

/** A group as the adhoc server has described it to one client. */
export class GroupView {
  mac: string | undefined = undefined;
  /** The packets of the login and of all that the server said up to its latest announcement: a hole would hold that back. */
  requiredPackets = NO_PACKETS;
  private heard = NO_PACKETS;
  private members: Member[] = [];

  /** `address` is the client's own as the capture shows it, which behind a NAT is the private one. */
  constructor(readonly address: string) {}

  restOn({ requiredPackets }: Message, isAnnouncement: boolean): void {
    if (requiredPackets.length > 0) this.heard = [...new Set([...this.heard, ...requiredPackets])].slice(-MOST_MEMBERS);
    if (isAnnouncement) this.requiredPackets = this.heard;
  }

  /** Returns whether a member who is still there had to make room. */
  add(address: string, mac: string): boolean {
    this.members = [...this.members.filter((member) => member.mac !== mac), { mac, address, leftAt: undefined }];
    return this.members.length > MOST_MEMBERS && this.members.shift()?.leftAt === undefined;
  }

  /** A `DISCONNECT` names its player by address alone. Returns the MAC. */
  remove(address: string, time: number): string | undefined {
    const member = this.members.find((each) => each.address === address && each.leftAt === undefined);
    if (member) member.leftAt = time;
    return member?.mac;
  }

  leave(time: number): void {
    for (const member of this.members) member.leftAt ??= time;
  }

  /** Two members at one address cannot be told apart; clients take the first. */
  macAt(address: string, time: number): string | undefined {
    const there = this.members.filter((member) => member.address === address);
    const member =
      there.find(({ leftAt }) => leftAt === undefined) ??
      there.find(({ leftAt = 0 }) => time - leftAt <= SECONDS_KEPT_AFTER_LEAVING);
    return member?.mac;
  }
}

export interface Mates {
  readonly src_mac: string | undefined;
  readonly dst_mac: string | undefined;
  readonly view: GroupView;
}

/** Which addresses are in one group. Peer-to-peer traffic has no header, so nothing else can find it. */
export class Groups {
  private readonly ownViews: BoundedMap<string, GroupView[]>;
  private readonly lastAnnouncedIn: BoundedMap<string, GroupView>;

  constructor(private readonly context: DissectionContext) {
    this.ownViews = context.table();
    this.lastAnnouncedIn = context.table();
  }

  announce(view: GroupView, address: string, mac: string): void {
    if (view.add(address, mac)) this.context.reportForgotten(1);
    this.lastAnnouncedIn.set(address, view);
    const views = this.ownViews.obtain(view.address, () => []);
    if (!views.includes(view) && views.push(view) > MOST_VIEWS_PER_ADDRESS) views.shift();
  }

  mates(src: string, dst: string, time: number): Mates | undefined {
    if (this.ownViews.size === 0) return undefined;
    const sender = this.ownViews.get(src)?.find((view) => view.macAt(dst, time));
    const receiver = this.ownViews.get(dst)?.find((view) => view.macAt(src, time));
    const view = sender ?? receiver ?? this.lastAnnouncedIn.get(src);
    const src_mac = sender?.mac ?? (receiver ?? view)?.macAt(src, time);
    const dst_mac = sender || !receiver ? view?.macAt(dst, time) : receiver.mac;
    return view && (sender || receiver || (src_mac && dst_mac)) ? { src_mac, dst_mac, view } : undefined;
  }
}
