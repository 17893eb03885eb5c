import { BoundedMap } from '../../core/bounded-map.js';
import type { Finding } from '../findings.js';
import type { Outcome } from '../headline.js';
import type { StepRow } from '../step-rows.js';
import type { Standing } from './standing.js';

/** What has become known since the last update. */
export interface LiveUpdate {
  /** Seconds since the first packet. */
  readonly time: number;
  /** The steps that have newly worked or failed. */
  readonly steps: readonly StepRow[];
  /** New warnings and errors. */
  readonly findings: readonly Finding[];
  /** Those told earlier that no longer hold. */
  readonly cleared: readonly Finding[];
  /** Present when the outcome changes. */
  readonly verdict?: { readonly outcome: Outcome; readonly headline: string };
  /** Present once, when the stream outgrows what updates are judged from. */
  readonly window_full?: true;
}

const keyOfFault = ({ id, players }: Finding): string => [id, ...players.toSorted()].join('\n');
const keyOfStep = ({ family, step, players }: StepRow): string => [family, step, ...players.toSorted()].join('\n');

/** Turns one standing after another into what is new. A fault must hold twice in a row, as must its absence. */
export class News {
  /** Whether the last standing differed from the one before, and so awaits a second look. */
  isUnsettled = false;
  private readonly toldSteps = new BoundedMap<string, StepRow['state']>(() => {});
  private readonly toldFaults = new BoundedMap<string, Finding>(() => {});
  private lastFaults = new Set<string>();
  private outcome: Outcome = 'unknown';
  private hasToldOfWindow = false;

  /** `windowStart` is the first frame that was judged, if that is not the capture's first. */
  tell({ diagnosis, mended, faults }: Standing, time: number, windowStart: number | undefined): LiveUpdate | undefined {
    const [now, before] = [new Set(faults.map(keyOfFault)), this.lastFaults];
    this.lastFaults = now;
    this.isUnsettled = now.size !== before.size || [...now].some((key) => !before.has(key));

    const isMended = ({ step }: Finding): boolean => mended.some((row) => row.step === step);
    // Forgetting a fault's evidence does not clear it, and nor does learning a player's name.
    const isGone = (fault: Finding): boolean =>
      !now.has(keyOfFault(fault)) &&
      !before.has(keyOfFault(fault)) &&
      (isMended(fault) || ((fault.frames[0] ?? 0) >= (windowStart ?? 0) && !faults.some(({ id }) => id === fault.id)));
    const cleared = this.toldFaults.values().filter(isGone);
    for (const fault of cleared) this.toldFaults.delete(keyOfFault(fault));
    const findings = faults.filter((each) => before.has(keyOfFault(each)) && !this.toldFaults.get(keyOfFault(each)));
    for (const fault of findings) this.toldFaults.set(keyOfFault(fault), fault);

    const rows = new Map([...diagnosis.steps, ...mended].map((row) => [keyOfStep(row), row]));
    const steps = [...rows].flatMap(([key, row]) => {
      const told = this.toldSteps.get(key);
      const isKnown = row.state === 'worked' ? told !== 'failed' || !this.isUnsettled : !this.isUnsettled;
      if ((row.state !== 'worked' && row.state !== 'failed') || !isKnown || told === row.state) return [];
      this.toldSteps.set(key, row.state);
      return [row];
    });

    const { outcome, headline } = diagnosis;
    const hasVerdict = outcome !== this.outcome && !this.isUnsettled && !(windowStart && outcome === 'unknown');
    if (hasVerdict) this.outcome = outcome;
    const isFull = windowStart !== undefined && !this.hasToldOfWindow;
    this.hasToldOfWindow ||= isFull;
    if (steps.length + findings.length + cleared.length === 0 && !hasVerdict && !isFull) return undefined;
    return {
      time,
      steps,
      findings,
      cleared,
      ...(hasVerdict && { verdict: { outcome, headline } }),
      ...(isFull && { window_full: true }),
    };
  }
}
