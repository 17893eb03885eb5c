import { type Direction, reverse } from '../core/flow.js';
import type { Run } from './clock.js';
import type { Vantage } from './vantage.js';

/** Systems double the pause after each resend, so this many over this long is no passing loss. */
const DEAD_AFTER = { resends: 3, seconds: 2 };

export interface Death {
  /** Its sender kept trying; its destination stopped acknowledging. */
  readonly direction: Direction;
  readonly resends: Run;
}

/**
 * Whether a TCP connection, given by either direction, ended in resends that were never acknowledged. Ask once it is
 * over. The resends are the sender's own word that nothing came back, so this holds in a capture of one direction.
 */
export function deathOf(either: Direction, vantage: Vantage): Death | undefined {
  for (const direction of [either, reverse(either)]) {
    const resends = vantage.unacknowledged(direction);
    const sent = vantage.heard(direction.src, direction.dst, 'tcp');
    if (!resends || !sent || resends.count < DEAD_AFTER.resends || resends.seconds < DEAD_AFTER.seconds) continue;
    // With no acknowledgement in view, resends add up over a whole lossy session. Only those at its end count.
    const isHeard = vantage.heard(direction.dst, direction.src, 'tcp') !== undefined;
    if (isHeard || sent.last.number === resends.last.number) return { direction, resends };
  }
  return undefined;
}
