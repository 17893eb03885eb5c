import type { Lotr2Model, RawMessage } from '../model.js';
import { HEADER_SIZE, SEQ_BITS } from '../wire/header.js';

/** The copies of one message: consecutive messages of one sender with the same opcode, sequence number and payload. */
export interface CopyGroup {
  readonly first: RawMessage;
  readonly opcode: number;
  readonly seq: number;
  /** The first four, which is one more than there should be. */
  readonly copies: readonly Buffer[];
  readonly size: number;
  /** False if it touches a gap or an end of the capture, where a copy may be missing. */
  readonly isWhole: boolean;
}

/** Copies come within milliseconds, so a capture that runs this much longer has them all. */
const SETTLED_SECONDS = 1;

const areCopies = (a: RawMessage, b: RawMessage): boolean =>
  a.from === b.from &&
  a.to === b.to &&
  a.bytes[0] === b.bytes[0] &&
  ((a.bytes.readUInt8(3) ^ b.bytes.readUInt8(3)) & SEQ_BITS) === 0 &&
  a.bytes.subarray(HEADER_SIZE).equals(b.bytes.subarray(HEADER_SIZE));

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
  const close = ({ first, copies, size, hasGap }: Open, isSettled: boolean): void => {
    const group = {
      first,
      copies,
      size,
      opcode: first.bytes.readUInt8(0),
      seq: first.bytes.readUInt8(3) & SEQ_BITS,
      isWhole: isSettled && !hasGap,
    };
    for (const each of handlers) each(group);
  };
  const open = model.tables.create<number, Open>((group) =>
    close(group, !group.first.history.hasGap && model.clock.since(group.first.frame) > SETTLED_SECONDS),
  );
  model.on('rawMessage', (raw) => {
    if (raw.bytes.length < HEADER_SIZE) return;
    const group = open.get(raw.stream);
    if (group && areCopies(group.first, raw)) {
      if (group.size++ < 4) group.copies.push(Buffer.from(raw.bytes));
      group.hasGap ||= raw.followsGap;
      return;
    }
    if (group) close(group, !raw.followsGap);
    // A view would keep the whole read buffer alive.
    const bytes = Buffer.from(raw.bytes);
    open.set(raw.stream, { first: { ...raw, bytes }, copies: [bytes], size: 1, hasGap: raw.followsGap });
  });
}
