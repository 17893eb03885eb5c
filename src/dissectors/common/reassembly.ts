import { type Budget, type BufferOwner, CHUNK_OVERHEAD } from '../../core/budget.js';
import type { Frame } from '../../core/flow.js';
import type { NoticeKind } from '../../core/notice.js';
import type { DissectionContext } from '../../core/protocol.js';
import type { Slice } from '../../core/slice.js';
import { counted } from '../../core/text.js';

const INCOMPLETE: NoticeKind = {
  id: 'fragments.incomplete',
  severity: 'warning',
  describe: (count) => `${counted(count, 'fragmented DirectPlay or ENet message')} never became complete`,
};

/** The numbered fragments of one message, held within the budget until all are there. */
export class Reassembly implements BufferOwner {
  private parts: Map<number, Slice> | undefined = new Map();
  private readonly budget: Budget;
  private bytes = 0;

  constructor(
    private readonly context: DissectionContext,
    private readonly first: Frame,
  ) {
    this.budget = context.budget;
  }

  /** False for a fragment that was already seen. */
  add(index: number, part: Slice): boolean {
    if (!this.parts || this.parts.has(index)) return false;
    this.parts.set(index, part);
    this.bytes += part.bytes.length + CHUNK_OVERHEAD;
    this.budget.hold(this, this.bytes);
    return true;
  }

  /** The fragments in order, if all `count` are there. `indexOf` gives the index under which the nth was added. */
  take(count: number, indexOf: (nth: number) => number): Slice[] | undefined {
    const { parts } = this;
    if (!parts || parts.size < count) return undefined;
    const ordered = Array.from({ length: count }, (_, nth) => parts.get(indexOf(nth)));
    if (ordered.includes(undefined)) return undefined;
    this.close();
    return ordered as Slice[];
  }

  flush(): void {
    if (this.parts) this.context.notice(INCOMPLETE, this.first);
    this.close();
  }

  private close(): void {
    this.parts = undefined;
    this.budget.hold(this, 0);
  }
}
