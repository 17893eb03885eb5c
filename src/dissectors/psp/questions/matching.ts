import type { Evidence } from '../../../analysis/questions/evidence.js';
import {
  checkLimit,
  everyCase,
  everyCaseOnce,
  limited,
  onlyRefutable,
  Periods,
  periodic,
  spread,
} from '../../../analysis/questions/measures.js';
import type { Question } from '../../../analysis/questions/question.js';
import type { Frame } from '../../../core/flow.js';
import { counted, listed } from '../../../core/text.js';
import type { Datagram, PspModel } from '../model/model.js';
import type { Dialect, MatchingMessage } from '../wire/matching-layouts.js';
import { OPEN } from '../wire/relay-layouts.js';

const OPEN_A_LOBBY =
  "Record from before the game's lobby opens, while one player hosts and two others join, for half a minute.";

/** A datagram with table keys: `key` for its sender and receiver, `back` for the opposite direction. */
export interface Between {
  readonly key: string;
  readonly back: string;
  readonly frame: Frame;
  readonly datagram: Datagram;
}

/** Each matching packet once: a relay's own capture shows it on its way in and on its way out. */
export function onMatching<D extends Dialect>(
  model: PspModel,
  dialect: D | undefined,
  handler: (m: MatchingMessage & { dialect: D }, between: Between) => unknown,
): void {
  model.on('datagram', (datagram) => {
    const { matching, from, to, isEcho, message } = datagram;
    if (!matching || (dialect ?? matching.dialect) !== matching.dialect || isEcho) return;
    handler(matching as MatchingMessage & { dialect: D }, {
      key: `${from.mac} ${to.mac}`,
      back: `${to.mac} ${from.mac}`,
      frame: message.frame,
      datagram,
    });
  });
}

/** Every datagram on a port after the packet that showed it to be a lobby's, whether or not it could be decoded. */
export function watchLayout(model: PspModel, evidence: Evidence, dialect: Dialect): void {
  const ports = model.tables.create<string, { readonly dialect: Dialect; hasEnded: boolean }>();
  model.on('datagram', ({ matching, from, to, route, message }) => {
    const key = `${[from.mac, to.mac].sort().join(' ')} ${route.dst_port}`;
    const port = ports.get(key);
    if (message.missing > 0) return;
    // A game may reuse the port once the lobby is over.
    if (port?.dialect === dialect && (matching ? matching.dialect === dialect : !port.hasEnded)) {
      evidence.check(
        matching !== undefined && !message.expert,
        message.frame,
        `a datagram of ${counted(route.length ?? 0, 'byte')} on the lobby's port does not fit`,
      );
      if (matching) evidence.count(message.frame, matching.type);
    }
    if (matching)
      ports.set(key, {
        dialect: matching.dialect,
        hasEnded: matching.type === 'BYE' || (port?.hasEnded === true && matching.type !== 'HELLO'),
      });
  });
}

const aemuPeriod =
  (type: string): Question<PspModel>['watch'] =>
  (model, evidence) => {
    const periods = new Periods(model.tables, evidence);
    onMatching(model, 'aemu', (m, { key, frame }) => m.type === type && periods.tick(key, frame));
  };

const GAMES_SAID_TO_USE_IT = new Map(
  Object.entries({
    'Patapon 3': 'UCUS98751 UCES01421',
    'Gran Turismo': 'UCUS98632 UCES01245 UCJS10100 UCAS40265',
    'Dissidia 012': 'ULUS10566 ULES01505 ULJM05814 NPJH50377',
    'GTA: Vice City Stories': 'ULUS10160 ULES00502 ULES00503 ULJM05297',
  }).flatMap(([title, codes]) => codes.split(' ').map((code) => [code, title] as const)),
);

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
        evidence.count(frame, GAMES_SAID_TO_USE_IT.get(code) ?? '', code);
        evidence.check(true, frame);
      });
    },
    judge: everyCase((evidence) => `true of ${listed(evidence.column(0))}; this says nothing of any other`),
  },
  {
    id: 'matching.max_members',
    status: 'stated',
    claim: 'A lobby has at most 16 members.',
    needs: OPEN_A_LOBBY,
    watch: (model, evidence) =>
      onMatching(model, undefined, (m, { frame }) => {
        if ('siblings' in m || 'members' in m)
          checkLimit(evidence, 'siblings' in m ? m.siblings.length + 2 : m.members.length, 16, frame);
      }),
    judge: limited(16, 'member', false),
  },
  {
    id: 'matching.aemu_layout',
    status: 'stated',
    claim:
      'An aemu packet is an opcode, then unaligned little-endian lengths of 32 bits, with no version, session or sequence.',
    needs: OPEN_A_LOBBY,
    columns: ['type'],
    watch: (model, evidence) => watchLayout(model, evidence, 'aemu'),
    judge: everyCaseOnce((evidence) => evidence.column(0).some((type) => type !== 'PING' && type !== 'BYE')),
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
    watch(model, evidence) {
      const lastPing = model.tables.create<string, Frame>();
      onMatching(model, 'aemu', (m, { key, frame, datagram }) => {
        if (m.type === 'PING') lastPing.set(key, frame);
        else if (m.type === 'CANCEL' || m.type === 'BYE') lastPing.delete(key);
        const silentSince = m.type === 'DEATH' ? lastPing.get(`${m.mac} ${datagram.from.mac}`) : undefined;
        if (!silentSince) return;
        evidence.measure(frame.time - silentSince.time);
        evidence.check(true, frame);
      });
    },
    judge: onlyRefutable(
      (evidence) => `DEATH came ${spread(evidence)} after the last PING; the game's own arguments are not on the wire`,
    ),
  },
  {
    id: 'matching.dialects_apart',
    status: 'stated',
    claim: "A player who speaks Sony's dialect cannot join one who speaks aemu's.",
    needs: "Put a player on the firmware's module and one on PPSSPP in one lobby, and have one try to join the other.",
    watch(model, evidence) {
      const spoken = model.tables.create<string, Dialect>();
      const joins = model.tables.create<string, { frame: Frame; isAccepted: boolean }>(({ frame, isAccepted }) => {
        if (isAccepted || model.clock.since(frame) > 2)
          evidence.check(!isAccepted, frame, 'a join was accepted across the dialects');
      });
      onMatching(model, undefined, ({ type, dialect }, { key, back, frame }) => {
        if (type === 'JOIN' && (spoken.get(back) ?? dialect) !== dialect)
          joins.obtain(key, () => ({ frame, isAccepted: false }));
        if (type === 'ACCEPT') Object.assign(joins.get(back) ?? {}, { isAccepted: true });
        spoken.set(key, dialect);
      });
    },
    judge: everyCase(),
  },
  {
    id: 'matching.relay_reliable',
    status: 'stated',
    claim: 'Through the relay, matching goes over a reliable socket.',
    needs: 'Record a lobby from before it opens, with the relay set to ENet.',
    watch: (model, evidence) =>
      onMatching(model, undefined, (_, { frame, datagram: { socket } }) => {
        if (socket?.connection.transport === 'udp')
          evidence.check(socket.type !== OPEN.PDP_UNRELIABLE, frame, 'its socket was opened as unreliable');
      }),
    judge: everyCase(),
  },
];
