import type { Clock, Tables } from '../../../analysis/clock.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Frame } from '../../../core/flow.js';
import type { Client, Membership, Player } from './entities.js';

/** The server has told one player of another. A capture that holds this has all that they did together. */
export interface Meeting {
  readonly told: Player;
  readonly member: Player;
  /** The address or relay id that the member was announced at. */
  readonly ip: string;
  readonly client: Client;
  readonly membership: Membership | undefined;
  readonly from: Frame;
  until: Frame | undefined;
}

/** The latest meeting of each pair, from each one's side. */
export class Meetings {
  private readonly byPair: BoundedMap<string, Meeting>;

  constructor(
    tables: Tables,
    private readonly clock: Clock,
  ) {
    this.byPair = tables.create();
  }

  get all(): Meeting[] {
    return this.byPair.values();
  }

  of(told: Player, member: Player): Meeting | undefined {
    return this.byPair.get(`${told.key} ${member.key}`);
  }

  between(one: Player, other: Player): Meeting | undefined {
    return this.of(one, other) ?? this.of(other, one);
  }

  begin(told: Player, member: Player, ip: string, client: Client, from: Frame): void {
    const meeting = { told, member, ip, client, membership: client.membership, from, until: undefined };
    this.byPair.set(`${told.key} ${member.key}`, meeting);
  }

  end(told: Player, member: Player, frame: Frame): void {
    const meeting = this.of(told, member);
    if (meeting) meeting.until ??= frame;
  }

  /** How long both were in the group. */
  secondsOf({ from, until, membership, client }: Meeting): number {
    const ends = [until, membership?.until, client.connection.close?.frame, this.clock.now];
    return Math.max(0, Math.min(...ends.flatMap((end) => end?.time ?? [])) - from.time);
  }
}
