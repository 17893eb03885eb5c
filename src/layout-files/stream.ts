import { BoundedMap } from '../core/bounded-map.js';
import { NOT_CAPTURED, type Source } from '../core/cursor.js';
import { STREAM_EXPERTS } from '../core/experts.js';
import type { Fields } from '../core/field.js';
import type { Direction } from '../core/flow.js';
import type { Layer, Message, Range } from '../core/message.js';
import type { Protocol } from '../core/protocol.js';
import { counted, grouped } from '../core/text.js';
import { list, nested } from '../schema/layout.js';
import { resolve } from '../schema/scalars.js';
import { type Definition, type Framing, UNFINISHED, UNREAD } from './definition.js';
import { describe } from './describe.js';
import { LARGEST_MESSAGE, Probe, tryToFill } from './probe.js';

const MOST_UNFINISHED = 256;
/** So many messages in a row, each as long as it says, are taken for more than chance. */
const MESSAGES_TO_TRUST = 4;
const MESSAGES_IN_INFO = 3;
const NO_BYTES = Buffer.alloc(0);

interface Cuts {
  /** Where each whole message ends. */
  readonly ends: readonly number[];
  /** Why no message can start after the last. */
  readonly problem?: string;
}

/** `scrub` cannot edit a message that lies across packets, so it blanks the payload. A lone zero would be a keep-alive. */
function joined(bytes: Buffer, { source, start, end }: Range): Source {
  const repack = (): Buffer => Buffer.alloc(end - start, end - start === 1 ? '*' : 0);
  return { bytes, unpacked: { name: 'Stream', from: source, ranges: [[start, end]], repack } };
}

function cutAfter(delimiter: number, bytes: Buffer): Cuts {
  const ends: number[] = [];
  for (let at = bytes.indexOf(delimiter); at >= 0; at = bytes.indexOf(delimiter, at + 1)) ends.push(at + 1);
  const isOverlong = bytes.length - (ends.at(-1) ?? 0) > LARGEST_MESSAGE;
  return isOverlong ? { ends, problem: `${grouped(LARGEST_MESSAGE)} bytes came without the delimiter` } : { ends };
}

/** Joins the payloads of each direction, and reads one message after another. */
export class StreamReader {
  /** What the next payload of a direction follows. */
  private readonly states = new WeakMap<Direction, 'boundary' | 'unfinished' | 'hole'>();
  private readonly unfinished = new BoundedMap<Direction, Buffer>(undefined, MOST_UNFINISHED);

  constructor(
    private readonly definition: Definition,
    private readonly framing: Framing,
    private readonly protocols: ReadonlyMap<string, Protocol>,
  ) {}

  /** Takes every message, since one that is not read may stand for missing bytes. */
  watch(message: Message, isRead: boolean): void {
    const { payload, missing, direction } = message;
    const isPassedOver = !isRead && (missing > 0 || (payload !== undefined && payload.end > payload.start));
    // Each carrier of a stream has a `gap` note of its own.
    const followsHole = message.expert?.some(({ id }) => id.endsWith('.gap') || id === STREAM_EXPERTS.skipped.id);
    if (isPassedOver || followsHole) this.states.set(direction, 'hole');
  }

  /** Fills the innermost layer, and returns its description. */
  read(message: Message, payload: Range): string {
    const { direction } = message;
    const { experts, delimiter } = this.framing;
    const own = payload.source.bytes.subarray(payload.start, payload.end);
    const held = this.take(message);
    const bytes = held?.length ? Buffer.concat([held, own]) : own;
    let { ends, problem } = this.cut(bytes);
    // What precedes the first delimiter may be only the end of a message.
    const skipped = !held && delimiter !== undefined ? (ends[0] ?? 0) : 0;
    if (skipped > 0) ends = ends.slice(1);
    else if (!held && !this.isConvincing(bytes, ends))
      [ends, problem] = [[], 'earlier bytes are missing or unread, and nothing shows where a message starts'];
    else if (!held)
      message.addExpert(experts.guessed_boundary, 'earlier bytes are missing or unread, but messages fit from here');

    const source = joined(ends.length > 0 ? bytes : own, payload);
    const form = message.payloadHoldsSecrets ? 'masked' : 'shown';
    if (skipped > 0) {
      message.read(message.cursorOver(source, 0, skipped), UNREAD[form]);
      message.addExpert(
        experts.no_boundary,
        'earlier bytes are missing or unread, so reading starts after a delimiter',
        'unread',
      );
    }
    const descriptions = this.readMessages(message, source, skipped, ends);
    if (skipped > 0) descriptions.unshift(`${counted(skipped, 'byte')} unread`);
    const end = ends.at(-1) ?? skipped;
    this.states.set(direction, problem ? 'hole' : end < bytes.length ? 'unfinished' : 'boundary');
    if (end === bytes.length) return descriptions.join('; ');
    const cursor = message.cursorOver(source, end);
    const count = counted(cursor.remaining, 'byte');
    message.read<unknown>(cursor, (problem ? UNREAD : UNFINISHED)[form]);
    if (problem) {
      // The reason may quote a number that was read.
      const isMasked = message.payloadHoldsSecrets && !message.options.showSecrets;
      message.addExpert(experts.no_boundary, isMasked ? 'no message is known to start here' : problem, 'unread');
    } else this.unfinished.set(direction, Buffer.from(bytes.subarray(end)));
    return [...descriptions, problem ? `${count} unread` : `${count} of a later message`].join('; ');
  }

  /** The start of the message that the next payload goes on with. Undefined if that is not known. */
  private take(message: Message): Buffer | undefined {
    const { direction, builtIn } = message;
    const { transport, opener } = direction.flow;
    const held = this.unfinished.get(direction);
    this.unfinished.delete(direction);
    // Datagrams may be lost or repeated without a sign.
    if (transport !== 'tcp' && !this.protocols.get(builtIn?.key ?? '')?.payloadFacts?.(message).isStream)
      return undefined;
    const state = this.states.get(direction) ?? (opener ? 'boundary' : 'hole');
    return state === 'boundary' ? NO_BYTES : state === 'unfinished' ? held : undefined;
  }

  private cut(bytes: Buffer): Cuts {
    const { head, size, delimiter } = this.framing;
    if (delimiter !== undefined) return cutAfter(delimiter, bytes);
    const ends: number[] = [];
    const probe = new Probe(false);
    for (let at = 0; at < bytes.length; at = ends.at(-1) as number) {
      const [cursor, fields] = [probe.cursorOver({ bytes }, at, at + LARGEST_MESSAGE), {}];
      const stop = tryToFill(head, cursor, fields);
      if (stop) return stop === NOT_CAPTURED ? { ends } : { ends, problem: stop.reason };
      const length = size === undefined ? cursor.at - at : resolve(size, cursor, fields);
      const least = Math.max(1, cursor.at - at);
      if (length < least || length > LARGEST_MESSAGE)
        return {
          ends,
          problem: `a message's size of ${grouped(length)} is outside ${least} to ${grouped(LARGEST_MESSAGE)}`,
        };
      if (at + length > bytes.length) break;
      ends.push(at + length);
    }
    return { ends };
  }

  /** Whether a payload seems to start with a message. Any bytes divide into messages of one size. */
  private isConvincing(bytes: Buffer, ends: readonly number[]): boolean {
    const { layout } = this.definition;
    const { size = layout.size } = this.framing;
    if (ends.at(-1) !== bytes.length && (typeof size === 'number' || ends.length < MESSAGES_TO_TRUST)) return false;
    const probe = new Probe(false);
    return ends.every((end, index) => !tryToFill(layout, probe.cursorOver({ bytes }, ends[index - 1] ?? 0, end), {}));
  }

  private readMessages(message: Message, source: Source, first: number, ends: readonly number[]): string[] {
    if (ends.length === 0) return [];
    const { layout, protocol } = this.definition;
    const { payload } = message;
    const layer = message.current as Layer;
    const [element, messages]: [ReturnType<typeof nested>, Fields[]] = [nested(layout), []];
    const descriptions: string[] = [];
    layer.fields.messages = messages;
    for (const [index, end] of ends.entries()) {
      const [start, fields]: [number, Fields] = [ends[index - 1] ?? first, {}];
      const cursor = message.cursorOver(source, start, end);
      const stop = tryToFill(layout, cursor, fields);
      const { at } = cursor;
      if (index < MESSAGES_IN_INFO) descriptions.push(describe(fields) + (stop ? ' (partial fit)' : ''));
      if (at < end)
        UNREAD[message.payloadHoldsSecrets ? 'masked' : 'shown'].fill(message.cursorOver(source, at, end), fields);
      messages.push(fields);
      message.trace(messages, index, element, source, start, end, fields);
      const { partial_fit, trailing_bytes } = protocol.experts;
      if (stop) message.addExpert(partial_fit, `stopped at byte ${at - start} of message ${index + 1}: ${stop.reason}`);
      else if (at < end)
        message.addExpert(trailing_bytes, `${counted(end - at, 'byte')} after the last field of message ${index + 1}`);
    }
    message.trace(layer.fields, 'messages', list('to-end', element), source, first, ends.at(-1) as number, messages);
    // A record has one payload, which stays the carrier's.
    message.payload = payload;
    return ends.length > MESSAGES_IN_INFO ? [...descriptions, `${ends.length - MESSAGES_IN_INFO} more`] : descriptions;
  }
}
