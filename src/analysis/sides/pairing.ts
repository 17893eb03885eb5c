import { blend } from '../../core/blend.js';
import type { StoryPlayer } from '../story.js';
import { Clocks } from './clocks.js';
import { type Leg, Links } from './links.js';
import { BASIS, KEYS, type Key, NONE, type Pairs } from './pairs.js';
import { type Both, otherSide, type Recording, SIDES, type SideIndex } from './recording.js';

/** One capture, and what its analysis knows. */
export interface View {
  readonly recording: Recording;
  nameAt(address: string): string | undefined;
  /** Whether it is known to have been made on this machine. */
  isAt(address: string): boolean;
  /** Whether the capture itself is known to have dropped packets. */
  readonly dropsPackets: boolean;
}

export interface NamedView extends View {
  readonly summary: { readonly players: readonly StoryPlayer[] };
}

/** Seconds from when a packet was due. */
const RISING_TOLERANCES = [0.002, 0.008, 0.03, 0.12, 0.5, 5];
const JITTER_SECONDS = 0.03;
const NEARLY_ALL = 0.9;
const ANY_DELAY = RISING_TOLERANCES.slice(-1);

/** Two files of one session, with all their packets paired. */
export class Pairing {
  readonly links: Links;
  readonly clocks: Clocks;
  readonly isScrubbed: boolean;

  /** `pairs` holds the anchors. */
  constructor(
    readonly views: Both<NamedView>,
    readonly pairs: Pairs,
  ) {
    this.isScrubbed = pairs.recordings.some(({ isScrubbed }) => isScrubbed);
    this.links = new Links(pairs);
    this.clocks = new Clocks(pairs, this.links, (leg) => this.guessSender(leg));
    this.pairRest();
  }

  /** When the other file should have a packet that this one has at `time`. */
  dueAt(side: SideIndex, time: number, { usualGap }: Leg): number {
    const { clocks } = this;
    return side === 0
      ? time + clocks.offsetAt(time) + usualGap
      : time - clocks.offsetAt(time - clocks.offsetAt(time)) - usualGap;
  }

  /** From the sender's file to the receiver's, in seconds. */
  delayOf(sender: SideIndex, sentRow: number, receivedRow: number): number {
    const [a, b] = this.pairs.logs;
    const time = a.timeOf(sender === 0 ? sentRow : receivedRow);
    const gap = b.timeOf(sender === 0 ? receivedRow : sentRow) - time - this.clocks.offsetAt(time);
    return sender === 0 ? gap : -gap;
  }

  /** Whether nearly all that arrived was also seen to leave, and no connection between the machines went unpaired. */
  get isComplete(): boolean {
    const { pairs, links } = this;
    const strayConnections = pairs.recordings.map(({ routes }, side) =>
      routes.some(({ transport }, index) => transport === 'tcp' && links.legOf(side as SideIndex, index)),
    );
    let [arrivals, explained] = [0, 0];
    for (const side of SIDES) {
      const [log, { span }] = [pairs.logs[side], pairs.recordings[otherSide(side)]];
      for (let row = 0; row < log.count; row++) {
        const leg = links.of(side, log.routeOf(row))?.leg;
        const sentAt = leg && leg.sender !== side ? this.dueAt(side, log.timeOf(row), leg) : -1;
        if (sentAt < 0 || sentAt > span) continue;
        const partner = pairs.partnerOf(side, row);
        arrivals++;
        if (partner !== NONE && log.content[row] === pairs.logs[otherSide(side)].content[partner]) explained++;
      }
    }
    return !strayConnections.every(Boolean) && explained >= NEARLY_ALL * arrivals;
  }

  private isInBoth(side: SideIndex, row: number, leg: Leg): boolean {
    const due = this.dueAt(side, this.pairs.logs[side].timeOf(row), leg);
    return due >= -JITTER_SECONDS && due <= this.pairs.recordings[otherSide(side)].span + JITTER_SECONDS;
  }

  private guessSender({ routes }: Leg): SideIndex {
    const [a, b] = routes;
    const place = (side: SideIndex): number =>
      Number(this.views[side].isAt(routes[side].src)) - Number(this.views[side].isAt(routes[side].dst));
    const routers = a.packets > 0 && b.packets > 0 ? a.hopLimit - b.hopLimit : 0;
    return (routers || place(0) - place(1) || a.packets - b.packets) >= 0 ? 0 : 1;
  }

  private pairRest(): void {
    const { pairs, links } = this;
    const [log] = pairs.logs;
    const dueAt = (row: number): number => this.dueAt(0, log.timeOf(row), links.legOf(0, log.routeOf(row)) as Leg);
    const pairOn = (key: Key, basis: number, tolerances: readonly number[]): void => {
      const withinLink: Key = (each, row, side) => {
        const link = links.of(side, each.routeOf(row));
        const hash = link ? key(each, row, side) : 0;
        if (!link || hash === 0) return 0;
        const isByLooks = basis === BASIS.time && key !== KEYS.numbers;
        // A lost packet must not take a lookalike with another id, or one from beyond the end of the other file.
        if (isByLooks && ((link.keepsIds && each.idOf(row) !== 0) || !this.isInBoth(side, row, link.leg))) return 0;
        return blend(hash, link.number);
      };
      pairs.pairNearest(withinLink, basis, dueAt, tolerances);
    };
    pairOn(KEYS.numbers, BASIS.time, RISING_TOLERANCES);
    if (pairs.trustsIds) {
      pairOn(KEYS.idAndContent, BASIS.idAndContent, ANY_DELAY);
      pairOn(KEYS.idAndLength, BASIS.idAndLength, ANY_DELAY);
    }
    if (!this.isScrubbed) pairOn(KEYS.content, BASIS.time, RISING_TOLERANCES);
    // What is left was changed on the way, or is not whole in one of the files.
    const near = RISING_TOLERANCES.slice(0, -2);
    if (pairs.trustsIds) pairOn(KEYS.id, BASIS.idAndLength, near);
    if (!this.isScrubbed) pairOn(KEYS.head, BASIS.time, near);
    const isCut = pairs.logs.some(({ hasCutPackets }) => hasCutPackets);
    pairOn(KEYS.length, BASIS.time, this.isScrubbed || isCut ? RISING_TOLERANCES : near.slice(0, 2));
  }
}
