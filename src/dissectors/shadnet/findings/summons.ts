import type { Frame } from '../../../core/flow.js';
import { duration } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import type { Hunter } from '../model/summons.js';
import { BBSC } from '../wire/bbsc.js';
import { failedSearchTests } from '../wire/published.js';
import type { SearchTest } from '../wire/search-tests.js';
import { SUMMON, type SummonMessage } from '../wire/summon-fields.js';
import { WEB } from '../wire/web/web.js';
import type { ShadnetFindingId, ShadnetFindings } from './kinds.js';

/** One re-send of a sign, which comes every 30 s, and a margin. */
const UNDELIVERED_SECONDS = 35;
const STALLED_SECONDS = 90;
const EMPTY_SEARCHES = 3;

const ADVICE_BY_TEST: Readonly<Partial<Record<SearchTest, string>>> = {
  password: 'Both must set the very same matchmaking password; letter case counts.',
  level: 'Set the same matchmaking password on both sides, which lifts the level range.',
  map: 'Stand in the same area, or use a seamless server.',
  region: 'Stand in the same area, or use a seamless server.',
  distance: 'Stand closer together, or use a seamless server.',
  channel: 'Enter the same chalice dungeon, by its glyph.',
  summonType: 'The host rings the Beckoning Bell, and the guest the Small Resonant Bell.',
};

function examineSearches(model: ShadnetModel, findings: ShadnetFindings): void {
  const empties = new WeakMap<Hunter, Frame[]>();
  model.summons.on('summon', ({ type, count, unmatched = [] }: SummonMessage, host, { frame }) => {
    if (type !== 'SEARCH_REPLY' || !host || count === undefined) return;
    const waiting = unmatched.filter(({ state }) => state === 'ADVERTISED');
    const guests = waiting.map(({ user_id = 0 }) => model.summons.hunter(user_id));
    // A search that moves a sign to PREPARING is meant to come back empty.
    if (count > 0 || unmatched.some(({ state }) => state === 'PREPARING')) empties.delete(host);
    if (count > 0) findings.resolve('summon.search_empty', host.label);
    if (count > 0 || (unmatched.length > 0 && waiting.length === 0)) return;
    const frames = [...(empties.get(host) ?? []), frame].slice(-EMPTY_SEARCHES);
    empties.set(host, frames);
    if (frames.length < EMPTY_SEARCHES) return;
    const missed = waiting
      .map((sign, index) => ({
        guest: guests[index] as Hunter,
        tests: sign.failed_tests ?? [],
        first: failedSearchTests.get(sign)?.[0],
      }))
      .filter(({ guest }) => (guest.since?.number ?? 0) < (frames[0]?.number ?? 0))
      .sort((a, b) => a.tests.length - b.tests.length)[0];
    const searches = `${host.label} searched ${EMPTY_SEARCHES} times in a row and found no sign`;
    findings.raise({
      id: 'summon.search_empty',
      severity: missed ? 'warning' : 'note',
      players: [host.label],
      message: missed
        ? `${searches}, while that of ${missed.guest.label} was up. ${missed.tests.length > 0 ? `It fails on ${missed.tests.join('; and on ')}.` : "It passes every known test of the server's."}`
        : `${searches}. No sign is in this capture.`,
      advice:
        (missed?.first && ADVICE_BY_TEST[missed.first]) ??
        'The guest must ring on the same server, with the same version of the game and the same password.',
      frames: [missed?.guest.since, ...frames],
      toBeSure: missed ? undefined : 'Capture at the server or at the guest, to see the sign.',
    });
  });
}

function examineStates(model: ShadnetModel, findings: ShadnetFindings): void {
  model.summons.on('stateEnds', ({ label, state, since, host, hasRemovedSince }, _, frame) => {
    const seconds = frame.time - (since ?? frame).time;
    if (state === 'CLAIMED' && seconds > UNDELIVERED_SECONDS && !hasRemovedSince) {
      findings.raise({
        id: 'summon.claim_undelivered',
        players: [label, host?.label ?? 'the host'],
        message: `${host?.label ?? 'A host'} claimed the sign of ${label}, and ${duration(seconds)} later the guest had neither been handed the claim nor taken the sign down.`,
        advice:
          "The guest stopped advertising, or left the host's map. Have the guest stay where it is, and ring again.",
        frames: [since, frame],
      });
    } else if (state === 'PREPARING' && seconds > STALLED_SECONDS) {
      findings.raise({
        id: 'summon.prepare_stalled',
        players: [label],
        message: `${label} was told where the host stands, and in ${duration(seconds)} never advertised from that map. The server hides the sign meanwhile.`,
        advice:
          "The guest's travel did not finish. Have the guest walk to the host's map, or silence the bell and ring again.",
        frames: [since, frame],
      });
    }
  });
}

export function examineSummons(model: ShadnetModel, findings: ShadnetFindings): void {
  examineSearches(model, findings);
  examineStates(model, findings);
  model.summons.on('summon', (m, hunter, message) => {
    const { frame, direction } = message;
    const status = message.partOf(WEB)?.status;
    const who = hunter?.label ?? (status === undefined ? direction.src : direction.dst);
    const raise = (
      id: ShadnetFindingId,
      players: string[],
      text: string,
      advice: string,
      ...earlier: (Frame | undefined)[]
    ): void =>
      findings.raise({
        id,
        players,
        message: text,
        advice,
        frames: [...earlier, frame],
        detail: id === 'summon.bad_placement' ? text : '',
      });
    const guest = m.target_user_id === undefined ? undefined : model.summons.hunter(m.target_user_id);
    const [badPlacement, badSign] = [SUMMON.experts.bad_placement, SUMMON.experts.bad_sign].map((kind) =>
      message.expertOf(kind),
    );
    if (badPlacement)
      raise(
        'summon.bad_placement',
        [who],
        `${who} ${status === undefined ? 'sent' : 'was sent'} a bad placement header: ${badPlacement}.`,
        'Both players must run the same build of the seamless emulator.',
      );
    if (badSign)
      raise(
        'summon.bad_sign',
        [who],
        `${who} ${status === undefined ? 'put up' : 'was shown'} a bad sign: ${badSign}.`,
        "The guest's game or a tool in between is modified; use game version 1.09.",
      );
    if ((status ?? 0) >= 400 || m.res_kind) {
      raise(
        'summon.rejected',
        [who],
        `The broker rejected a ${m.route} request of ${who} with status ${status}${m.error ? `: ${m.error}` : ''}.`,
        'The request lacks a member or is not JSON. Check the game version, and any proxy in between.',
      );
    }
    if (guest && m.claim === 'EXPIRED') {
      raise(
        'summon.sign_expired',
        [who, guest.label],
        `${who} claimed the sign of ${guest.label} after it had expired. The broker says yes all the same, and nothing happens.`,
        'The guest stopped re-sending its sign, which lasts 130 s. Have the guest ring again, unpaused.',
        guest.since,
      );
    } else if (guest && m.claim === 'CONFLICT') {
      raise(
        'summon.claim_conflict',
        [who, guest.label],
        `${who} claimed the sign of ${guest.label}, which ${guest.host?.label ?? 'another host'} had already claimed. The broker says yes to both, and the first wins.`,
        'Use a matchmaking password, so that only the right host finds the sign.',
        guest.since,
      );
    } else if (m.stale) {
      raise(
        'summon.stale_claim',
        [who],
        `${who} rang again and was handed the old claim of ${hunter?.host?.label ?? 'a host'}, from a summon that had ended. No other host can find the sign.`,
        'A seamless server keeps a summon for 15 minutes. Use a client that deletes with Force, or wait, or restart the server.',
        hunter?.since,
      );
    }
  });
  model.summons.on('http', ({ status = 0, reason, method, path, service }, message) => {
    if (status < 400 || service === 'summon') return;
    const who = message.partOf(BBSC)?.username ?? message.direction.dst;
    const id = service === 'bbsc' ? 'bbsc.refused' : status === 401 ? 'http.unauthorized' : 'http.error_status';
    const advice = {
      'bbsc.refused':
        'Check the e-mail address and the code. A code lasts 15 minutes and 5 tries, and a new one can be asked for after 60 s.',
      'http.unauthorized': 'The bearer token is missing or unknown. Log in to the same server again, to fetch it.',
      'http.error_status':
        'The server lacks this route or refuses its parameters; check that the emulator and the server match.',
    }[id];
    findings.raise({
      id,
      players: [who],
      detail: `${status} ${path}`,
      message: `${method} ${path} from ${who} was answered with ${status} ${reason}.`,
      advice,
      frames: [message.frame],
    });
  });
}
