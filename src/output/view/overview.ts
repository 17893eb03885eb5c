import type { Model } from '../../analysis/model.js';
import { endOf, Owners } from '../../analysis/owners.js';
import type { StoryPlayer } from '../../analysis/story.js';
import { type Direction, reverse, sourceOf, type Transport } from '../../core/flow.js';
import { groupBy } from '../../core/group-by.js';
import type { Message } from '../../core/message.js';
import type { Traffic, View } from './view.js';

const MOST = { bars: 128, ends: 2000, kinds: 400, streamsInAFilter: 100 };
const SHORTEST_INTERVAL = 1 / 1024;

interface Bar {
  firstFrame: number | undefined;
  readonly counts: Record<string, number>;
}

interface End {
  readonly frame: number;
  readonly transport: Transport;
  readonly stream: number;
  readonly address: string;
  /** As a row shows it. */
  readonly shownAs: string;
}

export interface Cast {
  readonly names: View['names'];
  /** A display filter for a player's messages. */
  filterFor(player: StoryPlayer): string | undefined;
}

function joined(first: Bar | undefined, second: Bar | undefined): Bar {
  const counts = { ...first?.counts };
  for (const [protocol, count] of Object.entries(second?.counts ?? {}))
    counts[protocol] = (counts[protocol] ?? 0) + count;
  return { firstFrame: first?.firstFrame ?? second?.firstFrame, counts };
}

const streamsFilter = (ends: readonly End[]): string =>
  [...groupBy(ends, ({ transport }) => transport)]
    .map(([transport, same]) => `${transport}.stream in {${[...new Set(same.map(({ stream }) => stream))].join(', ')}}`)
    .join(' || ');

/** What the pictures need of a capture's messages, gathered beside its analysis. */
export class Overview {
  private interval = SHORTEST_INTERVAL;
  private bars: (Bar | undefined)[] = [];
  private readonly owners: Owners;
  private readonly ends = new Map<number, End>();
  private readonly firstOfKind = new Map<string, { frame: number; isFirstOfType: boolean }>();
  private readonly types = new Set<string>();

  constructor(model: Model) {
    this.owners = new Owners(model);
  }

  message(message: Message): void {
    const { frame, direction, ends, protocol, current, isChatter, isCopy } = message;
    if (!isCopy) this.count(message);
    if (this.ends.size < MOST.ends && !this.ends.has(endOf(ends))) {
      this.owners.meet(ends);
      this.meet(ends, direction, frame.number);
      this.meet(reverse(ends), reverse(direction), frame.number);
      if (this.ends.size >= MOST.ends) this.owners.keepToKnownAddresses();
    }
    if (isChatter || this.firstOfKind.size >= MOST.kinds) return;
    const type = `${protocol} ${current?.fields.type}`;
    const kind = `${type} ${ends.dst}`;
    if (this.firstOfKind.has(kind)) return;
    this.firstOfKind.set(kind, { frame: frame.number, isFirstOfType: !this.types.has(type) });
    this.types.add(type);
  }

  /** The first frame of each type of message, and then that of each type to each machine. */
  get firstFrames(): number[][] {
    const firsts = [...this.firstOfKind.values()];
    return [firsts.filter(({ isFirstOfType }) => isFirstOfType), firsts].map((each) => each.map(({ frame }) => frame));
  }

  traffic(seconds: number): Traffic {
    const length = this.barAt(seconds) + 1;
    return { interval: this.interval, bars: Array.from({ length }, (_, at) => joined(this.bars[at], undefined)) };
  }

  /** After the analysis has finished. */
  cast(players: readonly StoryPlayer[]): Cast {
    this.owners.finish(players);
    const ends = [...this.ends].map(([number, end]) => ({ ...end, owner: this.owners.at(number, end.frame) }));
    const names = [...groupBy(ends, ({ shownAs }) => shownAs)].flatMap(([shownAs, same]) => {
      const { owner, address } = same[0] as (typeof ends)[number];
      if (owner.kind === 'unknown' || same.some((each) => each.owner !== owner)) return [];
      return [[shownAs, { name: owner.kind === 'server' ? 'server' : owner.name, address }] as const];
    });
    const isWhole = this.ends.size < MOST.ends;
    const filterFor = ({ family, name }: StoryPlayer): string | undefined => {
      const own = ends.filter(
        ({ owner: { player }, transport }) => transport !== 'ipx' && player?.name === name && player.family === family,
      );
      const { address, owner } = own[0] ?? {};
      if (!address) return undefined;
      const isAlone = ends.every((each) => (each.address === address) === (each.owner === owner));
      if (isAlone) return `ip.addr == ${address}`;
      return isWhole && own.length <= MOST.streamsInAFilter ? streamsFilter(own) : undefined;
    };
    return { names: Object.fromEntries(names), filterFor };
  }

  private meet(end: Direction, { flow: { transport, stream }, src }: Direction, frame: number): void {
    this.ends.set(endOf(end), { frame, transport, stream, address: src, shownAs: sourceOf(end) });
  }

  private count({ frame, protocol }: Message): void {
    const at = this.barAt(frame.time);
    this.bars[at] ??= { firstFrame: frame.number, counts: {} };
    const bar = this.bars[at] as Bar;
    bar.firstFrame ??= frame.number;
    const { counts } = bar;
    counts[protocol] = (counts[protocol] ?? 0) + 1;
  }

  /** The capture's length is not known yet, so bars are joined in pairs until this time fits. */
  private barAt(time: number): number {
    while (time / this.interval >= MOST.bars) {
      const { bars } = this;
      this.bars = Array.from({ length: Math.ceil(bars.length / 2) }, (_, at) => joined(bars[2 * at], bars[2 * at + 1]));
      this.interval *= 2;
    }
    return Math.max(0, Math.floor(time / this.interval));
  }
}
