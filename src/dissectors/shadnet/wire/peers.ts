import type { BoundedMap } from '../../../core/bounded-map.js';
import { type Direction, destinationOf, endpoint, type Frame, sourceOf } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { DissectionContext } from '../../../core/protocol.js';
import type { Leg } from './bbsc/copies.js';
import type { Body, Member } from './body-members.js';
import type { Framing } from './framings.js';

/** An emulator's one UDP socket. */
export interface Peer {
  name: string | undefined;
  framing: Framing | undefined;
  /** The packets from which it was learnt. */
  requiredPackets: readonly number[] | undefined;
  /** Those in which it first gave its name to a relay. */
  relayPackets: readonly number[] | undefined;
}

const newPeer = (): Peer => ({
  name: undefined,
  framing: undefined,
  requiredPackets: undefined,
  relayPackets: undefined,
});

/** The two emulators between which a datagram goes, and the part of its way on which it was captured. */
export interface Ends {
  readonly leg: Leg;
  readonly source: string;
  readonly destination: string;
}

export const directEnds = (direction: Direction): Ends => ({
  leg: 'direct',
  source: sourceOf(direction),
  destination: destinationOf(direction),
});

/** Game datagrams have no magic number and any port, so emulators' endpoints are learnt from other traffic. */
export class Peers {
  private readonly byEndpoint: BoundedMap<string, Peer>;
  /** By name: the endpoint last learnt, and the one from which the player was seen to use a relay. */
  private readonly addresses: BoundedMap<string, string>;
  private readonly relayClients: BoundedMap<string, string>;
  /** When each check or echo was last sent, for its round trip. */
  readonly probes: BoundedMap<string, Frame>;
  /** The framings do not interoperate, so the last one seen is the best guess for a new peer. */
  lastFraming: Framing | undefined = undefined;

  constructor(context: DissectionContext) {
    this.byEndpoint = context.table();
    this.addresses = context.table();
    this.relayClients = context.table();
    this.probes = context.table();
  }

  get isEmpty(): boolean {
    return this.byEndpoint.size === 0;
  }

  at(address: string): Peer | undefined {
    return this.byEndpoint.get(address);
  }

  learn(message: Message, address: string, name: string | undefined, framing?: Framing): Peer {
    const peer = this.byEndpoint.obtain(address, newPeer);
    if (!peer.requiredPackets || (framing && !peer.framing) || (name && !peer.name))
      peer.requiredPackets = message.requiredPackets;
    if (name && name !== peer.name) this.addresses.set(name, address);
    peer.name = name || peer.name;
    peer.framing = framing ?? peer.framing;
    this.lastFraming = framing ?? this.lastFraming;
    return peer;
  }

  learnRelayClient(message: Message, address: string, name: string): void {
    this.learn(message, address, name);
    if (this.relayClients.get(name) === address) return;
    this.relayClients.set(name, address);
    (this.at(address) as Peer).relayPackets = message.ownPackets;
  }

  /** Makes a relay's message depend on the packets that showed who is at an endpoint. */
  dependOn(message: Message, address: string): void {
    const peer = this.at(address);
    message.dependOn(peer?.relayPackets);
    message.dependOn(peer?.requiredPackets);
  }

  /** The endpoint of a player whom a relay names, or words in its place while none is known. */
  addressOf(message: Message, name: string): string {
    const known = [this.relayClients.get(name), this.addresses.get(name)].find(
      (each) => each && this.at(each)?.name === name,
    );
    const address = known ?? `${name || 'a nameless player'} behind the relay`;
    if (known) this.dependOn(message, known);
    else this.learn(message, address, name);
    return address;
  }

  learnFromServer(message: Message, { details, member, target_npid, target_ip, target_port }: Body): void {
    if (details?.members) for (const each of details.members) this.learnAnnounced(message, each);
    if (member) this.learnAnnounced(message, member);
    if (target_ip) this.learnAnnounced(message, { npid: target_npid, addr: target_ip, port: target_port });
  }

  private learnAnnounced(message: Message, { npid, addr, port }: Member): void {
    if (addr && port) this.learn(message, endpoint(addr, port), npid);
  }
}
