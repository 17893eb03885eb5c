import { createHmac, randomBytes } from 'node:crypto';
import { BoundedMap } from '../../core/bounded-map.js';
import { OutputError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import { grouped } from '../../core/text.js';
import { AddressStandIns, namesNoMachine } from './addresses.js';
import { ALL_KINDS, KINDS, type PersonalKind } from './kinds.js';
import * as standIns from './stand-ins.js';

export type ListedKind = Exclude<PersonalKind, 'chat'>;

/** A field of 16 bytes may hold the start of a longer name. */
const SHORTEST_CUT_NAME = 15;

/** Who and what a capture names, each with its one stand-in. */
export class Identities {
  chatLines = 0;
  private readonly known = new Map(ALL_KINDS.map((kind) => [kind, new Map<string, string>()]));
  private size = 0;
  private readonly taken = new Set<string>();
  private readonly counters = new Map<string, number>();
  private readonly nameNumbers = new Map<string, number>();
  private readonly addresses = new AddressStandIns((tail) => this.standIn('macs', tail));
  private readonly seenAddresses = new Set<string>();
  private readonly impersonal = new BoundedMap<string, boolean>();
  private readonly tagKey = randomBytes(32);

  constructor(readonly kept: ReadonlySet<PersonalKind>) {}

  /** Originals, with their stand-ins. */
  of(kind: ListedKind): Map<string, string> {
    return this.known.get(kind) as Map<string, string>;
  }

  /** As long as the original in UTF-8. A MAC is given as the hex of its last five bytes. */
  standIn(kind: ListedKind, original: string): string {
    const known = this.of(kind);
    let standIn = known.get(original);
    if (standIn !== undefined) return standIn;
    if (this.kept.has(kind) || original === '') return original;
    if (kind === 'ips' ? this.isImpersonal(original) : kind === 'macs' && /^(0+|f+)$/.test(original)) return original;
    if (kind === 'ips') this.seeAddress(original);
    else this.countOne();
    standIn = kind === 'ips' ? this.addresses.of(original) : this.mint(kind, original);
    known.set(original, standIn);
    return standIn;
  }

  /** Puts off choosing its stand-in, so that this can avoid the addresses that are still to come. */
  seeAddress(address: string): void {
    if (this.seenAddresses.has(address)) return;
    this.countOne();
    this.seenAddresses.add(address);
    this.addresses.learn(address);
  }

  settleAddresses(): void {
    for (const address of this.seenAddresses) this.standIn('ips', address);
  }

  /** Hex digits that are equal for equal texts. It needs no table, and its key is thrown away. */
  tag(original: string, digits: number): string {
    return createHmac('sha256', this.tagKey).update(original).digest('hex').slice(0, digits);
  }

  chat(original: string, length: number): string {
    this.chatLines++;
    const tag = this.tag(original, 4);
    return standIns.refitted(length < 9 ? tag : `chat ${tag}`, length);
  }

  private isImpersonal(address: string): boolean {
    return this.impersonal.obtain(address, () => namesNoMachine(address));
  }

  private countOne(): void {
    if (++this.size > LIMITS.identities)
      throw new OutputError(
        `nothing was written: the capture has more than the limit of ${grouped(LIMITS.identities)} names, addresses and secrets; cut it down with -Y and -w first`,
      );
  }

  private mint(kind: ListedKind, original: string): string {
    this.taken.add(original);
    for (let attempt = 0; attempt < LIMITS.identities; attempt++) {
      const standIn = this.candidate(kind, original, attempt);
      if (standIn === undefined) break;
      if (this.taken.has(standIn)) continue;
      this.taken.add(standIn);
      return standIn;
    }
    throw new OutputError(
      `nothing was written: the capture has too many short ${KINDS[kind][1]} to give each a stand-in of its own length`,
    );
  }

  private candidate(kind: ListedKind, original: string, attempt: number): string | undefined {
    const length = Buffer.byteLength(original);
    if (kind === 'macs') return standIns.macStandIn(this.next(kind));
    if (kind === 'emails') return standIns.emailStandIn(this.next(`${kind} ${length}`), length);
    const name = kind === 'names' ? standIns.nameStandIn(this.nameNumber(original, attempt), length) : undefined;
    const isNumeric = /^\d+$/.test(original);
    return name ?? standIns.numberedStandIn(this.next(`${length} ${isNumeric}`), length, isNumeric);
  }

  private nameNumber(name: string, attempt: number): number {
    const start = Buffer.from(name).toString('latin1', 0, SHORTEST_CUT_NAME);
    if (attempt > 0) return this.next('names');
    if (!this.nameNumbers.has(start)) this.nameNumbers.set(start, this.next('names'));
    return this.nameNumbers.get(start) as number;
  }

  private next(series: string): number {
    const number = (this.counters.get(series) ?? 0) + 1;
    this.counters.set(series, number);
    return number;
  }
}
