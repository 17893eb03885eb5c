/** Causes come before their consequences: what stops a login before what stops a lobby, and that before silence. */
export const RANKS = ['connection', 'login', 'meeting', 'play', 'silence', 'loss'] as const;

export interface FindingKind {
  /** Within a rank, findings are listed in the order of their declarations. */
  readonly rank: (typeof RANKS)[number];
  /** Many causes look like this, so it is folded under any that is found for the same players. */
  readonly isSymptom?: boolean;
  /** The id of a notice about the capture that tells the same, and is left out beside it. */
  readonly replaces?: string;
  /** Its row in the manual. */
  readonly meaning: string;
}

export type FindingKinds<Id extends string = string> = Readonly<Record<Id, FindingKind>>;

/** Every id, the likeliest root cause first. */
export const likeliestFirst = (kinds: FindingKinds): string[] =>
  RANKS.flatMap((rank) => Object.keys(kinds).filter((id) => kinds[id]?.rank === rank));
