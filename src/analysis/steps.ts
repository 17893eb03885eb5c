import type { BoundedMap } from '../core/bounded-map.js';
import type { Frame } from '../core/flow.js';
import type { Tables } from './clock.js';
import type { Who } from './people.js';

export type StepState = 'worked' | 'failed' | 'not_reached' | 'not_visible';

/** One of the steps that lead to play. A family declares them in order. */
export interface StepKind {
  /** What follows "could not", such as "log in". */
  readonly title: string;
  /** What follows the players' names once it has worked, such as "logged in". */
  readonly done: string;
  /** Whether each player takes it alone, or two together. */
  readonly of: 'player' | 'pair';
  /** What to capture in order to see it: a clause that starts with a verb. */
  readonly capture: string;
  /** Game traffic has passed both ways once it works. */
  readonly isPlay?: boolean;
  /** Not every session has it, so it is listed only where something is known of it. */
  readonly isOptional?: boolean;
}

export type StepKinds<Id extends string = string> = Readonly<Record<Id, StepKind>>;

/** One step of one player or pair. Until there is evidence it has no state, and counts as not visible. */
export class Step {
  state: StepState | undefined = undefined;
  frames: number[] = [];
  /** How often it was seen to work. */
  count = 0;
  /** A clause on why it has this state, or on what to capture. */
  detail: string | undefined = undefined;

  constructor(
    readonly id: string,
    readonly kind: StepKind,
    /** Its position among its family's steps. */
    readonly order: number,
    readonly parties: readonly Who[],
  ) {}

  /** Only on evidence that the packets reached a socket that wanted them. */
  worked(frame: Frame, other?: Frame): void {
    this.count++;
    if (this.state !== 'worked' && this.state !== 'failed') this.set('worked', [frame, other]);
  }

  /** For a failure whose cause no rule knows. A finding names the steps that it fails instead. */
  failed(frames: readonly (Frame | undefined)[], whatWasSeen: string): void {
    if (this.state !== 'failed') this.set('failed', frames, whatWasSeen);
  }

  /** The capture could have seen it, and the players did not get there while it ran. */
  notReached(whatWasSeen?: string): void {
    if (this.state !== 'worked' && this.state !== 'failed') this.set('not_reached', [], whatWasSeen);
  }

  /** `whatToCapture` replaces the kind's usual advice. */
  notVisible(whatToCapture?: string): void {
    if (this.state === undefined) this.set('not_visible', [], whatToCapture);
  }

  private set(state: StepState, frames: readonly (Frame | undefined)[], detail?: string): void {
    this.state = state;
    this.frames = [...new Set(frames.flatMap((frame) => frame?.number ?? []))].sort((a, b) => a - b);
    this.detail = detail;
  }
}

/** The steps of one player or pair. Keep it, rather than asking for it with every message. */
export class Progress<Id extends string = string> {
  readonly steps = new Map<Id, Step>();

  constructor(
    private readonly kinds: StepKinds<Id>,
    readonly parties: readonly Who[],
  ) {}

  at(id: Id): Step {
    let step = this.steps.get(id);
    if (!step) {
      step = new Step(id, this.kinds[id], Object.keys(this.kinds).indexOf(id), this.parties);
      this.steps.set(id, step);
    }
    return step;
  }
}

/** How far each player and pair of one family got. */
export class Steps<Id extends string = string> {
  private readonly byParties: BoundedMap<string, Progress<Id>>;
  private readonly numbers = new WeakMap<object, number>();
  private partyCount = 0;

  constructor(
    readonly kinds: StepKinds<Id>,
    tables: Tables,
  ) {
    this.byParties = tables.create();
  }

  get all(): Progress<Id>[] {
    return this.byParties.values();
  }

  /** A pair is the same in either order. */
  of(...parties: [Who] | [Who, Who]): Progress<Id> {
    const key = parties.map((party) => this.keyOf(party)).sort();
    return this.byParties.obtain(key.join('\n'), () => new Progress(this.kinds, parties));
  }

  private keyOf(party: Who): string {
    if (typeof party === 'string') return `@${party}`;
    if (!this.numbers.has(party)) this.numbers.set(party, ++this.partyCount);
    return `#${this.numbers.get(party)}`;
  }
}
