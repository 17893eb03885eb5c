import { type Frame, NO_PACKETS } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { Identity } from './directory.js';

/** Another player in a client's group, as the server announced them. */
export interface Member {
  readonly identity: Identity;
  /** As announced: the identity's may since have been replaced by another player with the same MAC. */
  readonly nickname: string;
  /** An address, or a relay id. */
  readonly ip: string;
  /** The frame of the announcement. */
  readonly frame: Frame;
}

/** Datagrams are still in flight when a member leaves. */
const SECONDS_KEPT_AFTER_LEAVING = 10;
const MOST_MEMBERS = 256;
const MOST_REQUIRED_PACKETS = 256;

/** One client's time on the adhoc server: who logged in, and who the server says is in its group. */
export class AdhocSession {
  /** Undefined if the login was not captured. */
  identity: Identity | undefined = undefined;
  /** From its own login, for the same reason as a member's. */
  nickname: string | undefined = undefined;
  members: readonly Member[] = [];
  /** The packets that a selection must keep for the members to be known. */
  requiredPackets = NO_PACKETS;
  private packetsSoFar = NO_PACKETS;
  private formerMembers: readonly (Member & { readonly leftAt: number })[] = [];
  private lastGroup: string | undefined = undefined;

  /** `address` is the client's own as the capture shows it, which behind a NAT is the private one. */
  constructor(readonly address: string) {}

  /**
   * Takes the login and each message from the server. An announcement requires all of them up to itself,
   * because TCP delivers nothing that lies behind a hole.
   */
  require({ requiredPackets }: Message, isAnnouncement: boolean): void {
    if (requiredPackets.length > 0)
      this.packetsSoFar = [...new Set([...this.packetsSoFar, ...requiredPackets])].slice(-MOST_REQUIRED_PACKETS);
    if (isAnnouncement) this.requiredPackets = this.packetsSoFar;
  }

  /** Joining another group leaves the last one, even without a DISCONNECT. */
  join(group: string, time: number): void {
    if (this.lastGroup !== undefined && group !== this.lastGroup) this.leave(time);
    this.lastGroup = group;
  }

  leave(time: number): void {
    this.remove(this.members, time);
  }

  /** The member who has this MAC. */
  member(mac: string): Member | undefined {
    return this.members.find(({ identity }) => identity.mac === mac);
  }

  /** Replaces any member with the same MAC. Returns whether another had to be forgotten to make room. */
  addMember(member: Member): boolean {
    const isOther = ({ identity }: Member): boolean => identity.mac !== member.identity.mac;
    const members = [...this.members.filter(isOther), member];
    this.members = members.slice(-MOST_MEMBERS);
    this.formerMembers = this.formerMembers.filter(isOther);
    return members.length > MOST_MEMBERS;
  }

  /** A DISCONNECT names its player by address alone, so of two at one address the first is taken. */
  removeMember(ip: string, time: number): Member | undefined {
    const member = this.members.find((each) => each.ip === ip);
    if (member) this.remove([member], time);
    return member;
  }

  /** The MAC of the member at an address, or of one who has just left. Of two at one address, clients take the first. */
  macAt(ip: string, time: number): string | undefined {
    const member =
      this.members.find((each) => each.ip === ip) ??
      this.formerMembers.find((each) => each.ip === ip && time - each.leftAt <= SECONDS_KEPT_AFTER_LEAVING);
    return member?.identity.mac;
  }

  private remove(leavers: readonly Member[], leftAt: number): void {
    this.formerMembers = [...this.formerMembers, ...leavers.map((member) => ({ ...member, leftAt }))].slice(
      -MOST_MEMBERS,
    );
    this.members = this.members.filter((member) => !leavers.includes(member));
  }
}
