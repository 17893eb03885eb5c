import type { Message } from '../../core/message.js';
import type { Family } from '../../core/protocol.js';
import type { Model } from '../model.js';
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

export interface Question {
  readonly id: string;
  readonly status: Status;
  /** As the notes make it, also where they are known to be wrong. */
  readonly claim: string;
  /** What to record, as an instruction that a player can follow. */
  readonly needs: string;
  /** Titles for the cells of the evidence's table. */
  readonly columns?: readonly string[];
  /** Called once for each capture, before it is read. */
  readonly watch?: (model: Model, evidence: Evidence) => void;
  /** For a user's own claim, which is about any message. */
  readonly see?: (message: Message, evidence: Evidence) => void;
  readonly judge?: Judge;
}

export const FAMILY_TITLES: Readonly<Record<Family, string>> = {
  directplay: 'DirectPlay and Lords of the Realm 2',
  psp: 'PSP ad hoc',
  shadnet: 'shadNet and shadPS4',
};

export const familyOf = (id: string): Family =>
  id.startsWith('lotr2.') ? 'directplay' : /^(matching|adhoc|relay)/.test(id) ? 'psp' : 'shadnet';
