import type { Survey } from './survey.js';

/** Packets of several interfaces or queues are written out of order by less than this. */
const JITTER_SECONDS = 0.05;
/** With no connection to show it, a file continues another that ended this recently. */
const PAUSE_SECONDS = { afresh: 0.1, anyTraffic: 1, sameMachines: 10 };
/** Further apart, two sequence numbers are of different connections. */
const SAME_CONNECTION_BYTES = 2 ** 26;

/** The files of one recording, in order: a whole capture, or the pieces of a rotated one. */
export class Recording {
  readonly pieces: Survey[];
  /** The pieces before which TCP's numbers show that traffic is missing. */
  readonly afterHoles: Survey[] = [];

  constructor(first: Survey) {
    this.pieces = [first];
  }

  get last(): Survey {
    return this.pieces.at(-1) as Survey;
  }

  get start(): number {
    return (this.pieces[0] as Survey).start;
  }

  get packets(): number {
    return this.pieces.reduce((sum, { packets }) => sum + packets, 0);
  }
}

/** How many TCP directions of `next` go on exactly where the recording left them, further ahead, or from before. */
function streamsInto({ pieces }: Recording, next: Survey): { exact: number; ahead: number; back: number } {
  const counts = { exact: 0, ahead: 0, back: 0 };
  for (const [key, { first, isOpenedHere }] of next.streams) {
    const before = pieces.findLast(({ streams }) => streams.has(key))?.streams.get(key);
    const step = before ? (first - before.next) | 0 : Number.POSITIVE_INFINITY;
    if (Math.abs(step) > SAME_CONNECTION_BYTES) continue;
    // A FIN counts one, and a keep-alive goes back by one.
    if (isOpenedHere || step < -1) counts.back++;
    else if (step > 1) counts.ahead++;
    else counts.exact++;
  }
  return counts;
}

/**
 * Sorts files into recordings. A view from a machine whose clock is ahead also begins after another file's end, so
 * where the seam leaves doubt, `shareTraffic` decides.
 */
export async function recordingsOf(
  files: readonly Survey[],
  shareTraffic: (one: Survey, other: Survey) => Promise<boolean>,
): Promise<Recording[]> {
  const recordings: Recording[] = [];
  async function extend(recording: Recording, next: Survey): Promise<boolean> {
    const { last } = recording;
    const pause = next.start - last.end;
    if (pause < -JITTER_SECONDS || (pause < 0 && next.end <= last.end)) return false;
    const { exact, ahead, back } = streamsInto(recording, next);
    const hasSameMachines = [...next.routes].some((route) => last.routes.has(route));
    // People stop a capture, and start another for their next try.
    const beginsAfresh =
      exact + ahead === 0 &&
      last.streams.size > 0 &&
      [...next.streams.values()].some(({ isOpenedHere }) => isOpenedHere);
    const isSoon = pause <= PAUSE_SECONDS[beginsAfresh ? 'afresh' : hasSameMachines ? 'sameMachines' : 'anyTraffic'];
    if (exact + ahead <= back && !isSoon) return false;
    const isSeamless = exact > 0 && back === 0 && isSoon;
    if (!isSeamless && (await shareTraffic(last, next))) return false;
    if (ahead > 0) recording.afterHoles.push(next);
    recording.pieces.push(next);
    return true;
  }
  for (const file of files.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    let isPiece = false;
    for (const recording of recordings.toSorted((a, b) => b.last.end - a.last.end))
      isPiece ||= await extend(recording, file);
    if (!isPiece) recordings.push(new Recording(file));
  }
  return recordings;
}
