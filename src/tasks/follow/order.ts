const NUMBERS = 0x10000;
const MOST_WAITING = 256;

/** Puts the packets of a reliable channel in the order of their 16-bit numbers, each once. */
export class Order {
  private readonly waiting = new Map<number, () => void>();

  constructor(
    private next: number,
    private readonly onLost: (count: number) => void,
  ) {}

  /** False for a number that has come before, or has been given up. */
  add(number: number, deliver: () => void): boolean {
    if (this.ahead(number) >= NUMBERS / 2 || this.waiting.has(number)) return false;
    this.waiting.set(number, deliver);
    this.release(MOST_WAITING);
    return true;
  }

  /** Delivers what is due, and gives up on holes until no more than `most` packets wait. */
  release(most: number): void {
    for (;;) {
      const deliver = this.waiting.get(this.next);
      if (!deliver && this.waiting.size <= most) return;
      const step = deliver ? 1 : Math.min(...[...this.waiting.keys()].map((number) => this.ahead(number)));
      this.waiting.delete(this.next);
      this.next = (this.next + step) % NUMBERS;
      if (deliver) deliver();
      else this.onLost(step);
    }
  }

  private ahead(number: number): number {
    return (number - this.next + NUMBERS) % NUMBERS;
  }
}
