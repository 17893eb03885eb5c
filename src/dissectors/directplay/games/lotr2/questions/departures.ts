import type { Evidence } from '../../../../../analysis/questions/evidence.js';
import { nothingMissed, type Premise, provided } from '../../../../../analysis/questions/premises.js';
import type { Frame } from '../../../../../core/flow.js';
import type { SessionMessage } from '../../../model/model.js';
import type { Machine, Player, Session } from '../../../wire/session.js';
import type { Lotr2Model } from '../model.js';
import { OPCODES } from '../wire/opcodes.js';
import { noGapIn, OVERTAKING_SECONDS, onMessage, opcodeOf } from './watching.js';

const [ROSTER_OPCODE] = OPCODES.ROSTER;
/** How long a response is waited for before its absence counts. */
const DUE_SECONDS = { roster: 5, newHost: 60 };

const isPresent = ({ players }: Machine): boolean => players.some(({ hasLeft }) => !hasLeft);

/** The ordinary player whom a message deletes, if two others stay. */
function leaverIn({ dplay, session }: SessionMessage): Player | undefined {
  const player = dplay.type === 'DELETE_PLAYER' ? session.announcedPlayer(dplay.player_id) : undefined;
  return player && !player.isSystem && session.playersPresent >= 2 ? player : undefined;
}

/** Checks that a roster follows when a guest leaves a lobby in which two others stay. */
export function watchLeaving(model: Lotr2Model, evidence: Evidence): void {
  const departures = new WeakMap<Session, Frame>();
  const rosters = new WeakMap<Session, Frame>();
  // Each machine is told of the same departure.
  const gone = new WeakSet<Player>();
  onMessage(model, (seen) => {
    const { message, history, session, frame, from, receiver } = seen;
    const [departure, leaver] = [departures.get(session), leaverIn(seen)];
    if (leaver && !gone.has(leaver)) {
      gone.add(leaver);
      if (!departure && leaver.machine !== session.host && model.progressOf(session).isInLobby)
        departures.set(session, frame);
    }
    const earlierRoster = rosters.get(session);
    if (opcodeOf(seen) === ROSTER_OPCODE) rosters.set(session, frame);
    if (!departure) return;
    const isOverdue = frame.time - departure.time > DUE_SECONDS.roster;
    if (isOverdue ? !from.isHost || !isPresent(receiver) : opcodeOf(seen) !== ROSTER_OPCODE) return;
    departures.delete(session);
    // The host may hear of the departure, and answer it, before this capture does.
    const isClear = !earlierRoster || departure.time - earlierRoster.time > OVERTAKING_SECONDS;
    const premises = [
      nothingMissed(message.ends, departure, frame),
      noGapIn(history),
      provided(() => isClear, 'a roster came just before it, and may have overtaken it'),
    ];
    evidence.check(!isOverdue, departure, `no roster followed within ${DUE_SECONDS.roster} s`, ...premises);
  });
  model.on('ended', ({ session }) => {
    const departure = departures.get(session);
    if (!departure) return;
    const wasDue = model.clock.since(departure) > DUE_SECONDS.roster;
    evidence.setAside(departure, 'the capture has nothing from the host once the roster was due', wasDue);
  });
}

class Migration {
  hostLeft: Frame | undefined = undefined;
  /** The first machine to send I_AM_NAME_SERVER. */
  successor: Machine | undefined = undefined;
  /** The opcodes that were sent before there was a successor. */
  readonly sentByHost = new Set<number>();
  readonly sentByGuests = new Set<number>();
  /** For each survivor that was heard after a new host was due: that its announcement was not missed. */
  readonly heardOut = new Map<Machine, Premise>();
}

/**
 * Checks that a guest announces itself as host after the host has left. That is DirectPlay's doing; the game has
 * followed only if the successor then sends an opcode that until then only the host had sent.
 */
export function watchMigration(model: Lotr2Model, evidence: Evidence): void {
  const migrations = new WeakMap<Session, Migration>();
  onMessage(model, (seen) => {
    const { dplay, message, session, sender, receiver, frame, from } = seen;
    const migration = migrations.get(session) ?? new Migration();
    migrations.set(session, migration);
    const { hostLeft, successor, sentByHost, sentByGuests, heardOut } = migration;
    const opcode = opcodeOf(seen);
    if (successor) {
      const wasHosts = opcode !== undefined && sentByHost.has(opcode) && !sentByGuests.has(opcode);
      if (sender === successor && wasHosts && sentByGuests.size > 0) evidence.facts.add('acts as host');
      return;
    }
    if (opcode !== undefined) (from.isHost ? sentByHost : sentByGuests).add(opcode);
    if (dplay.type === 'I_AM_NAME_SERVER') {
      migration.successor = sender;
      evidence.check(true, frame);
    } else if (session.host && leaverIn(seen)?.machine === session.host) migration.hostLeft ??= frame;
    else if (hostLeft && frame.time - hostLeft.time > DUE_SECONDS.newHost && !heardOut.has(sender))
      if (message.ends.flow.transport === 'tcp' && isPresent(receiver))
        heardOut.set(sender, nothingMissed(message.ends, hostLeft, frame));
  });
  model.on('ended', (history) => {
    const migration = migrations.get(history.session);
    if (!migration?.hostLeft || migration.successor) return;
    const { hostLeft, heardOut } = migration;
    const survivors = history.session.machines.filter(isPresent);
    if (heardOut.size >= 2 && survivors.every((machine) => heardOut.has(machine)))
      evidence.check(false, hostLeft, 'nobody took over within a minute', noGapIn(history), ...heardOut.values());
    else {
      const wasDue = model.clock.since(hostLeft) > DUE_SECONDS.newHost;
      evidence.setAside(hostLeft, 'the capture does not follow every survivor for a minute', wasDue);
    }
  });
}
