import type { Datagram } from '../../../core/flow.js';
import type { Verdict } from '../../../core/protocol.js';
import { distance } from './channel.js';
import { CONNECTION_CHANNEL, exactCommands, headerSize, isCompressed, NO_PEER, peerIdOf } from './layouts.js';

// ENet has no magic number, and a command is as short as four bytes, so many other datagrams parse as one.

const DATAGRAMS_TO_BE_SURE = 3;
const CONNECT_DATAGRAM_SIZE = 52;
const EMPTY_SEND_SIZE = 10;
const TIMED_HEADER = 4;
const [ACKNOWLEDGE, ACKNOWLEDGE_THIS] = [0x01, 0x80];
/** A command's first byte as the library writes it: the number, with the flags that it always sets. */
const ON_THE_CONNECTION = new Set([0x82, 0x83, 0x84, 0x44, 0x85, 0x8a, 0x8b]);
const WITH_DATA = new Set([0x86, 0x07, 0x88, 0x49, 0x0c]);
/** Unreliable and unsequenced commands count in the field after the usual one. */
const SECOND_COUNTER = new Set([0x07, 0x49, 0x0c]);
const MOST_AHEAD = 64;
const LONGEST_PAUSE_MS = 5000;
const FEW_PEERS = 64;

interface Command {
  readonly direction: number;
  readonly first: number;
  readonly channel: number;
  readonly counter: number;
}

/** A datagram's commands, if each is as the library would write it. */
function soundCommands({ bytes, missing, direction }: Datagram): Command[] | undefined {
  const commands: Command[] = [];
  for (const at of exactCommands(bytes, missing) ?? []) {
    const first = bytes.readUInt8(at);
    if (at + (first === ACKNOWLEDGE || SECOND_COUNTER.has(first) ? 6 : 4) > bytes.length) break;
    const [channel, seq] = [bytes.readUInt8(at + 1), bytes.readUInt16BE(at + 2)];
    const isSound =
      first === ACKNOWLEDGE
        ? seq === bytes.readUInt16BE(at + 4)
        : (channel === CONNECTION_CHANNEL ? ON_THE_CONNECTION : WITH_DATA).has(first);
    if (!isSound || (first & ACKNOWLEDGE_THIS && headerSize(bytes) !== TIMED_HEADER)) return undefined;
    const counter = SECOND_COUNTER.has(first) ? bytes.readUInt16BE(at + 4) : seq;
    commands.push({ direction: direction.index, first, channel, counter });
  }
  return commands.length > 0 ? commands : undefined;
}

/** Whether one command acknowledges the other, or is among the next of its kind. */
function follows(earlier: Command, later: Command): boolean {
  if (earlier.channel !== later.channel) return false;
  const ahead = distance(earlier.counter, later.counter);
  if (earlier.direction !== later.direction)
    return later.first === ACKNOWLEDGE && (earlier.first & ACKNOWLEDGE_THIS) !== 0 && ahead === 0;
  const isOneSeries = earlier.first === later.first || (earlier.first & later.first & ACKNOWLEDGE_THIS) !== 0;
  return isOneSeries && ahead > 0 && ahead <= MOST_AHEAD;
}

function isConnect(bytes: Buffer): boolean {
  if (bytes.length !== CONNECT_DATAGRAM_SIZE || peerIdOf(bytes) !== NO_PEER || bytes.readUInt32BE(4) !== 0x82ff0001)
    return false;
  const [mtu, channels] = [bytes.readUInt32BE(12), bytes.readUInt32BE(20)];
  return mtu >= 576 && mtu <= 4096 && channels >= 1 && channels <= 255;
}

/** Only the header of a compressed datagram can be read, so this looks for a low peer id and a clock that advances. */
function isCompressedRun(run: readonly Datagram[]): boolean {
  const isSound = ({ bytes }: Datagram, index: number): boolean => {
    if (!isCompressed(bytes) || headerSize(bytes) !== TIMED_HEADER) return false;
    const before = run[index - 1]?.bytes;
    const pause = before ? distance(before.readUInt16BE(2), bytes.readUInt16BE(2)) : 1;
    return (peerIdOf(bytes) < FEW_PEERS || peerIdOf(bytes) === NO_PEER) && pause > 0 && pause <= LONGEST_PAUSE_MS;
  };
  return run.length >= DATAGRAMS_TO_BE_SURE && run.every(isSound);
}

export function probe(datagram: Datagram, isExpected: boolean, earlier: readonly Datagram[]): Verdict {
  const { bytes, missing, direction } = datagram;
  if (bytes.length < 6) return 'no';
  if (!exactCommands(bytes, missing) && !(isExpected && isCompressed(bytes))) return 'no';
  if (isConnect(bytes)) return 'yes';
  const sameWay = earlier.filter((each) => each.direction === direction && each.bytes.length >= 6);
  if (sameWay.some((each) => peerIdOf(each.bytes) !== peerIdOf(bytes))) return 'no';
  if (isCompressed(bytes)) return isCompressedRun([...sameWay, datagram].slice(-DATAGRAMS_TO_BE_SURE)) ? 'yes' : 'more';
  const latest = soundCommands(datagram);
  if (!latest) return 'more';
  // On the expected port, one datagram is enough if it has two kinds of command, or data whose length fits exactly.
  if (isExpected && missing === 0 && latest.some(({ first }) => first !== latest[0]?.first)) return 'yes';
  if (
    isExpected &&
    missing === 0 &&
    bytes.length > EMPTY_SEND_SIZE &&
    latest.some(({ first, counter }) => WITH_DATA.has(first) && counter > 0)
  )
    return 'yes';
  const before = earlier.map(soundCommands);
  const run = before.slice(before.lastIndexOf(undefined) + 1).flatMap((each) => (each ? [each] : []));
  if (!isExpected && run.length + 1 < DATAGRAMS_TO_BE_SURE) return 'more';
  const commands = [...run.flat(), ...latest];
  return commands.some((later, index) => commands.slice(0, index).some((each) => follows(each, later)))
    ? 'yes'
    : 'more';
}
