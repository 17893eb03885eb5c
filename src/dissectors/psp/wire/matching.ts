import { BoundedMap } from '../../../core/bounded-map.js';
import type { Cursor } from '../../../core/cursor.js';
import { type Direction, flowKey } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { DissectionContext, Protocol } from '../../../core/protocol.js';
import { counted } from '../../../core/text.js';
import { previewText } from '../../common/preview.js';
import { Directory } from './directory.js';
import { aemu, type Dialect, fit, headerSize, MATCHING, type MatchingMessage, sony } from './matching-layouts.js';
import { RELAY } from './relay-layouts.js';
import { PDP, type Route } from './route-layouts.js';

const MISFITS_TO_FORGET = 8;
const MOST_GAMES_ON_A_PORT = 64;

interface MatchingPort {
  readonly dialects: Set<Dialect>;
  /** On a busy server, one game's lobby port is another's data port. */
  readonly games: Set<string>;
  misfits: number;
  /** The packets that confirmed it. */
  readonly requiredPackets: readonly number[];
}

/** Keys into `confirmations`, the better first: the same flow, then the same sender. */
const keysOf = (port: number, { flow, src }: Direction): string[] => [`${port} ${flowKey(flow)}`, `${port} ${src}`];

const firstFitting = (fitsAemu: boolean, fitsSony: boolean): Dialect | undefined =>
  fitsAemu ? 'aemu' : fitsSony ? 'sony' : undefined;

/** Games put anything on their ports, so matching is decided for each port, not for each packet. */
export class MatchingPorts {
  private readonly ports = new Map<number, MatchingPort>();
  private readonly directory: Directory;
  /** The packets that first confirmed a port on each flow and for each sender, so that a selection need not keep other players' traffic. */
  private readonly confirmations = new BoundedMap<string, readonly number[]>();

  constructor(context: DissectionContext) {
    this.directory = context.shared(Directory);
  }

  has(port: number): boolean {
    return this.ports.has(port);
  }

  /** Decodes the datagram at the cursor and adds to the message's description. Returns false if it is not matching. */
  decode(message: Message, cursor: Cursor, route: Route, isForced: boolean): boolean {
    const dialect = this.dialectOf(message, cursor, route, isForced);
    if (!dialect) return false;
    const read = message.readLayer<MatchingMessage>(MATCHING, cursor, dialect === 'aemu' ? aemu : sony);
    message.noteTrailingBytes(cursor);
    if (dialect === 'sony') message.remark("this dialect's layout has not been seen on the wire from a PSP");
    message.predicate = ` ${describe(read, this.directory)}`;
    if ('data' in read) previewText(message, read.data);
    return true;
  }

  private dialectOf(
    message: Message,
    { bytes, at, remaining, source }: Cursor,
    route: Route,
    isForced: boolean,
  ): Dialect | undefined {
    // A relay connection whose opening was not captured shows one port only, which then stands for both.
    const { src_port = route.dst_port ?? 0, dst_port = src_port } = route;
    const asAemu = fit('aemu', bytes, at, remaining);
    const asSony = fit('sony', bytes, at, remaining);
    const opening = firstFitting(asAemu === 'opens', asSony === 'opens');
    if (opening && (src_port === dst_port || isForced)) return this.confirm(dst_port, opening, route, message);
    if (opening && !this.ports.has(dst_port) && !this.ports.has(src_port)) {
      route.resembles_matching = true;
      // A finding uses the resemblance, so the opcode and lengths are marked harmless, for `scrub` to keep.
      const end = at + headerSize(opening, bytes[at]);
      if (!message.masksPayloads)
        message.trace(
          route,
          '_matching_header',
          { kind: 'bytes', privacy: 'harmless' },
          source,
          at,
          end,
          bytes.toString('hex', at, end),
        );
    }
    // A router may have rewritten one of the ports.
    const number = this.ports.has(dst_port) ? dst_port : src_port;
    const port = this.ports.get(number);
    if (!port || !this.isSameGame(port, route))
      return isForced ? firstFitting(asAemu !== 'no', asSony !== 'no') : undefined;
    const dialect =
      opening ??
      firstFitting(asAemu !== 'no' && port.dialects.has('aemu'), asSony !== 'no' && port.dialects.has('sony'));
    if (dialect) message.dependOn(this.confirmationOf(number, message.direction) ?? port.requiredPackets);
    port.misfits = dialect ? 0 : port.misfits + 1;
    if (port.misfits === MISFITS_TO_FORGET) this.ports.delete(number);
    return dialect;
  }

  private confirmationOf(number: number, direction: Direction): readonly number[] | undefined {
    if (this.confirmations.size === 0) return undefined;
    return keysOf(number, direction)
      .map((key) => this.confirmations.get(key))
      .find(Boolean);
  }

  private isSameGame(port: MatchingPort, { src_mac, dst_mac }: Route): boolean {
    const sender = this.directory.gameOf(src_mac);
    const receiver = this.directory.gameOf(dst_mac);
    if (port.games.size === 0 || !(sender ?? receiver)) return true;
    return port.games.has(sender ?? '') || port.games.has(receiver ?? '');
  }

  private confirm(number: number, dialect: Dialect, route: Route, { requiredPackets, direction }: Message): Dialect {
    if (requiredPackets.length > 0)
      for (const key of keysOf(number, direction)) this.confirmations.obtain(key, () => requiredPackets);
    const port = this.ports.get(number) ?? { dialects: new Set(), games: new Set(), misfits: 0, requiredPackets };
    this.ports.set(number, port);
    port.dialects.add(dialect);
    port.misfits = 0;
    if (port.games.size >= MOST_GAMES_ON_A_PORT) return dialect;
    for (const game of [this.directory.gameOf(route.src_mac), this.directory.gameOf(route.dst_mac)])
      if (game) port.games.add(game);
    return dialect;
  }
}

function describe(m: MatchingMessage, directory: Directory): string {
  const name = m.type === 'UNKNOWN' ? `opcode ${m.opcode}` : m.type;
  const head = m.dialect === 'sony' ? `${name} (Sony)` : name;
  const names = (macs: readonly string[]): string => macs.map((mac) => directory.label(mac)).join(', ');
  if ('mac' in m) return `${head} of ${directory.label(m.mac)}`;
  if ('members' in m) return `${head}: ${names(m.members)}`;
  if ('siblings' in m && m.siblings.length > 0)
    return `${head} with ${counted(m.siblings.length, 'other client')} (${names(m.siblings)})`;
  return `${head}${'seq' in m ? ` ${m.seq}` : ''}`;
}

export const matching = {
  ...MATCHING,
  title: 'sceNetAdhocMatching',
  holdsSecrets: false,
  carriers: { udp: PDP.key, tcp: RELAY.key },
  layouts: () => [aemu, sony],
  payloadFacts: () => ({ seriesFields: ['type'] }),
  meanings: {
    dialect: "aemu for the plugin and PPSSPP, sony for the firmware's module",
    opcode: 'the kind of packet; the dialects number them differently',
    version: "always 1 in Sony's dialect",
    length: 'aemu: bytes of data; sony: bytes after the header, with or without the trailer',
    data: "the game's own bytes",
    sibling_count: 'other clients in the lobby',
    siblings: "the MACs of the lobby's other clients",
    mac: 'the client that came or went',
    members: "the lobby's MACs, the host's first",
    hello_interval: 'microseconds between HELLOs',
    keepalive_interval: 'microseconds between keep-alives',
    session_id: "the sender's own session",
    seq: 'numbers DATA; a repeat is a retransmission',
    trailer: 'the last 16 bytes of HELLO, JOIN and ACCEPT',
  },
} satisfies Protocol;
