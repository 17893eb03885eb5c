import { type Frame, stampedGap } from '../../core/flow.js';
import { counted, grouped } from '../../core/text.js';
import { findAnchors } from './anchors.js';
import { Fates } from './fates.js';
import { Pairing, type View } from './pairing.js';
import { Pairs } from './pairs.js';
import { FILE_LETTERS, type Path, pathOf, rounded } from './paths.js';
import { type Both, otherSide, SIDES } from './recording.js';

const MOST_PATHS = 500;

/** How two captures relate, and if they show one session, what became of its packets. */
export interface Relation {
  readonly relation: 'same-session' | 'different-sessions';
  readonly reason: string;
  /** The seconds by which B's clock is ahead of A's, when both have begun. */
  readonly clock_offset: number | null;
  /** How far off that may be, if the delay is not the same both ways. */
  readonly clock_error_ms: number | null;
  /** Microseconds that B's clock gains in a second. Null where none can be measured. */
  readonly clock_drift_ppm: number | null;
  /** The seconds that both files cover. */
  readonly overlap: number | null;
  /** Those with the most loss first. */
  readonly paths: readonly Path[];
  readonly notes: readonly string[];
}

function* notesOn({ clocks, views }: Pairing, fates: Fates): Generator<string> {
  if (clocks.isOneRecording) yield 'Both files come from one recording, so they cannot show what the network did.';
  else if (clocks.error === undefined)
    yield 'Packets passed only one way, so their delay cannot be told from the clock offset, which includes it.';
  if (clocks.wasSet) yield 'A clock was set during the capture. Delays near that moment are wrong.';
  for (const side of SIDES) {
    const [letter, other] = [FILE_LETTERS[side], FILE_LETTERS[otherSide(side)]];
    const [unshared, missed] = [fates.unsharedFlows[side], fates.missedSegments[side]];
    if (views[side].recording.isScrubbed)
      yield `${letter} was scrubbed, so packets were paired by their headers, sizes and times, and a changed payload would not show.`;
    if (missed > 0 && !clocks.isOneRecording)
      yield `${letter} lacks ${counted(missed, 'TCP segment')} that its machine acknowledged: the capture itself dropped packets.`;
    if (unshared > 0)
      yield `Not compared: ${counted(unshared, 'flow')} of ${letter} that ${other} does not show, such as with other machines.`;
  }
}

export function relate(views: Both<View>): Relation {
  const [{ recording: a }, { recording: b }] = views;
  const pairs = new Pairs([a, b]);
  const { isSameSession, reason } = findAnchors(pairs);
  const notes = SIDES.flatMap((side) => {
    const { stoppedAt } = views[side].recording;
    return stoppedAt === undefined
      ? []
      : `${FILE_LETTERS[side]} is too large to pair whole, and was paired up to frame ${stoppedAt}. Cut out the rest with editcap, and compare that too.`;
  });
  if (!isSameSession) {
    const unknown = { clock_offset: null, clock_error_ms: null, clock_drift_ppm: null, overlap: null };
    return { relation: 'different-sessions', reason, ...unknown, paths: [], notes };
  }
  const pairing = new Pairing(views, pairs);
  const { clocks } = pairing;
  const fates = new Fates(pairing);
  const paths = fates.traffic
    .map((traffic) => pathOf(pairing, fates, traffic))
    .filter(({ sent }) => sent > 0)
    .sort((x, y) => y.sent - y.arrived - (x.sent - x.arrived) || y.sent - x.sent);
  notes.push(...notesOn(pairing, fates));
  if (paths.length > MOST_PATHS)
    notes.push(`Of ${grouped(paths.length)} paths, the ${MOST_PATHS} with the most loss are listed.`);
  const start = Math.max(0, -clocks.offsetAt(0));
  return {
    relation: 'same-session',
    reason,
    clock_offset: rounded(stampedGap(a.first as Frame, b.first as Frame) + clocks.offsetAt(start), 6),
    clock_error_ms: clocks.error === undefined ? null : rounded(1000 * clocks.error, 2),
    clock_drift_ppm: clocks.drift === 0 ? null : rounded(1e6 * clocks.drift, 1),
    overlap: rounded(Math.max(0, Math.min(a.span, b.span - clocks.offsetAt(a.span)) - start), 3),
    paths: paths.slice(0, MOST_PATHS),
    notes,
  };
}
