import type { PersonalKind } from './identities/kinds.js';

/** How the copy, when read back, differs in meaning from the original. */
export type ScrubDifference =
  | { readonly kind: 'messages'; readonly original: number; readonly copy: number }
  /** The ids of the faults that `diagnose` finds. */
  | { readonly kind: 'faults'; readonly original: readonly string[]; readonly copy: readonly string[] };

/** What the options left in the copy that makes it unfit to post in public. */
export type ScrubWarning = 'payloads_kept' | 'secrets_kept';

/** What `scrub` changed, and what it left. */
export interface ScrubReport {
  /** The packets of game traffic in the copy. */
  readonly packets: number;
  /** How many were given stand-ins: lines for chat, and different values for the other kinds. */
  readonly replaced: Readonly<Record<PersonalKind, number>>;
  /** The kinds that stay, as asked. */
  readonly kept: readonly PersonalKind[];
  readonly blanked: {
    /** Of other traffic: only their times stay. */
    readonly otherPackets: number;
    /** Between two players, but of no known protocol: their headers stay. */
    readonly unclaimedPackets: number;
    /** That no message explains. */
    readonly bytes: number;
    /** That are not known to be harmless. */
    readonly values: number;
    /** Compressed ones, with no room for the stand-ins. */
    readonly bodies: number;
  };
  /** A game's own opaque payloads. */
  readonly payloads: { readonly count: number; readonly areBlanked: boolean };
  readonly differences: readonly ScrubDifference[];
  readonly warnings: readonly ScrubWarning[];
}
