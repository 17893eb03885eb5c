import { type Budget, CHUNK_OVERHEAD, type Holder } from '../core/budget.js';
import type { Frame } from '../core/flow.js';
import type { Excerpt } from '../core/message.js';
import type { NoticeKind } from '../core/notice.js';
import type { Capture } from '../core/protocol.js';
import { counted } from '../core/text.js';

const INCOMPLETE: NoticeKind = {
  id: 'fragments.incomplete',
  severity: 'warning',
  describe: (count) => `${counted(count, 'fragmented DirectPlay or ENet message')} never became complete`,
};

/** The numbered fragments of one message, held within the budget until all are there. */
export class Reassembly implements Holder {
  private parts: Map<number, Excerpt> | undefined = new Map();
  private readonly budget: Budget;
  private bytes = 0;

  constructor(
    private readonly capture: Capture,
    private readonly first: Frame,
  ) {
    this.budget = capture.budget;
  }

  /** False for a fragment that was already seen. */
  add(index: number, part: Excerpt): boolean {
    if (!this.parts || this.parts.has(index)) return false;
    this.parts.set(index, part);
    this.bytes += part.bytes.length + CHUNK_OVERHEAD;
    this.budget.hold(this, this.bytes);
    return true;
  }

  /** The fragments in order, if all `count` are there. `indexOf` numbers them. */
  take(count: number, indexOf: (nth: number) => number): Excerpt[] | undefined {
    const { parts } = this;
    if (!parts || parts.size < count) return undefined;
    const ordered = Array.from({ length: count }, (_, nth) => parts.get(indexOf(nth)));
    if (ordered.includes(undefined)) return undefined;
    this.close();
    return ordered as Excerpt[];
  }

  shed(): void {
    if (this.parts) this.capture.notice(INCOMPLETE, this.first);
    this.close();
  }

  private close(): void {
    this.parts = undefined;
    this.budget.hold(this, 0);
  }
}
