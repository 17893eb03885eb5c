import type { Tables } from '../../../analysis/clock.js';
import { People, Person } from '../../../analysis/people.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Machine } from '../wire/session.js';
import type { SessionHistory } from './history.js';
import { Member } from './member.js';

export interface Seat {
  readonly member: Member;
  readonly history: SessionHistory;
}

/** Who is at which machine. One person may be a member of several sessions, or be seen on both sides of a proxy. */
export class Roster {
  private readonly people: People;
  /** By anything that only one person can have. */
  private readonly identities: BoundedMap<string, Person>;
  /** By address and reply port, and by address alone. */
  private readonly seats: BoundedMap<string, Seat>;
  /** By session and name. */
  private readonly latestNamed: BoundedMap<string, Member>;
  /** The member whose address each person is shown with. */
  private readonly shownAt = new WeakMap<Person, Member>();
  private memberCount = 0;

  constructor(tables: Tables) {
    this.people = new People(tables);
    this.identities = tables.create();
    this.seats = tables.create();
    this.latestNamed = tables.create();
  }

  /** Whether the capture shows no session at all. */
  get isEmpty(): boolean {
    return this.memberCount === 0;
  }

  memberOf(history: SessionHistory, machine: Machine): Member {
    let member = history.byMachine.get(machine);
    if (!member) {
      member = new Member(machine, history.session, ++this.memberCount, new Person(this.people));
      history.byMachine.set(machine, member);
      member.person.address = machine.location;
      this.shownAt.set(member.person, member);
    }
    return member;
  }

  /** The latest to take part in a session from there. Without a port, from any port. */
  at(address: string, replyPort?: number): Seat | undefined {
    return this.seats.get(replyPort === undefined ? address : `${address} ${replyPort}`);
  }

  /** Brings a member's person up to date with what the dissector knows of its machine. */
  update(history: SessionHistory, member: Member): void {
    const { machine } = member;
    const { name, address, replyPort, players } = machine;
    // A player keeps their id through a router or a proxy.
    for (const { id } of players) this.identify(member, `${(history.original ?? history).number} ${id}`);
    if (name !== undefined) {
      this.identify(member, `${address} ${replyPort} ${name}`);
      const earlier = member.person.name === undefined && this.formerSelf(history, member, name);
      if (earlier) {
        member.person.mergeInto(earlier.person);
        member.person = earlier.person;
      }
      member.person.name = name;
    }
    const shown = this.shownAt.get(member.person);
    if (shown === member || (machine.isHeard && !shown?.machine.isHeard)) {
      this.shownAt.set(member.person, member);
      member.person.address = machine.location;
      member.person.id = players.at(-1)?.id.toString();
    }
    if (!member.takesPart) return;
    const seat = { member, history };
    this.seats.set(address, seat);
    if (replyPort !== undefined) this.seats.set(`${address} ${replyPort}`, seat);
  }

  updateAll(history: SessionHistory): void {
    for (const machine of history.session.machines) this.update(history, this.memberOf(history, machine));
  }

  /** The session's latest player of that name, if they were out of it before this member asked to join. */
  private formerSelf(history: SessionHistory, member: Member, name: string): Member | undefined {
    const key = `${history.number} ${name}`;
    const earlier = this.latestNamed.get(key);
    this.latestNamed.set(key, member);
    const [out, asked] = [earlier?.left ?? earlier?.removed?.frame, member.firstAskedAt];
    return out && asked && out.number < asked ? earlier : undefined;
  }

  private identify(member: Member, identity: string): void {
    const known = this.identities.obtain(identity, () => member.person);
    if (known === member.person) return;
    member.person.mergeInto(known);
    member.person = known;
  }
}
