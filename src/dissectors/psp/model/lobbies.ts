import { extended } from '../../../analysis/clock.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Frame } from '../../../core/flow.js';
import type { MatchingMessage } from '../wire/matching-layouts.js';
import type { Player } from './entities.js';
import type { Datagram, PspModel } from './model.js';
import { type Path, type Paths, secondsBetween, type TimeOut } from './paths.js';
import { Seat } from './seat.js';

/** A kick's CANCEL and BYE leave together. */
const TOGETHER_SECONDS = 0.2;
/** A JOIN this soon after the answer is a copy, or crossed it on the way. */
const CROSSING_SECONDS = 0.25;
const WITHDRAWN_AT_ONCE_SECONDS = 2;
const GOES_ON_SECONDS = 1;
const PLUGIN_KEEPALIVE_SECONDS = 0.5;
const MID_GAME_SECONDS = 0.3;

/** A host's BYE, until what follows shows whether it closed the lobby or dropped one guest. */
interface Bye {
  readonly seat: Seat;
  readonly frame: Frame;
  readonly wasMember: boolean;
  isToSeveral: boolean;
}

export interface Lobby {
  readonly host: Player;
  /** Its latest HELLO or keep-alive. */
  lastAlive: Frame | undefined;
  /** The latest guest whose JOIN, sent peer to peer, it answered. */
  reachedBy: Player | undefined;
  bye: Bye | undefined;
}

/** A host's DEATH for a guest whose own traffic with the host is not in the capture. */
export interface Report {
  readonly guest: Player;
  /** From the host to the guest who is told. */
  readonly told: Path;
  readonly frame: Frame;
  /** Whether the one who is told had heard the guest's goodbye. */
  readonly hadGoodbye: boolean;
}

/** With the plugin, a guest who leaves tells only the host, whose DEATH then comes late too. */
export const mayBePlugin = ({ keepaliveSeconds = PLUGIN_KEEPALIVE_SECONDS }: Path): boolean =>
  Math.abs(keepaliveSeconds - PLUGIN_KEEPALIVE_SECONDS) < 0.1;

interface LobbyEvents {
  advertised: [Seat, Frame];
  asked: [Seat, Frame];
  accepted: [Seat, Frame];
  refused: [Seat, Frame];
  withdrew: [Seat, Frame];
  removed: [Seat, Frame];
  /** A guest leaves by choice. */
  left: [Player, Frame];
  closed: [Player, Frame];
  /** The host tells another guest that this one is out, and the capture does not show why. */
  reportedOut: [Report];
  timedOut: [Player, TimeOut];
  ended: [Seat];
}

/** Reads the lobby's packets, of which CANCEL and BYE each have several meanings. */
export class Lobbies extends Emitter<LobbyEvents> {
  private readonly lobbies: BoundedMap<Player, Lobby>;
  private readonly seats: BoundedMap<Path, Seat>;

  constructor(
    private readonly psp: PspModel,
    private readonly paths: Paths,
  ) {
    super();
    this.lobbies = psp.tables.create((lobby) => this.settleBye(lobby, false));
    this.seats = psp.tables.create((seat) => this.emit('ended', seat));
    paths.on('lobbyPacket', (path, datagram, m) => this.packet(path, datagram, m));
  }

  of(host: Player): Lobby {
    return this.lobbies.obtain(host, () => ({ host, lastAlive: undefined, reachedBy: undefined, bye: undefined }));
  }

  private seat(toGuest: Path): Seat {
    return this.seats.obtain(toGuest, () => new Seat(toGuest));
  }

  /** In the two-player mode both advertise, and the host is the one who was asked. */
  private seatOn(path: Path): Seat | undefined {
    const [hosting, visiting] = [this.seats.get(path), this.seats.get(path.back)];
    if (!hosting || !visiting) return hosting ?? visiting;
    const latest = ({ joins, answered }: Seat): number => Math.max(joins?.last.number ?? 0, answered?.number ?? 0);
    return latest(hosting) > latest(visiting) ? hosting : visiting;
  }

  private packet(path: Path, datagram: Datagram, m: MatchingMessage): void {
    const { frame } = datagram.message;
    const port = datagram.route.dst_port ?? datagram.route.src_port;
    switch (m.type) {
      case 'HELLO': {
        const seat = this.seat(path);
        seat.port ??= port;
        seat.hello ??= frame;
        this.keepAlive(path.from, frame);
        this.emit('advertised', seat, frame);
        break;
      }
      case 'PING':
        this.keepAlive(path.from, frame);
        break;
      case 'JOIN':
        this.ask(Object.assign(this.seat(path.back), { port }), frame);
        break;
      case 'ACCEPT':
        this.accept(this.seat(path), frame);
        break;
      case 'BIRTH':
        this.admit(this.seat(path), frame);
        this.admit(this.seats.get(this.paths.between(path.from, this.psp.player(m.mac))), frame);
        break;
      case 'DEATH':
        this.admit(this.seat(path), frame);
        this.death(path, this.psp.player(m.mac), frame);
        break;
      case 'CANCEL':
      case 'BYE':
        this.part(path, m, frame);
        break;
      default:
        // All the rest pass only between members.
        this.admit(this.seatOn(path), frame);
    }
  }

  private keepAlive(player: Player, frame: Frame): void {
    const lobby = this.of(player);
    const { bye, lastAlive } = lobby;
    if (bye && secondsBetween(bye.frame, frame) > GOES_ON_SECONDS) {
      const keepalive = bye.seat.toGuest.keepaliveSeconds ?? 2;
      this.settleBye(lobby, secondsBetween(lastAlive ?? bye.frame, frame) < 1.5 * keepalive);
    }
    lobby.lastAlive = frame;
  }

  private ask(seat: Seat, frame: Frame): void {
    seat.seen ??= frame;
    if (seat.answered && secondsBetween(seat.answered, frame) < CROSSING_SECONDS) return;
    seat.state = 'asking';
    seat.joins = extended(seat.joins, frame);
    this.emit('asked', seat, frame);
  }

  private answer(seat: Seat, frame: Frame): void {
    seat.seen ??= frame;
    seat.answered = frame;
    seat.joins = undefined;
    if (seat.toGuest.direct) this.of(seat.host).reachedBy = seat.guest;
  }

  private accept(seat: Seat, frame: Frame): void {
    const isRepeat = seat.state === 'member' && seat.answered && secondsBetween(seat.answered, frame) > 0.1;
    seat.state = 'asking';
    this.admit(seat, frame);
    if (!isRepeat) this.emit('accepted', seat, frame);
  }

  /** Any member's packet shows that the guest got in, even if the capture lacks the ACCEPT. */
  private admit(seat: Seat | undefined, frame: Frame): void {
    if (!seat || seat.state === 'member' || seat.state === 'out') return;
    this.answer(seat, frame);
    seat.state = 'member';
    seat.joined ??= frame;
    seat.refusal = undefined;
    for (const path of [seat.toGuest, seat.toHost]) Object.assign(path, { isInLobby: true, parted: undefined });
  }

  /** `parted` is given where they part on purpose. */
  private end(path: Path, parted: Frame | undefined): void {
    for (const each of [path, path.back]) Object.assign(each, { isInLobby: false, parted: parted ?? each.parted });
  }

  private timeOut(silent: Path, timeOut: TimeOut): void {
    this.end(silent, undefined);
    if (silent.timeOut) return;
    silent.timeOut = timeOut;
    this.emit('timedOut', silent.from, timeOut);
  }

  private remove(seat: Seat, frame: Frame): void {
    this.admit(seat, frame);
    Object.assign(seat, { state: 'out', removal: frame });
    this.end(seat.toGuest, frame);
    this.emit('removed', seat, frame);
  }

  private part(path: Path, m: MatchingMessage & { type: 'CANCEL' | 'BYE' }, frame: Frame): void {
    const seat = this.seatOn(path);
    if (seat?.toGuest === path && m.type === 'BYE') this.byeFromHost(seat, frame);
    else if (seat?.state === 'out') return;
    else if (seat?.toGuest === path) this.cancelFromHost(seat, frame, m.type === 'CANCEL' && m.length > 0);
    else if (seat && m.type === 'CANCEL') this.cancelFromGuest(seat, frame);
    else {
      this.admit(seat, frame);
      if (seat) seat.state = 'out';
      this.end(path, frame);
      this.emit('left', path.from, frame);
    }
  }

  private cancelFromHost(seat: Seat, frame: Frame, hasData: boolean): void {
    const silentSince = seat.toHost.silentSince(frame);
    if (seat.state === 'member' && silentSince) {
      seat.state = 'out';
      this.timeOut(seat.toHost, { frame, by: seat.host, silentSince });
    } else if (seat.state === 'member') this.remove(seat, frame);
    else {
      const wasAsked = seat.state === 'asking';
      seat.refusal = { join: seat.joins?.last ?? seat.refusal?.join, frame, hasData };
      seat.state = 'refused';
      this.answer(seat, frame);
      if (wasAsked) this.emit('refused', seat, frame);
    }
  }

  private cancelFromGuest(seat: Seat, frame: Frame): void {
    if (seat.state === 'asking' || seat.state === 'refused') {
      if (seat.joins && secondsBetween(seat.joins.first, frame) < WITHDRAWN_AT_ONCE_SECONDS) seat.joins = undefined;
      this.emit('withdrew', seat, frame);
      return;
    }
    const silentSince = seat.toGuest.isEngaged ? seat.toGuest.silentSince(frame) : undefined;
    seat.state = 'out';
    if (silentSince) this.timeOut(seat.toGuest, { frame, by: seat.guest, silentSince });
    else {
      this.end(seat.toHost, frame);
      this.emit('left', seat.guest, frame);
    }
  }

  private byeFromHost(seat: Seat, frame: Frame): void {
    const { state, refusal, toHost } = seat;
    const silentSince = toHost.isEngaged ? toHost.silentSince(frame) : undefined;
    if (state === 'refused' && refusal && secondsBetween(refusal.frame, frame) < TOGETHER_SECONDS)
      this.remove(seat, refusal.frame);
    else if (state === 'out' && seat.removal && secondsBetween(seat.removal, frame) < GOES_ON_SECONDS) return;
    else if (silentSince) {
      seat.state = 'out';
      this.timeOut(toHost, { frame, by: seat.host, silentSince });
    } else {
      const lobby = this.of(seat.host);
      const { bye, lastAlive } = lobby;
      if (
        bye &&
        lastAlive &&
        secondsBetween(bye.frame, lastAlive) > 0 &&
        secondsBetween(bye.frame, frame) > TOGETHER_SECONDS
      )
        this.settleBye(lobby, true);
      if (lobby.bye) lobby.bye.isToSeveral ||= lobby.bye.seat !== seat;
      else lobby.bye = { seat, frame, wasMember: state === 'member', isToSeveral: false };
      if (state === 'member') seat.state = 'out';
      this.end(seat.toGuest, frame);
    }
  }

  private settleBye(lobby: Lobby, goesOn: boolean): void {
    const { bye, host, lastAlive } = lobby;
    if (!bye) return;
    lobby.bye = undefined;
    const { seat, frame } = bye;
    const hasGoneOn = goesOn && !bye.isToSeveral;
    if (hasGoneOn && bye.wasMember) this.timeOut(seat.toHost, { frame, by: host, silentSince: undefined });
    else if (!hasGoneOn && (bye.isToSeveral || this.hasStopped(frame, lastAlive))) this.emit('closed', host, frame);
  }

  /** With one guest, only the silence after a BYE shows that the host has stopped. */
  private hasStopped(bye: Frame, lastAlive: Frame | undefined): boolean {
    return !lastAlive || lastAlive.number < bye.number || this.psp.clock.since(lastAlive) > GOES_ON_SECONDS;
  }

  /** As another guest sees it, a kick, a time-out and a guest's own CANCEL all come as a DEATH. */
  private death(told: Path, guest: Player, frame: Frame): void {
    const { from: host, to: witness } = told;
    if (guest === host || guest === witness) return;
    const toHost = this.paths.between(guest, host);
    const toWitness = this.paths.between(guest, witness);
    const { last, lastData, hasWorked, parted, isEngaged } = toWitness;
    const stoppedInPlay = isEngaged && last && lastData && secondsBetween(lastData, last) < MID_GAME_SECONDS;
    const wasThere = !toHost.parted && (stoppedInPlay || (hasWorked && !parted && !mayBePlugin(toWitness)));
    const silentSince = wasThere ? toWitness.silentSince(frame) : undefined;
    if (silentSince) this.timeOut(toWitness, { frame, by: host, silentSince });
    else {
      this.end(toWitness, frame);
      if (!toHost.last && !toHost.parted)
        this.emit('reportedOut', { guest, told, frame, hadGoodbye: parted !== undefined });
    }
  }
}
