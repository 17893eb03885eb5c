import type { BoundedMap } from '../core/bounded-map.js';
import type { Frame } from '../core/flow.js';
import type { Tables } from './clock.js';

export interface StoryPlayer {
  readonly family: string;
  name: string;
  /** A MAC, a user id or a DirectPlay id. */
  id?: string | undefined;
  address?: string | undefined;
  game?: string | undefined;
  readonly sessions: string[];
}

export interface StorySession {
  readonly family: string;
  readonly kind: 'group' | 'room' | 'session';
  name: string;
  game?: string | undefined;
  readonly members: string[];
}

export interface StoryEvent {
  readonly time: number;
  readonly frame: number;
  /** Of several files: the one that holds the frame. */
  readonly file?: string;
  readonly text: string;
  /** Routine steps are the first to go when the timeline is too long to show. */
  readonly routine: boolean;
  /** How often it happened, when repeats were folded into it. */
  count: number;
  last_time: number;
}

interface Folding {
  readonly routine?: boolean;
  /** Every repeat joins the first, however late: for what is polled or streamed. */
  readonly recurring?: boolean;
  /** The same words within this many seconds are the same event, seen on another connection. */
  readonly echoesFor?: number;
}

const MOST_EVENTS = 5000;
const MOST_NAMES = 32;
const FOLDED_WITHIN_EVENTS = 3;

export type Timeline = Pick<Chronicle, 'tell'>;

/** One family's part in the summary. Its keys need to be unique only within the family. */
export interface Story extends Timeline, Pick<Chronicle, 'enter'> {
  player(key: string, known: Partial<StoryPlayer>): StoryPlayer;
  has(key: string): boolean;
}

/** Who played, where, and what happened, in all families. */
export class Chronicle {
  readonly timeline: StoryEvent[] = [];
  eventsOmitted = 0;
  playersSeen = 0;
  private readonly byId: BoundedMap<string, StoryPlayer>;
  private readonly byKey: BoundedMap<string, StorySession>;
  private readonly latest = new Map<string, { event: StoryEvent; index: number }>();

  constructor(private readonly tables: Tables) {
    this.byId = tables.create();
    this.byKey = tables.create();
  }

  get players(): StoryPlayer[] {
    return this.byId.values();
  }

  get sessions(): StorySession[] {
    return this.byKey.values();
  }

  storyOf(family: string): Story {
    return {
      player: (key, known) => this.player(family, key, known),
      has: (key) => this.byId.get(`${family} ${key}`) !== undefined,
      enter: this.enter.bind(this),
      tell: this.tell.bind(this),
    };
  }

  /** Adds what is known to a player, and never takes anything away. */
  private player(family: string, key: string, known: Partial<StoryPlayer>): StoryPlayer {
    const player = this.byId.obtain(`${family} ${key}`, () => {
      this.playersSeen++;
      return { family, name: key, sessions: [] };
    });
    return Object.assign(player, Object.fromEntries(Object.entries(known).filter(([, value]) => value)));
  }

  enter(player: StoryPlayer, key: string, session: Omit<StorySession, 'members' | 'family'>): void {
    const entered = this.byKey.obtain(`${player.family} ${key}`, () => ({
      family: player.family,
      ...session,
      members: [],
    }));
    this.addName(entered.members, player.name, "names of one session's members");
    this.addName(player.sessions, entered.name, "names of one player's sessions");
  }

  private addName(names: string[], name: string, what: string): void {
    if (names.includes(name)) return;
    if (names.length < MOST_NAMES) names.push(name);
    else this.tables.capped(what, MOST_NAMES);
  }

  tell(
    { time: exactTime, number }: Frame,
    text: string,
    { routine = false, recurring = false, echoesFor = 0 }: Folding = {},
  ): void {
    // A packet that is stamped a hair before the file's first would print as -0.000.
    const time = exactTime < 0 && exactTime > -0.0005 ? 0 : exactTime;
    const { event, index = 0 } = this.latest.get(text) ?? {};
    if (event && time - event.last_time < echoesFor) return;
    if (event && (recurring || this.timeline.length - index <= FOLDED_WITHIN_EVENTS)) {
      event.count++;
      event.last_time = time;
    } else if (this.timeline.length === MOST_EVENTS) this.eventsOmitted++;
    else {
      const told = { time, frame: number, text, routine, count: 1, last_time: time };
      this.latest.set(text, { event: told, index: this.timeline.push(told) });
    }
  }
}
