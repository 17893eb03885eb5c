/** One link of the list that a message or a flow keeps. */
export interface Publication {
  readonly topic: object;
  readonly value: unknown;
  readonly earlier: Publication | undefined;
}

interface Holder {
  published: Publication | undefined;
}

/** A fact that a dissector leaves on a message or a flow for a model, outside the record. A WeakMap would slow each collection. */
export class Published<T> {
  set(holder: Holder, value: T): void {
    holder.published = { topic: this, value, earlier: holder.published };
  }

  has(holder: Holder): boolean {
    return this.get(holder) !== undefined;
  }

  get({ published }: Holder): T | undefined {
    for (let each = published; each; each = each.earlier) if (each.topic === this) return each.value as T;
    return undefined;
  }
}
