import { BoundedMap } from '../core/bounded-map.js';
import { int32At } from '../core/words.js';
import { IpHeader } from './ip.js';
import type { Ends } from './recent-packets.js';

const keyOf = (protocol: number, { source, destination, ports }: Ends): string =>
  `${protocol} ${source} ${destination} ${ports}`;

const reversed = ({ source, destination, ports }: Ends): Ends => ({
  source: destination,
  destination: source,
  ports: (ports << 16) | (ports >>> 16),
});

/** IPv4 flows that a capture holds on both sides of a NAT: the side that is kept, by the side that is set aside. */
export class Translations {
  private readonly kept = new BoundedMap<string, Ends>();
  /** Addresses that were seen only on a side that is set aside. */
  private readonly otherSide = new BoundedMap<number, true>();
  private readonly header = new IpHeader();

  constructor() {
    this.header.packet = Buffer.alloc(12);
    Object.assign(this.header, { bytes: this.header.packet, start: 8, end: 12 });
  }

  get isEmpty(): boolean {
    return this.kept.size === 0;
  }

  keptFor(protocol: number, ends: Ends): Ends | undefined {
    return this.isEmpty ? undefined : this.kept.get(keyOf(protocol, ends));
  }

  isOnOtherSide({ source, destination }: Ends): boolean {
    return this.otherSide.size > 0 && (this.otherSide.get(source) ?? this.otherSide.get(destination) ?? false);
  }

  /** With `isLasting`, later flows of the rewritten address are expected to be seen twice as well. */
  add(protocol: number, setAside: Ends, { source, destination, ports }: Ends, isLasting: boolean): void {
    const kept = { source, destination, ports };
    this.kept.set(keyOf(protocol, setAside), kept);
    this.kept.set(keyOf(protocol, reversed(setAside)), reversed(kept));
    if (!isLasting || this.isOnOtherSide(kept)) return;
    for (const address of [setAside.source, setAside.destination])
      if (address !== source && address !== destination) this.otherSide.set(address, true);
  }

  /** `ip` itself, or a header with only the addresses and ports of the side that is kept. */
  translate(ip: IpHeader): IpHeader {
    if (this.isEmpty || ip.addressSize !== 4 || !ip.ports) return ip;
    const { packet, sourceAt, bytes, start, protocol } = ip;
    const ends = { source: int32At(packet, sourceAt), destination: int32At(packet, sourceAt + 4) };
    const kept = this.keptFor(protocol, { ...ends, ports: int32At(bytes, start) });
    if (!kept) return ip;
    const { header } = this;
    header.protocol = protocol;
    header.packet.writeInt32BE(kept.source, 0);
    header.packet.writeInt32BE(kept.destination, 4);
    header.packet.writeInt32BE(kept.ports, 8);
    return header;
  }
}
