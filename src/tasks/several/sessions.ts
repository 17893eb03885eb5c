// Finds which recordings show the same traffic, and how each fits another.
import type { Diagnosis } from '../../analysis/diagnosis.js';
import { type Relation, relate } from '../../analysis/sides/comparison.js';
import type { Links } from '../../analysis/sides/links.js';
import { UsageError } from '../../core/errors.js';
import { recordSide, type Side } from '../compare.js';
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
  isScrubbed?: boolean;
}

/** Two views of one session. The relation calls them A and B. */
export interface Overlap {
  readonly views: readonly [View, View];
  readonly relation: Relation;
  /** From B's names for the ends of flows to A's. */
  readonly renamings: readonly Renaming[];
}

const sourceOf = (job: Job, pieces: readonly Survey[]): JoinedSource =>
  new JoinedSource(pieces, inTurn(pieces.map(batchesOf)), job.scratch);

export const shareTraffic = async (job: Job, one: Survey, other: Survey): Promise<boolean> =>
  relate([await recordSide(job, one.source), await recordSide(job, other.source)]).relation === 'same-session';

function renamingsOf({ recording: a }: Side, { recording: b }: Side, links: Links): Renaming[] {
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
  const kept = new Map<View, Side>();
  async function sideOf(view: View): Promise<Side> {
    const known = kept.get(view);
    if (known) return known;
    if ([view, ...kept.keys()].reduce((sum, { recording }) => sum + recording.packets, 0) > MOST_PACKETS_KEPT)
      kept.clear();
    const side = await recordSide(job, view.source);
    kept.set(view, side);
    view.diagnosis = side.diagnosis;
    view.isScrubbed = side.recording.isScrubbed;
    return side;
  }
  const overlaps: Overlap[] = [];
  for (const [index, first] of views.slice(0, -1).entries()) {
    const a = await sideOf(first);
    for (const second of views.slice(index + 1)) {
      const b = await sideOf(second);
      let renamings: Renaming[] = [];
      const relation = relate([a, b], (links) => {
        renamings = renamingsOf(a, b, links);
      });
      if (relation.relation === 'same-session') overlaps.push({ views: [first, second], renamings, relation });
    }
  }
  return { views, overlaps };
}
