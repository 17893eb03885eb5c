/** One link of the list that a message keeps. */
export interface Publication {
  readonly topic: object;
  readonly value: unknown;
  readonly earlier: Publication | undefined;
}

interface Holder {
  published: Publication | undefined;
}

/** A fact that a dissector leaves on a message for a model, outside the record. A WeakMap would slow each collection. */
export class Published<T> {
  set(message: Holder, value: T): void {
    message.published = { topic: this, value, earlier: message.published };
  }

  has(message: Holder): boolean {
    return this.get(message) !== undefined;
  }

  get({ published }: Holder): T | undefined {
    for (let each = published; each; each = each.earlier) if (each.topic === this) return each.value as T;
    return undefined;
  }
}
