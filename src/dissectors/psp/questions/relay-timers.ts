import { extended, type Run } from '../../../analysis/clock.js';
import type { Evidence } from '../../../analysis/questions/evidence.js';
import { checkTimeout, latestFor } from '../../../analysis/questions/measures.js';
import { nothingMissed, type Premise, provided } from '../../../analysis/questions/premises.js';
import { type Frame, reverse } from '../../../core/flow.js';
import type { Client, Socket } from '../model/entities.js';
import type { PspModel } from '../model/model.js';
import { RELAY_SERVER } from '../services.js';
import { isPdp, OPEN, RELAY } from '../wire/relay-layouts.js';
import { madeAt, NO_DROPS, objectToStaying } from './closes.js';

export const PPSSPP = 'PPSSPP';
export const PUMP_SECONDS = 1 / 120;
const WAIT_SECONDS = 5;
const GIVE_UP_SECONDS = 15;
/** Sooner than this, the relay may have closed for another reason than a time-out. */
const PROMPT_SECONDS = 1;
/** A longer pause ends a run of attempts. */
const PAUSE_SECONDS = 5;
/** PPSSPP retries without a pause, about 90 times a second. */
const PPSSPP_TRIES_A_SECOND = 20;
const MOST_WAITS = 64;

const FROM_THE_START = provided(({ startsLate }) => !startsLate, 'the capture began after some connections did');

/** Gives each socket that the relay never answered, unless it was evicted or its owner's login ended with it. */
function onUnanswered(model: PspModel, handler: (socket: Socket) => void): void {
  const [latest, evicted] = [model.tables.create<string, Socket>(), new WeakSet<Socket>()];
  model.on('relay', ({ type }, socket) => {
    if (type !== 'OPEN' || !socket) return;
    const name = [socket.type, socket.identity.mac, socket.port, socket.peerMac, socket.peerPort].join();
    const older = latest.get(name);
    if (older && !older.connection.close) evicted.add(older);
    latest.set(name, socket);
  });
  model.on('socketEnded', (socket) => {
    const { lastFromServer, close } = socket.connection;
    const loggedOut = socket.owner.client?.connection.close?.frame;
    const endsWithLogin =
      close?.by === 'server' && loggedOut && Math.abs(loggedOut.time - close.frame.time) < PROMPT_SECONDS;
    if (!lastFromServer && !evicted.has(socket) && !endsWithLogin) handler(socket);
  });
}

function checkWait(model: PspModel, evidence: Evidence, socket: Socket, from: Frame, restsOn: Premise[]): void {
  const { connection, opened } = socket;
  const waited = connection.closedByServerAfter(from);
  if (waited === undefined || !connection.close) {
    if ((connection.close?.frame ?? model.clock.now).time - from.time <= latestFor(WAIT_SECONDS)) return;
    const objection = 'the relay let a connect wait for longer';
    objectToStaying(model, evidence.restingOn(...restsOn), connection, from, latestFor(WAIT_SECONDS), objection);
  } else if (waited <= PROMPT_SECONDS) evidence.setAside(from, 'it was closed at once, for a reason not shown', true);
  else {
    const unanswered = nothingMissed(reverse(connection.client), opened, connection.close.frame);
    checkTimeout(evidence.restingOn(unanswered), waited, [WAIT_SECONDS], from, { restsOn });
  }
}

export function watchListenWait(model: PspModel, evidence: Evidence): void {
  onUnanswered(model, (socket) => {
    const { type, peer, peerPort = 0, requested, opened } = socket;
    if (type !== OPEN.PTP_CONNECT || requested || peer?.listeningPorts.has(peerPort)) return;
    if (peer?.ownAddress) checkWait(model, evidence, socket, opened, [NO_DROPS, FROM_THE_START]);
    else evidence.setAside(opened, 'the other player is out of view, and may have been listening', false);
  });
}

export function watchAcceptWait(model: PspModel, evidence: Evidence): void {
  onUnanswered(model, (socket) => socket.requested && checkWait(model, evidence, socket, socket.requested, [NO_DROPS]));
}

/** Nothing else shows that a relay is strict, so another wait refutes the claim only if it recurs. */
export function watchStrictWait(model: PspModel, evidence: Evidence): void {
  const waitsByRelay = model.tables.create<string, { waited: number; closed: number }[]>();
  onUnanswered(model, (socket) => {
    const { type, wasInGroup, connection, opened } = socket;
    const waited = connection.closedByServerAfter(opened) ?? 0;
    if (!isPdp(type) || wasInGroup !== false || waited <= PROMPT_SECONDS) return;
    const [waits, closed] = [waitsByRelay.obtain(connection.server, () => []), opened.time + waited];
    if (waits.length < MOST_WAITS) waits.push({ waited, closed });
    const recurs = (): boolean =>
      waits.some((each) => Math.abs(each.waited / waited - 1) < 0.1 && Math.abs(each.closed - closed) > PROMPT_SECONDS);
    checkWait(model, evidence, socket, opened, [NO_DROPS, provided(recurs, 'one close does not show a strict relay')]);
  });
}

export function watchGivingUp(model: PspModel, evidence: Evidence): void {
  const conclude = ({ run, client }: { run: Run; client: Client }): void => {
    if (run.seconds < PROMPT_SECONDS) return;
    const here = evidence.on(run, () => (run.count / run.seconds >= PPSSPP_TRIES_A_SECOND ? PPSSPP : undefined));
    const hasStopped = (client.connection.lastFromClient?.time ?? 0) - run.last.time > PAUSE_SECONDS;
    if (run.seconds <= latestFor(GIVE_UP_SECONDS) && !hasStopped) return;
    if (run.seconds < 0.9 * GIVE_UP_SECONDS)
      here.setAside(run.last, 'the game may have stopped using its socket', true);
    else checkTimeout(here, run.seconds, [GIVE_UP_SECONDS], run.last, { restsOn: [NO_DROPS] });
  };
  const failures = model.tables.create<string, { run: Run; client: Client }>(conclude);
  model.on('relay', (_m, _socket, _frame, { address }) => failures.delete(address));
  model.connections.on('closed', ({ service, address, attempts, accepted, messages }, { by }) => {
    if (service !== RELAY_SERVER || by !== 'server' || !attempts || accepted || messages > 0) return;
    // The login shows that the first attempts were captured, and that they are one player's.
    const [client, another] = model.clientsAt(address);
    if (!client || another) return;
    const earlier = failures.get(address);
    const goesOn = earlier?.client === client && attempts.first.time - earlier.run.last.time < PAUSE_SECONDS;
    if (earlier && !goesOn) conclude(earlier);
    failures.set(address, { run: extended(goesOn ? earlier.run : undefined, attempts.first), client });
  });
}

interface Sender {
  readonly address: string;
  last: Frame;
  gaps: number;
  onTheBeat: number;
  /** Gaps of an odd number of beats, which half the rate could not make. */
  odd: number;
}

export function watchPump(model: PspModel, evidence: Evidence): void {
  const senders = model.tables.create<number, Sender>(({ address, last, gaps, onTheBeat, odd }) => {
    if (gaps < 50) return;
    const holds = onTheBeat / gaps > 0.6;
    const objection = `only ${onTheBeat} of ${gaps} short gaps are multiples of 8.3 ms`;
    if (holds && odd / onTheBeat < 0.2) evidence.setAside(last, 'the gaps fit 60 times a second as well', false);
    else evidence.check(holds, last, objection, madeAt(address, 'the client'));
  });
  model.on('enet', (_, { direction, frame }) => {
    const { flow, src: address } = direction;
    if (direction !== flow.opener || flow.protocol !== RELAY.key) return;
    const sender = senders.obtain(flow.stream, () => ({ address, last: frame, gaps: 0, onTheBeat: 0, odd: 0 }));
    const beats = (frame.time - sender.last.time) / PUMP_SECONDS;
    sender.last = frame;
    if (beats < 0.25 || beats > 4.5) return;
    sender.gaps++;
    if (Math.abs(beats - Math.round(beats)) >= 0.17) return;
    sender.onTheBeat++;
    sender.odd += Math.round(beats) % 2;
  });
}
