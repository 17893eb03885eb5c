import type { Value } from '../../../core/field.js';
import { layerKind } from '../../../core/layer-kind.js';
import { uint16At, uint32LeAt } from '../../../core/words.js';
import { constant, list, messages, views } from '../../../schema/layout.js';
import { type Count, i32, mac, payload, remaining, u8, u16be, u32be } from '../../../schema/scalars.js';
import { hex, measured } from '../../../schema/traits.js';
import { gameBytes } from '../../common/game-bytes.js';

export type Dialect = 'aemu' | 'sony';

/** The opcodes that both dialects share. */
export const [HELLO, JOIN, ACCEPT] = [1, 2, 3] as const;

const length = measured(i32, 'bytes');
const withData = { length, data: payload('length') };

/** The aemu plugin and PPSSPP. */
export const aemu = messages({ dialect: constant('aemu'), opcode: u8 }, 'opcode', {
  PING: [0, {}],
  HELLO: [1, withData],
  JOIN: [2, withData],
  ACCEPT: [3, { length, sibling_count: i32, data: payload('length'), siblings: list('sibling_count', mac) }],
  CANCEL: [4, withData],
  BULK: [5, withData],
  BULK_ABORT: [6, {}],
  BIRTH: [7, { mac }],
  DEATH: [8, { mac }],
  BYE: [9, {}],
});

export const SONY_HEADER = 4;
const SONY_TRAILER = 16;

const interval = measured(u32be, 'µs');
const beforeTrailer: Count = remaining(SONY_TRAILER);
const sessionTrailer = views({ session_id: hex(u32be), trailer: gameBytes(SONY_TRAILER) });
const numbered = { session_id: hex(u32be), seq: u32be };

/** The firmware's module, from documentation and the Vita's descendant of it. No capture of it is known. */
export const sony = messages(
  { dialect: constant('sony'), version: u8, opcode: u8, length: measured(u16be, 'bytes') },
  'opcode',
  {
    HELLO: [
      1,
      {
        hello_interval: interval,
        keepalive_interval: interval,
        data: payload(beforeTrailer),
        trailer: gameBytes(SONY_TRAILER),
      },
    ],
    JOIN: [2, { data: payload(beforeTrailer), sessionTrailer }],
    ACCEPT: [3, { data: payload(beforeTrailer), sessionTrailer }],
    ACCEPT_ACK: [4, {}],
    CANCEL: [5, { data: payload() }],
    MEMBER_LIST: [6, { members: list('to-end', mac) }],
    MEMBER_LIST_ACK: [7, {}],
    BYE: [8, {}],
    DATA: [10, { ...numbered, data: payload() }],
    DATA_ACK: [11, numbered],
  },
);

export type MatchingMessage = Value<typeof aemu> | Value<typeof sony>;

export const MATCHING = layerKind<MatchingMessage>()('matching', {});

/** `opens` is a HELLO, JOIN or ACCEPT whose sizes add up exactly: the only proof of a matching port. */
export type Fit = 'opens' | 'fits' | 'no';

/** The bytes of opcode and lengths before a packet's data. */
export const headerSize = (dialect: Dialect, opcode: number | undefined): number =>
  dialect === 'sony' ? SONY_HEADER : opcode === ACCEPT ? 9 : 5;

function fitAemu(packet: Buffer, at: number, size: number): Fit {
  const opcode = packet[at] as number;
  if (opcode === 0 || opcode === 6 || opcode === 9) return size === 1 ? 'fits' : 'no';
  if (opcode === 7 || opcode === 8) return size === 7 ? 'fits' : 'no';
  const header = headerSize('aemu', opcode);
  if (opcode > 5 || packet.length - at < header) return 'no';
  const siblings = opcode === ACCEPT ? uint32LeAt(packet, at + 5) : 0;
  if (size !== header + uint32LeAt(packet, at + 1) + 6 * siblings) return 'no';
  return opcode <= ACCEPT ? 'opens' : 'fits';
}

function fitSony(packet: Buffer, at: number, size: number): Fit {
  if (packet.length - at < SONY_HEADER || packet[at] !== 1) return 'no';
  const opcode = packet[at + 1] as number;
  const declared = uint16At(packet, at + 2);
  const body = size - SONY_HEADER;
  if (opcode >= HELLO && opcode <= ACCEPT) {
    // The documentation counts the trailer in the length, and the Vita does not.
    const addsUp = body === declared || body === declared + SONY_TRAILER;
    return addsUp && body >= SONY_TRAILER + (opcode === HELLO ? 8 : 0) ? 'opens' : 'no';
  }
  const isSound = opcode === 6 ? body % 6 === 0 : opcode < 10 || body >= 8;
  return opcode >= 4 && opcode <= 11 && body === declared && isSound ? 'fits' : 'no';
}

/** How the `size` bytes at `at` fit a dialect. The packet may be cut short of them. */
export function fit(name: Dialect, packet: Buffer, at: number, size: number): Fit {
  if (size === 0 || at >= packet.length) return 'no';
  return name === 'aemu' ? fitAemu(packet, at, size) : fitSony(packet, at, size);
}

export const DIALECTS: readonly Dialect[] = ['aemu', 'sony'];
