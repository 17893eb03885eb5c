import type { BoundedMap } from '../../../core/bounded-map.js';
import { endpoint, type Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { DissectionContext } from '../../../core/protocol.js';
import type { Framing } from './framings.js';
import type { Body } from './messages.js';

/** An emulator's one UDP socket. */
export interface Peer {
  name?: string | undefined;
  framing?: Framing | undefined;
  /** The packets from which it was learnt. */
  requiredPackets?: readonly number[];
}

/** Game datagrams have no magic number and any port, so emulators' endpoints are learnt from other traffic. */
export class Peers {
  private readonly byEndpoint: BoundedMap<string, Peer>;
  /** When each check or echo was last sent, for its round trip. */
  readonly probes: BoundedMap<string, Frame>;
  /** The framings do not interoperate, so the last one seen is the best guess for a new peer. */
  lastFraming: Framing | undefined = undefined;

  constructor(context: DissectionContext) {
    this.byEndpoint = context.table();
    this.probes = context.table();
  }

  get isEmpty(): boolean {
    return this.byEndpoint.size === 0;
  }

  at(address: string): Peer | undefined {
    return this.byEndpoint.get(address);
  }

  learn(message: Message, address: string, name: string | undefined, framing?: Framing): void {
    const peer = this.byEndpoint.obtain(address, () => ({}));
    if (!peer.requiredPackets || (framing && !peer.framing) || (name && !peer.name))
      peer.requiredPackets = message.requiredPackets;
    peer.name = name || peer.name;
    peer.framing = framing ?? peer.framing;
    this.lastFraming = framing ?? this.lastFraming;
  }

  learnFromServer(message: Message, { details, member, target_npid, target_ip, target_port }: Body): void {
    const announced = [
      ...(details?.members ?? []),
      member ?? {},
      { npid: target_npid, addr: target_ip, port: target_port },
    ];
    for (const { npid, addr, port } of announced) if (addr && port) this.learn(message, endpoint(addr, port), npid);
  }
}
