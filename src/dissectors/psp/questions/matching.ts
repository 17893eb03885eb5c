import type { Evidence } from '../../../analysis/questions/evidence.js';
import {
  checkLimit,
  everyCase,
  judged,
  limited,
  onlyRefutable,
  Periods,
  periodic,
  spread,
} from '../../../analysis/questions/measures.js';
import { nothingMissed } from '../../../analysis/questions/premises.js';
import type { Question } from '../../../analysis/questions/question.js';
import type { Direction, Frame } from '../../../core/flow.js';
import { duration, listed } from '../../../core/text.js';
import type { PspModel } from '../model/model.js';
import { ACCEPT, type Dialect, HELLO } from '../wire/matching-layouts.js';
import { OPEN } from '../wire/relay-layouts.js';
import { layoutHolds, watchLayout } from './matching-layout.js';
import { MOST_MEMBERS, onMatching, seriesKey } from './matching-packets.js';

const OPEN_A_LOBBY =
  "Record from before the game's lobby opens, while one player hosts and two others join, for half a minute.";

/** What PPSSPP adds to the game's retry time. The aemu plugin adds 1.5 s. */
const GRACE_SECONDS = 0.5;
const ACCEPT_DUE_SECONDS = 2;

/** What one player has sent to another. */
interface Sent {
  direction: Direction | undefined;
  lastPing?: Frame | undefined;
  /** Loss only lengthens a gap, so this is no more than the keep-alive interval. */
  shortestGap?: number;
  hasParted: boolean;
}

/** The game's retry time is at least one keep-alive interval, so only a DEATH that comes sooner can refute it. */
function watchTimeout(model: PspModel, evidence: Evidence): void {
  // A DEATH names its player by MAC.
  const sent = model.tables.create<string, Sent>();
  onMatching(model, 'aemu', (m, { frame, direction, datagram: { from, to } }) => {
    const own = sent.obtain(`${from.mac} ${to.mac}`, () => ({ direction, hasParted: false }));
    own.direction = direction;
    if (m.type === 'PING') {
      if (own.lastPing) own.shortestGap = Math.min(own.shortestGap ?? Infinity, frame.time - own.lastPing.time);
      own.lastPing = frame;
    } else if (m.type === 'CANCEL' || m.type === 'BYE') own.hasParted = true;
    else if (m.type === 'JOIN' || m.type === 'ACCEPT') own.hasParted = false;
    if (m.type !== 'DEATH') return;
    const [guest, host] = [sent.get(`${m.mac} ${from.mac}`), sent.get(`${from.mac} ${m.mac}`)];
    if (!guest?.lastPing || guest.shortestGap === undefined) return;
    const { lastPing, shortestGap } = guest;
    // Each other guest is told of the same death.
    guest.lastPing = undefined;
    if (guest.hasParted || host?.hasParted) {
      evidence.setAside(frame, 'the guest left or was removed, and did not time out', false);
      return;
    }
    const silence = frame.time - lastPing.time;
    evidence
      .check(
        silence >= 0.9 * (shortestGap + GRACE_SECONDS),
        frame,
        `DEATH came ${duration(silence)} after the last PING, which is less than one keep-alive interval plus 500 ms`,
        nothingMissed(guest.direction, lastPing, frame),
        nothingMissed(host?.direction, lastPing, frame),
      )
      .measure(silence);
  });
}

/** A JOIN may go unanswered for other reasons, so that alone confirms nothing. */
function watchDialects(model: PspModel, evidence: Evidence): void {
  const spoken = model.tables.create<string, Dialect>();
  const joins = model.tables.create<string, { frame: Frame; dialect: Dialect; isOverdue: boolean }>(
    ({ frame, isOverdue }) =>
      isOverdue
        ? evidence.check(true, frame)
        : evidence.setAside(frame, 'the host was not heard for long after it', false),
  );
  onMatching(model, undefined, ({ type, dialect }, { key, back, frame }) => {
    if (type === 'JOIN' && (spoken.get(back) ?? dialect) === dialect) joins.delete(key);
    else if (type === 'JOIN') joins.obtain(key, () => ({ frame, dialect, isOverdue: false }));
    spoken.set(key, dialect);
    const join = joins.get(back);
    if (!join) return;
    join.isOverdue = frame.time - join.frame.time > ACCEPT_DUE_SECONDS;
    if (type !== 'ACCEPT') return;
    // A host that answers in the guest's dialect speaks both.
    if (dialect !== join.dialect) evidence.check(false, [join.frame, frame], 'a join was accepted across the dialects');
    joins.delete(back);
  });
}

const aemuPeriod =
  (type: string): Question<PspModel>['watch'] =>
  (model, evidence) => {
    const periods = new Periods(model.tables, evidence);
    onMatching(model, 'aemu', (m, between) => m.type === type && periods.tick(seriesKey(between), between.frame));
  };

const GAMES_SAID_TO_USE_IT = new Map(
  Object.entries({
    'Patapon 3': 'UCUS98751 UCES01421',
    'Gran Turismo': 'UCUS98632 UCES01245 UCJS10100 UCAS40265',
    'Dissidia 012': 'ULUS10566 ULES01505 ULJM05814 NPJH50377',
    'GTA: Vice City Stories': 'ULUS10160 ULES00502 ULES00503 ULJM05297',
  }).flatMap(([title, codes]) => codes.split(' ').map((code) => [code, title] as const)),
);

const unseenGames = (evidence: Evidence): string[] =>
  [...new Set(GAMES_SAID_TO_USE_IT.values())].filter((title) => !evidence.column(0).includes(title));

export const MATCHING_QUESTIONS: readonly Question<PspModel>[] = [
  {
    id: 'matching.games',
    status: 'unchecked',
    claim: 'Patapon 3, Gran Turismo, Dissidia 012 and GTA: Vice City Stories use the matching library.',
    needs:
      'Record from before the login, and have a second player join the lobby, in Patapon 3, Gran Turismo, Dissidia 012 or GTA: Vice City Stories.',
    columns: ['game', 'product code'],
    watch(model, evidence) {
      const asked = model.tables.create<string, true>();
      onMatching(model, undefined, ({ type }, { key, back, frame, datagram: { from, to } }) => {
        if (type === 'JOIN') asked.set(key, true);
        const code = [from.product, to.product].find((product) => GAMES_SAID_TO_USE_IT.has(product ?? ''));
        if (type !== 'ACCEPT' || !asked.get(back) || !code) return;
        asked.delete(back);
        evidence.check(true, frame).count(frame, GAMES_SAID_TO_USE_IT.get(code) ?? '', code);
      });
    },
    judge: judged(
      (evidence) => (unseenGames(evidence).length === 0 ? 'confirmed' : 'consistent'),
      (evidence) =>
        `a lobby was joined under the product code of ${listed(evidence.column(0))}${unseenGames(evidence).length > 0 ? `; not seen: ${listed(unseenGames(evidence))}` : ''}`,
    ),
  },
  {
    id: 'matching.max_members',
    status: 'stated',
    claim: 'A lobby has at most 16 members.',
    needs: OPEN_A_LOBBY,
    watch: (model, evidence) =>
      onMatching(model, undefined, (m, { frame }) => {
        if ('siblings' in m || 'members' in m)
          checkLimit(evidence, 'siblings' in m ? m.siblings.length + 2 : m.members.length, MOST_MEMBERS, frame);
      }),
    judge: limited(MOST_MEMBERS, 'member', false),
  },
  {
    id: 'matching.aemu_layout',
    status: 'stated',
    claim:
      'An aemu packet is an opcode, then unaligned little-endian lengths of 32 bits, with no version, session or sequence.',
    needs: OPEN_A_LOBBY,
    columns: ['type'],
    watch: (model, evidence) => watchLayout(model, evidence, 'aemu'),
    judge: layoutHolds,
  },
  {
    id: 'matching.aemu_ping',
    status: 'stated',
    claim: "The keep-alive is a single byte, sent at the game's keep-alive interval, or every 2 s if it gives none.",
    needs: OPEN_A_LOBBY,
    watch: aemuPeriod('PING'),
    judge: periodic,
  },
  {
    id: 'matching.aemu_hello',
    status: 'stated',
    claim: "A host with a free seat sends HELLO at the game's hello interval.",
    needs: OPEN_A_LOBBY,
    watch: aemuPeriod('HELLO'),
    judge: periodic,
  },
  {
    id: 'matching.aemu_timeout',
    status: 'stated',
    claim: "A peer is dropped after the game's retry time, plus 500 ms, without a PING.",
    needs: "With three players in a lobby, pull one guest's network cable, and record for a minute more.",
    watch: watchTimeout,
    judge: onlyRefutable(
      (evidence) => `DEATH came ${spread(evidence)} after the last PING; the game's own arguments are not on the wire`,
    ),
  },
  {
    id: 'matching.dialects_apart',
    status: 'stated',
    claim: "A player who speaks Sony's dialect cannot join one who speaks aemu's.",
    needs: "Put a player on the firmware's module and one on PPSSPP in one lobby, and have one try to join the other.",
    watch: watchDialects,
    judge: onlyRefutable(() => 'no ACCEPT was seen, although the host was still heard'),
  },
  {
    id: 'matching.relay_reliable',
    status: 'stated',
    claim: 'Through the relay, matching goes over a reliable socket.',
    needs: 'Record a lobby from before it opens, with the relay set to ENet.',
    watch(model, evidence) {
      const judgedSockets = new WeakSet<object>();
      onMatching(model, undefined, ({ opcode }, { frame, datagram: { socket, path } }) => {
        // Only these packets show that a socket is a lobby's, and only the sender's.
        if (opcode < HELLO || opcode > ACCEPT || path !== 'to relay') return;
        if (socket?.connection.transport !== 'udp' || judgedSockets.has(socket)) return;
        judgedSockets.add(socket);
        evidence.check(socket.type !== OPEN.PDP_UNRELIABLE, frame, "a lobby's socket was opened as unreliable");
      });
    },
    judge: everyCase(() => 'each lobby socket on ENet was opened as reliable'),
  },
];
