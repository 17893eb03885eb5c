import type { Message } from '../../core/message.js';
import type { Evidence } from './evidence.js';

/** How the notes that a protocol is known from hold a claim. `needed` is on their own list of captures needed. */
export type Status = 'needed' | 'inferred' | 'indicated' | 'unknown' | 'unchecked' | 'stated';
export type Verdict = 'confirmed' | 'refuted' | 'consistent' | 'answered' | 'inconclusive';

export interface Ruling {
  readonly verdict: Verdict;
  readonly answer: string;
  /** In place of the counted rows. */
  readonly rows?: readonly (readonly (string | number)[])[];
}

export type Judge = (evidence: Evidence) => Ruling;

export interface Question<Model> {
  readonly id: string;
  readonly status: Status;
  /** As the notes make it, also where they are known to be wrong. */
  readonly claim: string;
  /** The programs that it is about, where several speak the protocol. Its cases then go through `evidence.on`. */
  readonly about?: readonly string[];
  /** What to record, as an instruction that a player can follow. */
  readonly needs: string;
  /** Titles for the cells of the evidence's table. */
  readonly columns?: readonly string[];
  /** Called once for each capture, before it is read. */
  readonly watch?: (model: Model, evidence: Evidence) => void;
  /** For a user's own claim, which is about any message. */
  readonly see?: (message: Message, evidence: Evidence) => void;
  readonly judge?: Judge;
  /** Why it is listed only on request. */
  readonly standing?: 'untested' | 'unsettleable';
}

/** A claim that no capture can settle. */
export const unsettleable = ([id, status, claim, reason]: readonly [
  string,
  Status,
  string,
  string,
]): Question<unknown> => ({
  id,
  status,
  claim,
  needs: `No capture can settle it. ${reason}`,
  standing: 'unsettleable',
});

export const IN_THE_PROCESS = 'It happens inside the process.';

/** Documented behaviour that a capture could show, and that playshark has no test for. */
export const untested = ([id, claim]: readonly [string, string]): Question<unknown> => ({
  id,
  status: 'stated',
  claim,
  needs: 'playshark has no test for this one; try it with --given and --expect.',
  standing: 'untested',
});
