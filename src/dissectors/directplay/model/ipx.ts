import { extended, type Run, type Tables } from '../../../analysis/clock.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import { type Direction, destinationOf, type Flow, type Frame, reverse, sourceOf } from '../../../core/flow.js';
import type { FrameType } from '../../../core/ipx.js';
import type { Message } from '../../../core/message.js';
import { assignedBy } from '../../common/ipx/dosbox.js';
import { IPX } from '../../common/ipx/layouts.js';

/** The attempts from one address to register with DOSBox's IPX server. Each may come from a new port. */
export interface Registration {
  readonly toServer: Direction;
  /** Undefined if the capture has only the answer. */
  requests: Run | undefined;
  /** The client's IPX address, and its UDP endpoint as the server sees it. */
  answer: { readonly frame: Frame; readonly address: string; readonly seenAs: string } | undefined;
  /** The first data between the two, which shows that it was answered. */
  wentOn: Frame | undefined;
}

/** A machine that sends native IPX. */
export interface IpxNode {
  readonly address: string;
  /** What it sent in each frame type. Windows tries several when it starts. */
  readonly frameTypes: Map<FrameType, Run>;
}

interface IpxEvents {
  requested: [client: string, server: string, Frame];
  registered: [client: string, NonNullable<Registration['answer']>];
  /** A node's first packet in a frame type. */
  frameType: [IpxNode, FrameType, Frame];
  /** A payload that no protocol took. */
  gameData: [Direction, Frame];
  /** Nothing more will be learnt of it. */
  registrationEnded: [Registration];
}

const keyOf = (toServer: Direction): string => `${toServer.src} ${destinationOf(toServer)}`;

/** The IPX network under the games: who registered with which server, and who uses which frame type. */
export class IpxModel extends Emitter<IpxEvents> {
  /** By IPX address. */
  readonly nodes: BoundedMap<string, IpxNode>;
  private readonly registrations: BoundedMap<string, Registration>;
  /** The latest frame in which each address was registered, with any server. */
  readonly lastRegistered: BoundedMap<string, Frame>;
  /** Whether some payload was no known protocol's. */
  hasGameData = false;
  private readonly flowsWithData = new WeakSet<Flow>();

  constructor(tables: Tables) {
    super();
    this.nodes = tables.create();
    this.lastRegistered = tables.create();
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
      this.emit('requested', sourceOf(direction), destinationOf(direction), frame);
    } else if (ipx.type === 'REGISTERED') {
      const registration = this.registrationOf(reverse(direction));
      registration.answer = { frame, ...assignedBy(message) };
      this.lastRegistered.set(direction.dst, frame);
      this.emit('registered', destinationOf(direction), registration.answer);
    } else {
      this.noteData(direction, frame);
      this.hasGameData ||= Boolean(ipx.data);
      if (ipx.data) this.emit('gameData', ends, frame);
    }
  }

  private noteData({ flow }: Direction, frame: Frame): void {
    if (this.flowsWithData.has(flow)) return;
    this.flowsWithData.add(flow);
    for (const direction of flow.directions) {
      const registration = this.registrations.get(keyOf(direction));
      if (registration) registration.wentOn ??= frame;
    }
  }

  private registrationOf(toServer: Direction): Registration {
    return this.registrations.obtain(keyOf(toServer), () => ({
      toServer,
      wentOn: undefined,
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
