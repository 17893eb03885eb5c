import { findingKindsOf } from '../../analysis/analysis.js';
import type { Diagnosis } from '../../analysis/diagnosis.js';
import { type Finding, isFault } from '../../analysis/findings.js';
import { FAMILIES } from '../../dissectors/index.js';
import { type Job, Reading } from '../reading.js';
import { type Batches, JoinedSource } from './joined.js';
import { inOwnFile, locateDiagnosis } from './locate.js';
import { Coverage, type Fit, fitted, merged } from './merge.js';
import type { Recording } from './pieces.js';
import { isBlocked, type Loss, narrowedTo, withProofs } from './proof.js';
import { nameOf, type Overlap, overlapsOf, type View } from './sessions.js';

/** The recordings of one session. */
export interface Views {
  /** The first is read whole, and the others add what it could not see. */
  readonly recordings: readonly Recording[];
  /** For each, the seconds by which its clock is ahead of the first's. */
  readonly offsets: readonly number[];
  /** The recordings that were too large to set whole against the others. */
  readonly partlyPaired: readonly { readonly name: string; readonly upToFrame: number }[];
  readonly batches: Batches;
  /** Adds what only several views show to the joined capture's diagnosis. */
  judge(diagnosis: Diagnosis, manner: { showsOwnNumbers: boolean; isFocused: boolean }): Diagnosis;
}

const provedFaults = ({ diagnosis, source }: View): Finding[] =>
  (diagnosis ? locateDiagnosis(diagnosis, inOwnFile(source)).findings : []).filter(
    (finding) => isFault(finding) && finding.certainty === 'proved',
  );

function lossesOf(overlaps: readonly Overlap[], first?: View): (Loss & { receiver: View })[] {
  return overlaps.flatMap(({ views: [a, b], relation }) =>
    relation.paths
      .filter(({ lost }) => lost)
      .map((path) => {
        const [sender, receiver] = path.sender === 'A' ? [a, b] : [b, a];
        const packets = path.lost_packets.flatMap(({ frame }) => sender.source.originOf(frame) ?? []);
        const files = { senderFile: packets[0]?.file ?? nameOf(sender), receiverFile: nameOf(receiver) };
        return { path, packets, receiver, isReceiverFirst: receiver === first, ...files };
      }),
  );
}

/** The view to read whole. Where a path is blocked that is the receiver's, since the sender's would pass for play. */
function firstOf(views: readonly View[], overlaps: readonly Overlap[]): View {
  const blocked = lossesOf(overlaps).filter(({ path }) => isBlocked(path));
  const merits: readonly ((view: View) => number | boolean)[] = [
    ({ recording }) => !recording.pieces.some(({ isSnapped }) => isSnapped),
    ({ isScrubbed }) => !isScrubbed,
    (view) => overlaps.filter((overlap) => overlap.views.includes(view)).length,
    (view) => blocked.some(({ receiver }) => receiver === view),
    (view) => provedFaults(view).length > 0,
    ({ recording }) => recording.packets,
  ];
  const better = (a: View, b: View): number =>
    merits.reduce((order, merit) => order || Number(merit(b)) - Number(merit(a)), 0);
  return views.toSorted(better)[0] as View;
}

/** Every view that overlaps lead to from `first`, with the fits that take its packets there. */
function reachedFrom(first: View, overlaps: readonly Overlap[]): Map<View, Fit[]> {
  const reached = new Map<View, Fit[]>([[first, []]]);
  for (const [view, fits] of reached)
    for (const { views, relation, renamings } of overlaps) {
      const [a, b] = views;
      const offset = relation.clock_offset ?? 0;
      if (a === view && !reached.has(b)) reached.set(b, [{ offset, renamings }, ...fits]);
      if (b === view && !reached.has(a))
        reached.set(a, [
          { offset: -offset, renamings: renamings.map(({ from, to }) => ({ from: to, to: from })) },
          ...fits,
        ]);
    }
  return reached;
}

function whereMade(views: readonly View[], overlaps: readonly Overlap[]): string {
  const places = views.flatMap((view) => (view.madeWhere ? `${nameOf(view)} was made ${view.madeWhere}.` : []));
  const doubts = overlaps.flatMap((overlap) => overlap.doubts);
  const reach = 'Together the files show what was lost between them, in the time that they share.';
  return [...places, reach, ...new Set(doubts)].join(' ');
}

async function join(job: Job, members: readonly View[], overlaps: readonly Overlap[]): Promise<Views> {
  const first = firstOf(members, overlaps);
  const reached = reachedFrom(first, overlaps);
  const coverages: Coverage[] = [];
  const offsets: number[] = [];
  let { batches } = first.source;
  for (const [{ recording, source }, fits] of reached) {
    const index = offsets.length;
    const offset = fits.reduce((sum, fit) => sum + fit.offset, 0);
    const own = fits.reduce((each, fit) => fitted(each, fit, index), source.batches);
    offsets.push(offset);
    if (index > 0) batches = merged(batches, own, [...coverages]);
    if (offsets.length === reached.size) break;
    const coverage = new Coverage(recording.start - offset, recording.last.end - offset);
    const plan = { skipsDecoding: true, onPacket: coverage.add.bind(coverage) };
    await new Reading(job, new JoinedSource(recording.pieces, own, job.scratch), plan, { message: () => {} }).read();
    coverages.push(coverage);
  }
  const views = [...reached.keys()];
  const proofs = {
    losses: lossesOf(overlaps, first),
    faults: views.flatMap(provedFaults),
    view: whereMade(views, overlaps),
    ends: overlaps.flatMap(({ relation }) =>
      relation.paths.flatMap(({ from, to, unknown }) => (unknown ? [] : [from, to])),
    ),
  };
  return {
    recordings: views.map(({ recording }) => recording),
    offsets,
    partlyPaired: views.flatMap((view) => (view.pairedUpTo ? { name: nameOf(view), upToFrame: view.pairedUpTo } : [])),
    batches,
    judge: (diagnosis, { showsOwnNumbers, isFocused }) =>
      views.length === 1
        ? diagnosis
        : withProofs(
            diagnosis,
            isFocused ? narrowedTo(diagnosis, proofs) : proofs,
            findingKindsOf(FAMILIES),
            showsOwnNumbers,
          ),
  };
}

/** Groups recordings by the session that they show. */
export async function sessionsOf(job: Job, recordings: readonly Recording[]): Promise<Views[]> {
  const { views, overlaps } = await overlapsOf(job, recordings);
  const left = new Set(views);
  const sessions: Views[] = [];
  for (const view of left) {
    const members = [...reachedFrom(view, overlaps).keys()];
    for (const member of members) left.delete(member);
    sessions.push(
      await join(
        job,
        members,
        overlaps.filter((overlap) => members.includes(overlap.views[0])),
      ),
    );
  }
  return sessions;
}
