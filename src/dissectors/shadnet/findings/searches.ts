import { PROVED } from '../../../analysis/to-be-sure.js';
import type { Frame } from '../../../core/flow.js';
import type { ShadnetModel } from '../model/model.js';
import { isAfter } from '../model/players.js';
import type { Hunter } from '../model/summons.js';
import { failedSearchTests } from '../wire/published.js';
import type { SearchTest } from '../wire/search-tests.js';
import type { Casebook, Verdict } from './casebook.js';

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

/** A live sign that a search left out. */
interface Missed {
  readonly guest: Hunter;
  readonly since: Frame | undefined;
  readonly tests: readonly string[];
  readonly first: SearchTest | undefined;
}

function emptySearches(
  book: Casebook,
  host: Hunter,
  missed: Missed | undefined,
  frames: readonly Frame[],
  hasFound: boolean,
): Verdict {
  const searches = `${host.label} searched ${EMPTY_SEARCHES} times in a row and found no sign`;
  const common = {
    id: 'summon.search_empty',
    players: [host.player],
    advice:
      (missed?.first && ADVICE_BY_TEST[missed.first]) ??
      'The guest must ring on the same server, with the same version of the game and the same password.',
    frames: [missed?.since, ...frames],
  } as const;
  if (!missed)
    return {
      ...common,
      severity: 'note',
      fails: [],
      because: `the searches of ${host.label} found no sign`,
      message: `${searches}. No sign that it should have found is in this capture.`,
      toBeSure: 'Capture at the server or at the guest, to see the sign.',
    };
  const { guest, tests } = missed;
  return {
    ...common,
    severity: hasFound ? 'note' : 'warning',
    fails: [book.step('find_sign', host.player)],
    because: `the sign of ${guest.label} ${tests[0] ? `does not match (${tests[0]})` : 'is up, but the server does not list it'}`,
    message: `${searches}, while that of ${guest.label} was up. ${tests.length > 0 ? `It fails on ${tests.join('; and on ')}.` : "It passes every known test of the server's."}`,
    toBeSure: tests.length > 0 ? PROVED : "Look in the server's log for that sign.",
  };
}

export function examineSearches({ summons }: ShadnetModel, book: Casebook): void {
  const empties = new WeakMap<Hunter, Frame[]>();
  const finds = new WeakMap<Hunter, Frame>();
  summons.on('summon', ({ type, count, unmatched = [] }, host, { frame }) => {
    if (type !== 'SEARCH_REPLY' || !host || count === undefined) return;
    const waiting = unmatched.filter(({ state }) => state === 'ADVERTISED');
    // A search that moves a sign to PREPARING is meant to come back empty.
    if (count > 0 || unmatched.some(({ state }) => state === 'PREPARING')) empties.delete(host);
    if (count > 0) finds.set(host, frame);
    if (count > 0 || (unmatched.length > 0 && waiting.length === 0)) return;
    const frames = [...(empties.get(host) ?? []), frame].slice(-EMPTY_SEARCHES);
    empties.set(host, frames);
    if (frames.length < EMPTY_SEARCHES) return;
    const missed = waiting
      .map((sign): Missed => {
        const guest = summons.hunter(sign.user_id ?? 0);
        return { guest, since: guest.since, tests: sign.failed_tests ?? [], first: failedSearchTests.get(sign)?.[0] };
      })
      .filter(({ guest, since }) => isAfter(frames[0], since) && !summons.mayHaveMissed(guest, guest.lastAdvertised))
      .sort((a, b) => a.tests.length - b.tests.length)[0];
    book.suspect(`search ${host.broker} ${host.user} ${Boolean(missed)}`, frame, () =>
      emptySearches(
        book,
        host,
        missed,
        frames,
        isAfter(finds.get(host), frame) || isAfter(host.player.playedAt, frames[0]),
      ),
    );
  });
}
