import { LIMITS } from './limits.js';
import type { TableShare } from './table-share.js';

/** Never added to. Most tables stay small, and an empty map takes 200 bytes. */
const NONE = new Map<unknown, unknown>();

/**
 * A map that forgets the least recently used quarter of its entries when it is full. Two generations
 * keep that O(1); deleting a Map's oldest key again and again is not.
 */
export class BoundedMap<K, V> {
  private recent = new Map<K, V>();
  private older = NONE as Map<K, V>;

  constructor(
    private readonly onForget?: (forgotten: ReadonlyMap<K, V>) => void,
    private readonly fullLimit: number = LIMITS.tableEntries,
    private readonly share?: TableShare,
  ) {}

  private get limit(): number {
    return this.share?.of(this.fullLimit) ?? this.fullLimit;
  }

  get size(): number {
    return this.recent.size + this.older.size;
  }

  get(key: K): V | undefined {
    const value = this.recent.get(key);
    if (value !== undefined || this.older.size === 0) return value;
    const aged = this.older.get(key);
    if (aged !== undefined) this.set(key, aged);
    return aged;
  }

  set(key: K, value: V): void {
    if (!this.older.delete(key) && !this.recent.has(key)) this.makeRoom();
    this.recent.set(key, value);
  }

  obtain(key: K, create: () => V): V {
    let value = this.get(key);
    if (value === undefined) {
      value = create();
      this.set(key, value);
    }
    return value;
  }

  delete(key: K): void {
    this.recent.delete(key);
    this.older.delete(key);
  }

  values(): V[] {
    return [...this.older.values(), ...this.recent.values()];
  }

  private makeRoom(): void {
    if (this.older.size === 0 && this.recent.size >= this.limit / 2) this.age();
    if (this.size >= this.limit) this.forget();
  }

  private age(): void {
    this.older = this.recent;
    this.recent = new Map();
  }

  private forget(): void {
    const forgotten = new Map<K, V>();
    for (const [key, value] of this.older) {
      if (forgotten.size >= this.limit / 4) break;
      forgotten.set(key, value);
      this.older.delete(key);
    }
    this.onForget?.(forgotten);
  }
}

// V8 discards all the code that uses a table when one first fills, deep into a capture, unless it has seen that before.
const rehearsal = new BoundedMap<number, true>(undefined, 8);
for (let key = 0; key < 64; key++) rehearsal.obtain(key % 2 ? key : key - 5, () => true);
