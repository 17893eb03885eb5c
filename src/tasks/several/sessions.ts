// Finds which recordings show the same traffic, and how each fits another.

import type { Diagnosis } from '../../analysis/diagnosis.js';
import { type Relation, relate } from '../../analysis/sides/comparison.js';
import type { Links } from '../../analysis/sides/links.js';
import type { NamedView } from '../../analysis/sides/pairing.js';
import { UsageError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import { type Analysed, analyseCapture } from '../analyse.js';
import { recordAnalysed, recordView } from '../compare.js';
import type { ByteSource } from '../io.js';
import type { Job } from '../reading.js';
import { batchesOf, inTurn, JoinedSource } from './joined.js';
import type { Renaming } from './merge.js';
import type { Recording } from './pieces.js';
import type { Survey } from './survey.js';

/** Each is compared with each other. */
const MOST_RECORDINGS = 64;
/** Beyond this, a recording is read again when it is next needed. */
const MOST_PACKETS_KEPT = 1_000_000;

/** A recording, and once it has been read, what it shows on its own. */
export interface View {
  readonly recording: Recording;
  readonly source: JoinedSource;
  diagnosis?: Diagnosis;
  madeWhere?: string;
  isScrubbed?: boolean;
  /** The frame at which a limit ended its pairing. */
  pairedUpTo?: number;
}

/** Two views of one session. The relation calls them A and B. */
export interface Overlap {
  readonly views: readonly [View, View];
  readonly relation: Relation;
  /** From B's names for the ends of flows to A's. */
  readonly renamings: readonly Renaming[];
  /** What either may lack, in sentences. */
  readonly doubts: readonly string[];
}

export const nameOf = ({ recording }: View): string => recording.pieces[0]?.name as string;

const isLong = ({ recording }: View): boolean => recording.packets > LIMITS.comparedPackets;

const recordBeginning = (job: Job, source: ByteSource): Promise<NamedView> =>
  recordView(job, source, { packetLimit: LIMITS.comparedPackets });

function keepAnalysis(view: View, { diagnosis, madeWhere }: Analysed): void {
  view.diagnosis = diagnosis;
  view.madeWhere = madeWhere;
}

/** A long recording has been analysed already, so that its tables and the packet logs are never held together. */
async function recordForPairing(job: Job, view: View): Promise<NamedView> {
  if (isLong(view)) {
    const beginning = await recordBeginning(job, view.source);
    beginning.recording.stoppedAt ??= LIMITS.comparedPackets;
    return beginning;
  }
  const side = await recordAnalysed(job, view.source);
  keepAnalysis(view, side);
  return side;
}

const sourceOf = (job: Job, pieces: readonly Survey[]): JoinedSource =>
  new JoinedSource(pieces, inTurn(pieces.map(batchesOf)), job.scratch);

export const shareTraffic = async (job: Job, one: Survey, other: Survey): Promise<boolean> =>
  relate([await recordBeginning(job, one.source), await recordBeginning(job, other.source)]).relation ===
  'same-session';

function renamingsOf({ recording: a }: NamedView, { recording: b }: NamedView, links: Links): Renaming[] {
  return b.routes.flatMap(({ src, srcport }, index) => {
    const link = links.of(1, index) ?? links.of(1, index ^ 1);
    if (!link) return [];
    const same = a.route(link.routes[1] === index ? link.routes[0] : link.routes[0] ^ 1);
    if (same.src === src && same.srcport === srcport) return [];
    return { from: { address: src, port: srcport }, to: { address: same.src, port: same.srcport } };
  });
}

export async function overlapsOf(
  job: Job,
  recordings: readonly Recording[],
): Promise<{ views: View[]; overlaps: Overlap[] }> {
  if (recordings.length > MOST_RECORDINGS)
    throw new UsageError(
      `these are ${recordings.length} separate recordings, and at most ${MOST_RECORDINGS} are read together`,
    );
  const views = recordings.map((recording): View => ({ recording, source: sourceOf(job, recording.pieces) }));
  if (views.length > 1)
    for (const view of views.filter(isLong)) keepAnalysis(view, await analyseCapture(job, view.source));
  const kept = new Map<View, NamedView>();
  async function sideOf(view: View): Promise<NamedView> {
    const known = kept.get(view);
    if (known) return known;
    if ([view, ...kept.keys()].reduce((sum, { recording }) => sum + recording.packets, 0) > MOST_PACKETS_KEPT)
      kept.clear();
    const side = await recordForPairing(job, view);
    job.makeRoom?.();
    kept.set(view, side);
    view.pairedUpTo = side.recording.stoppedAt;
    view.isScrubbed = side.recording.isScrubbed;
    return side;
  }
  const overlaps: Overlap[] = [];
  for (const [index, first] of views.slice(0, -1).entries()) {
    const a = await sideOf(first);
    for (const second of views.slice(index + 1)) {
      const b = await sideOf(second);
      let match: Pick<Overlap, 'renamings' | 'doubts'> | undefined;
      const relation = relate([a, b], ({ links, doubts }) => {
        match = { renamings: renamingsOf(a, b, links), doubts: doubts([nameOf(first), nameOf(second)]) };
      });
      if (match) overlaps.push({ views: [first, second], relation, ...match });
    }
  }
  return { views, overlaps };
}
