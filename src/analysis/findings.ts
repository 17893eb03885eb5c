import type { Frame } from '../core/flow.js';
import type { Severity } from '../core/message.js';
import type { Notice } from '../core/notice.js';
import { type FindingKinds, likeliestFirst } from './finding-kinds.js';

export interface Finding {
  readonly id: string;
  severity: Severity;
  readonly message: string;
  readonly advice: string;
  frames: number[];
  readonly players: readonly string[];
  /** Whether this capture proves the cause, or only suggests it. */
  readonly certainty: 'proved' | 'suggested';
  /** What to capture to be sure. */
  readonly to_be_sure?: string;
  count: number;
}

export interface Observation<Id extends string> {
  readonly id: Id;
  readonly severity?: Severity;
  readonly players: readonly string[];
  readonly message: string;
  readonly advice: string;
  readonly frames: readonly (Frame | undefined)[];
  /** Given when the cause is only suggested. */
  readonly toBeSure?: string | undefined;
  /** Tells two findings of one id about the same players apart. */
  readonly detail?: string | number;
}

const MOST_OF_ONE_KIND = 25;
const MOST_FRAMES = 12;

/** The findings of one capture. The same fault among the same players is one finding. */
export class Findings<Id extends string = string> {
  /** By id, how many more there were than are kept. */
  readonly omitted = new Map<string, number>();
  private readonly byId = new Map<string, Map<string, Finding>>();
  private readonly order: readonly string[];

  constructor(kinds: FindingKinds<Id>) {
    this.order = likeliestFirst(kinds);
  }

  raise({ id, severity = 'warning', players, message, advice, frames, toBeSure, detail = '' }: Observation<Id>): void {
    const ofThisKind = this.byId.get(id) ?? new Map<string, Finding>();
    this.byId.set(id, ofThisKind);
    const key = keyOf(players, detail);
    const numbers = frames.flatMap((frame) => frame?.number ?? []);
    const known = ofThisKind.get(key);
    if (known && (known.severity !== 'note' || severity === 'note')) {
      known.count++;
      if (known.frames.length < MOST_FRAMES) known.frames = sorted([...known.frames, ...numbers]);
    } else if (known || ofThisKind.size < MOST_OF_ONE_KIND) {
      const certainty = toBeSure ? 'suggested' : 'proved';
      ofThisKind.set(key, {
        id,
        severity,
        message,
        advice,
        frames: sorted(numbers),
        players: [...new Set(players)],
        certainty,
        ...(toBeSure && { to_be_sure: toBeSure }),
        count: 1,
      });
    } else this.omitted.set(id, (this.omitted.get(id) ?? 0) + 1);
  }

  /** Makes a finding a note, since the player got past it later. */
  resolve(id: Id, player: string): void {
    for (const finding of this.byId.get(id)?.values() ?? [])
      if (finding.players[0] === player) finding.severity = 'note';
  }

  /** Whether a warning that ranks above `id` already names one of these players. */
  isExplained(id: Id, players: readonly string[]): boolean {
    const causes = this.order
      .slice(0, this.order.indexOf(id))
      .flatMap((cause) => [...(this.byId.get(cause)?.values() ?? [])]);
    return causes.some(
      (cause) => cause.severity !== 'note' && players.some((player) => cause.players.includes(player)),
    );
  }

  /** What is wrong with the capture is no fault of the session, unless it left nothing to judge. */
  list(notices: readonly Notice[], hasMessages: boolean): Finding[] {
    const ofTheCapture = notices.map(({ id, severity, message, advice, frames }): Finding => {
      const sentence = `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
      return {
        id,
        severity: hasMessages ? 'note' : severity,
        message: sentence,
        advice,
        frames: [...frames],
        players: [],
        certainty: 'proved',
        count: 1,
      };
    });
    const own = [...this.byId.values()].flatMap((ofOneKind) => [...ofOneKind.values()]);
    // Notes come last, and those about the capture after those about the session.
    const rankOf = ({ id, severity }: Finding): number =>
      (severity === 'note' ? 2 * this.order.length : 0) +
      (this.byId.has(id) ? this.order.indexOf(id) : this.order.length);
    return [...own, ...ofTheCapture].sort((a, b) => rankOf(a) - rankOf(b) || (a.frames[0] ?? 0) - (b.frames[0] ?? 0));
  }
}

const keyOf = (players: readonly string[], detail: string | number): string =>
  `${players.toSorted().join('\n')}\n${detail}`;
const sorted = (numbers: readonly number[]): number[] => [...new Set(numbers)].sort((a, b) => a - b);

export const isFault = ({ severity }: Finding): boolean => severity !== 'note';
