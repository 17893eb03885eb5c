import { extended, type Run, type Tables } from '../../../analysis/clock.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import { type Direction, destinationOf, type Frame, flowKey, reverse, sourceOf } from '../../../core/flow.js';
import type { FrameType } from '../../../core/ipx.js';
import type { Message } from '../../../core/message.js';
import { assignedBy } from '../../common/ipx/dosbox.js';
import { IPX } from '../../common/ipx/layouts.js';

/** One client's attempts to register with DOSBox's IPX server. The two are UDP endpoints. */
export interface Registration {
  readonly client: string;
  readonly server: string;
  /** Undefined if the capture has only the answer. */
  requests: Run | undefined;
  /** The client's IPX address, and its UDP endpoint as the server sees it. */
  answer: { readonly frame: Frame; readonly address: string; readonly seenAs: string } | undefined;
}

/** A machine that sends native IPX. */
export interface IpxNode {
  readonly address: string;
  /** What it sent in each frame type. Windows tries several when it starts. */
  readonly frameTypes: Map<FrameType, Run>;
}

interface IpxEvents {
  requested: [Registration, Frame];
  registered: [Registration, NonNullable<Registration['answer']>];
  /** A node's first packet in a frame type. */
  frameType: [IpxNode, FrameType, Frame];
  /** A payload that no protocol took. */
  gameData: [Direction, Frame];
  /** Nothing more will be learnt of it. */
  registrationEnded: [Registration];
}

/** The IPX network under the games: who registered with which server, and who uses which frame type. */
export class IpxModel extends Emitter<IpxEvents> {
  /** By IPX address. */
  readonly nodes: BoundedMap<string, IpxNode>;
  private readonly registrations: BoundedMap<number, Registration>;

  constructor(tables: Tables) {
    super();
    this.nodes = tables.create();
    this.registrations = tables.create((registration) => this.emit('registrationEnded', registration));
  }

  message(message: Message): void {
    const ipx = message.fieldsOf(IPX);
    if (!ipx) return;
    const { direction, ends, frame } = message;
    if (ipx.frame_type) this.noteFrameType(ends.src, ipx.frame_type, frame);
    if (ipx.type === 'REGISTER') {
      const registration = this.registrationOf(direction);
      registration.requests = extended(registration.requests, frame);
      this.emit('requested', registration, frame);
    } else if (ipx.type === 'REGISTERED') {
      const registration = this.registrationOf(reverse(direction));
      registration.answer = { frame, ...assignedBy(message) };
      this.emit('registered', registration, registration.answer);
    } else if (ipx.data) this.emit('gameData', ends, frame);
  }

  private registrationOf(toServer: Direction): Registration {
    return this.registrations.obtain(flowKey(toServer.flow), () => ({
      client: sourceOf(toServer),
      server: destinationOf(toServer),
      requests: undefined,
      answer: undefined,
    }));
  }

  private noteFrameType(address: string, type: FrameType, frame: Frame): void {
    const node = this.nodes.obtain(address, () => ({ address, frameTypes: new Map() }));
    const earlier = node.frameTypes.get(type);
    node.frameTypes.set(type, extended(earlier, frame));
    if (!earlier) this.emit('frameType', node, type, frame);
  }
}
