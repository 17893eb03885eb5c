import { type Cursor, Malformed } from '../../../core/cursor.js';
import { destinationOf } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { PayloadFacts } from '../../../core/payload-facts.js';
import {
  type Boundary,
  type DissectionContext,
  NEED_MORE,
  type Protocol,
  type StreamDecoder,
  type Unframed,
} from '../../../core/protocol.js';
import { grouped } from '../../../core/text.js';
import { uint32LeAt } from '../../../core/words.js';
import { ENET } from '../../common/enet/layouts.js';
import { gameData } from '../../common/game-bytes.js';
import { Directory } from './directory.js';
import { openedSockets, type RelaySocket } from './published.js';
import { type Framing, opens, recognise, weigh } from './relay-boundaries.js';
import {
  chunk,
  datagramFromRelay,
  datagramToRelay,
  identity,
  isPdp,
  isPtpPair,
  LARGEST,
  notice,
  OPEN,
  opening,
  RELAY,
  RELAY_PORT,
  SIZE,
} from './relay-layouts.js';
import { Routes } from './route.js';
import { ROUTE_MEANINGS, type Route, routeFields } from './route-layouts.js';

/** One game socket. Only its opening says what the bytes after it mean. */
class RelayDecoder implements StreamDecoder {
  private readonly directory: Directory;
  private readonly routes: Routes;
  /** What each direction sends next; undefined where nothing can be framed. */
  private fromClient: Framing | undefined = 'open';
  private fromRelay: Framing | undefined = undefined;
  private kind: 'pdp' | 'ptp' | 'listen' | 'unknown' | undefined = undefined;
  /** Undefined if the opening was not captured. */
  private socket: RelaySocket | undefined = undefined;

  constructor(context: DissectionContext) {
    this.directory = context.shared(Directory);
    this.routes = context.shared(Routes);
  }

  measure(bytes: Buffer, at: number, end: number, fromClient: boolean): number | Unframed {
    const framing = fromClient ? this.fromClient : this.fromRelay;
    if (framing === undefined) return { shown: 0 };
    if (framing === 'open' || framing === 'notice') return SIZE[framing];
    const header = framing === 'pdp' ? SIZE.pdpHeader : SIZE.ptpHeader;
    if (end - at < header) return NEED_MORE;
    const length = uint32LeAt(bytes, at + header - 4);
    return length > (framing === 'pdp' ? LARGEST.pdp : LARGEST.ptp) ? { shown: header } : header + length;
  }

  allows({ framing }: Boundary, fromClient: boolean): boolean {
    if (this.kind === undefined) return true;
    if (framing === 'notice') return this.kind === 'listen' || (this.kind === 'ptp' && this.fromRelay === 'notice');
    return framing === this.kind || (this.kind === 'listen' && !this.socket && framing === 'ptp' && !fromClient);
  }

  resume({ framing }: Boundary, fromClient: boolean): void {
    const found = framing as Framing;
    if (fromClient) this.fromClient = found;
    else this.fromRelay = found;
    if (found === 'pdp' || found === 'ptp') this.kind = found;
  }

  decode(message: Message, cursor: Cursor, fromClient: boolean): void {
    const framing = fromClient ? this.fromClient : this.fromRelay;
    if (framing === 'open') this.open(message, cursor);
    else if (framing === 'notice') this.notice(message, cursor);
    else if (framing === 'pdp') this.decodeWhole(message, cursor, fromClient);
    else this.routes.stream(message, cursor, this.dataHeader(message, cursor, 'ptp', fromClient));
  }

  decodeWhole(message: Message, cursor: Cursor, fromClient: boolean): void {
    this.routes.datagram(message, cursor, this.dataHeader(message, cursor, 'pdp', fromClient));
  }

  private dataHeader(message: Message, cursor: Cursor, framing: 'pdp' | 'ptp', fromClient: boolean): Route {
    message.begin(RELAY, {
      type: framing === 'pdp' ? 'PDP_DATA' : 'PTP_DATA',
      direction: fromClient ? 'c2s' : 's2c',
    });
    const header = framing === 'ptp' ? chunk : fromClient ? datagramToRelay : datagramFromRelay;
    const read: Route & { length: number } = message.read(cursor, header);
    this.complete(read, fromClient);
    checkLength(read.length, cursor, framing === 'pdp' ? LARGEST.pdp : LARGEST.ptp);
    return read;
  }

  /** `src` is always the player who sent, so a datagram reads the same on its way in and out. */
  private complete(route: Route, fromClient: boolean): void {
    if (!this.socket) return;
    const {
      identity: { mac },
      port,
      peerMac,
      peerPort,
    } = this.socket;
    const srcMac = fromClient ? mac : peerMac;
    const dstMac = fromClient ? peerMac : mac;
    if (srcMac && route.src_mac === undefined) {
      route.src_mac = srcMac;
      route.src_port = fromClient ? port : peerPort;
    }
    if (dstMac && route.dst_mac === undefined) {
      route.dst_mac = dstMac;
      route.dst_port = fromClient ? peerPort : port;
    }
  }

  private open(message: Message, cursor: Cursor): void {
    message.begin(RELAY, { type: 'OPEN', direction: 'c2s' });
    this.fromClient = undefined;
    const read = message.read(cursor, opening);
    const { open_type, src_mac, src_port, dst_mac, dst_port } = read;
    this.socket = {
      type: open_type,
      identity: this.directory.meet(src_mac),
      port: src_port,
      peerMac: dst_mac,
      peerPort: dst_port,
    };
    openedSockets.set(message, this.socket);
    this.kind = isPdp(open_type)
      ? 'pdp'
      : isPtpPair(open_type)
        ? 'ptp'
        : open_type === OPEN.PTP_LISTEN
          ? 'listen'
          : 'unknown';
    if (this.kind === 'pdp' || this.kind === 'ptp') this.fromClient = this.kind;
    this.fromRelay = this.kind === 'unknown' ? undefined : isPdp(open_type) ? 'pdp' : 'notice';
    const relay = destinationOf(message.direction);
    // On another port, a PTP connect or accept is recognised only once the relay is known.
    if (this.kind === 'ptp' && message.direction.dstport !== RELAY_PORT)
      message.dependOn(this.directory.packetsShowingRelay(relay, src_mac));
    message.anchorFlow();
    this.directory.addRelay(relay, src_mac, message.requiredPackets);
    const ends = this.routes.describe(read);
    const owner = this.directory.label(src_mac);
    if (this.kind === 'pdp')
      message.info = `${owner} opens ${open_type === OPEN.PDP ? '' : 'unreliable '}PDP port ${src_port}`;
    else if (this.kind === 'listen') message.info = `${owner} listens on PTP port ${src_port}`;
    else if (this.kind === 'ptp')
      message.describe(ends, ` PTP ${open_type === OPEN.PTP_CONNECT ? 'connect' : 'accept'}`);
    else {
      message.info = `${owner} opens port ${src_port} with unknown type ${open_type}`;
      message.addExpert(
        RELAY.experts.unknown_open_type,
        `type ${open_type} does not exist, so the relay closes the connection`,
        'open_type',
      );
    }
  }

  private notice(message: Message, cursor: Cursor): void {
    const isEstablished = this.kind === 'ptp';
    message.begin(RELAY, { type: isEstablished ? 'PTP_ESTABLISHED' : 'PTP_REQUEST', direction: 's2c' });
    this.kind ??= 'listen';
    if (isEstablished) {
      this.fromRelay = 'ptp';
      message.anchorFlow();
    }
    const read = message.read(cursor, notice);
    this.complete(read, false);
    message.describe(this.routes.describe(read), ` PTP ${isEstablished ? 'established' : 'request'}`);
  }
}

function checkLength(length: number, cursor: Cursor, largest: number): void {
  if (length > largest)
    throw new Malformed(`a length of ${grouped(length)} is over the relay's limit of ${grouped(largest)}`);
  if (length !== cursor.remaining)
    throw new Malformed(`the length says ${length}, but ${cursor.remaining} bytes follow`);
}

function payloadFacts(message: Message): PayloadFacts {
  const { type, direction, src_mac, dst_mac, src_port, dst_port } = message.partOf(RELAY) ?? {};
  return {
    seriesFields: type === 'PDP_DATA' ? ['dst_port', 'src_port'] : ['type'],
    senderMac: src_mac,
    receiverMac: dst_mac,
    senderPort: src_port,
    receiverPort: dst_port,
    socket: type,
    isStream: type === 'PTP_DATA',
    hop: direction === 'c2s' ? 'to server' : 'from server',
  };
}

export const relay = {
  ...RELAY,
  title: 'aemu_postoffice relay',
  holdsSecrets: false,
  carriers: { udp: ENET.key },
  layouts: () => [identity, opening, datagramToRelay, routeFields, gameData],
  meanings: {
    ...ROUTE_MEANINGS,
    direction: 'c2s from a player, s2c from the relay',
    open_type: 'what the connection is for',
  },
  payloadFacts,
  stream: {
    ports: [RELAY_PORT],
    speaksFirst: 'client',
    opens,
    recognise,
    weigh,
    connect: (_, context): StreamDecoder => new RelayDecoder(context),
  },
} satisfies Protocol;
