import type { Run, Tables } from '../../../analysis/clock.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { Attempt } from '../../../analysis/vantage.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import { type Direction, destinationOf, type Frame, type IcmpError } from '../../../core/flow.js';

/** The TCP attempts from one address to one port of a DirectPlay machine, since one last got through. */
export interface FailedConnection {
  readonly direction: Direction;
  readonly first: Frame;
  last: Frame;
  syns: number;
  refusal: Frame | undefined;
  error: IcmpError | undefined;
}

const keyOf = (direction: Direction): string => `${direction.src} ${destinationOf(direction)}`;

export class Attempts extends Emitter<{ failed: [FailedConnection] }> {
  private readonly failures: BoundedMap<string, FailedConnection>;
  /** An unanswered attempt is reported only when it is given up, which may be after a later one got through. */
  private readonly lastSuccess: BoundedMap<string, Run>;

  constructor(tables: Tables) {
    super();
    this.lastSuccess = tables.create();
    this.failures = tables.create((failure) => {
      const success = this.lastSuccess.get(keyOf(failure.direction));
      if (!success || success.last.number < failure.last.number) this.emit('failed', failure);
    });
  }

  add({ direction, syns, answer, wentOn, error }: Attempt): void {
    const key = keyOf(direction);
    if (wentOn || answer?.kind === 'accepted') {
      if (syns.last.number > (this.lastSuccess.get(key)?.last.number ?? 0)) this.lastSuccess.set(key, syns);
      return;
    }
    const { first, last } = syns;
    const failure = this.failures.obtain(key, () => ({ direction, first, last, syns: 0, refusal: undefined, error }));
    failure.syns += syns.count;
    if (last.number > failure.last.number) failure.last = last;
    failure.refusal ??= answer?.frame;
    failure.error ??= error;
  }
}
