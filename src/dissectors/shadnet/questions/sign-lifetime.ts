import type { Evidence } from '../../../analysis/questions/evidence.js';
import { everyCase, latestFor } from '../../../analysis/questions/measures.js';
import { couldHear, type Premise, provided } from '../../../analysis/questions/premises.js';
import type { Question } from '../../../analysis/questions/question.js';
import type { Frame } from '../../../core/flow.js';
import { duration } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import type { Hunter } from '../model/summons.js';
import { LIFETIME_SECONDS } from '../wire/broker.js';
import { WEB } from '../wire/web/web.js';

/** The server's clock starts before its reply is captured. */
const SLACK_SECONDS = 1;

/** Each exchange may be a connection of its own, so a packet dropped anywhere may have been one of them. */
export const heardAllOf = (model: ShadnetModel, hunter: Hunter, since: Frame): Premise[] => [
  ({ dropsPackets }) =>
    dropsPackets ? { reason: 'the capture drops packets, and may lack a request', kind: 'explained' } : undefined,
  couldHear(hunter.address ?? '', hunter.broker, 'tcp'),
  provided(
    () => !model.summons.mayHaveMissed(hunter, since),
    "part of a player's exchanges with the broker is missing",
  ),
];

/** Brackets a sign's lifetime between the last search that lists it and the first that does not. */
function watchLifetime(
  model: ShadnetModel,
  evidence: Evidence,
  claimed: number,
  applies: (guest: Hunter, isSeamless: boolean) => boolean,
): void {
  const changes = new WeakMap<Hunter, Frame>();
  const searches = new WeakMap<Hunter, { criteria: string; listed: Map<Hunter, Frame> }>();
  const seamless = model.tables.create<string, true>();

  const judgeGone = (guest: Hunter, host: Hunter, changed: Frame, from: number, frame: Frame): void => {
    const to = frame.time - changed.time;
    const heard = [...heardAllOf(model, guest, changed), ...heardAllOf(model, host, changed)];
    if (to < 0.9 * claimed) {
      const atServer = provided(
        (vantage) => vantage.seesSentTo(host.broker, 'tcp'),
        "another host's claim would show only at the server",
      );
      evidence
        .check(false, frame, `a sign was gone after ${duration(to)}`, ...heard, atServer)
        .count(frame, duration(from), duration(to));
    } else if (from > claimed + SLACK_SECONDS || to < claimed - SLACK_SECONDS)
      evidence.setAside(frame, 'the sign went near the claimed time, but not at it', true);
    else if (to - from > claimed / 3) evidence.setAside(frame, 'the searches were too far apart', false);
    else
      evidence
        .restingOn(...heard)
        .check(true, frame)
        .count(frame, duration(from), duration(to));
  };

  model.summons.on('summon', (m, hunter, message) => {
    const { frame } = message;
    if (!hunter) return;
    if (m.placement_text !== undefined && m.res_kind !== undefined) seamless.set(hunter.broker, true);
    // A search can overtake the reply to a change.
    if (m.type === 'ADVERTISE' || m.type === 'REMOVE') changes.delete(hunter);
    if (m.type === 'ADVERTISE_REPLY' || m.type === 'REMOVE_REPLY') changes.set(hunter, frame);
    if (m.type === 'REMOVE_REPLY' && m.state === undefined) changes.delete(hunter);
    if (m.claim === 'ACCEPTED') changes.set(model.summons.hunter(m.target_user_id ?? 0), frame);
    if (m.type === 'SEARCH') {
      // The server also filters by position, so any change makes it another search.
      const criteria = JSON.stringify(message.partOf(WEB)?.body ?? {});
      if (searches.get(hunter)?.criteria !== criteria) searches.set(hunter, { criteria, listed: new Map() });
    }
    const search = m.results && searches.get(hunter);
    if (!search) return;
    const listedNow = new Map(m.results?.map(({ user_id = 0 }) => [model.summons.hunter(user_id), frame]));
    for (const guest of new Set([...search.listed.keys(), ...listedNow.keys()])) {
      const [changed, lastListed] = [changes.get(guest), listedNow.get(guest) ?? search.listed.get(guest)];
      if (!changed || !lastListed || lastListed.number < changed.number) continue;
      if (!applies(guest, seamless.get(guest.broker) === true)) continue;
      const from = lastListed.time - changed.time;
      if (from > latestFor(claimed)) {
        const objection = `a sign was still listed after ${duration(from)}`;
        evidence.check(false, frame, objection, ...heardAllOf(model, guest, changed));
        changes.delete(guest);
      } else if (!listedNow.has(guest)) {
        if (listedNow.size < search.listed.size) judgeGone(guest, hunter, changed, from, frame);
        else evidence.setAside(frame, 'another sign may have taken its place in the list', false);
      }
    }
    search.listed = listedNow;
  });
}

const bracketed = everyCase(({ rows }) => `listed at ${rows[0]?.cells[0]} and gone at ${rows[0]?.cells[1]}`);

export const SIGN_LIFETIME_QUESTIONS: readonly Question<ShadnetModel>[] = [
  {
    id: 'summon.ttl',
    status: 'stated',
    claim: 'A sign expires 130 s after it was last sent.',
    needs:
      "Record at the server, close a guest's emulator with its sign up, and keep a host searching for three minutes.",
    columns: ['last listed after', 'gone after'],
    watch: (model, evidence) =>
      watchLifetime(model, evidence, LIFETIME_SECONDS.usual, ({ state }) => state === 'ADVERTISED'),
    judge: bracketed,
  },
  {
    id: 'summon.seamless_ttl',
    status: 'stated',
    claim: 'On a seamless server, a sign in an active summon lasts 15 minutes.',
    needs:
      'Record at a seamless server, close the guest after the claim, and keep its host searching for twenty minutes.',
    columns: ['last listed after', 'gone after'],
    watch: (model, evidence) =>
      watchLifetime(
        model,
        evidence,
        LIFETIME_SECONDS.activeAndSeamless,
        ({ state }, isSeamless) => isSeamless && (state === 'CLAIMED' || state === 'DELIVERED'),
      ),
    judge: bracketed,
  },
];
