import { extended, type Run } from '../../../analysis/clock.js';
import type { Party, Person } from '../../../analysis/people.js';
import type { Direction, Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { Machine, Session } from '../wire/session.js';
import { JOIN, type JoinStage, type JoinStep } from './join-steps.js';

/** A message of a join that nothing has followed yet. */
export interface Waiting {
  readonly step: JoinStage;
  readonly ifLast: string;
  readonly frame: Frame;
  readonly direction: Direction;
}

export interface Refusal {
  readonly by: Member;
  readonly step: JoinStage;
  /** Undefined where the game refused, and not DirectPlay. */
  readonly hresult: number | undefined;
  readonly times: Run;
}

/** One machine's part in one session. */
export class Member implements Party {
  /** The steps that it has reached. */
  reached: readonly JoinStep[] = [];
  /** The number of the frame in which it first asked to join. */
  firstAskedAt: number | undefined = undefined;
  /** The latest frame in which each stage was completed. */
  readonly completed: Partial<Record<JoinStage, Frame>> = {};
  /** Its requests to join, since it last got in. */
  attempts: Run | undefined = undefined;
  waiting: Waiting | undefined = undefined;
  refusal: Refusal | undefined = undefined;
  /** It has sent what only a machine in the session sends. */
  isActive = false;
  /** Where it said that it leaves, and where another machine deleted its player. */
  left: Frame | undefined = undefined;
  removed: { readonly by: Member; readonly frame: Frame } | undefined = undefined;

  /** `number` counts the capture's members. */
  constructor(
    readonly machine: Machine,
    readonly session: Session,
    readonly number: number,
    public person: Person,
  ) {}

  get label(): string {
    return this.person.label;
  }

  get labellingAddress(): string | undefined {
    return this.person.labellingAddress && this.machine.address;
  }

  get isHost(): boolean {
    return this.session.host === this.machine;
  }

  /** Every host in reach answers a search, so a machine that was only offered the session is no player in it. */
  get takesPart(): boolean {
    const { machine, reached } = this;
    return machine.isHeard || machine.players.length > 0 || reached.length > 1 || !reached.includes(JOIN.offered);
  }

  /** Whether it got past DirectPlay's join, or was in the session before the capture began. */
  get isIn(): boolean {
    return this.isHost || this.isActive || this.hasCompletedAStage || this.machine.players.length > 0;
  }

  get hasCompletedAStage(): boolean {
    return this.reached.some(({ completes }) => completes);
  }

  get hasGone(): boolean {
    return this.left !== undefined || this.removed !== undefined;
  }

  reach(step: JoinStep, { frame, direction }: Message): void {
    if (!this.reached.includes(step)) this.reached = this.reached.concat(step);
    if (step === JOIN.idRequested) this.firstAskedAt ??= frame.number;
    if (step === JOIN.offered) return;
    if (step === JOIN.idRequested) this.attempts = extended(this.waiting && this.attempts, frame);
    if (step === JOIN.idRequested || step === JOIN.playerCreated) this.left = this.removed = undefined;
    if (step.completes) this.completed[step.completes] = frame;
    this.waiting = step.awaits && { ...step.awaits, frame, direction };
  }

  /** It has sent a ping, a ping's reply or a game's message, so its join went through whatever the capture holds. */
  showActivity(): void {
    this.isActive = true;
    if (this.waiting?.step === 'join') this.waiting = undefined;
  }
}
