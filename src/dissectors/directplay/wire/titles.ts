import type { TextForm } from './strings.js';

/** What DirectPlay's own messages need to know of a game. */
export interface GameInfo {
  /** Its application GUID, in lower case. */
  readonly guid: string;
  readonly title: string;
  /** Without it, each string's bytes decide. */
  readonly textForm?: TextForm;
  /** The name that it gives DirectPlay for every player, if it carries the real ones in its own messages. */
  readonly placeholderName?: string;
}

/** By application GUID. */
export type Titles = ReadonlyMap<string | undefined, GameInfo>;
