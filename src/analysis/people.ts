import type { BoundedMap } from '../core/bounded-map.js';
import type { Tables } from './clock.js';

/** Whoever a step or a finding is about. Two parties with one label are one, so different people need different labels. */
export interface Party {
  readonly label: string;
  /** The address that its label is made of, for want of a name. */
  readonly labellingAddress: string | undefined;
}

const MOST_NAMESAKES = 64;

/** A player. A name, an address or an id alone is no identity, so the family's model decides who is who. */
export class Person implements Party {
  address: string | undefined = undefined;
  /** A MAC, an account or the like. */
  id: string | undefined = undefined;
  private ownName: string | undefined = undefined;
  private sameAs: Person | undefined = undefined;

  constructor(private readonly people: People) {}

  get name(): string | undefined {
    return this.ownName;
  }

  set name(name: string | undefined) {
    if (name === this.ownName) return;
    this.ownName = name || undefined;
    if (name) this.people.enrol(this, name);
  }

  /** The name, with what tells it from any namesake's. It can change while the capture is read. */
  get label(): string {
    if (this.sameAs) return this.sameAs.label;
    const { ownName: name, address, id } = this;
    if (name === undefined) return address ?? id ?? 'a player';
    const named = this.people.named(name);
    if (named.length === 1 && named[0] === this) return name;
    const namesakes = named.filter((each) => !each.sameAs && each.ownName === name);
    const others = namesakes.filter((each) => each !== this);
    if (others.length === 0) return name;
    if (address && others.every((other) => other.address !== address)) return `${name} (${address})`;
    if (id && others.every((other) => other.id !== id)) return `${name} (${id})`;
    return `${name} (${namesakes.indexOf(this) + 1 || namesakes.length + 1})`;
  }

  get labellingAddress(): string | undefined {
    if (this.sameAs) return this.sameAs.labellingAddress;
    return this.ownName === undefined ? this.address : undefined;
  }

  /** Says that this is `other` again, as after a reconnection. */
  mergeInto(other: Person): void {
    if (other.sameAs) this.mergeInto(other.sameAs);
    else if (other !== this) this.sameAs = other;
  }
}

/** One family's players, as far as their names collide. */
export class People {
  private readonly byName: BoundedMap<string, Person[]>;

  constructor(private readonly tables: Tables) {
    this.byName = tables.create();
  }

  named(name: string): readonly Person[] {
    return this.byName.get(name) ?? [];
  }

  enrol(person: Person, name: string): void {
    const namesakes = this.byName.obtain(name, () => [person]);
    if (namesakes.includes(person) || namesakes.push(person) <= MOST_NAMESAKES) return;
    namesakes.shift();
    this.tables.capped('players of one name', MOST_NAMESAKES);
  }
}

/** A string stands for a machine whose player is not known. */
export type Who = Party | string;
export const labelOf = (who: Who): string => (typeof who === 'string' ? who : who.label);
export const labelsOf = (parties: readonly Who[]): string[] => [...new Set(parties.map(labelOf))];
