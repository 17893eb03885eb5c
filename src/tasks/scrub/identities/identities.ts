import { hmacSha256, randomBytes } from '#platform';
import { BoundedMap } from '../../../core/bounded-map.js';
import { OutputError } from '../../../core/errors.js';
import { LIMITS } from '../../../core/limits.js';
import { grouped } from '../../../core/text.js';
import { AddressStandIns, bytesOfAddress, namesNoMachine } from './addresses.js';
import { KINDS, type PersonalKind } from './kinds.js';
import * as standIns from './stand-ins.js';

/** Chat is replaced by a digest, so it needs no table. */
export type ListedKind = Exclude<PersonalKind, 'chat'>;

/** A field of 16 bytes may hold the start of a longer name. */
const SHORTEST_CUT_NAME = 15;

/** Who and what a capture names, each with its one stand-in. */
export class Identities {
  private readonly known: Record<ListedKind, Map<string, string>> = {
    secrets: new Map(),
    emails: new Map(),
    names: new Map(),
    ips: new Map(),
    macs: new Map(),
  };
  private size = 0;
  private readonly taken = new Set<string>();
  private readonly counters = new Map<string, number>();
  private readonly nameNumbers = new Map<string, number>();
  private readonly addresses = new AddressStandIns((tail) => this.standIn('macs', tail));
  private readonly reserved = new Set<string>();
  private readonly parsed = new BoundedMap<string, Buffer>();
  private readonly impersonal = new BoundedMap<string, boolean>();
  private readonly digestKey = randomBytes(32);

  constructor(readonly kept: ReadonlySet<PersonalKind>) {}

  /** Originals, with their stand-ins. */
  of(kind: ListedKind): Map<string, string> {
    return this.known[kind];
  }

  get counts(): Record<ListedKind, number> {
    const { secrets, emails, names, ips, macs } = this.known;
    return { secrets: secrets.size, emails: emails.size, names: names.size, ips: ips.size, macs: macs.size };
  }

  /** As long as the original in UTF-8. A MAC is given as the hex of its last five bytes. */
  standIn(kind: ListedKind, original: string): string {
    const known = this.of(kind);
    let standIn = known.get(original);
    if (standIn !== undefined) return standIn;
    if (this.kept.has(kind) || original === '') return original;
    if (kind === 'ips' ? this.isImpersonal(original) : kind === 'macs' && /^(0+|f+)$/.test(original)) return original;
    if (kind === 'ips') this.reserveAddress(original);
    else this.countOne();
    standIn = kind === 'ips' ? this.addresses.of(original) : this.mint(kind, original);
    known.set(original, standIn);
    return standIn;
  }

  /** Its stand-in is chosen later, by `assignAddresses`, so that no stand-in equals an address that is still to come. */
  reserveAddress(address: string): void {
    if (this.reserved.has(address)) return;
    this.countOne();
    this.reserved.add(address);
    this.addresses.reserve(address);
  }

  assignAddresses(): void {
    for (const address of this.reserved) this.standIn('ips', address);
  }

  /** Do not write to the result. */
  addressBytes(address: string): Buffer {
    return this.parsed.obtain(address, () => bytesOfAddress(this.standIn('ips', address)));
  }

  /** The stand-in for the MAC at `at`. */
  macBytes(bytes: Buffer, at: number): Buffer {
    const tail = this.standIn('macs', bytes.toString('hex', at + 1, at + 6));
    return Buffer.from(bytes.toString('hex', at, at + 1) + tail, 'hex');
  }

  /** Hex digits that are equal for equal texts. It needs no table, and its key is thrown away. */
  digest(original: string, digits: number): string {
    return hmacSha256(this.digestKey, original).toString('hex').slice(0, digits);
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
