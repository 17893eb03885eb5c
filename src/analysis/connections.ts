import type { BoundedMap } from '../core/bounded-map.js';
import { type Direction, destinationOf, type FlowEvent, type Frame, flowKey, reverse } from '../core/flow.js';
import { LIMITS } from '../core/limits.js';
import type { Message } from '../core/message.js';
import { type Clock, extended, type Run } from './clock.js';
import { Emitter } from './emitter.js';

export interface Close {
  readonly by: 'client' | 'server';
  readonly isReset: boolean;
  readonly frame: Frame;
}

/** A TCP or ENet connection to a game's server. */
export class Connection {
  readonly clientIndex: number;
  readonly address: string;
  readonly server: string;
  readonly serverPort: number;
  readonly transport: string;
  /** Who the client is, once a model knows. */
  owner: string | undefined = undefined;
  attempts: Run | undefined = undefined;
  accepted: Frame | undefined = undefined;
  /** The first close, by either end. */
  close: Close | undefined = undefined;
  lastFromClient: Frame | undefined = undefined;
  lastFromServer: Frame | undefined = undefined;
  messages = 0;
  resends: Run | undefined = undefined;
  /** Whether the capture lacks some of its bytes, so that the absence of a message proves nothing. */
  hasGap = false;

  constructor(
    readonly key: number,
    client: Direction,
    public service: string,
    /** Whether its first bytes were captured. */
    readonly isFromStart: boolean,
  ) {
    this.clientIndex = client.index;
    this.address = client.src;
    this.server = destinationOf(client);
    this.serverPort = client.dstport;
    this.transport = client.flow.transport;
  }

  /** Seconds from `frame` until the server closed, if it was the server that did. */
  closedByServerAfter(frame: Frame | undefined): number | undefined {
    return this.close?.by === 'server' && frame ? this.close.frame.time - frame.time : undefined;
  }
}

const SERVICES_BY_PORT = new Map([
  [27312, 'adhocctl'],
  [27313, 'relay'],
  [31313, 'shadnet'],
  [31315, 'summon'],
  [31316, 'bbsc'],
  [2300, 'dplay'],
]);

/** Whether a failed attempt to reach this TCP port is diagnosed. */
export const isServicePort = (port: number): boolean => SERVICES_BY_PORT.has(port);

interface ConnectionEvents {
  /** Its first message. */
  talked: [Connection];
  closed: [Connection, Close];
  /** Nothing more will be learnt of it. */
  ended: [Connection];
}

export class Connections extends Emitter<ConnectionEvents> {
  private readonly byFlow: BoundedMap<number, Connection>;
  /** Servers on other ports, once their traffic has shown them. */
  private readonly services: BoundedMap<string, string>;

  constructor(clock: Clock) {
    super();
    this.byFlow = clock.table((connection) => this.emit('ended', connection), LIMITS.flows);
    this.services = clock.table();
  }

  /** The connection that carried a message, which is counted on it. */
  of({ direction, frame, missing }: Message, service: string, fromClient: boolean): Connection {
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
      this.emit('talked', connection);
    }
    connection[fromClient ? 'lastFromClient' : 'lastFromServer'] = frame;
    connection.hasGap ||= missing > 0;
    return connection;
  }

  event({ kind, direction, frame }: FlowEvent): void {
    const connection = kind === 'connect' ? this.attempt(direction, frame) : this.byFlow.get(flowKey(direction.flow));
    if (!connection) return;
    if (kind === 'accept') connection.accepted = frame;
    else if (kind === 'resend') connection.resends = extended(connection.resends, frame);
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
    const service = SERVICES_BY_PORT.get(direction.dstport) ?? this.services.get(destinationOf(direction));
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
