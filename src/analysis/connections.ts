import type { BoundedMap } from '../core/bounded-map.js';
import {
  type Direction,
  destinationOf,
  type Flow,
  type FlowEvent,
  type Frame,
  flowKey,
  type IcmpError,
  reverse,
} from '../core/flow.js';
import { LIMITS } from '../core/limits.js';
import type { Message } from '../core/message.js';
import { extended, type Run, type Tables } from './clock.js';
import { Emitter } from './emitter.js';
import type { Who } from './people.js';
import type { Step } from './steps.js';

/** No sender resends this soon after a message: the capture has doubled a packet, or swapped two. */
const ECHO_SECONDS = 0.001;

export interface Close {
  readonly by: 'client' | 'server';
  readonly isReset: boolean;
  readonly frame: Frame;
}

/** Something that players connect to. */
export interface Service {
  /** As it stands in a sentence, such as "the relay". */
  readonly title: string;
  /** Its usual port, where a failed attempt is noticed. */
  readonly port?: number;
  /** A connection lasts as long as a `login`, a game's `socket` or a few `request`s; or it goes to a `peer`'s machine. */
  readonly use: 'login' | 'socket' | 'request' | 'peer';
  /** The step of its family that connecting to it is. Without one, a failed attempt fails no step. */
  readonly step?: string;
  /** The setting that holds its address, as it stands on the screen. */
  readonly setting?: string;
}

interface ServiceOwner {
  readonly key: string;
  readonly services: readonly Service[];
}

/** The ports at which a failed attempt to connect is diagnosed. */
export const servicePortsOf = (families: readonly ServiceOwner[]): number[] =>
  families.flatMap(({ services }) => services.flatMap(({ port }) => port ?? []));

/** A TCP or ENet connection to a game's server. */
export class Connection {
  readonly clientIndex: number;
  readonly address: string;
  readonly server: string;
  readonly serverAddress: string;
  readonly serverPort: number;
  readonly transport: string;
  /** Who the client is, once a model knows. */
  owner: Who | undefined = undefined;
  attempts: Run | undefined = undefined;
  accepted: Frame | undefined = undefined;
  /** An ICMP error about its attempts. */
  undelivered: { readonly error: IcmpError; readonly frame: Frame } | undefined = undefined;
  /** The first close, by either end. */
  close: Close | undefined = undefined;
  lastFromClient: Frame | undefined = undefined;
  lastFromServer: Frame | undefined = undefined;
  messages = 0;
  resends: Run | undefined = undefined;
  /** Whether the capture lacks some of its bytes, so that the absence of a message proves nothing. */
  hasGap = false;
  /** A sentence on what served in its place, so that failing to connect was no fault. */
  fallback: string | undefined = undefined;

  constructor(
    readonly key: number,
    readonly client: Direction,
    public service: Service,
    /** Whether its first bytes were captured. */
    readonly isFromStart: boolean,
  ) {
    this.clientIndex = client.index;
    this.address = client.src;
    this.server = destinationOf(client);
    this.serverAddress = client.dst;
    this.serverPort = client.dstport;
    this.transport = client.flow.transport;
  }

  resend({ index }: Direction, frame: Frame): void {
    const last = index === this.clientIndex ? this.lastFromClient : this.lastFromServer;
    const isEcho = last !== undefined && last.number < frame.number && frame.time - last.time < ECHO_SECONDS;
    if (!isEcho) this.resends = extended(this.resends, frame);
  }

  /** Seconds from `frame` until the server closed, if it was the server that did. */
  closedByServerAfter(frame: Frame | undefined): number | undefined {
    return this.close?.by === 'server' && frame ? this.close.frame.time - frame.time : undefined;
  }
}

/** All the attempts from one address to one server that failed in one way. Its family may change how they are told. */
export interface FailedAttempts {
  /** The first of them. */
  readonly connection: Connection;
  readonly kind: 'refused' | 'unanswered';
  /** Refused connections, or unanswered SYNs. */
  readonly tries: Run;
  /** The first refusal or ICMP error. */
  readonly answer: Frame | undefined;
  /** Where the same address reached the same service after the last try. */
  readonly gotThrough: Frame | undefined;
  who: Who;
  /** Steps that it fails, in place of the service's own. */
  readonly fails: Step[];
  /** Set by a family that raises a finding of its own, or knows that it is no fault. */
  isExplained: boolean;
  advice?: string;
}

interface ConnectionEvents {
  /** Its first message. */
  talked: [Connection];
  closed: [Connection, Close];
  /** Nothing more will be learnt of it. */
  ended: [Connection];
  /** Once its connections have ended, and before the finding is raised. */
  failed: [FailedAttempts];
}

export class Connections extends Emitter<ConnectionEvents> {
  private readonly byFlow: BoundedMap<number, Connection>;
  /** Servers on other ports, once their traffic has shown them. */
  private readonly services: BoundedMap<string, Service>;
  /** Addresses that game messages came from or went to, each with its family. */
  private readonly machines: BoundedMap<string, true>;
  private readonly metFlows = new WeakSet<Flow>();

  /** Who last logged in from each address. */
  readonly names: BoundedMap<string, string>;
  private readonly byPort = new Map<number | undefined, Service>();
  readonly familyOf = new Map<Service, string>();

  constructor(tables: Tables, families: readonly ServiceOwner[]) {
    super();
    for (const { key, services } of families) {
      for (const service of services) {
        this.byPort.set(service.port, service);
        this.familyOf.set(service, key);
      }
    }
    this.names = tables.create();
    this.byFlow = tables.create((connection) => this.emit('ended', connection), LIMITS.flows);
    this.services = tables.create();
    this.machines = tables.create();
  }

  fail(attempts: FailedAttempts): void {
    this.emit('failed', attempts);
  }

  meet({ direction: { flow, src, dst } }: Message, family: string | undefined): void {
    if (this.metFlows.has(flow)) return;
    this.metFlows.add(flow);
    for (const address of [src, dst]) this.machines.set(`${family} ${address}`, true);
  }

  /** Whether more than its port shows a connection to be a game's: its own messages, or others of one of its machines. */
  isGames({ messages, service, address, serverAddress, transport }: Connection): boolean {
    return (
      messages > 0 || transport === 'udp' || this.isKnown(address, service) || this.isKnown(serverAddress, service)
    );
  }

  /** Whether a message of the service's family came from this address or went to it. */
  isKnown(address: string, service: Service): boolean {
    return this.machines.get(`${this.familyOf.get(service)} ${address}`) === true;
  }

  get hasMessages(): boolean {
    return this.machines.size > 0;
  }

  find({ flow }: Direction): Connection | undefined {
    return this.byFlow.get(flowKey(flow));
  }

  /** The connection that carried a message, which is counted on it. */
  of(message: Message, service: Service, fromClient: boolean): Connection {
    const { direction, frame, missing } = message;
    const key = flowKey(direction.flow);
    let connection = this.byFlow.get(key);
    if (!connection) {
      connection = new Connection(
        key,
        fromClient ? direction : reverse(direction),
        service,
        direction.flow.opener !== undefined,
      );
      this.byFlow.set(key, connection);
    }
    if (connection.messages++ === 0) {
      connection.service = service;
      this.services.set(connection.server, service);
      this.meet(message, this.familyOf.get(service));
      this.emit('talked', connection);
    }
    connection[fromClient ? 'lastFromClient' : 'lastFromServer'] = frame;
    connection.hasGap ||= missing > 0;
    return connection;
  }

  event({ kind, direction, frame, error }: FlowEvent): void {
    const connection = kind === 'connect' ? this.attempt(direction, frame) : this.byFlow.get(flowKey(direction.flow));
    if (!connection) return;
    if (kind === 'accept') connection.accepted = frame;
    else if (kind === 'resend') connection.resend(direction, frame);
    else if (error && error.reason !== 'too_big' && direction.index === connection.clientIndex)
      connection.undelivered ??= { error, frame };
    else if (kind === 'gap') connection.hasGap = true;
    else if ((kind === 'close' || kind === 'reset') && !connection.close) {
      connection.close = {
        by: direction.index === connection.clientIndex ? 'client' : 'server',
        isReset: kind === 'reset',
        frame,
      };
      this.emit('closed', connection, connection.close);
    }
  }

  private attempt(direction: Direction, frame: Frame): Connection | undefined {
    const service = this.byPort.get(direction.dstport) ?? this.services.get(destinationOf(direction));
    if (!service) return undefined;
    const key = flowKey(direction.flow);
    let connection = this.byFlow.get(key);
    // ENet can connect again on the same flow.
    if (!connection || connection.accepted) {
      if (connection) this.emit('ended', connection);
      connection = new Connection(key, direction, service, true);
      this.byFlow.set(key, connection);
    }
    connection.attempts = extended(connection.attempts, frame);
    return connection;
  }
}
