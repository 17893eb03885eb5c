import type { Cursor } from '../../../core/cursor.js';
import type { Message, RouteText } from '../../../core/message.js';
import type { DissectionContext } from '../../../core/protocol.js';
import { readGameData } from '../../common/game-bytes.js';
import { routeText, sizeText } from '../../common/route-text.js';
import { Directory } from './directory.js';
import { MatchingPorts } from './matching.js';
import { MATCHING } from './matching-layouts.js';
import { GAME_MODE_PORTS, type Route } from './route-layouts.js';

const PLAIN = routeText(socket);
const IN_GAME_MODE = routeText(socket, ' game mode,');
const OF_STREAM = routeText(socket, ' stream,');

/** Names the ends of a route and decodes the payloads on it. */
export class Routes {
  private readonly directory: Directory;
  private readonly matching: MatchingPorts;

  constructor(private readonly context: DissectionContext) {
    this.directory = context.shared(Directory);
    this.matching = context.shared(MatchingPorts);
  }

  /** Adds the nicknames to the route, and describes it. */
  describe(route: Route, text = PLAIN): RouteText {
    const { src_mac, dst_mac } = route;
    const sender = this.directory.nicknameOf(src_mac);
    const receiver = this.directory.nicknameOf(dst_mac);
    if (sender) route.src_nickname = sender;
    if (receiver) route.dst_nickname = receiver;
    return text(sender ?? src_mac, route.src_port, receiver ?? dst_mac, route.dst_port);
  }

  datagram(message: Message, cursor: Cursor, route: Route): void {
    const isForcedMatching = this.context.decodedAs(message.direction.flow) === MATCHING.key;
    const isGameMode = GAME_MODE_PORTS.includes(route.dst_port ?? route.src_port ?? 0);
    message.describe(this.describe(route, isGameMode ? IN_GAME_MODE : PLAIN), '');
    if (isGameMode) route.game_mode = true;
    if (isGameMode || !this.matching.decode(message, cursor, route, isForcedMatching)) readOpaque(message, cursor);
  }

  stream(message: Message, cursor: Cursor, route: Route): void {
    message.describe(this.describe(route, OF_STREAM), '');
    readOpaque(message, cursor);
  }
}

function readOpaque(message: Message, cursor: Cursor): void {
  message.predicate = sizeText(cursor.remaining);
  readGameData(message, cursor);
}

function socket(player: string | undefined, port: number | undefined): string {
  if (port === undefined) return player ?? '?';
  return player === undefined ? `port ${port}` : `${player}:${port}`;
}
