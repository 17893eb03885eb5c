import { isUtf8 } from 'node:buffer';
import type { Cursor } from '../../core/cursor.js';
import { FAINT_SIGN, NO_SIGN, PROOF, SIGN, STRONG_SIGN } from '../../core/evidence.js';
import type { Value } from '../../core/field.js';
import type { Direction } from '../../core/flow.js';
import { constant, messages, views } from '../../core/layout.js';
import type { Message } from '../../core/message.js';
import type { Boundary, Capture, Protocol, StreamSession, Unframed, Verdict, Window } from '../../core/protocol.js';
import { ipv4, isZero, mac, text, u8, u32 } from '../../core/scalars.js';
import { chat, harmless, playerName } from '../../core/traits.js';
import { Directory } from './directory.js';
import { Groups, GroupView } from './groups.js';

const nickname = playerName(text(128));
const group = harmless(text(8));
const line = chat(text(64));
/** A relay-only server puts a counter where the address would be. */
const address = views({ ip: ipv4, peer_id: u32 });
const header = <D extends 'c2s' | 's2c'>(direction: D) => ({
  opcode: u8,
  direction: constant(direction),
});

const toServer = messages(
  header('c2s'),
  'opcode',
  {
    PING: [0, {}],
    LOGIN: [1, { mac, nickname, product_code: harmless(text(9)) }],
    CONNECT: [2, { group }],
    DISCONNECT: [3, {}],
    SCAN: [4, {}],
    CHAT: [7, { message: line }],
  },
  {},
);

const toClient = messages(
  header('s2c'),
  'opcode',
  {
    CONNECT: [2, { nickname, mac, address }],
    DISCONNECT: [3, { address }],
    SCAN: [4, { group, mac }],
    SCAN_COMPLETE: [5, {}],
    CONNECT_BSSID: [6, { mac }],
    CHAT: [7, { message: line, nickname }],
  },
  {},
);

type Request = Value<typeof toServer>;
type Announcement = Value<typeof toClient>;
export type AdhocctlMessage = Request | Announcement;

const [PING, LOGIN, CONNECT, SCAN, CHAT] = [0, 1, 2, 4, 7];
const LOGIN_SIZE = 144;
const NONE: readonly Boundary[] = [];

class Connection implements StreamSession {
  private readonly directory: Directory;
  private readonly groups: Groups;
  private readonly view: GroupView;
  private name = 'the client';

  constructor(client: Direction, capture: Capture) {
    this.directory = capture.shared(Directory);
    this.groups = capture.shared(Groups);
    this.view = new GroupView(client.src);
  }

  measure(bytes: Buffer, at: number, _end: number, fromClient: boolean): number | Unframed {
    return (fromClient ? toServer : toClient).sizeOf(bytes[at] as number) ?? { shown: 1 };
  }

  decode(message: Message, cursor: Cursor, fromClient: boolean): void {
    const read = message.readLayer<AdhocctlMessage>('adhocctl', cursor, fromClient ? toServer : toClient);
    message.info =
      read.direction === 'c2s' ? this.request(read, message.frame.time) : this.announcement(read, message.frame.time);
    if (read.type === 'LOGIN' || !fromClient) this.view.restOn(message);
    if (read.type === 'UNKNOWN') {
      const sender = fromClient ? 'a client' : 'a server';
      message.flag(
        'error',
        'adhocctl.unknown_opcode',
        `${sender} never sends opcode ${read.opcode}, so its size is unknown`,
        'opcode',
      );
    }
  }

  private request(m: Request, time: number): string {
    switch (m.type) {
      case 'PING':
        return `${this.name} pings`;
      case 'LOGIN':
        this.name = m.nickname || m.mac;
        this.view.mac = m.mac;
        this.directory.meet(m.mac, m.nickname, m.product_code);
        return `${m.nickname || 'a nameless player'} logs in to play ${m.product_code}, as ${m.mac}`;
      case 'CONNECT':
        return `${this.name} joins group "${m.group}"`;
      case 'DISCONNECT':
        this.view.leave(time);
        return `${this.name} leaves the group`;
      case 'SCAN':
        return `${this.name} scans for groups`;
      case 'CHAT':
        return `${this.name}: ${m.message}`;
      default:
        return `unknown opcode ${m.opcode}`;
    }
  }

  private announcement(m: Announcement, time: number): string {
    switch (m.type) {
      case 'CONNECT':
        this.directory.meet(m.mac, m.nickname);
        this.groups.announce(this.view, m.ip, m.mac);
        return `${m.nickname} (${m.mac}) is in the group, ${whereIs(m)}`;
      case 'DISCONNECT': {
        const gone = this.view.remove(m.ip, time);
        return `${gone ? this.directory.label(gone) : 'the player'} ${whereIs(m)} has left the group`;
      }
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
  ip.endsWith('.0') ? `with id ${peer_id}` : `at ${ip}`;

/** Text up to a NUL; what follows it may be garbage, and the cut may fall inside a character. */
function isText(bytes: Buffer, at: number, size: number, least: number): boolean {
  const field = bytes.subarray(at, at + size);
  const length = field.indexOf(0);
  if (length < least) return false;
  const content = field.subarray(0, length);
  return (
    content.every((byte) => byte >= 0x20) &&
    [0, 1, 2, 3].some((cut) => cut <= length && isUtf8(content.subarray(0, length - cut)))
  );
}

const isGroupName = (bytes: Buffer, at: number): boolean =>
  /^([ -~]{8}|[ -~]*\0.*)$/s.test(bytes.toString('latin1', at, at + 8));

const productCode = (bytes: Buffer, at: number): string => bytes.toString('latin1', at + 135, at + LOGIN_SIZE);

/** A homebrew's code may be any nine capitals and digits, so its nickname must bear it out. */
const isLogin = (bytes: Buffer, at: number): boolean =>
  /^[A-Z]{4}\d{5}$/.test(productCode(bytes, at))
    ? bytes.subarray(at + 7, at + 135).includes(0)
    : /^[A-Z0-9]{9}$/.test(productCode(bytes, at)) && hasPaddedNickname(bytes, at, at + 135);

function hasPaddedNickname(bytes: Buffer, at: number, end: number): boolean {
  const nul = bytes.subarray(0, end).indexOf(0, at + 7);
  return nul >= 0 && nul + 8 <= end && isText(bytes, at + 7, 128, 1) && isZero(bytes, nul, nul + 8);
}

/** Bad logins are what people come to debug, so on the usual port one sound part is enough. */
const resemblesLogin = (bytes: Buffer, at: number, end: number): boolean =>
  hasPaddedNickname(bytes, at, Math.min(end, at + 135)) ||
  (end - at >= LOGIN_SIZE && /^[A-Z]{4}-?\d{4}/i.test(productCode(bytes, at)));

function opens({ bytes, at, end, isExpected }: Window): Verdict {
  if (bytes[at] !== LOGIN) return 'no';
  if (end - at < LOGIN_SIZE) return 'more';
  return isExpected || isLogin(bytes, at) ? 'yes' : 'no';
}

function isPlausible({ bytes, at, end, segmentEnd, fromClient, isExpected }: Window): boolean {
  const opcode = bytes[at];
  // Padding is a long run of zeros, and each would pass for a ping.
  if (opcode === PING) return segmentEnd - at < 4 || !isZero(bytes, at, at + 4);
  if (opcode === LOGIN) return isLogin(bytes, at) || (isExpected && resemblesLogin(bytes, at, end));
  if (opcode === CHAT) return isText(bytes, at + 1, 64, 0) && (fromClient || isText(bytes, at + 65, 128, 0));
  if (opcode === CONNECT)
    return fromClient
      ? isGroupName(bytes, at + 1)
      : isText(bytes, at + 1, 128, 1) && !isZero(bytes, at + 129, at + 135);
  return opcode !== SCAN || fromClient || isGroupName(bytes, at + 1);
}

/** On another port, only a long message with the padding that servers and clients write proves anything. */
function isDistinctive({ bytes, at, fromClient }: Window): boolean {
  if (bytes[at] === LOGIN) return true;
  if (bytes[at] === CONNECT) return !fromClient && isZero(bytes, at + 113, at + 129);
  return (
    bytes[at] === CHAT &&
    isText(bytes, at + 1, 64, 2) &&
    (fromClient ? isZero(bytes, at + 57, at + 65) : isZero(bytes, at + 177, at + 193))
  );
}

function recognise(window: Window): readonly Boundary[] | 'more' {
  const { bytes, at, end, isAligned, fromClient, isExpected } = window;
  const length = isAligned ? (fromClient ? toServer : toClient).sizeOf(bytes[at] as number) : undefined;
  if (length === undefined) return NONE;
  if (end - at < length) return 'more';
  if (!isPlausible(window)) return NONE;
  if (isExpected) return [{ length, evidence: 'weak' }];
  return isDistinctive(window) ? [{ length, evidence: 'weak' }] : NONE;
}

/** A message with a name in it proves the protocol. One that is little more than an opcode must fill a segment, and is faint. */
function weigh(
  { bytes, at, end, segmentEnd, fromClient, isExpected, direction }: Window,
  boundary: Boundary | undefined,
): number {
  const opcode = bytes[at];
  if (!boundary)
    return isExpected && fromClient && opcode === LOGIN && resemblesLogin(bytes, at, end) ? PROOF : NO_SIGN;
  const namesGroup = opcode === (fromClient ? CONNECT : SCAN);
  const hasName = namesGroup
    ? /^[A-Za-z0-9]{2,}\0*$/.test(bytes.toString('latin1', at + 1, at + 9))
    : opcode === LOGIN || opcode === CONNECT || (opcode === CHAT && isText(bytes, at + 1, 64, 1));
  if (hasName) return PROOF;
  if (at + boundary.length !== segmentEnd) return NO_SIGN;
  // A capture that starts late may hold nothing of a player but pings. One alone could be TCP's own keep-alive.
  if (fromClient && !direction.flow.opener) return opcode === PING ? STRONG_SIGN : SIGN;
  return FAINT_SIGN;
}

export const adhocctl: Protocol = {
  key: 'adhocctl',
  title: 'PSP adhoc server',
  family: 'psp',
  holdsSecrets: false,
  carriers: { udp: 'enet' },
  layouts: () => [toServer, toClient],
  meanings: {
    opcode: 'with the direction, it fixes the size',
    direction: 'c2s from a client, s2c from the server',
    mac: "a player's MAC; in SCAN and CONNECT_BSSID, the group's leader",
    nickname: "a player's name; empty in the server's own chat",
    product_code: 'names the game, such as ULUS10391',
    group: "a group's name",
    message: 'a line of chat',
    ip: "a member's address, or a counter on a relay-only server",
    peer_id: 'the bytes of ip as a little-endian number',
  },
  stream: {
    ports: [27312],
    speaksFirst: 'client',
    opens,
    recognise,
    weigh,
    connect: (client, capture) => new Connection(client, capture),
  },
};
