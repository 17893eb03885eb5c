import { BoundedMap } from '../core/bounded-map.js';
import type { Frame } from '../core/flow.js';
import type { LookupReport } from '../core/lookup.js';
import { extended, type Run } from './clock.js';

/** A system repeats an unanswered ARP request after a second. */
const ARP_REPEAT_SECONDS = 1.5;

export interface Lookup {
  /** The name or the address. */
  readonly subject: string;
  /** The machine that first asked. */
  readonly asker: string;
  /** The DNS errors, or the ARP requests. None once it has been answered. */
  failures: Run | undefined;
  /** ARP requests that came as soon after the last as they do when the asker has had no answer. */
  repeats: number;
}

const answered = (subject: string): Lookup => ({ subject, asker: '', failures: undefined, repeats: 0 });

function fail(table: BoundedMap<string, Lookup>, subject: string, asker: string, frame: Frame): void {
  const known = table.get(subject);
  if (!known) table.set(subject, { subject, asker, failures: extended(undefined, frame), repeats: 0 });
  else if (known.failures) {
    if (frame.time - known.failures.last.time < ARP_REPEAT_SECONDS) known.repeats++;
    extended(known.failures, frame);
  }
}

/** Names that a DNS server never resolved, and addresses that answered no ARP. */
export class FailedLookups {
  readonly names = new BoundedMap<string, Lookup>();
  readonly addresses = new BoundedMap<string, Lookup>();

  learn(report: LookupReport | undefined, frame: Frame): void {
    if (!report) return;
    const { of, found, sought } = report;
    if (found !== undefined) this[of].set(found, answered(found));
    if (sought) fail(this[of], sought.subject, sought.asker, frame);
  }
}
