import { deathOf } from '../../../analysis/connection-death.js';
import type { Close } from '../../../analysis/connections.js';
import type { Step } from '../../../analysis/steps.js';
import { captureAt, PROVED } from '../../../analysis/to-be-sure.js';
import { counted, duration } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import { isAfter, type Player } from '../model/players.js';
import type { Account, Room } from '../model/server.js';
import type { Casebook } from './casebook.js';

const WHAT_WENT_DOWN = ', to see whether that machine or the way to it went down.';

/** A game that is refused one room tries another within this time. */
const RETRY_SECONDS = 5;

function examineJoins({ server, clock }: ShadnetModel, book: Casebook): void {
  server.on('reply', ({ type, error, error_name, request_frame }, { player }, frame) => {
    if (!error || (type !== 'JOIN_ROOM' && type !== 'CREATE_ROOM') || error_name === 'MALFORMED') return;
    book.suspect(`join ${player.serial} ${error_name}`, frame, ({ frames, last }) => {
      const hasJoined = isAfter(player.self.joinedAt, last);
      const step = book.step('join_room', player);
      if (error_name !== 'ROOM_FULL') {
        if (!player.self.joinedAt && clock.since(last) >= RETRY_SECONDS)
          step.failed(frames, `the server answered ${error_name}`);
        return undefined;
      }
      return {
        id: 'shadnet.room_full',
        severity: hasJoined ? 'note' : 'error',
        players: [player],
        fails: [step],
        because: 'the room is full',
        message: `The server turned ${player.label} away with ROOM_FULL: the room is full.${hasJoined ? ' A later attempt worked.' : ''}`,
        advice: 'Have the host make room, or search again.',
        frames: [request_frame === undefined ? undefined : { number: request_frame }, ...frames],
        toBeSure: PROVED,
      };
    });
  });
}

/** The steps that fail if this player drops out of the room now. */
function playOf({ peers }: ShadnetModel, book: Casebook, player: Player, room: Room): Step[] {
  const others = room.players.filter((other) => other !== player);
  const partners = others.filter((other) => peers.links.find(player, other)?.play);
  if (partners.length === 0) return others.length > 0 ? [book.step('keep_playing', player)] : [];
  return partners.map((other) => book.step('keep_playing', player, other));
}

/** A machine that is unplugged or switched off closes nothing: the other end resends, and is never acknowledged. */
function examineDeath(model: ShadnetModel, book: Casebook, { player, connection, room, isLeaving }: Account): void {
  const death = room && !isLeaving ? deathOf(connection.client, model.vantage) : undefined;
  if (!room || !death) return;
  const { direction, resends } = death;
  const isServerSilent = direction.index === connection.clientIndex;
  const silent = isServerSilent ? 'the server' : `the machine of ${player.label}`;
  book.suspect(`death ${player.serial}`, resends.first, () => ({
    id: 'shadnet.dropped_in_room',
    players: [player],
    fails: isAfter(player.playedAt, resends.last) ? [] : playOf(model, book, player, room),
    detail: 'death',
    because: `${silent} stopped answering`,
    headline: `${player.label} lost the connection to the server in room ${room.id}: ${silent} stopped answering.`,
    message: `The connection of ${player.label} died while in room ${room.id}: data for ${silent} was sent again ${counted(resends.count, 'time')} over ${duration(resends.seconds)}, and never acknowledged.`,
    advice: `Check the Wi-Fi, the cable and the router of ${player.label}${isServerSilent ? ', and that the server is still up' : ''}. Then go online again.`,
    frames: resends.frames,
    toBeSure: isServerSilent ? `Capture at the server${WHAT_WENT_DOWN}` : captureAt(player.label, WHAT_WENT_DOWN),
  }));
}

function examineDrop(model: ShadnetModel, book: Casebook, account: Account, room: Room, close: Close): void {
  const { by, isReset, frame } = close;
  const { player, connection } = account;
  const stopped = playOf(model, book, player, room);
  book.suspect(`drop ${player.serial} ${by} ${isReset}`, frame, ({ frames }) => {
    const { address, serverAddress, hasGap, lastFromClient } = connection;
    const { vantage } = model;
    // The server also closes in answer to a close or a LEAVE_ROOM, which the capture must have been able to show.
    const seesClient = lastFromClient && vantage.couldHear(address, serverAddress, 'tcp');
    if (hasGap || !seesClient || (by === 'server' && !isReset && vantage.dropsPackets)) return undefined;
    // Closing the emulator's window is an ordinary way to leave.
    const isOrdinary = by === 'client' && !isReset;
    const how = `${isReset ? 'reset' : 'closed'} by ${by === 'server' ? 'the server' : address}`;
    return {
      id: 'shadnet.dropped_in_room',
      severity: isOrdinary ? 'note' : 'warning',
      players: [player],
      ...(by === 'client' && { mustAct: [player] }),
      fails: isOrdinary ? [] : stopped,
      detail: by,
      because: `the connection of ${player.label} was ${how}`,
      headline: `${player.label} dropped out of room ${room.id}: the connection was ${how}.`,
      message: `The connection of ${player.label} was ${how} while in room ${room.id}, with no LEAVE_ROOM. To the others it looks like leaving.`,
      advice:
        by === 'server'
          ? "Ask the server's operator whether it crashed or was restarted. Then go online again."
          : isOrdinary
            ? 'Nothing, if the emulator was closed on purpose.'
            : 'The emulator crashed or was killed. Look at the end of its log.',
      frames: [lastFromClient, ...frames],
      toBeSure: isOrdinary
        ? PROVED
        : `A router can end a connection too: the ${by === 'server' ? "server's" : "emulator's"} log tells which it was.`,
    };
  });
}

export function examineRooms(model: ShadnetModel, book: Casebook): void {
  examineJoins(model, book);
  model.server.on('closedInRoom', (account, room, close) => examineDrop(model, book, account, room, close));
  model.server.on('accountEnded', (account) => examineDeath(model, book, account));
  model.server.on('departed', ({ id, kicker }, player, how, frame) => {
    if (how !== 'kicked') return;
    book.suspect(`kick ${player.serial}`, frame, ({ frames }) => ({
      id: 'shadnet.kicked',
      severity: 'note',
      players: kicker ? [player, kicker] : [player],
      fails: [],
      caveat: `${kicker?.label ?? "the room's owner"} removed ${player.label} from the room`,
      message: `${kicker?.label ?? "The room's owner"} removed ${player.label} from room ${id}. The network is not at fault.`,
      advice: 'Nothing, if that was meant. A game can also do this itself, as when it sends a guest home.',
      frames,
      toBeSure: PROVED,
    }));
  });
}
