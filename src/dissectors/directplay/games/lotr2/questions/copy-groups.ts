import type { Lotr2Model, RawMessage } from '../model.js';
import { HEADER_SIZE, SEQ_BITS } from '../wire/header.js';
import { onFrame } from './watching.js';

/** The copies of one message: consecutive messages of one sender with the same opcode, sequence number and payload. */
export interface CopyGroup {
  readonly first: RawMessage;
  readonly opcode: number;
  readonly seq: number;
  /** The first four, which is one more than there should be. */
  readonly copies: readonly Buffer[];
  readonly size: number;
  /** The capture lacks bytes before, in or after it, so a copy may be missing. */
  readonly touchesGap: boolean;
  /** The capture has the next message of its flow, and so does not end before a further copy. */
  readonly isFollowed: boolean;
}

const areCopies = (a: RawMessage, b: RawMessage): boolean =>
  a.from === b.from &&
  a.to === b.to &&
  a.bytes[0] === b.bytes[0] &&
  ((a.bytes.readUInt8(3) ^ b.bytes.readUInt8(3)) & SEQ_BITS) === 0 &&
  a.bytes.subarray(HEADER_SIZE).equals(b.bytes.subarray(HEADER_SIZE));

/** In memory of its own: a view, or a slice of Node's pool, would keep kilobytes alive for each stream. */
function copyOf(bytes: Buffer): Buffer {
  const copy = Buffer.allocUnsafeSlow(bytes.length);
  copy.set(bytes);
  return copy;
}

const watchers = new WeakMap<Lotr2Model, ((group: CopyGroup) => void)[]>();

/** Sequence numbers repeat, so only neighbours in one flow are ever grouped. */
export function onCopyGroup(model: Lotr2Model, handler: (group: CopyGroup) => void): void {
  if (watchers.get(model)?.push(handler)) return;
  const handlers = [handler];
  watchers.set(model, handlers);
  interface Open {
    readonly first: RawMessage;
    readonly copies: Buffer[];
    size: number;
    hasGap: boolean;
  }
  const close = ({ first, copies, size, hasGap }: Open, next?: RawMessage): void => {
    const group = {
      first,
      copies,
      size,
      opcode: first.bytes.readUInt8(0),
      seq: first.bytes.readUInt8(3) & SEQ_BITS,
      touchesGap: hasGap || (next?.followsGap === true && next.isOnTcp),
      isFollowed: next !== undefined,
    };
    for (const each of handlers) each(group);
  };
  const open = model.tables.create<number, Open>((group) => close(group));
  onFrame(model, (raw) => {
    if (raw.bytes.length < HEADER_SIZE) return;
    const group = open.get(raw.stream);
    // Datagrams have no stream to begin or to break, and each question allows for their loss.
    const followsGap = raw.followsGap && raw.isOnTcp;
    if (group && areCopies(group.first, raw)) {
      if (group.size++ < 4) group.copies.push(copyOf(raw.bytes));
      group.hasGap ||= followsGap;
      return;
    }
    if (group) close(group, raw);
    const bytes = copyOf(raw.bytes);
    open.set(raw.stream, { first: { ...raw, bytes }, copies: [bytes], size: 1, hasGap: followsGap });
  });
}
