import type { FileFrame } from './file-frame.js';
import type { Severity } from './layer-kind.js';

/** Something to say once about the capture as a whole, however often it happens. */
export interface NoticeKind {
  readonly id: string;
  readonly severity: Severity;
  /** `amount` is the sum of what each occurrence reported, usually bytes. */
  describe(count: number, amount: number): string;
  readonly advice?: string;
}

export interface Notice {
  readonly id: string;
  readonly severity: Severity;
  readonly message: string;
  readonly advice: string;
  readonly frames: readonly number[];
  /** Of several files: each frame with its file. */
  readonly evidence?: readonly FileFrame[];
}

const EXAMPLE_FRAMES = 5;

export class Notices {
  private readonly seen = new Map<NoticeKind, { count: number; amount: number; frames: number[] }>();

  add(kind: NoticeKind, frame: { readonly number: number } | undefined, amount = 0): void {
    let entry = this.seen.get(kind);
    if (!entry) {
      entry = { count: 0, amount: 0, frames: [] };
      this.seen.set(kind, entry);
    }
    entry.count++;
    entry.amount += amount;
    if (frame && entry.frames.length < EXAMPLE_FRAMES && !entry.frames.includes(frame.number)) {
      entry.frames.push(frame.number);
    }
  }

  list(): Notice[] {
    return [...this.seen].map(([kind, { count, amount, frames }]) => ({
      id: kind.id,
      severity: kind.severity,
      message: kind.describe(count, amount),
      advice: kind.advice ?? '',
      frames,
    }));
  }
}
