import type { Cursor } from '../../../core/cursor.js';
import type { Direction, Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { DissectionContext, Protocol, StreamDecoder, Unframed } from '../../../core/protocol.js';
import { record } from '../../../schema/layout.js';
import { bytes, remaining } from '../../../schema/scalars.js';
import { unknown } from '../../../schema/traits.js';
import { ENET } from '../../common/enet/layouts.js';
import { opens, recognise, weigh } from './adhocctl-boundaries.js';
import {
  ADHOCCTL,
  ADHOCCTL_PORT,
  type AdhocctlMessage,
  type Announcement,
  isRelayId,
  type Request,
  toClient,
  toServer,
} from './adhocctl-layouts.js';
import { Directory } from './directory.js';
import { Groups } from './groups.js';
import { type SessionUpdate, sessionUpdates } from './published.js';
import { AdhocSession } from './session.js';

const unknownBody = record({ data: unknown(bytes(remaining())) });

class AdhocctlDecoder implements StreamDecoder {
  private readonly directory: Directory;
  private readonly groups: Groups;
  private readonly session: AdhocSession;

  constructor(client: Direction, context: DissectionContext) {
    this.directory = context.shared(Directory);
    this.directory.addAdhocServer(client.dst);
    this.groups = context.shared(Groups);
    this.session = new AdhocSession(client.src);
  }

  private get name(): string {
    return this.session.nickname || (this.session.identity?.mac ?? 'the client');
  }

  measure(buffer: Buffer, at: number, _end: number, fromClient: boolean): number | Unframed {
    return (fromClient ? toServer : toClient).sizeOf(buffer[at] as number) ?? { shown: 1, isUnknownCommand: true };
  }

  decode(message: Message, cursor: Cursor, fromClient: boolean): void {
    const read = message.readLayer<AdhocctlMessage>(ADHOCCTL, cursor, fromClient ? toServer : toClient);
    const update = this.track(read, message.frame);
    sessionUpdates.set(message, update);
    message.info = read.direction === 'c2s' ? this.request(read) : this.announcement(read, update);
    if (read.type === 'LOGIN' || !fromClient) this.session.require(message, read.type === 'CONNECT');
    if (read.type === 'UNKNOWN') {
      const sender = fromClient ? 'a client' : 'a server';
      const { source, at, end } = cursor;
      // Only a layout file can have given it a body.
      const size = end > at ? "; its size is the layout file's" : ', so its size is unknown';
      message.addExpert(
        ADHOCCTL.experts.unknown_opcode,
        `${sender} never sends opcode ${read.opcode}${size}`,
        'opcode',
      );
      if (end > at) message.read(cursor, unknownBody);
      message.markUnknownCommand(source, at, end, ['opcode', 'type']);
    }
  }

  private track(m: AdhocctlMessage, frame: Frame): SessionUpdate {
    const { session, directory } = this;
    if (m.type === 'LOGIN') {
      session.nickname = m.nickname;
      session.identity = directory.meet(m.mac, { nickname: m.nickname, productCode: m.product_code });
      return { session, named: session.identity };
    }
    if (m.direction === 'c2s') {
      if (m.type === 'CONNECT') session.join(m.group, frame.time);
      else if (m.type === 'DISCONNECT') session.leave(frame.time);
    } else if (m.type === 'CONNECT') {
      const removed = session.member(m.mac);
      const identity = directory.meet(m.mac, { nickname: m.nickname, announcedAs: m.ip });
      this.groups.announce(session, { identity, nickname: m.nickname, ip: m.ip, frame });
      return { session, named: identity, removed };
    } else if (m.type === 'DISCONNECT') return { session, removed: session.removeMember(m.ip, frame.time) };
    return { session };
  }

  private request(m: Request): string {
    switch (m.type) {
      case 'PING':
        return `${this.name} pings`;
      case 'LOGIN':
        return `${m.nickname || 'a nameless player'} logs in to play ${m.product_code}, as ${m.mac}`;
      case 'CONNECT':
        return `${this.name} joins group "${m.group}"`;
      case 'DISCONNECT':
        return `${this.name} leaves the group`;
      case 'SCAN':
        return `${this.name} scans for groups`;
      case 'CHAT':
        return `${this.name}: ${m.message}`;
      default:
        return `unknown opcode ${m.opcode}`;
    }
  }

  private announcement(m: Announcement, { removed }: SessionUpdate): string {
    switch (m.type) {
      case 'CONNECT':
        return `${m.nickname} (${m.mac}) is in the group, ${whereIs(m)}`;
      case 'DISCONNECT':
        return `${removed ? this.directory.label(removed.identity.mac) : 'the player'} ${whereIs(m)} has left the group`;
      case 'SCAN':
        return `found group "${m.group}", led by ${this.directory.label(m.mac)}`;
      case 'SCAN_COMPLETE':
        return 'scan complete';
      case 'CONNECT_BSSID':
        return `${this.name} is in the group, led by ${this.directory.label(m.mac)}`;
      case 'CHAT':
        return `${m.nickname || 'the server'}: ${m.message}`;
      default:
        return `unknown opcode ${m.opcode}`;
    }
  }
}

const whereIs = ({ ip, peer_id }: { ip: string; peer_id: number }): string =>
  isRelayId(ip) ? `with id ${peer_id}` : `at ${ip}`;

export const adhocctl = {
  ...ADHOCCTL,
  title: 'PSP adhoc server',
  holdsSecrets: false,
  carriers: { udp: ENET.key },
  layouts: () => [toServer, toClient, unknownBody],
  meanings: {
    opcode: 'the first byte; with the direction, it fixes the size',
    direction: 'c2s from a client, s2c from the server',
    mac: "a player's MAC; in SCAN and CONNECT_BSSID, the group's leader",
    nickname: "a player's name; empty in the server's own chat",
    product_code: 'names the game, such as ULUS10391',
    group: 'the room that the game chose, in up to eight characters',
    message: 'a line of chat',
    ip: "a member's address, or a counter on a relay-only server",
    peer_id: 'the bytes of ip as a little-endian number',
    data: 'the body of an unknown opcode, where a layout file gives its size',
  },
  payloadFacts: () => ({ seriesFields: ['opcode'] }),
  stream: {
    ports: [ADHOCCTL_PORT],
    speaksFirst: 'client',
    opens,
    recognise,
    weigh,
    connect: (client, context): StreamDecoder => new AdhocctlDecoder(client, context),
  },
} satisfies Protocol;
