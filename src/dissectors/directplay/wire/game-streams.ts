import type { Cursor } from '../../../core/cursor.js';
import type { GameDecoder, GameDissector } from './games.js';
import type { Session } from './session.js';

/** Without the join, a stream is taken for a game's once this many of its messages have looked so. */
export const PASSES_TO_TRUST = 3;
const FAILURES_TO_GIVE_UP = 16;

/** One game's decoder for a stream, and how its messages have fared in that game's test. */
class GameStream {
  readonly decoder: GameDecoder;
  private passes = 0;
  private failures = 0;

  constructor(readonly game: GameDissector) {
    this.decoder = game.createDecoder();
  }

  recognises(cursor: Cursor): boolean {
    if (this.passes >= PASSES_TO_TRUST) return true;
    if (this.failures >= FAILURES_TO_GIVE_UP) return false;
    const passes = this.game.looksLikeMessage?.(cursor) === true;
    if (passes) this.passes++;
    else this.failures++;
    return passes;
  }
}

/** Chooses the game for the player messages in one direction of one flow. */
export class GameStreams {
  private readonly streams: readonly GameStream[];
  private readonly forced: GameStream | undefined;

  /** `decodedAs` is the protocol that the user named with `-d`. */
  constructor(games: readonly GameDissector[], decodedAs: string | undefined) {
    this.streams = games.map((game) => new GameStream(game));
    this.forced = this.streams.find(({ game }) => game.protocol.key === decodedAs);
  }

  /** The user's choice decides, then the session's GUID, and only without both the bytes. */
  choose({ applicationGuid }: Session, cursor: Cursor): GameStream | undefined {
    if (this.forced) return this.forced;
    for (const stream of this.streams)
      if (applicationGuid === undefined ? stream.recognises(cursor) : stream.game.guid === applicationGuid)
        return stream;
    return undefined;
  }
}
