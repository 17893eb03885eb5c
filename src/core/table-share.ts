const SHRUNKEN = 1 / 5;

/**
 * What part of their limits the tables of one pass may fill. The limits suit players and flows of a few kilobytes. A
 * family whose sessions take much more shrinks the tables once a capture has shown very many of them.
 */
export class TableShare {
  private share = 1;

  shrink(): void {
    this.share = SHRUNKEN;
  }

  of(limit: number): number {
    return Math.ceil(limit * this.share);
  }
}
