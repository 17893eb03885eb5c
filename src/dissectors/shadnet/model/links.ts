import { extended, type Run, type Tables } from '../../../analysis/clock.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Frame } from '../../../core/flow.js';
import type { Player } from './players.js';
import type { Room, ServerModel } from './server.js';

/** Game data counts as passing both ways while each side has sent some within this time. */
const BOTH_WAYS_SECONDS = 10;

/** One player's part in a link. */
export class Side {
  /** Its latest datagram of any kind. */
  lastSent: Frame | undefined = undefined;
  game: Run | undefined = undefined;

  constructor(readonly player: Player) {}
}

/** A time that two players spent in one room. */
export interface Stay {
  readonly room: Room;
  readonly from: Frame;
  until: Frame | undefined;
}

/** All that passed between two players, from whichever endpoints and by whichever way. */
export class Link {
  readonly sides: readonly [Side, Side];
  /** What showed that a handshake had completed. */
  handshakes: Run | undefined = undefined;
  /** The game data that was sent while the other side's was coming too. */
  play: Run | undefined = undefined;
  /** The other side's datagram that the first of `play` followed. */
  playOpenedBy: Frame | undefined = undefined;
  /** The first datagram that BBSC's relay delivered. */
  relayedAt: Frame | undefined = undefined;
  /** Their latest. */
  stay: Stay | undefined = undefined;

  constructor(readonly players: readonly [Player, Player]) {
    this.sides = [new Side(players[0]), new Side(players[1])];
  }

  get key(): string {
    return keyOf(...this.players);
  }

  get isInRoom(): boolean {
    return this.stay !== undefined && this.stay.until === undefined;
  }

  sideOf(player: Player): Side {
    return this.sides[this.players[0] === player ? 0 : 1];
  }

  shookHands(frame: Frame): void {
    this.handshakes = extended(this.handshakes, frame);
    for (const player of this.players) player.linkedAt = frame;
  }

  /** Returns whether game data is passing both ways. */
  sentGameData(player: Player, frame: Frame): boolean {
    const side = this.sideOf(player);
    const heard = this.sides[side === this.sides[0] ? 1 : 0].game?.last;
    side.game = extended(side.game, frame);
    if (!heard || frame.time - heard.time > BOTH_WAYS_SECONDS) return false;
    this.playOpenedBy ??= heard;
    this.play = extended(this.play, frame);
    // An emulator sends game data only to a peer that has answered it, whether or not the answer was captured.
    this.shookHands(frame);
    for (const each of this.players) each.playedAt = frame;
    return true;
  }
}

const keyOf = ({ serial: one }: Player, { serial: other }: Player): string =>
  one < other ? `${one} ${other}` : `${other} ${one}`;

export class Links extends Emitter<{ ended: [Link] }> {
  private readonly byPlayers: BoundedMap<string, Link>;

  constructor(tables: Tables, server: ServerModel) {
    super();
    this.byPlayers = tables.create((link) => this.emit('ended', link));
    server.on('joined', (room, player, from) => {
      for (const other of room.players)
        if (other !== player) this.between(other, player).stay = { room, from, until: undefined };
    });
    server.on('departed', (room, player, _, frame) => {
      for (const other of room.players) {
        const { stay } = this.between(other, player);
        if (stay) stay.until ??= frame;
      }
    });
  }

  between({ self: one }: Player, { self: other }: Player): Link {
    return this.byPlayers.obtain(keyOf(one, other), () => new Link([one, other]));
  }

  find(one: Player, other: Player): Link | undefined {
    return this.byPlayers.get(keyOf(one.self, other.self));
  }
}
