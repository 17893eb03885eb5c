import type { DirectPlayModel, RawMessage } from '../../../model/model.js';

/** Neighbouring frames of one sender with the same opcode, sequence number and payload: one message. */
export interface CopyGroup {
  readonly first: RawMessage;
  readonly opcode: number;
  readonly seq: number;
  /** The first four, which is one more than there should be. */
  readonly copies: readonly Buffer[];
  readonly size: number;
  /** False if it touches a hole or an end of the capture, where a copy may be missing. */
  readonly isWhole: boolean;
}

/** Copies come within milliseconds, so a capture that runs this much longer has them all. */
const SETTLED_SECONDS = 1;

const areCopies = (a: RawMessage, b: RawMessage): boolean =>
  a.from === b.from &&
  a.to === b.to &&
  a.bytes[0] === b.bytes[0] &&
  ((a.bytes.readUInt8(3) ^ b.bytes.readUInt8(3)) & 0x3f) === 0 &&
  a.bytes.subarray(4).equals(b.bytes.subarray(4));

const watchers = new WeakMap<DirectPlayModel, ((group: CopyGroup) => void)[]>();

/** Sequence numbers repeat, so only neighbours in one flow are ever grouped. */
export function onCopyGroup(model: DirectPlayModel, handler: (group: CopyGroup) => void): void {
  if (watchers.get(model)?.push(handler)) return;
  const handlers = [handler];
  watchers.set(model, handlers);
  interface Open {
    readonly first: RawMessage;
    readonly copies: Buffer[];
    size: number;
    hasHole: boolean;
  }
  const close = ({ first, copies, size, hasHole }: Open, isSettled: boolean): void => {
    const group = {
      first,
      copies,
      size,
      opcode: first.bytes.readUInt8(0),
      seq: first.bytes.readUInt8(3) & 0x3f,
      isWhole: isSettled && !hasHole,
    };
    for (const each of handlers) each(group);
  };
  const open = model.tables.create<number, Open>((group) =>
    close(group, !group.first.game.hasGap && model.clock.since(group.first.frame) > SETTLED_SECONDS),
  );
  model.on('rawMessage', (raw) => {
    if (raw.bytes.length < 4) return;
    const group = open.get(raw.stream);
    if (group && areCopies(group.first, raw)) {
      if (group.size++ < 4) group.copies.push(Buffer.from(raw.bytes));
      group.hasHole ||= raw.followsHole;
      return;
    }
    if (group) close(group, !raw.followsHole);
    // A view would keep the whole read buffer alive.
    const bytes = Buffer.from(raw.bytes);
    open.set(raw.stream, { first: { ...raw, bytes }, copies: [bytes], size: 1, hasHole: raw.followsHole });
  });
}
