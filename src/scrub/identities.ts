import { createHmac, randomBytes } from 'node:crypto';
import { OutputError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { grouped } from '../core/text.js';
import { ALL_KINDS, KINDS, type PersonalKind } from './kinds.js';
import * as standIns from './stand-ins.js';

export type ListedKind = Exclude<PersonalKind, 'chat'>;

/** A field of 16 bytes may hold the start of a longer name. */
const SHORTEST_CUT_NAME = 15;

/**
 * Who and what a capture names, each with its one stand-in. It first only learns, since a name may
 * turn up in a payload before any field says that it is a name.
 */
export class Identities {
  isLearning = true;
  chatLines = 0;
  private readonly known = new Map(ALL_KINDS.map((kind) => [kind, new Map<string, string>()]));
  private size = 0;
  private readonly taken = new Set<string>();
  private readonly counters = new Map<string, number>();
  private readonly nameNumbers = new Map<string, number>();
  private readonly addresses = new Map<string, Generator<string, undefined>>();
  private readonly chatKey = randomBytes(32);

  constructor(readonly kept: ReadonlySet<PersonalKind>) {}

  /** Originals, with their stand-ins. */
  of(kind: ListedKind): Map<string, string> {
    return this.known.get(kind) as Map<string, string>;
  }

  /** As long as the original in UTF-8. A MAC is given as the hex of its last five bytes. */
  standIn(kind: ListedKind, original: string): string {
    const isImpersonal =
      kind === 'ips' ? standIns.isImpersonal(original) : kind === 'macs' && /^(0+|f+)$/.test(original);
    if (this.kept.has(kind) || isImpersonal || original === '') return original;
    const known = this.of(kind);
    if (!known.has(original)) {
      if (++this.size > LIMITS.identities)
        throw new OutputError(
          `nothing was written: the capture has more than the limit of ${grouped(LIMITS.identities)} names, addresses and secrets; cut it down with -Y and -w first`,
        );
      this.taken.add(original);
      known.set(original, this.isLearning ? original : this.mint(kind, original));
    }
    return known.get(original) as string;
  }

  /** Chat is too plentiful for a table, so equal lines are told by a key that is then thrown away. */
  chat(original: string, length: number): string {
    if (!this.isLearning) this.chatLines++;
    const tag = createHmac('sha256', this.chatKey).update(original).digest('hex').slice(0, 4);
    return standIns.refitted(length < 9 ? tag : `chat ${tag}`, length);
  }

  stopLearning(): void {
    this.isLearning = false;
    for (const [kind, known] of this.known)
      for (const original of known.keys()) known.set(original, this.mint(kind as ListedKind, original));
  }

  private mint(kind: ListedKind, original: string): string {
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
    if (kind === 'ips') return original.includes(':') ? standIns.ipv6StandIn(original) : this.nextIpv4(original);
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

  private nextIpv4(original: string): string | undefined {
    const shape = standIns.ipv4Shape(original);
    if (!this.addresses.has(String(shape))) this.addresses.set(String(shape), standIns.ipv4StandIns(shape));
    return this.addresses.get(String(shape))?.next().value;
  }

  private next(series: string): number {
    const number = (this.counters.get(series) ?? 0) + 1;
    this.counters.set(series, number);
    return number;
  }
}
