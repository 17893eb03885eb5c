import type { Cursor } from '../core/cursor.js';
import type { Count, Fields } from '../core/field.js';

/** All that remains, less a trailer. */
export const remaining = (less = 0): Count => ({ node: 'remaining', less });

/** The value of the earlier field `name`, as a number. If there is none, the layout is wrong, not the capture. */
export function earlierNumber(value: unknown, name: string): number {
  if (typeof value === 'number') return value;
  if (value === undefined) throw new Error(`the layout counts on a field "${name}" that it has not read`);
  return Number(value);
}

export function resolve(count: Count, cursor: Cursor, fields: Fields): number {
  if (typeof count === 'number') return count;
  if (typeof count === 'string') return earlierNumber((count[0] === '_' ? cursor.scratch : fields)[count], count);
  if (typeof count === 'function') return count(cursor, fields);
  return count.node === 'field' ? resolve(count.name, cursor, fields) + count.plus : cursor.remaining - count.less;
}
