import type { Run } from '../../../analysis/clock.js';
import type { Frame } from '../../../core/flow.js';
import type { Player } from './entities.js';
import type { Path } from './paths.js';

/** One guest's place in one host's lobby. */
export class Seat {
  /** `unknown` until a JOIN or a member's packet: the capture may have begun after the guest got in. */
  state: 'unknown' | 'asking' | 'refused' | 'member' | 'out' = 'unknown';
  port: number | undefined = undefined;
  hello: Frame | undefined = undefined;
  /** The first sign that the guest has seen the lobby. */
  seen: Frame | undefined = undefined;
  /** The first sign that the guest is in it. */
  joined: Frame | undefined = undefined;
  /** The JOINs since the host's last answer. */
  joins: Run | undefined = undefined;
  answered: Frame | undefined = undefined;
  refusal: { readonly join: Frame | undefined; readonly frame: Frame; readonly hasData: boolean } | undefined;
  removal: Frame | undefined = undefined;

  constructor(readonly toGuest: Path) {}

  get host(): Player {
    return this.toGuest.from;
  }

  get guest(): Player {
    return this.toGuest.to;
  }

  get toHost(): Path {
    return this.toGuest.back;
  }
}
