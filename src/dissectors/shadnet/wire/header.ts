import { isZero } from '../../../core/bytes.js';
import type { Value } from '../../../core/field.js';
import { type Boundary, NEED_MORE, type Unframed, type Verdict, type Window } from '../../../core/protocol.js';
import { uint32LeAt } from '../../../core/words.js';
import { derived, record } from '../../../schema/layout.js';
import { u8, u16, u32, u64 } from '../../../schema/scalars.js';
import { measured, named } from '../../../schema/traits.js';
import { COMMANDS, type Command, type MessageType, NOTIFICATIONS, type Payload } from './commands.js';
import { ERRORS } from './errors.js';

export const [REQUEST, REPLY, NOTIFICATION, SERVER_INFO] = [0, 1, 2, 3];
export const HEADER_SIZE = 15;
export const LARGEST_MESSAGE = 8 * 1024 * 1024;

const TYPES = [...new Set([...COMMANDS, ...NOTIFICATIONS].map(({ type }) => type)), 'SERVER_INFO', 'UNKNOWN'];

export const headerStart = record({
  packet_type: named(u8, ['REQUEST', 'REPLY', 'NOTIFICATION', 'SERVER_INFO']),
  command: { ...u16, nameKey: 'type' },
  type: derived<MessageType>('text', { choices: TYPES }),
});
export const headerEnd = record({
  length: measured(u32, 'bytes'),
  packet_id: u64,
  request_frame: derived<number>('integer'),
  time: derived<number>('float', { unit: 's' }),
});
export const replyStatus = record({ error: named(u8, ERRORS) });
export const greeting = record({ version: u32 });

export type Header = Value<typeof headerStart> & Value<typeof headerEnd>;

function byId(commands: readonly Command[]): ReadonlyMap<number, readonly Command[]> {
  return new Map(commands.map(({ id }) => [id, commands.filter((command) => command.id === id)]));
}
const [COMMANDS_BY_ID, NOTIFICATIONS_BY_ID] = [byId(COMMANDS), byId(NOTIFICATIONS)];

/** Servers of different lineages reuse some ids. */
export const candidatesFor = (packetType: number, id: number): readonly Command[] =>
  (packetType === NOTIFICATION ? NOTIFICATIONS_BY_ID : COMMANDS_BY_ID).get(id) ?? [];

export function measure(bytes: Buffer, at: number, end: number): number | Unframed {
  if ((bytes[at] as number) > SERVER_INFO) return { shown: 0 };
  if (end - at < HEADER_SIZE) return NEED_MORE;
  const length = uint32LeAt(bytes, at + 3);
  return length < HEADER_SIZE || length > LARGEST_MESSAGE ? { shown: HEADER_SIZE } : length;
}

const GREETING = Buffer.from('030000130000000000000000000000', 'hex');
const GREETING_SIZE = 19;

export function opens({ bytes, at, end }: Pick<Window, 'bytes' | 'at' | 'end'>): Verdict {
  const count = Math.min(end - at, HEADER_SIZE);
  for (let index = 0; index < count; index++) if (bytes[at + index] !== GREETING[index]) return 'no';
  return count < HEADER_SIZE ? 'more' : 'yes';
}

/** Whether a payload's inner sizes add up to its length. */
function addsUp({ parts }: Payload, bytes: Buffer, start: number, end: number, available: number): Verdict {
  let at = start;
  for (const part of parts ?? []) {
    if (part === 'sized' && at + 4 > end) return 'no';
    if (part === 'sized' && at + 4 > available) return 'more';
    at += part === 'sized' ? 4 + bytes.readUInt32LE(at) : part;
  }
  return parts === undefined || at === end ? 'yes' : 'no';
}

const NONE: readonly Boundary[] = [];

/** There is no magic number, so every field of a candidate header must be as a real one's is. */
export function recognise(window: Window): readonly Boundary[] | 'more' {
  const { bytes, at, end, fromClient, isExpected } = window;
  const packetType = bytes.readUInt8(at);
  if (packetType > SERVER_INFO || fromClient !== (packetType === REQUEST)) return NONE;
  if (end - at < HEADER_SIZE + Number(packetType === REPLY)) return 'more';
  if (packetType === SERVER_INFO)
    return opens(window) === 'yes' ? [{ length: GREETING_SIZE, evidence: 'certain' }] : NONE;
  const length = bytes.readUInt32LE(at + 3);
  const start = at + HEADER_SIZE + Number(packetType === REPLY);
  const hasId = !isZero(bytes, at + 7, at + 11);
  if (
    at + length < start ||
    length > LARGEST_MESSAGE ||
    hasId === (packetType === NOTIFICATION) ||
    !isZero(bytes, at + 11, at + 15)
  )
    return NONE;
  const error = packetType === REPLY ? bytes.readUInt8(start - 1) : 0;
  const verdicts = candidatesFor(packetType, bytes.readUInt16LE(at + 1)).map((command): Verdict => {
    if (error !== 0) return error < ERRORS.length && start === at + length ? 'yes' : 'no';
    const payload = packetType === REPLY ? command.reply : command.request;
    // A payload with no inner sizes proves too little on another port.
    return payload.parts || isExpected ? addsUp(payload, bytes, start, at + length, end) : 'no';
  });
  return verdicts.includes('yes') ? [{ length, evidence: 'likely' }] : verdicts.includes('more') ? 'more' : NONE;
}
