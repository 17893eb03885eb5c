import type { BoundedMap } from '../core/bounded-map.js';
import { type Direction, flowKey, reverse } from '../core/flow.js';
import { LIMITS } from '../core/limits.js';
import type { Attribution } from './attribution.js';
import type { Model } from './model.js';
import type { Party, Who } from './people.js';
import type { StoryPlayer } from './story.js';

/** Who is at one end of a flow. */
export interface Owner {
  readonly kind: 'player' | 'server' | 'unknown';
  /** A player's name as `summary` gives it, or else the address. */
  readonly name: string;
  readonly address: string | undefined;
  readonly player?: StoryPlayer;
}

/** Numbers one end of a flow, the same in every pass. */
export const endOf = ({ flow, index }: Direction): number => 2 * flowKey(flow) + index;
export const otherEnd = (end: number): number => end ^ 1;

/** An end's claim is one of these, or a party's number. */
const [NOBODY, SERVER, FIRST_PARTY] = [0, 1, 2];
const MOST_HANDOVERS = 16;

interface Handover {
  /** The number of the first frame that is no longer this claim's. */
  readonly until: number;
  readonly claim: number;
}

/** A number for each end. */
class EndTable {
  private values = new Uint16Array(1024);

  get(end: number): number {
    return this.values[end] ?? 0;
  }

  set(end: number, value: number): void {
    if (end >= this.values.length) {
      const longer = new Uint16Array(2 * end);
      longer.set(this.values);
      this.values = longer;
    }
    this.values[end] = value;
  }
}

/** Whose each flow is. Who is who can change until the capture ends, so it answers only after `finish`. */
export class Owners {
  private readonly claims = new EndTable();
  private readonly addressNumbers = new EndTable();
  private readonly addresses: (string | undefined)[] = [undefined];
  private readonly numberOfAddress = new Map<string, number>();
  private readonly numberOfParty = new WeakMap<Party, number>();
  private readonly parties: BoundedMap<number, { number: number; family: string; party: Party }>;
  /** By party. */
  private readonly labels: ({ family: string; name: string; address: string | undefined } | undefined)[] = [
    undefined,
    undefined,
  ];
  private readonly handovers: BoundedMap<number, Handover[]>;
  /** Each claim with each address that it was made at. */
  private readonly places = new Set<number>();
  private readonly known = new Map<string, Owner>();
  private readonly playersAt = new Map<string | undefined, Set<Owner>>();
  private readonly serverAddresses = new Set<string | undefined>();
  private byParty: (Owner | undefined)[] = [];
  private takesNewAddresses = true;

  /** `measuring` gives the rest of each family's attribution, for those who want it. */
  constructor(
    private readonly model: Model,
    measuring?: (family: string) => Omit<Attribution, 'sentBy'>,
  ) {
    const { tables, connections } = model;
    this.handovers = tables.create();
    for (const family of model.families)
      family.attribute?.(model.of(family), {
        ...(measuring?.(family.key) ?? { relayed() {}, isReliable() {}, asked() {}, answered() {} }),
        sentBy: (direction, who) => {
          if (this.follows(direction))
            this.claim(direction, who === 'server' ? SERVER : this.numberOf(family.key, who));
        },
      });
    connections.on('ended', ({ client, service, owner }) => {
      if (service.use !== 'peer' && this.follows(reverse(client))) this.claim(reverse(client), SERVER);
      if (isParty(owner) && this.follows(client))
        this.claim(client, this.numberOf(connections.familyOf.get(service) ?? '', owner));
    });
    this.parties = tables.create(({ number, family, party }) => {
      this.labels[number] = { family, name: party.label, address: party.labellingAddress };
    });
  }

  /** Takes the direction of every packet. */
  meet(direction: Direction): void {
    if (this.addressNumbers.get(endOf(direction)) !== 0) return;
    for (const each of direction.flow.directions) {
      if (this.takesNewAddresses && !this.numberOfAddress.has(each.src)) {
        if (this.addresses.length > LIMITS.identities) this.model.tables.capped('addresses', LIMITS.identities);
        else this.numberOfAddress.set(each.src, this.addresses.push(each.src) - 1);
      }
      this.addressNumbers.set(endOf(each), this.numberOfAddress.get(each.src) ?? 0);
    }
  }

  /** For a caller who will ask only about the ends that have been met so far. */
  keepToKnownAddresses(): void {
    this.takesNewAddresses = false;
  }

  numberOf(family: string, party: Party): number {
    let number = this.numberOfParty.get(party);
    if (number !== undefined) return number;
    if (this.labels.length >= LIMITS.identities) {
      this.model.tables.capped('players', LIMITS.identities);
      return NOBODY;
    }
    number = this.labels.push(undefined) - 1;
    this.numberOfParty.set(party, number);
    this.parties.set(number, { number, family, party });
    return number;
  }

  /** After the model has finished. Returns the summary's players, and those who only tried, as with a wrong password. */
  finish(listed: readonly StoryPlayer[]): StoryPlayer[] {
    const players = [...listed, ...this.unlisted(listed)];
    const byLabel = new Map(players.map((player) => [`${player.family} ${player.name}`, this.ownerFor(player)]));
    this.byParty = this.labels.map((label) => label && byLabel.get(`${label.family} ${label.name}`));
    const settle = (address: string | undefined, owner: Owner | undefined): unknown =>
      address && owner && this.playersAt.set(address, (this.playersAt.get(address) ?? new Set()).add(owner));
    for (const place of this.places) {
      const [claim, address] = [place & 0xffff, this.addresses[place >>> 16]];
      if (claim === SERVER) this.serverAddresses.add(address);
      else settle(address, this.byParty[claim]);
    }
    for (const owner of byLabel.values()) settle(owner.address, owner);
    return players;
  }

  ownerFor(player: StoryPlayer): Owner {
    const { family, name, address } = player;
    return this.intern(`player ${family} ${name}`, { kind: 'player', name, address, player });
  }

  ofParty(number: number): Owner | undefined {
    return this.byParty[number];
  }

  /** Whether a family, or a connection to a game's server, has shown either end of the flow to be a game's. */
  isClaimed(end: number): boolean {
    return this.claims.get(end) !== NOBODY || this.claims.get(otherEnd(end)) !== NOBODY;
  }

  /** An end that no family has named is the only player's at its address. */
  at(end: number, frame: number): Owner {
    const earlier = this.handovers.get(end)?.find(({ until, claim }) => frame < until && this.byParty[claim]);
    const claim = earlier?.claim ?? this.claims.get(end);
    const owner = this.byParty[claim];
    if (owner) return owner;
    const address = this.addressOf(end);
    if (claim === SERVER) return this.machine('server', address);
    // A player who runs the server has its address too, so only the caller of a server is taken for them.
    const isCaller = this.claims.get(otherEnd(end)) === SERVER;
    return isCaller ? this.playerAt(address) : this.between(address, this.addressOf(otherEnd(end)));
  }

  /** Who is at `address`, for a packet of which only the two addresses are known. */
  between(address: string | undefined, other: string | undefined): Owner {
    const mayBeServers = this.serverAddresses.has(address) && (address === other || !this.playersAt.has(other));
    const owner = this.playerAt(address);
    return this.serverAddresses.has(address) && (mayBeServers || !owner.player)
      ? this.machine('server', address)
      : owner;
  }

  isServerAt(end: number): boolean {
    return this.serverAddresses.has(this.addressOf(end));
  }

  addressOf(end: number): string | undefined {
    return this.addresses[this.addressNumbers.get(end)];
  }

  private follows({ src }: Direction): boolean {
    return this.takesNewAddresses || this.numberOfAddress.has(src);
  }

  private unlisted(listed: readonly StoryPlayer[]): StoryPlayer[] {
    const seen = new Set(listed.map(({ family, name }) => `${family} ${name}`));
    return [...this.places].flatMap((place) => {
      const [label, address] = [this.labels[place & 0xffff], this.addresses[place >>> 16]];
      // A party that is known only by this address is a machine, and no player.
      if (!label || !address || label.address === address) return [];
      const { family, name } = label;
      if (seen.has(`${family} ${name}`) || seen.size >= LIMITS.analysisEntries) return [];
      seen.add(`${family} ${name}`);
      return { family, name, address, sessions: [] };
    });
  }

  private playerAt(address: string | undefined): Owner {
    const [only, second] = this.playersAt.get(address) ?? [];
    return only && !second ? only : this.machine('unknown', address);
  }

  private machine(kind: Owner['kind'], address: string | undefined): Owner {
    return this.intern(`${kind} ${address}`, { kind, name: address ?? 'another machine', address });
  }

  private intern(key: string, owner: Owner): Owner {
    if (!this.known.has(key)) this.known.set(key, owner);
    return this.known.get(key) as Owner;
  }

  private claim(direction: Direction, claim: number): void {
    const end = endOf(direction);
    const earlier = this.claims.get(end);
    if (earlier === claim) return;
    this.meet(direction);
    this.claims.set(end, claim);
    if (this.places.size < 4 * LIMITS.identities) this.places.add((this.addressNumbers.get(end) << 16) | claim);
    if (earlier < FIRST_PARTY || direction.flow.transport === 'tcp') return;
    // The same two ports may serve one player after another.
    const handovers = this.handovers.obtain(end, () => []);
    if (handovers.length < MOST_HANDOVERS) handovers.push({ until: this.model.clock.now.number, claim: earlier });
  }
}

const isParty = (who: Who | undefined): who is Party => typeof who === 'object';
