import { extended, type Run, type Tables } from '../../../analysis/clock.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Direction, Frame } from '../../../core/flow.js';
import { GAME_MODE_PORTS } from '../wire/route-layouts.js';

const MOST_PORTS = 256;

export interface Stray {
  readonly src: string;
  readonly dst: string;
  readonly sourcePort: number;
  readonly port: number;
  readonly run: Run;
  isDecoded: boolean;
}

/** UDP to a game's port that no protocol has claimed, since its sender is no known member of a group. */
export class StrayUdp {
  private readonly ports = new Set<number>(GAME_MODE_PORTS);
  private readonly byPath: BoundedMap<string, Stray>;

  constructor(private readonly tables: Tables) {
    this.byPath = tables.create();
  }

  get all(): Stray[] {
    return this.byPath.values().filter(({ isDecoded }) => !isDecoded);
  }

  watch(port: number): void {
    if (this.ports.size < MOST_PORTS) this.ports.add(port);
    else if (!this.ports.has(port)) this.tables.capped('UDP ports of PSP games', MOST_PORTS);
  }

  packet({ flow, src, dst, srcport, dstport }: Direction, frame: Frame): void {
    if (flow.transport !== 'udp' || !this.ports.has(dstport)) return;
    const key = `${src} ${dst} ${dstport}`;
    const stray = this.byPath.get(key);
    if (stray) {
      extended(stray.run, frame);
      stray.isDecoded ||= flow.protocol !== undefined;
    } else if (flow.protocol === undefined) {
      const run = extended(undefined, frame);
      this.byPath.set(key, { src, dst, sourcePort: srcport, port: dstport, run, isDecoded: false });
    }
  }
}
