import type { Direction, Frame, Transport } from '../../core/flow.js';
import { PacketLog } from './packet-log.js';

export type Ends = Pick<Direction, 'src' | 'dst' | 'srcport' | 'dstport'>;

/** One direction of a flow in one file. Its index with the last bit flipped is that of the way back. */
export interface Route extends Ends {
  readonly transport: Transport;
  packets: number;
  isGame: boolean;
  hopLimit: number;
  lastId: number;
  /** The highest TCP number that its sender acknowledged. */
  acknowledged: number | undefined;
}

/** What pairing needs of one capture. */
export class Recording {
  readonly log = new PacketLog();
  readonly routes: Route[] = [];
  first: Frame | undefined = undefined;
  /** The seconds that it covers, from `first`. */
  span = 0;
  /** The frame at which a limit ended it. */
  stoppedAt: number | undefined = undefined;
  /** A capture filter on ports keeps only first fragments. */
  hasLaterFragments = false;
  isScrubbed = false;

  route(index: number): Route {
    return this.routes[index] as Route;
  }
}

/** Something of each of the two files. */
export type Both<T> = readonly [T, T];
export type SideIndex = 0 | 1;
export const SIDES = [0, 1] as const;
export const otherSide = (side: SideIndex): SideIndex => (side === 0 ? 1 : 0);
