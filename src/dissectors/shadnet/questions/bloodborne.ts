import type { Evidence } from '../../../analysis/questions/evidence.js';
import { answered, judged } from '../../../analysis/questions/measures.js';
import type { Question } from '../../../analysis/questions/question.js';
import { guessed, structureOf } from '../../../analysis/questions/structure.js';
import type { Frame } from '../../../core/flow.js';
import { listed } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import { PLAY_CO_OP } from './terms.js';

const SHORTEST_STALL_SECONDS = 5;
const OTHERS_TIMERS = [10, 130];

function watchGameTimeouts(model: ShadnetModel, evidence: Evidence): void {
  const ended = new Map<string, Frame>();
  const record = (stall: string, since: Frame | undefined, frame: Frame): void => {
    const seconds = frame.time - (since ?? frame).time;
    const last = ended.get(stall);
    if (!since || seconds < SHORTEST_STALL_SECONDS || last === frame) return;
    if (OTHERS_TIMERS.some((timer) => Math.abs(seconds - timer) < 0.1 * timer))
      evidence.setAside(frame, "the time is that of the emulator's or the server's own timer", false);
    else if (since.time < SHORTEST_STALL_SECONDS)
      evidence.setAside(frame, 'the stall may have begun before the capture', false);
    else if (last && since.number < last.number)
      evidence.setAside(frame, 'it is the same stall, for another player', false);
    else {
      ended.set(stall, frame);
      evidence.check(true, frame).count(frame, stall, Math.round(seconds));
    }
  };
  model.peers.on(
    'attemptsEnded',
    ({ from }, { first }, outcome) => outcome === 'parted' && from.leftAt && record('room', first, from.leftAt),
  );
  model.peers.on(
    'silenceEnded',
    ({ from, back }, _, outcome) =>
      outcome === 'parted' && from.leftAt && record('peer traffic', back.lastSent, from.leftAt),
  );
  model.summons.on(
    'summon',
    ({ type }, hunter, { frame }) =>
      type === 'REMOVE' && hunter?.state === 'CLAIMED' && record('summon', hunter.since, frame),
  );
}

/** Times that recur, within a second, in another stall. Once could be a player quitting. */
function recurringTimeouts({ rows }: Evidence): string[] {
  const isRecurring = ({ cells: [stall, seconds], count }: (typeof rows)[number]): boolean =>
    count > 1 || rows.some(({ cells }) => cells[0] === stall && Math.abs(Number(cells[1]) - Number(seconds)) === 1);
  return [...new Map(rows.filter(isRecurring).map(({ cells }) => [cells[0], `${cells[0]}: ${cells[1]} s`])).values()];
}

const watchGamePayloads: Question<ShadnetModel>['watch'] = (model, evidence) =>
  model.peers.on('game', (header, { from, to }, { payload, frame, missing }) => {
    if (!payload || missing > 0) return;
    const bytes = payload.source.bytes.subarray(payload.start, payload.end);
    structureOf(evidence).sample(
      evidence,
      `virtual port ${header.dst_vport ?? 'none'}`,
      bytes,
      frame,
      from.address,
      to.address,
    );
  });

export const BLOODBORNE_QUESTIONS: readonly Question<ShadnetModel>[] = [
  {
    id: 'bloodborne.reliability',
    status: 'unknown',
    claim: "Whether the game's payload has sequence numbers, acknowledgements or timestamps of its own.",
    needs: PLAY_CO_OP,
    columns: ['payloads', 'samples', 'structure'],
    watch: watchGamePayloads,
    judge: guessed(['counter', 'timestamp']),
  },
  {
    id: 'bloodborne.message_types',
    status: 'unknown',
    claim: "The game's message types, and how they are encoded.",
    needs:
      'During co-op, do one thing at a time and write down the time of each; a capture alone gives structure, not meaning.',
    columns: ['payloads', 'samples', 'structure'],
    watch: watchGamePayloads,
    judge: guessed(),
  },
  {
    id: 'bloodborne.timeouts',
    status: 'unknown',
    claim: 'How long the game waits for a room, for peer traffic and for a summon.',
    needs:
      'Stall a room join, the peer traffic and a summon, twice each, and record without touching the game until it gives up.',
    columns: ['stall', 'seconds until the game gave up'],
    watch: watchGameTimeouts,
    judge: (evidence) =>
      recurringTimeouts(evidence).length > 0
        ? answered(() => listed(recurringTimeouts(evidence)))(evidence)
        : judged('inconclusive', () => 'no time was seen twice, and once may be the player quitting')(evidence),
  },
  {
    id: 'control.rates',
    status: 'stated',
    claim: 'Control traffic that is yet to be added will send at most one event a second, and no continuous state.',
    needs: 'No server sends this traffic yet; record one that does.',
  },
];
