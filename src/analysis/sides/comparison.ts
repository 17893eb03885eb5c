import { type Frame, stampedGap } from '../../core/flow.js';
import { counted, grouped } from '../../core/text.js';
import { findAnchors } from './anchors.js';
import { Fates } from './fates.js';
import type { Links } from './links.js';
import { type NamedView, Pairing } from './pairing.js';
import { Pairs } from './pairs.js';
import { doubtOf, FILE_LETTERS, type Path, pathOf, rounded } from './paths.js';
import { type Both, otherSide, SIDES } from './recording.js';

const MOST_PATHS = 500;

const REASONS = {
  numbers: 'The files hold the same packets, with the same TCP numbers or IP ids.',
  payloads: 'The files hold the same payloads at the same pace, though no TCP numbers or IP ids confirm it.',
  lookalike:
    'The files have payloads in common, but not the same packets, as with another run of the game. A proxy between the two places would look the same.',
  scrubbed:
    'No packet is known to be in both files: scrub blanked the payloads, and no TCP numbers or IP ids agree. If they are of one session, compare the originals.',
  partial: 'No packet is known to be in both files, but only a part could be paired. They may yet be of one session.',
  none: "No packet is known to be in both files. If they are of one session, they cover different times, or nothing passed directly between the two machines: then compare each with the server's capture.",
} as const;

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

/** What joining two views of one session needs, beyond their relation. */
export interface Match {
  readonly links: Links;
  /** What either file may lack, calling the files by these names. */
  doubts(names: Both<string>): string[];
}

function* notesOnClocks({ clocks }: Pairing): Generator<string> {
  if (clocks.isOneRecording) yield 'Both files come from one recording, so they cannot show what the network did.';
  else if (clocks.error === undefined)
    yield 'Packets passed only one way, so their delay cannot be told from the clock offset, which includes it.';
  if (clocks.wasSet)
    yield 'A clock was set during the capture. Near that moment delays are wrong, and loss is not counted.';
}

function* notesOnSize(views: Both<NamedView>, names: Both<string>): Generator<string> {
  for (const side of SIDES) {
    const { stoppedAt } = views[side].recording;
    if (stoppedAt !== undefined)
      yield `${names[side]} is too large to pair whole, and was paired up to frame ${stoppedAt}. Cut out the rest with editcap, and compare that too.`;
  }
}

function* notesOnFiles({ clocks, views }: Pairing, fates: Fates, names: Both<string>): Generator<string> {
  for (const side of SIDES) {
    const [name, other] = [names[side], names[otherSide(side)]];
    const [unshared, missed] = [fates.unsharedFlows[side], fates.missedSegments[side]];
    if (views[side].recording.isScrubbed)
      yield `${name} was scrubbed, so packets were paired by their headers, sizes and times, and a changed payload would not show.`;
    if (missed > 0 && !clocks.isOneRecording)
      yield `${name} lacks ${counted(missed, 'TCP segment')} that its machine acknowledged: the capture itself dropped packets.`;
    if (unshared > 0)
      yield `Not compared: ${counted(unshared, 'flow')} of ${name} that ${other} does not show, such as with other machines.`;
  }
}

/** `onMatched` is called if the files show one session. */
export function relate(views: Both<NamedView>, onMatched?: (match: Match) => void): Relation {
  const [{ recording: a }, { recording: b }] = views;
  const pairs = new Pairs([a, b]);
  const { proof, isSameSession } = findAnchors(pairs);
  const pairing = isSameSession ? new Pairing(views, pairs) : undefined;
  const notes = [...notesOnSize(views, FILE_LETTERS)];
  if (!pairing || (proof === 'payloads' && !pairing.isComplete)) {
    const lack = notes.length > 0 ? 'partial' : a.isScrubbed || b.isScrubbed ? 'scrubbed' : 'none';
    const reason = REASONS[proof === 'none' ? lack : 'lookalike'];
    const unknown = { clock_offset: null, clock_error_ms: null, clock_drift_ppm: null, overlap: null };
    return { relation: 'different-sessions', reason, ...unknown, paths: [], notes };
  }
  const { clocks } = pairing;
  const fates = new Fates(pairing);
  const ranked = fates.traffic.filter(({ sent }) => sent > 0).sort((x, y) => y.missing - x.missing || y.sent - x.sent);
  onMatched?.({
    links: pairing.links,
    doubts: (names) => [
      ...ranked.flatMap((traffic) => {
        const doubt = doubtOf(pairing, fates, traffic);
        return doubt ? `${names[otherSide(traffic.leg.sender)]} ${doubt}, so some loss may not show.` : [];
      }),
      ...notesOnSize(views, names),
      ...notesOnFiles(pairing, fates, names),
    ],
  });
  notes.push(...notesOnClocks(pairing), ...notesOnFiles(pairing, fates, FILE_LETTERS));
  if (ranked.length > MOST_PATHS)
    notes.push(`Of ${grouped(ranked.length)} paths, the ${MOST_PATHS} with the most loss are listed.`);
  const start = Math.max(0, -clocks.offsetAt(0));
  return {
    relation: 'same-session',
    reason: REASONS[proof],
    clock_offset: rounded(stampedGap(a.first as Frame, b.first as Frame) + clocks.offsetAt(start), 6),
    clock_error_ms: clocks.error === undefined ? null : rounded(1000 * clocks.error, 2),
    clock_drift_ppm: clocks.drift === 0 ? null : rounded(1e6 * clocks.drift, 1),
    overlap: rounded(Math.max(0, Math.min(a.span, b.span - clocks.offsetAt(a.span)) - start), 3),
    paths: ranked.slice(0, MOST_PATHS).map((traffic) => pathOf(pairing, fates, traffic)),
    notes,
  };
}
