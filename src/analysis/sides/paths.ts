import type { Transport } from '../../core/flow.js';
import { FATE, type Fates, type Traffic } from './fates.js';
import { type TraitKind, traitsOfLost } from './in-common.js';
import type { Leg } from './links.js';
import type { NamedView, Pairing } from './pairing.js';
import { NONE } from './pairs.js';
import { otherSide, type SideIndex } from './recording.js';

export const FILE_LETTERS = ['A', 'B'] as const;
const MOST_LISTED = 1000;
const MOST_PORTS = 32;
/** A capture that drops packets of its own does not drop this share of one path. */
const BEYOND_CAPTURE_DROPS = 0.5;

/** A packet, as the sender's file has it. */
export interface SentPacket {
  readonly frame: number;
  /** Seconds since that file's first packet. */
  readonly time: number;
  readonly srcport: number;
  readonly dstport: number;
  /** Of the payload. */
  readonly length: number;
}

/** One direction between two machines, over one transport, within the time that both files cover. */
export interface Path {
  readonly from: string;
  readonly to: string;
  readonly transport: Transport;
  /** The file at the sender's end. The addresses, ports and frames are those in it. */
  readonly sender: 'A' | 'B';
  readonly source: string;
  readonly destination: string;
  readonly ports: readonly number[];
  /** Whole datagrams, or TCP segments with data, a SYN or a FIN, resends included. */
  readonly sent: number;
  readonly arrived: number;
  /** Null if the receiver's file could lack packets that did arrive. `unknown` then says why. */
  readonly lost: number | null;
  readonly unknown: string | null;
  /** Overtaken by a later packet of their flow. */
  readonly reordered: number;
  /** Null if a file was scrubbed, or no payload is whole in both. */
  readonly changed: number | null;
  /** The median, one way. */
  readonly delay_ms: number | null;
  /** From the 5th percentile of the delay to the 95th. */
  readonly delay_spread_ms: number | null;
  readonly delay_max_ms: number | null;
  readonly in_common: readonly string[];
  /** The kind of each of those. */
  readonly traits: readonly TraitKind[];
  /** The first thousand of each. */
  readonly lost_packets: readonly SentPacket[];
  readonly reordered_frames: readonly number[];
  readonly changed_frames: readonly number[];
}

export const rounded = (value: number, digits: number): number => Number(value.toFixed(digits)) + 0;

/** Undefined for an address that several players share. One who hosts the server may reach it by loopback. */
function playerAt({ summary, nameAt, isAt }: NamedView, address: string): string | undefined {
  const isThere = (at: string | undefined): boolean =>
    at === address || (isAt(address) && at?.startsWith('127.') === true);
  const [name, ...others] = new Set(
    summary.players
      .filter((player) => player.name !== player.address && isThere(player.address))
      .map((player) => player.name),
  );
  return others.length > 0 ? undefined : (name ?? nameAt(address));
}

/** A machine's own file knows it best. Stand-ins differ from file to file, so they are never mixed with other names. */
function nameOf({ views }: Pairing, { routes }: Leg, end: 'src' | 'dst', near: SideIndex): string {
  const plain = [near, otherSide(near)].filter((side) => !views[side].recording.isScrubbed);
  const sides = plain.length > 0 ? plain : ([0] as const);
  const names = sides.map((side) => playerAt(views[side], routes[side][end]));
  return names.find((name) => name !== undefined) ?? routes[sides[0] as SideIndex][end];
}

/** Why the receiver's file could lack packets that did arrive, as words that follow its name. */
export function doubtOf(
  pairing: Pairing,
  fates: Fates,
  { leg, transport, blindness, missing, sent }: Traffic,
): string | undefined {
  if (missing === 0) return undefined;
  const receiver = otherSide(leg.sender);
  if (pairing.clocks.isOneRecording) return 'comes from the same recording as the other file';
  // TCP shows by its resends which segments were lost.
  const drops = transport !== 'tcp' && (pairing.views[receiver].dropsPackets || fates.missedSegments[receiver] > 0);
  return (
    blindness ??
    (drops && missing / sent < BEYOND_CAPTURE_DROPS ? 'dropped packets of its own while capturing' : undefined)
  );
}

export function pathOf(pairing: Pairing, fates: Fates, traffic: Traffic): Path {
  const { pairs } = pairing;
  const { leg, transport, rows } = traffic;
  const [side, other] = [leg.sender, otherSide(leg.sender)];
  const recording = pairs.recordings[side];
  const { log } = recording;
  const [missing, arrived, reordered, changed]: [number[], number[], number[], number[]] = [[], [], [], []];
  const ports = new Set<number>();
  const allDelays = new Float32Array(rows.length);
  let [timed, compared] = [0, 0];
  for (const row of rows) {
    const fate = fates.fates[side][row];
    if (fate === FATE.uncounted) continue;
    if (ports.size < MOST_PORTS) ports.add(recording.route(log.routeOf(row)).dstport);
    (fate === FATE.lost ? missing : arrived).push(row);
    if (fate === FATE.reordered) reordered.push(row);
    const partner = pairs.partnerOf(side, row);
    if (fate === FATE.lost || partner === NONE) continue;
    allDelays[timed++] = 1000 * pairing.delayOf(side, row, partner);
    // The pieces of a segment that was cut anew have other hashes.
    if (pairing.isScrubbed || pairs.partnerOf(other, partner) !== row) continue;
    const isSame = side === 0 ? pairs.haveSameContent(row, partner) : pairs.haveSameContent(partner, row);
    if (isSame !== undefined && log.lengthOf(row) > 0) compared++;
    if (isSame === false) changed.push(row);
  }
  const delays = allDelays.subarray(0, timed).sort();
  const delayAt = (share: number): number => delays[Math.round(share * (timed - 1))] as number;
  const hasDelay = timed > 0 && pairing.clocks.error !== undefined;
  const sent = missing.length + arrived.length;
  const doubt = doubtOf(pairing, fates, traffic);
  const lost = doubt ? [] : missing;
  const traits = traitsOfLost(recording, lost, arrived);
  const framesOf = (some: number[]): number[] => some.slice(0, MOST_LISTED).map((row) => log.frame[row] as number);
  return {
    from: nameOf(pairing, leg, 'src', side),
    to: nameOf(pairing, leg, 'dst', other),
    transport,
    sender: FILE_LETTERS[side],
    source: leg.routes[side].src,
    destination: leg.routes[side].dst,
    ports: [...ports].sort((x, y) => x - y),
    sent,
    arrived: arrived.length,
    lost: doubt ? null : lost.length,
    unknown: doubt ? `${FILE_LETTERS[other]} ${doubt}` : null,
    reordered: reordered.length,
    changed: compared > 0 ? changed.length : null,
    delay_ms: hasDelay ? rounded(Math.max(0, delayAt(0.5)), 2) : null,
    delay_spread_ms: timed > 1 ? rounded(delayAt(0.95) - delayAt(0.05), 2) : null,
    delay_max_ms: hasDelay ? rounded(delayAt(1), 2) : null,
    in_common: traits.map(({ words }) => words),
    traits: traits.map(({ kind }) => kind),
    lost_packets: lost.slice(0, MOST_LISTED).map((row) => {
      const { srcport, dstport } = recording.route(log.routeOf(row));
      const frame = log.frame[row] as number;
      return { frame, time: rounded(log.timeOf(row), 6), srcport, dstport, length: log.lengthOf(row) };
    }),
    reordered_frames: framesOf(reordered),
    changed_frames: framesOf(changed),
  };
}
