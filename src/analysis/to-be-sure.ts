/** For `toBeSure`, where the packets leave no other explanation. */
export const PROVED = Symbol('proved');

/** Asks for a capture at someone's end. A diagnosis of several files does not ask for one that is among them. */
export interface CaptureRequest {
  readonly text: string;
  /** Undefined for all of the finding's players. */
  readonly end?: string;
}

/** What would settle a finding's cause. */
export type ToBeSure = string | CaptureRequest | typeof PROVED;

/** `end` is a player's label or a machine's address, and `rest` finishes the sentence. */
export const captureAt = (end: string, rest: string): CaptureRequest => ({ text: `Capture at ${end}${rest}`, end });

export const captureAtEveryEnd = (text: string): CaptureRequest => ({ text });
