import { BoundedMap } from '../../core/bounded-map.js';
import { type IpHeader, TCP } from '../../net/ip.js';
import { FIN, RST, SYN } from '../../net/tcp.js';
import type { GamePacket } from '../game-packets/game-packets.js';

const MOST_RUNS = 64;

/** What has been written of one direction. */
class Written {
  /** Whether its latest payload was written. True until it has one. */
  hasLatest = true;
  /** Of its latest chosen packet. */
  decodedAt: number | undefined;
  /** The latest runs of TCP sequence numbers. */
  private readonly runs: { start: number; length: number }[] = [];

  add(start: number, length: number): void {
    const last = this.runs.at(-1);
    if (last && (start - last.start) >>> 0 === last.length) last.length += length;
    else if (!this.covers(start, length) && this.runs.push({ start, length }) > MOST_RUNS) this.runs.shift();
  }

  covers(start: number, length: number): boolean {
    return this.runs.some((run) => ((start - run.start) >>> 0) + length <= run.length);
  }
}

/**
 * Under a filter, picks what goes with the chosen packets of a flow: its opening and closing, errors,
 * and the acknowledgements, resends and duplicates of those packets.
 */
export class ControlPackets {
  private readonly directions = new BoundedMap<number, Written>();

  /** Takes each packet of a chosen flow in turn, and returns whether to write it. */
  keeps(ip: IpHeader, { role, indexed }: GamePacket, isChosen: boolean): boolean {
    const { flow = 0, directionIndex, length, decodedAt } = indexed;
    if (role === 'error') return true;
    const [own, other] = [directionIndex, 1 - directionIndex].map((index) =>
      this.directions.obtain(2 * flow + index, () => new Written()),
    ) as [Written, Written];
    if (isChosen) own.decodedAt = decodedAt;
    // Only a duplicate or a repeated fragment is decoded at the same frame as a chosen packet.
    if (role === 'ipx' || ip.protocol !== TCP || ip.isFragment)
      return isChosen || (decodedAt !== undefined && decodedAt === own.decodedAt);
    const sequenceNumber = ip.bytes.readUInt32BE(ip.start + 4);
    const opensOrCloses = (ip.bytes.readUInt8(ip.start + 13) & (SYN | FIN | RST)) !== 0;
    if (!length) return isChosen || opensOrCloses || other.hasLatest;
    own.hasLatest = isChosen || opensOrCloses || own.covers(sequenceNumber, length);
    if (own.hasLatest) own.add(sequenceNumber, length);
    return own.hasLatest;
  }
}
