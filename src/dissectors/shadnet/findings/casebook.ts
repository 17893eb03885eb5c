import { extended, type Run, type Tables } from '../../../analysis/clock.js';
import type { Observation } from '../../../analysis/findings.js';
import type { Step } from '../../../analysis/steps.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Frame } from '../../../core/flow.js';
import type { Player } from '../model/players.js';
import type { ShadnetStepId, ShadnetSteps } from '../steps.js';
import type { ShadnetFindingId, ShadnetFindings } from './kinds.js';

export type Verdict = Observation<ShadnetFindingId>;
/** Gets the times that the suspicion arose. It returns nothing if the capture has cleared it, or cannot tell. */
type Judge = (run: Run) => Verdict | undefined;

/** Keeps suspicions until the capture ends, when the names, the vantage and any later success are known. */
export class Casebook {
  private readonly open: BoundedMap<string, { run: Run; judge: Judge }>;

  constructor(
    tables: Tables,
    findings: ShadnetFindings,
    private readonly steps: ShadnetSteps,
  ) {
    this.open = tables.create(({ run, judge }) => {
      const verdict = judge(run);
      if (verdict) findings.raise({ count: run.count, ...verdict });
    });
  }

  /** Suspicions with one key are one, and the latest judge decides. */
  suspect(key: string, frame: Frame, judge: Judge): void {
    this.open.set(key, { run: extended(this.open.get(key)?.run, frame), judge });
  }

  /** A string stands for a machine whose player is not known. */
  step(id: ShadnetStepId, one: Player | string, other?: Player): Step {
    const party = typeof one === 'string' ? one : one.self;
    return (other ? this.steps.of(party, other.self) : this.steps.of(party)).at(id);
  }
}
