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

/**
 * `numbers`: TCP numbers or IP ids prove one session. `payloads`: only the payloads and their pace speak for it.
 * `lookalike`: the payloads agree, and something else does not.
 */
export type Proof = 'numbers' | 'payloads' | 'lookalike' | 'none';

const endsHashes = ({ routes }: Recording): Int32Array =>
  Int32Array.from(routes, ({ src, dst, srcport, dstport }) =>
    Buffer.from(`${src} ${dst} ${srcport} ${dstport}`).reduce(blend, 1),
  );

/** Returns the share of the pairs that agree with their neighbours about the clocks, and drops the others. */
function dropStrays(pairs: Pairs): number {
  const all = new Float32Array(pairs.spareColumn(0).buffer);
  let [count, at, kept] = [0, 0, 0];
  pairs.each((row) => {
    all[count++] = pairs.gapOf(row);
  });
  const usual = Array.from({ length: Math.ceil(count / NEIGHBOURS) }, (_, block) => {
    const end = Math.min(count, (block + 1) * NEIGHBOURS);
    return median(all.subarray(Math.max(0, end - NEIGHBOURS), end));
  });
  const isNear = (block: number): boolean =>
    Math.abs((all[at] as number) - (usual[block] ?? Number.NaN)) <= STRAY_SECONDS;
  pairs.keepOnly(() => {
    const block = Math.floor(at / NEIGHBOURS);
    // Where a clock was set, a pair agrees only with those on its own side of the step.
    const agrees = isNear(block) || isNear(block - 1) || isNear(block + 1);
    at++;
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

/** Whether the payloads that stand once in each file have other IP ids there. Any equal ids are then chance. */
function doIdsDisagree(pairs: Pairs): boolean {
  const [a, b] = pairs.logs;
  let [same, different] = [0, 0];
  pairs.pairUnique(KEYS.content, BASIS.content);
  pairs.each((row, partner) => {
    if (a.idOf(row) === 0 || b.idOf(partner) === 0) return;
    if (a.idOf(row) === b.idOf(partner)) same++;
    else different++;
  });
  pairs.keepOnly(() => false);
  return different >= ENOUGH.kinds && same < Math.min(ENOUGH.datagrams, different / 2);
}

/** Whether the pairs have other addresses in the two files. */
function crossNat(pairs: Pairs): boolean {
  const [a, b] = pairs.recordings;
  let balance = 0;
  pairs.each((row, partner) => {
    const [mine, theirs] = [a.route(a.log.routeOf(row)), b.route(b.log.routeOf(partner))];
    balance += mine.src === theirs.src && mine.dst === theirs.dst ? -1 : 1;
  });
  return balance > 0;
}

function proofOf(pairs: Pairs): Proof {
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
  const idsDisagree = !isScrubbed && doIdsDisagree(pairs);
  if (idsDisagree) pairs.trustsIds = false;
  pairOn(KEYS.numbers, BASIS.numbers);
  if (!isScrubbed) dropLookalikeConnections(pairs);
  if (pairs.trustsIds) pairOn(KEYS.idAndContent, BASIS.idAndContent);
  if (pairs.trustsIds && (isScrubbed || logs.some((log) => log.hasCutPackets))) {
    pairOn(KEYS.idAndLength, BASIS.idAndLength);
    pairs.keepOnly(
      (row, partner) =>
        isScrubbed || pairs.basis[row] !== BASIS.idAndLength || pairs.haveSameContent(row, partner) !== false,
    );
  }
  if (areConvincing(pairs)) {
    if (!isScrubbed) pairOn(KEYS.content, BASIS.content);
    dropStrays(pairs);
    return 'numbers';
  }
  pairs.keepOnly(() => false);
  if (isScrubbed) return 'none';
  pairOn(KEYS.content, BASIS.content);
  if (!areConvincing(pairs)) return 'none';
  // Another run of a game repeats its payloads. Only a NAT would explain other ids, and nothing other connections.
  return (idsDisagree && !crossNat(pairs)) || shareAService(recordings) ? 'lookalike' : 'payloads';
}

/** Finds the anchors, and says what they prove. */
export function findAnchors(pairs: Pairs): { readonly proof: Proof; readonly isSameSession: boolean } {
  const proof = proofOf(pairs);
  return { proof, isSameSession: proof === 'numbers' || proof === 'payloads' };
}
