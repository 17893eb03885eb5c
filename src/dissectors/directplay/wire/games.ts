import type { Cursor } from '../../../core/cursor.js';
import type { Layout } from '../../../core/field.js';
import type { Message } from '../../../core/message.js';
import type { Protocol } from '../../../core/protocol.js';
import { type SystemMessage, systemMessageLayout } from './commands.js';
import type { Session } from './session.js';
import type { GameInfo, Titles } from './titles.js';

/** Reads a game's messages in one direction of one flow. */
export interface GameDecoder {
  /** Adds the game's layer for one player message. `from` and `to` are player ids; `to` is 0 for everyone. */
  decode(message: Message, cursor: Cursor, session: Session, from: number, to: number): void;
}

/** A game whose player messages are decoded. */
export interface GameDissector<P extends Protocol = Protocol> extends GameInfo {
  readonly protocol: P;
  createDecoder(): GameDecoder;
  /** Recognises the game in a capture that lacks the join. Other bytes must almost never pass. */
  looksLikeMessage?(cursor: Cursor): boolean;
}

/** The games that the dissector knows. */
export class GameCatalog {
  readonly titles: Titles;
  /** It names games and reads their text, so it is built from the list. */
  readonly systemMessage: Layout<SystemMessage>;

  constructor(
    readonly dissectors: readonly GameDissector[],
    undecoded: readonly GameInfo[],
  ) {
    this.titles = new Map([...undecoded, ...dissectors].map((game) => [game.guid, game]));
    this.systemMessage = systemMessageLayout(this.titles);
  }

  recognises(cursor: Cursor): boolean {
    return this.dissectors.some((game) => game.looksLikeMessage?.(cursor));
  }
}
