import type { Frame } from '../../../core/flow.js';
import type { Machine, Session } from '../wire/session.js';
import type { JoinStep } from './join-steps.js';

const NO_STEPS: ReadonlyMap<JoinStep, Frame> = new Map();

/** What the capture showed of one session over time. Who is in it now is in `session`, which the dissector keeps. */
export class SessionHistory {
  /** The capture lacks some of its bytes, so the absence of a message proves nothing. */
  hasGap = false;
  /** DirectPlay's TCP and UDP ports then play no part. */
  isOverIpx = false;
  /** The history that first saw this session, if the capture has both sides of a router or a proxy. */
  original: SessionHistory | undefined = undefined;
  private readonly steps = new WeakMap<Machine, Map<JoinStep, Frame>>();

  /** `number` counts the capture's sessions from 1. */
  constructor(
    readonly session: Session,
    readonly number: number,
  ) {}

  get label(): string {
    return this.session.name === undefined ? `session ${this.number}` : `"${this.session.name}"`;
  }

  /** The steps that a machine has reached, each with the frame in which it first did. */
  stepsOf(machine: Machine): ReadonlyMap<JoinStep, Frame> {
    return this.steps.get(machine) ?? NO_STEPS;
  }

  reach(machine: Machine, step: JoinStep, frame: Frame): void {
    const steps = this.steps.get(machine) ?? new Map<JoinStep, Frame>();
    if (!steps.has(step)) this.steps.set(machine, steps.set(step, frame));
  }
}
