import type { BoundedMap } from '../../../core/bounded-map.js';
import { LIMITS } from '../../../core/limits.js';
import type { DissectionContext } from '../../../core/protocol.js';
import { failedSearchTests } from './published.js';
import { type Criteria, failedTests } from './search-tests.js';

export const SIGN_STATES = ['ADVERTISED', 'PREPARING', 'CLAIMED', 'DELIVERED', 'CONSUMED'] as const;
export type SignState = (typeof SIGN_STATES)[number];
export const CLAIM_OUTCOMES = ['ACCEPTED', 'REPEATED', 'CONFLICT', 'EXPIRED', 'NO_SIGN'] as const;
export type ClaimOutcome = (typeof CLAIM_OUTCOMES)[number];

/** What the broker takes from a request. */
export interface BrokerRequest {
  readonly server: string;
  readonly session: string;
  readonly user: number;
  readonly chara: string | undefined;
  readonly name: string | undefined;
  readonly criteria: Criteria;
  readonly targetUser: number | undefined;
  readonly targetChara: string | undefined;
  readonly hasPlacement: boolean;
  readonly saysSeamless: boolean;
}

/** The broker's record of one guest's sign. */
interface Sign {
  advertised: BrokerRequest;
  state: SignState;
  changedAt: number;
  host?: number | undefined;
  wasRemovedSinceDelivery?: boolean;
}

export const LIFETIME_SECONDS = { usual: 130, activeAndSeamless: 900 };
/** An empty search is compared with this many of the newest signs. */
const SIGNS_COMPARED = 32;

/** Follows the summon broker's records from its traffic, since no message states them. */
export class Broker {
  private readonly byOwner: BoundedMap<string, Sign>;
  private readonly seamlessServers: BoundedMap<string, true>;
  private readonly newest: Sign[] = [];

  constructor(context: DissectionContext) {
    this.byOwner = context.table(LIMITS.summonSigns);
    this.seamlessServers = context.table();
  }

  /** A placement header in any reply proves the mode; the emulator's own header only suggests it. */
  noteSeamless(server: string): void {
    this.seamlessServers.set(server, true);
  }

  nameOf(server: string, user: number | undefined): string | undefined {
    return this.byOwner.get(`${server} ${user}`)?.advertised.name;
  }

  advertise(
    request: BrokerRequest,
    time: number,
    host: number | undefined,
    isDelivery: boolean,
    hasPlacement: boolean,
  ): { state: SignState; isStale: boolean } {
    const known = this.ownSign(request);
    const before = known && !this.hasExpired(known, time) ? known.state : undefined;
    const sign: Sign = known ?? { advertised: request, state: 'ADVERTISED', changedAt: time };
    const isStale = isDelivery && sign.wasRemovedSinceDelivery === true && sign.host === host;
    const state = isDelivery
      ? 'DELIVERED'
      : !hasPlacement
        ? 'ADVERTISED'
        : before === 'CLAIMED'
          ? 'CLAIMED'
          : 'PREPARING';
    Object.assign(sign, { advertised: request, state, changedAt: time, wasRemovedSinceDelivery: isStale });
    if (state !== 'CLAIMED') sign.host = host;
    this.byOwner.set(`${request.server} ${request.user}`, sign);
    if (!this.newest.includes(sign) && this.newest.unshift(sign) > SIGNS_COMPARED) this.newest.pop();
    return { state, isStale };
  }

  /** The live signs that an empty search left out, each with the tests that it fails. */
  unmatched(search: BrokerRequest, time: number): { user_id: number; state: SignState; failed_tests: string[] }[] {
    const isSeamless = search.saysSeamless || this.seamlessServers.get(search.server) === true;
    const others = this.newest.filter(
      (sign) =>
        sign.advertised.server === search.server &&
        sign.advertised.user !== search.user &&
        sign.state !== 'CONSUMED' &&
        !this.hasExpired(sign, time),
    );
    return others.map((sign) => {
      const failures = failedTests(search.criteria, sign.advertised.criteria, isSeamless);
      const isElsewhere = search.criteria.members.AreaId !== sign.advertised.criteria.members.AreaId;
      // A seamless server hides such a sign while it tells the guest where to go.
      if (sign.state === 'ADVERTISED' && search.hasPlacement && isSeamless && isElsewhere && failures.length === 0) {
        Object.assign(sign, { state: 'PREPARING', changedAt: time });
      }
      const entry = {
        user_id: sign.advertised.user,
        state: sign.state,
        failed_tests: failures.map(({ text }) => text),
      };
      failedSearchTests.set(
        entry,
        failures.map(({ test }) => test),
      );
      return entry;
    });
  }

  claim(request: BrokerRequest, time: number): { outcome: ClaimOutcome | undefined; state: SignState | undefined } {
    const sign = this.byOwner.get(`${request.server} ${request.targetUser}`);
    // Without the guest's traffic, the claim may well have worked.
    if (!sign) return { outcome: undefined, state: undefined };
    if (sign.state === 'CONSUMED' || (request.targetChara ?? sign.advertised.chara) !== sign.advertised.chara)
      return { outcome: 'NO_SIGN', state: undefined };
    if (this.hasExpired(sign, time)) return { outcome: 'EXPIRED', state: undefined };
    if (sign.state === 'CLAIMED' || sign.state === 'DELIVERED')
      return { outcome: sign.host === request.user ? 'REPEATED' : 'CONFLICT', state: sign.state };
    Object.assign(sign, { state: 'CLAIMED', changedAt: time, host: request.user });
    return { outcome: 'ACCEPTED', state: 'CLAIMED' };
  }

  remove(request: BrokerRequest, time: number, isRetained: boolean): SignState | undefined {
    const sign = this.ownSign(request);
    if (!sign) return undefined;
    sign.changedAt = time;
    sign.wasRemovedSinceDelivery = sign.state === 'DELIVERED';
    if (!isRetained) sign.state = 'CONSUMED';
    else if (sign.state === 'ADVERTISED' || sign.state === 'CONSUMED') sign.state = 'PREPARING';
    return sign.state;
  }

  /** The broker keys its records by session and user; a new session replaces the older one here. */
  private ownSign({ server, session, user }: BrokerRequest): Sign | undefined {
    const sign = this.byOwner.get(`${server} ${user}`);
    return sign?.advertised.session === session ? sign : undefined;
  }

  private hasExpired({ state, changedAt, advertised }: Sign, time: number): boolean {
    const isActive = state !== 'ADVERTISED' && (advertised.saysSeamless || this.seamlessServers.get(advertised.server));
    return time - changedAt > (isActive ? LIFETIME_SECONDS.activeAndSeamless : LIFETIME_SECONDS.usual);
  }
}
