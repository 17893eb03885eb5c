import type { FileFrame } from '../core/file-frame.js';
import type { Frame } from '../core/flow.js';
import { LIMITS } from '../core/limits.js';
import type { Severity } from '../core/message.js';
import { type FindingKinds, likeliestFirst } from './finding-kinds.js';
import { labelsOf, type Who } from './people.js';
import type { Step } from './steps.js';
import type { ToBeSure } from './to-be-sure.js';

export interface Finding {
  readonly id: string;
  readonly severity: Severity;
  readonly message: string;
  readonly advice: string;
  readonly frames: readonly number[];
  /** Of several files: each frame with its file. */
  readonly evidence?: readonly FileFrame[];
  /** Who is affected. */
  readonly players: readonly string[];
  /** Who must follow the advice, where that is known. */
  readonly who_must_act?: readonly string[];
  /** The first step that it makes fail. */
  readonly step?: string;
  /** Whether this capture proves the cause, or only suggests it. */
  readonly certainty: 'proved' | 'suggested';
  /** What to capture to be sure. */
  readonly to_be_sure?: string;
  /** The players or machines at whose end `to_be_sure` asks for a capture. */
  readonly capture_at?: readonly string[];
  readonly count: number;
  /** Faults that follow from this one. */
  readonly consequences?: readonly Finding[];
}

export interface Observation<Id extends string> {
  readonly id: Id;
  readonly severity?: Severity;
  readonly players: readonly Who[];
  readonly mustAct?: readonly Who[];
  /** The steps that it makes fail. None for a note, or for trouble that players can play through. */
  readonly fails: readonly Step[];
  /** The cause as a short clause without a capital, for the headline: "their port offsets differ". */
  readonly because?: string;
  /** For a note that a bare "played" would hide: a clause that follows "though". */
  readonly caveat?: string;
  /** A whole sentence, where "NAMES could not STEP: BECAUSE" would not be true or clear. */
  readonly headline?: string;
  readonly message: string;
  readonly advice: string;
  readonly frames: readonly (Pick<Frame, 'number'> | undefined)[];
  /** What to capture to be sure of the cause. */
  readonly toBeSure: ToBeSure;
  /** Tells two faults of one id apart. Those with the same detail, and the same players who must act, are one. */
  readonly detail?: string | number;
  /** How many times this stands for. */
  readonly count?: number;
}

/** One fault, however often it was observed. */
export interface Fault {
  readonly first: Observation<string>;
  severity: Severity;
  players: Who[];
  frames: number[];
  count: number;
  readonly fails: Set<Step>;
}

export const MOST_OF_ONE_KIND = 25;
const MOST_FRAMES = 12;
export const MOST_PLAYERS = 32;

/** Collects the findings of one capture. */
export class Findings<Id extends string = string> {
  /** By id, how many more there were than are kept. */
  readonly omitted = new Map<string, number>();
  /** The ids of findings that affect more players than are kept. */
  readonly crowded = new Set<string>();
  private readonly byId = new Map<string, Map<string, Fault>>();
  private readonly order: readonly string[];

  constructor(readonly kinds: FindingKinds<Id>) {
    this.order = likeliestFirst(kinds);
  }

  /** The likeliest root cause first. */
  get all(): Fault[] {
    return this.order.flatMap((id) =>
      [...(this.byId.get(id)?.values() ?? [])].sort((a, b) => (a.frames[0] ?? 0) - (b.frames[0] ?? 0)),
    );
  }

  raise(observation: Observation<Id>): void {
    const { id, severity = 'warning', players, mustAct = players, fails, detail = '', count = 1 } = observation;
    const ofThisKind = this.byId.get(id) ?? new Map<string, Fault>();
    this.byId.set(id, ofThisKind);
    const key = `${labelsOf(mustAct).sort().join('\n')}\n${detail}`;
    let fault = ofThisKind.get(key);
    if (!fault && ofThisKind.size >= MOST_OF_ONE_KIND) {
      this.omitted.set(id, (this.omitted.get(id) ?? 0) + 1);
      return;
    }
    if (!fault || (fault.severity === 'note' && severity !== 'note')) {
      fault = { first: observation, severity, players: [], frames: [], count: 0, fails: new Set() };
      ofThisKind.set(key, fault);
    }
    fault.count += count;
    const affected = [...new Set([...fault.players, ...players])];
    if (affected.length > MOST_PLAYERS) this.crowded.add(id);
    fault.players = affected.slice(0, MOST_PLAYERS);
    if (fault.frames.length < MOST_FRAMES) {
      const numbers = observation.frames.flatMap((frame) => frame?.number ?? []);
      fault.frames = [...new Set([...fault.frames, ...numbers])].sort((a, b) => a - b);
    }
    if (severity !== 'note' && fault.fails.size < LIMITS.analysisEntries)
      for (const step of fails) fault.fails.add(step);
  }

  /** Whether a warning that ranks above `id` already names one of these players. */
  isExplained(id: Id, players: readonly Who[]): boolean {
    const labels = labelsOf(players);
    return this.order
      .slice(0, this.order.indexOf(id))
      .flatMap((cause) => [...(this.byId.get(cause)?.values() ?? [])])
      .some((cause) => isFault(cause) && labelsOf(cause.players).some((label) => labels.includes(label)));
  }
}

export const isFault = ({ severity }: { readonly severity: Severity }): boolean => severity !== 'note';
