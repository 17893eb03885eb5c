// Anchors are the pairs that need no clock. They decide whether two files show one session, and set the clocks.
import { blend } from '../../core/blend.js';
import { median } from '../median.js';
import { MARK } from './packet-log.js';
import { BASIS, KEYS, type Key, type Pairs } from './pairs.js';
import type { Recording, Route } from './recording.js';

/** An anchor whose gap is further than this from its neighbours' is chance. */
const STRAY_SECONDS = 2;
const NEIGHBOURS = 63;
/** Counters and scripted payloads do coincide, but hardly in several ways at once. */
const ENOUGH = { segments: 2, datagrams: 4, kinds: 3, share: 0.6 };

export interface Verdict {
  readonly isSameSession: boolean;
  readonly reason: string;
}

const endsHashes = ({ routes }: Recording): Int32Array =>
  Int32Array.from(routes, ({ src, dst, srcport, dstport }) =>
    Buffer.from(`${src} ${dst} ${srcport} ${dstport}`).reduce(blend, 1),
  );

/** Returns the share of the pairs that agree with their neighbours about the clocks, and drops the others. */
function dropStrays(pairs: Pairs): number {
  const rows = new Int32Array(pairs.basis.length);
  let [count, kept] = [0, 0];
  pairs.each((row) => {
    rows[count++] = row;
  });
  let [at, usual] = [0, 0];
  pairs.keepOnly((row) => {
    if (at % NEIGHBOURS === 0 && (at === 0 || at + NEIGHBOURS <= count))
      usual = median(Array.from(rows.subarray(at, Math.min(count, at + NEIGHBOURS)), (each) => pairs.gapOf(each)));
    at++;
    const agrees = Math.abs(pairs.gapOf(row) - usual) <= STRAY_SECONDS;
    kept += Number(agrees);
    return agrees;
  });
  return count && kept / count;
}

/** Two connections can have the same numbers, if a tool made them up. Then their bytes differ. */
function dropLookalikeConnections(pairs: Pairs): void {
  const [log] = pairs.logs;
  const balance = new Int32Array(pairs.recordings[0].routes.length / 2);
  pairs.each((row, partner) => {
    if (!log.has(row, MARK.tcp) || log.lengthOf(row) < 2) return;
    const isSame = pairs.haveSameContent(row, partner);
    const flow = log.routeOf(row) >> 1;
    if (isSame !== undefined) balance[flow] = (balance[flow] as number) + (isSame ? 1 : -2);
  });
  pairs.keepOnly((row) => (balance[log.routeOf(row) >> 1] as number) >= 0);
}

function areConvincing(pairs: Pairs): boolean {
  if (dropStrays(pairs) < ENOUGH.share) return false;
  const [log] = pairs.logs;
  const [routes, kinds] = [new Set<number>(), new Set<number>()];
  let [segments, datagrams] = [0, 0];
  pairs.each((row) => {
    if (log.has(row, MARK.tcp)) segments++;
    else {
      datagrams++;
      if (routes.size < 2) routes.add(log.routeOf(row));
      const kind = pairs.basis[row] === BASIS.idAndLength ? log.length : log.content;
      if (kinds.size < ENOUGH.kinds) kinds.add(kind[row] as number);
    }
  });
  return (
    segments >= ENOUGH.segments || (datagrams >= ENOUGH.datagrams && (routes.size > 1 || kinds.size >= ENOUGH.kinds))
  );
}

/** Whether the same two machines have a connection to the same port in both files. */
function shareAService([a, b]: Pairs['recordings']): boolean {
  const services = ({ routes }: Recording): string[] =>
    routes.flatMap(({ transport, src, dst, dstport }: Route) =>
      transport === 'tcp' ? `${src} ${dst} ${dstport}` : [],
    );
  const known = new Set(services(a));
  return services(b).some((service) => known.has(service));
}

/** Finds the anchors, and says whether they prove one session. */
export function findAnchors(pairs: Pairs): Verdict {
  const { recordings, logs } = pairs;
  const isScrubbed = recordings.some((recording) => recording.isScrubbed);
  const ends = recordings.map(endsHashes);
  const pairOn = (key: Key, basis: number): void => {
    // What several flows have in common can still stand once in its own.
    pairs.pairUnique((log, row, side) => {
      const hash = key(log, row, side);
      return hash && blend(hash, ends[side]?.[log.routeOf(row)] as number);
    }, basis);
    pairs.pairUnique(key, basis);
  };
  pairOn(KEYS.numbers, BASIS.numbers);
  if (!isScrubbed) dropLookalikeConnections(pairs);
  pairOn(KEYS.idAndContent, BASIS.idAndContent);
  const isCut = logs.some((log) => log.marks.subarray(0, log.count).some((marks) => marks & MARK.cut));
  if (isScrubbed || isCut) {
    pairOn(KEYS.idAndLength, BASIS.idAndLength);
    if (!isScrubbed)
      pairs.keepOnly(
        (row, partner) => pairs.haveSameContent(row, partner) !== false || pairs.basis[row] !== BASIS.idAndLength,
      );
  }
  const isProved = areConvincing(pairs);
  if (!isProved) pairs.keepOnly(() => false);
  pairOn(KEYS.content, BASIS.content);
  if (isProved) {
    dropStrays(pairs);
    return { isSameSession: true, reason: 'The files hold the same packets, with the same TCP numbers or IP ids.' };
  }

  // Another run of a game repeats its payloads, so they count only where nothing else could speak.
  const areAlike = areConvincing(pairs);
  let idsDisagree = 0;
  pairs.each((row, partner) => {
    const [mine, theirs] = [logs[0].id[row], logs[1].id[partner]];
    idsDisagree += mine && theirs && mine !== theirs ? 1 : -1;
  });
  if (areAlike && idsDisagree < 0 && !shareAService(recordings))
    return {
      isSameSession: true,
      reason: 'The files hold the same payloads at the same pace. They have no TCP numbers or IP ids to confirm it.',
    };
  const reason = areAlike
    ? 'The files have payloads in common, but with other TCP numbers or IP ids, as another run of the game has. A proxy between the two places would look the same.'
    : isScrubbed
      ? 'No packet is known to be in both files. Their payloads were blanked by scrub, and no TCP numbers or IP ids agree; if they are of one session, compare the originals.'
      : "No packet is known to be in both files. If they are of one session, they cover different times, or nothing passed directly between the two machines: then compare each with the server's capture.";
  return { isSameSession: false, reason };
}
