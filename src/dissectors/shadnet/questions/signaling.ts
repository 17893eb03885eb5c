import type { Evidence } from '../../../analysis/questions/evidence.js';
import {
  checkTimeout,
  everyCase,
  latestFor,
  onlyRefutable,
  Periods,
  periodic,
  spread,
  timed,
} from '../../../analysis/questions/measures.js';
import { couldHear } from '../../../analysis/questions/premises.js';
import type { Question } from '../../../analysis/questions/question.js';
import type { Direction, Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { counted, duration, hexNumber, listed } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import type { Path } from '../model/paths.js';
import { MATCHING2, SHADSIG, type SignalingMessage } from '../wire/shadsig.js';
import { CUT_SHORT, PLAY_CO_OP } from './terms.js';

// A room's Matching2 and NpSignaling are separate state machines, which can run between two players at once.
const [ROOMS, NP_SIGNALING] = ['Matching2', 'NpSignaling'];
const BLOCK_THE_PEER = "Block UDP between two players, have one join the other's room, and record for half a minute.";
const PACKET_SIZE = 50;
const DEAD_SECONDS = 10;
/** Several retries long, so that a dropped packet does not end a run of them. */
const PAUSE_SECONDS = 2;
const FEWEST_RETRIES = 6;
const LONG_SILENCE_SECONDS = 15;

const pathKey = ({ from, to }: Path): string => `${from.address} ${to.address}`;
/** It changes when either player joins anew. */
const membership = (m: SignalingMessage): string =>
  `${m.room_id} ${[m.from_member_id, m.to_member_id].sort().join(' ')}`;

function onRoomSignal(model: ShadnetModel, see: (m: SignalingMessage, path: Path, message: Message) => void): void {
  model.peers.on('signal', (m, path, message) => m.packet_type === MATCHING2 && see(m, path, message));
}

function watchLayout(model: ShadnetModel, evidence: Evidence): void {
  model.peers.on('header', ({ length }, message) => {
    const { packet_type, packet_type_name, type } = message.partOf(SHADSIG) ?? {};
    const { frame } = message;
    if (packet_type === undefined) return;
    if (message.missing > 0) evidence.setAside(frame, CUT_SHORT, false);
    else if (packet_type_name === 'UNKNOWN') evidence.setAside(frame, 'its packet type belongs to nothing known', true);
    else
      evidence
        .on(packet_type === MATCHING2 ? ROOMS : NP_SIGNALING)
        .check(
          packet_type !== MATCHING2 || (length === PACKET_SIZE && type !== 'UNKNOWN'),
          frame,
          length === PACKET_SIZE ? 'one is of a fifth kind' : `one has ${counted(length, 'byte')}`,
        )
        .count(frame, hexNumber(packet_type), length);
  });
}

function watchRetries(model: ShadnetModel, evidence: Evidence): void {
  const periods = new Periods(model.tables, evidence, 0.35);
  onRoomSignal(model, ({ type }, path, { frame, direction }) => {
    if (type === 'OFFER' || type === 'CHECK')
      periods.tick(`${pathKey(path)} ${type}`, frame, { direction, evidence: evidence.on(ROOMS) });
  });
  model.peers.on('attemptsEnded', (path) => {
    for (const type of ['OFFER', 'CHECK']) periods.end(`${pathKey(path)} ${type}`);
  });
}

/** One packet of a handshake, sent again and again without a pause. */
interface Retries {
  readonly path: Path;
  readonly direction: Direction;
  readonly what: string;
  readonly first: Frame;
  last: Frame;
  count: number;
}

function watchGivingUp(model: ShadnetModel, evidence: Evidence): void {
  const conclude = ({ path, direction: { src, dst }, first, last, count }: Retries): void => {
    const [seen, seconds] = [evidence.on(ROOMS), last.time - first.time];
    if (seconds > latestFor(DEAD_SECONDS)) {
      const objection = `${path.from.label} was still trying after ${duration(seconds)}, ${counted(count, 'packet')} in all`;
      return void seen.check(false, last, objection).measure(seconds);
    }
    const isAnswered = [path.back.lastSent, path.game?.last].some((frame) => frame && frame.number > first.number);
    if (count < FEWEST_RETRIES || isAnswered) return;
    const { partedAt } = path;
    if (first.time < PAUSE_SECONDS || model.clock.since(last) < PAUSE_SECONDS)
      seen.setAside(last, 'the capture began or ended during the handshake', false);
    else if (partedAt && partedAt.number > first.number && partedAt.time < last.time + PAUSE_SECONDS)
      seen.setAside(last, 'a player left the room first', false);
    else if (seconds < 0.9 * DEAD_SECONDS)
      seen.setAside(last, 'the retries stop early, as they would if an answer was missed or the player quit', true);
    else checkTimeout(seen.restingOn(couldHear(dst, src, 'udp')), seconds, [DEAD_SECONDS], last);
  };
  const runs = model.tables.create<string, Retries>(conclude);
  onRoomSignal(model, (m, path, { frame, direction }) => {
    if (m.type !== 'OFFER' && m.type !== 'CHECK') return;
    const [run, what] = [runs.get(pathKey(path)), `${m.type} ${membership(m)}`];
    const hasParted = run && (path.partedAt?.number ?? 0) > run.last.number;
    if (run?.what === what && frame.time - run.last.time < PAUSE_SECONDS && !hasParted) {
      run.last = frame;
      run.count++;
      return;
    }
    if (run) conclude(run);
    runs.set(pathKey(path), { path, direction, what, first: frame, last: frame, count: 1 });
  });
}

function watchNonces(model: ShadnetModel, evidence: Evidence): void {
  const checks = new WeakMap<Path, { readonly m: SignalingMessage; readonly frame: Frame }>();
  model.peers.on('signal', (m, path, { frame }) => {
    if (m.packet_type !== MATCHING2) {
      if (m.type === 'CHECK_ACK') evidence.on(NP_SIGNALING).check(true, frame);
      return;
    }
    if (m.type === 'CHECK') checks.set(path, { m, frame });
    if (m.type !== 'CHECK_ACK') return;
    const [seen, check] = [evidence.on(ROOMS), checks.get(path.back)];
    const seconds = frame.time - (check?.frame.time ?? 0);
    const isSame = check?.m.nonce === m.nonce;
    // Retries repeat the nonce, so a Check of the same moment serves even if the one answered was missed.
    if (!check || membership(check.m) !== membership(m) || (!isSame && seconds > 1))
      seen.setAside(frame, 'its Check is not in the capture', false);
    else if (isSame && m.nonce === '0') seen.setAside(frame, 'both nonces are 0, which shows no copying', false);
    else seen.check(isSame, frame, `one has nonce ${m.nonce}, and its Check ${check.m.nonce}`).measure(seconds);
  });
}

function watchSilences(model: ShadnetModel, evidence: Evidence): void {
  const links = new WeakMap<Path, { readonly members: string; last: Frame }>();
  const silenceOf = ({ back }: Path): number => (back.lastSent ? model.clock.since(back.lastSent) : 0);
  onRoomSignal(model, (m, path, { frame }) => {
    const [link, members] = [links.get(path), membership(m)];
    if (m.type === 'CHECK_ACK') for (const each of [path, path.back]) links.set(each, { members, last: frame });
    if (!link || m.type === 'CHECK_ACK') return;
    if (link.members !== members || !path.established) return void links.delete(path);
    // An end that missed the CheckAck never pauses in its retries.
    const pause = frame.time - link.last.time;
    link.last = frame;
    if (m.type !== 'OFFER' || pause < PAUSE_SECONDS) return;
    links.delete(path);
    const [seen, silence] = [evidence.on(ROOMS), silenceOf(path)];
    if (silence < PAUSE_SECONDS) seen.setAside(frame, 'a fresh offer followed no silence', false);
    else seen.check(false, frame, `${path.from.label} offered afresh after a silence of ${duration(silence)}`);
  });
  model.peers.on('silenceEnded', (path, _, outcome) => {
    const [heard, silence] = [path.back.lastSent, silenceOf(path)];
    if (outcome === 'answered' && heard && path.established && links.has(path) && silence >= LONG_SILENCE_SECONDS)
      evidence.on(ROOMS).check(true, heard).measure(silence);
  });
}

export const SIGNALING_QUESTIONS: readonly Question<ShadnetModel>[] = [
  {
    id: 'shadsig.layout',
    status: 'stated',
    claim: 'A signaling packet has 50 bytes, starts with SHAD and 0x21, and is an Offer, Accept, Check or CheckAck.',
    about: [ROOMS],
    needs: PLAY_CO_OP,
    columns: ['packet type', 'bytes'],
    watch: watchLayout,
    judge: everyCase(({ rows }) => `seen: ${listed(rows.map(({ cells }) => `type ${cells[0]} of ${cells[1]} bytes`))}`),
  },
  {
    id: 'shadsig.retry',
    status: 'stated',
    claim: 'An unanswered handshake is sent again every 350 ms.',
    about: [ROOMS],
    needs: BLOCK_THE_PEER,
    watch: watchRetries,
    judge: periodic,
  },
  {
    id: 'shadsig.dead_timeout',
    status: 'stated',
    claim: 'A handshake that gets no answer is given up after 10 s.',
    about: [ROOMS],
    needs: BLOCK_THE_PEER,
    watch: watchGivingUp,
    judge: timed,
  },
  {
    id: 'shadsig.nonce',
    status: 'stated',
    claim: "A CheckAck repeats its Check's nonce, which gives the round trip.",
    about: [ROOMS],
    needs: PLAY_CO_OP,
    watch: watchNonces,
    judge: everyCase((evidence) => `the round trip is ${spread(evidence)}`),
  },
  {
    id: 'shadsig.no_keepalive_timeout',
    status: 'indicated',
    claim: 'The emulator never times out a peer that is established.',
    about: [ROOMS],
    needs: "During co-op, block one player's UDP for a minute with both still in the room, then unblock it.",
    watch: watchSilences,
    judge: onlyRefutable(
      ({ largest }) => `traffic resumed after a silence of ${duration(largest)}, which is only a lower bound`,
    ),
  },
];
