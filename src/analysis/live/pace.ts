/** How long a capture program may hold a packet back: tcpdump does so for a second. */
const DELAY_SECONDS = 1.5;
/** Another machine's clock must be seen to keep pace for this long, and to this share. */
const PROOF = { seconds: 2, share: 0.25 };
/** A pipe that makes its reader wait this long is not just handing over a file. */
const WAIT_SECONDS = 1;

/** Tells from the times of arrival whether a stream is being captured as it is read. All times are in seconds. */
export class Pace {
  /** Whether the stream is worth watching before it ends. */
  isOpenEnded = false;
  private keepsPace = false;
  private anchor: { readonly wall: number; readonly stamp: number } | undefined;
  /** In all, and since the last packet. Only waiting counts, so a machine that slept has seen no silence. */
  private waited = 0;
  private quiet = 0;

  /** A packet with this timestamp has just been read. */
  arrived(stamp: number, wall: number): void {
    this.anchor ??= { wall, stamp };
    const span = wall - this.anchor.wall;
    const slip = Math.abs(span - (stamp - this.anchor.stamp));
    if (slip > DELAY_SECONDS) {
      this.anchor = { wall, stamp };
      this.keepsPace = false;
    }
    const isOurClock = Math.abs(wall - stamp) <= DELAY_SECONDS;
    this.keepsPace ||= isOurClock || (span >= PROOF.seconds && slip <= Math.min(DELAY_SECONDS, span * PROOF.share));
    this.quiet = 0;
  }

  /** The reader has had nothing to read for these seconds more. */
  wait(seconds: number): void {
    if (!this.anchor) return;
    this.waited += seconds;
    this.quiet += seconds;
    this.isOpenEnded ||= this.waited >= WAIT_SECONDS && (this.keepsPace || this.quiet >= WAIT_SECONDS);
  }

  /** For how long after its last packet the capture is known to have seen nothing. A recording knows of no such time. */
  get silence(): number {
    return this.keepsPace && this.isOpenEnded ? Math.max(0, this.quiet - DELAY_SECONDS) : 0;
  }
}
