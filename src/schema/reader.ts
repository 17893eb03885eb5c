import type { Cursor } from '../core/cursor.js';
import type { Fields, Layout, LayoutNode } from '../core/field.js';
import { interpret } from './interpret.js';
import { type Fill, specialise } from './specialise.js';

/** Below this, making the code costs more than it saves. */
const CALLS_BEFORE_SPECIALISING = 16;

/** Reads a layout with the interpreter, and with code of its own once it has been read often. */
export class LayoutReader implements Layout<never> {
  private calls = 0;
  private plain: Fill | undefined = undefined;
  private traced: Fill | undefined = undefined;

  constructor(
    readonly root: LayoutNode,
    readonly size: number | undefined,
  ) {}

  fill(cursor: Cursor, into: Fields): void {
    const { isTraced } = cursor.message;
    const code = isTraced ? this.traced : this.plain;
    if (code) code(cursor, into);
    else {
      if (++this.calls >= CALLS_BEFORE_SPECIALISING) this.specialise(isTraced);
      interpret(this.root, cursor, into);
    }
  }

  /** False if the interpreter goes on reading it: the layout is too large, or code generation is forbidden. */
  specialise(isTraced: boolean): boolean {
    const code = specialise(this.root, isTraced);
    this[isTraced ? 'traced' : 'plain'] = code ?? ((cursor, into) => interpret(this.root, cursor, into));
    return code !== undefined;
  }
}
