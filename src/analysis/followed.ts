import type { Frame } from '../core/flow.js';

/** One direction of one conversation. */
export interface FollowedStream {
  /** Counts from 1, in the order of the first payloads. */
  readonly number: number;
  readonly conversation: number;
  readonly protocol: string;
  from: string;
  to: string;
  payloads: number;
  bytes: number;
  /** Of the bytes, those that were replaced by `*`. */
  masked: number;
  gapCount: number;
  /** The first of them. `offset` counts the bytes that came before. */
  readonly gaps: { readonly offset: number; readonly reason: string }[];
}

/** A payload, with `*` wherever `masked` has a 1. */
export interface Piece {
  readonly frame: Frame;
  readonly bytes: Buffer;
  readonly masked: Uint8Array;
}
