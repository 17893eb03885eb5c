import type { PcapngWriter } from '../../../capture/pcapng-writer.js';
import { BoundedMap } from '../../../core/bounded-map.js';
import { LIMITS } from '../../../core/limits.js';
import type { Packet } from '../../../core/packet.js';
import { int32At, uint16At } from '../../../core/words.js';
import { DESTINATION_OPTIONS, type IpHeader, TCP, UDP, UDP_HEADER } from '../../../net/ip.js';
import { ETHERNET, type LinkHeader } from '../../../net/link.js';
import type { GamePacket, GamePackets } from '../../game-packets/game-packets.js';
import type { IndexedPacket, Reassembled } from '../../game-packets/packet-index.js';
import { placeholderOf } from '../../game-packets/placeholders.js';
import { BLANK, copyBytes } from '../bytes.js';
import type { Identities } from '../identities/identities.js';
import { type AddressPair, FrameBuilder } from './frame-builder.js';
import { LookupScrubber } from './lookups.js';
import type { Patches } from './patches.js';

/** As many as the search for duplicates tells apart. */
const MOST_INTERFACES = 256;
/** Enough to tell which undecodable protocol a flow speaks, and too few to hold anything of the user's. */
const SAMPLE_BYTES = 16;

/** Makes the payload that starts `at` all zeros, but for what names the tunnel. */
function showTunnel({ bytes, length }: FrameBuilder, at: number, { tunnelParts = [] }: GamePacket): void {
  const payload = bytes.subarray(at, length).fill(0);
  for (const part of tunnelParts) part.bytes.copy(payload, part.at);
}

/** `obtain` would make a closure for each of a packet's four look-ups. */
function remember<K>(standIns: BoundedMap<K, Buffer>, original: K, standIn: Buffer): Buffer {
  standIns.set(original, standIn);
  return standIn;
}

/** Writes every packet again: a game's with stand-ins, and any other as a placeholder, so that frame numbers stay. */
export class PacketScrubber {
  readonly counts = { gamePackets: 0, unclaimedPackets: 0, otherPackets: 0, unexplainedBytes: 0 };
  private readonly builder = new FrameBuilder();
  private readonly lookups: LookupScrubber;
  private written = 0;
  private readonly interfaces = new Map<number, number>();
  /** Stand-ins by the originals' bytes, since each packet needs four. */
  private readonly addresses = new BoundedMap<number | string, Buffer>();
  private readonly macs = new BoundedMap<number, Buffer>();
  /** By the frame that completed them, so that all the fragments of one agree. */
  private readonly datagrams = new BoundedMap<number, Buffer>(undefined, LIMITS.fragmentedDatagrams / 4);

  constructor(
    private readonly game: GamePackets,
    private readonly identities: Identities,
    private readonly patches: Patches,
  ) {
    this.lookups = new LookupScrubber(identities);
  }

  write(packet: Packet, writer: PcapngWriter): void {
    // Wireshark also numbers a pcapng file's custom blocks.
    while (++this.written < packet.number) {
      this.counts.otherPackets++;
      writer.packet(placeholderOf(packet));
    }
    writer.packet(this.scrubbed(packet));
  }

  learnMacs(link: LinkHeader, bytes: Buffer): void {
    this.macsOf(link, bytes);
  }

  private scrubbed(packet: Packet): Packet {
    const { game, builder, counts } = this;
    const { link, ip } = game;
    const found = game.classify(packet);
    if (!found || found.role === 'unreadable') {
      counts.otherPackets++;
      return found
        ? placeholderOf(packet, link.type)
        : (game.placeholders.for(packet) ?? game.placeholders.empty(packet));
    }
    const { role } = found;
    if (role === 'unclaimed') counts.unclaimedPackets++;
    else counts.gamePackets++;
    builder.ethernet(this.macsOf(link, packet.bytes), link.type);
    let missing = 0;
    if (role === 'address lookup') builder.append(this.lookups.arp(link, packet.bytes));
    else if (role === 'name lookup') this.appendNameLookup(ip);
    else if (role === 'ipx') missing = this.appendIpx(link, packet.bytes, found.indexed);
    else if (role === 'error')
      builder.icmpError(ip, game.icmp, this.addressesOf(ip), this.addressesOf(game.icmp.quoted));
    else {
      if (role === 'tunnel' && found.indexed.flow === undefined) this.appendIpTunnel(ip, found);
      else if (ip.isFragment) this.appendFragment(ip, found);
      else this.appendWhole(ip, found);
      if (packet.originalLength > packet.bytes.length) missing = ip.missing;
    }
    return {
      number: packet.number,
      seconds: packet.seconds,
      nanoseconds: packet.nanoseconds,
      linkType: ETHERNET,
      interfaceId: this.interfaceOf(packet),
      bytes: builder.frame,
      originalLength: builder.length + missing,
    };
  }

  private appendWhole(ip: IpHeader, found: GamePacket): void {
    const { role, indexed } = found;
    const { builder } = this;
    const { bytes, start, end, protocol, transportHeaderSize } = ip;
    const { length, decodedAt = 0 } = indexed;
    const addresses = this.addressesOf(ip);
    // With no id, two datagrams whose payloads are blanked would pass for one that was recorded twice.
    const id = ip.id === 0 && protocol === UDP ? 1 + (decodedAt % 0xffff) : ip.id;
    builder.ipHeader(ip, addresses, transportHeaderSize + length, id);
    const headerAt = builder.transportHeader(protocol, bytes, start, end);
    const from = start + transportHeaderSize;
    const size = Math.max(0, Math.min(length, end - from));
    const at = builder.pad(size, BLANK);
    if (role === 'sample') {
      // The rest counts up, so that it still looks as varied as a cipher's output.
      for (let index = 0; index < size; index++) builder.bytes[at + index] = index;
      copyBytes(bytes, from, from + Math.min(size, SAMPLE_BYTES), builder.bytes, at);
    } else if (role === 'tunnel') showTunnel(builder, at, found);
    else if (role === 'traffic') this.patch(builder, at, indexed, protocol);
    builder.sealTransport(headerAt, protocol, addresses, length - size);
  }

  /** Returns how many of its bytes the capture lacks. */
  private appendIpx({ frameType, start }: LinkHeader, frame: Buffer, indexed: IndexedPacket): number {
    const { builder } = this;
    const size = Math.min(indexed.length, frame.length - start);
    builder.ipxFraming(frameType, indexed.length);
    this.patch(builder, builder.pad(size, BLANK), indexed, UDP);
    return indexed.length - size;
  }

  private appendIpTunnel(ip: IpHeader, found: GamePacket): void {
    const { builder } = this;
    const size = ip.end - ip.start;
    builder.ipHeader(ip, this.addressesOf(ip), size + ip.missing);
    showTunnel(builder, builder.pad(size), found);
  }

  private appendFragment(ip: IpHeader, found: GamePacket): void {
    const { builder } = this;
    const { reassembled, decodedAt = 0 } = found.indexed;
    const [addresses, size] = [this.addressesOf(ip), ip.end - ip.start];
    builder.ipHeader(ip, addresses, size + ip.missing, ip.id, reassembled?.start ? DESTINATION_OPTIONS : ip.protocol);
    if (reassembled) {
      const datagram = this.datagrams.obtain(decodedAt, () => this.datagramOf(found, reassembled, addresses));
      builder.append(datagram.subarray(ip.fragmentOffset), size);
    } else builder.blankTransport(ip, addresses);
  }

  /** What the fragments are cut from. IPv6 options in front of the transport become padding. */
  private datagramOf(found: GamePacket, { protocol, start, header }: Reassembled, addresses: AddressPair): Buffer {
    const builder = new FrameBuilder();
    builder.append(Buffer.of(protocol, start / 8 - 1), start);
    builder.transportHeader(protocol, header, 0, header.length);
    const at = builder.pad(found.indexed.length, BLANK);
    if (found.role === 'tunnel') showTunnel(builder, at, found);
    else this.patch(builder, at, found.indexed, protocol);
    builder.sealTransport(start, protocol, addresses);
    return builder.frame;
  }

  private appendNameLookup(ip: IpHeader): void {
    const { builder } = this;
    const [addresses, payload] = [this.addressesOf(ip), this.lookups.dns(ip)];
    builder.ipHeader(ip, addresses, UDP_HEADER + payload.length);
    const headerAt = builder.transportHeader(UDP, ip.bytes, ip.start, ip.end);
    builder.append(payload);
    builder.sealTransport(headerAt, UDP, addresses);
  }

  /** Overwrites the blank payload that starts `at` with what the scrubbed messages supply. */
  private patch({ bytes, length }: FrameBuilder, at: number, indexed: IndexedPacket, protocol: number): void {
    this.counts.unexplainedBytes += this.patches.apply(indexed, protocol === TCP, bytes, at, length);
  }

  /** A packet that was recorded twice is told from one that was sent twice by where each was seen, so that stays. */
  private interfaceOf({ interfaceId }: Packet): number {
    const { interfaces } = this;
    const key = (this.game.link.vantage << 8) ^ interfaceId;
    return (
      interfaces.get(key) ?? (interfaces.size < MOST_INTERFACES ? interfaces.set(key, interfaces.size).size - 1 : 0)
    );
  }

  /** Undefined unless the link has both. */
  private macsOf({ macs, macCount }: LinkHeader, bytes: Buffer): AddressPair | undefined {
    if (macCount < 2) return undefined;
    return { destination: this.macAt(bytes, macs[0] as number), source: this.macAt(bytes, macs[1] as number) };
  }

  private macAt(bytes: Buffer, at: number): Buffer {
    const key = int32At(bytes, at) * 0x10000 + uint16At(bytes, at + 4);
    return this.macs.get(key) ?? remember(this.macs, key, this.identities.macBytes(bytes, at));
  }

  private addressesOf(ip: IpHeader): AddressPair {
    const { addresses, identities } = this;
    const source = ip.addressKey(ip.sourceAt);
    const destination = ip.addressKey(ip.sourceAt + ip.addressSize);
    return {
      source: addresses.get(source) ?? remember(addresses, source, identities.addressBytes(ip.source)),
      destination:
        addresses.get(destination) ?? remember(addresses, destination, identities.addressBytes(ip.destination)),
    };
  }
}
