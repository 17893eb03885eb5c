import type { Cursor } from '../../../core/cursor.js';
import type { Message } from '../../../core/message.js';
import type { DissectionContext } from '../../../core/protocol.js';
import { counted } from '../../../core/text.js';
import { preview } from '../../common/preview.js';
import { Directory } from './directory.js';
import { MatchingPorts } from './matching.js';
import { MATCHING } from './matching-layouts.js';
import { GAME_MODE_PORTS, gameData, type Route } from './route-layouts.js';

/** Names the ends of a route and decodes the payloads on it. */
export class Routes {
  private readonly directory: Directory;
  private readonly matching: MatchingPorts;

  constructor(private readonly context: DissectionContext) {
    this.directory = context.shared(Directory);
    this.matching = context.shared(MatchingPorts);
  }

  /** Adds the nicknames to the route, and describes it. */
  describe(route: Route): string {
    const [sender, receiver] = [this.directory.nicknameOf(route.src_mac), this.directory.nicknameOf(route.dst_mac)];
    if (sender) route.src_nickname = sender;
    if (receiver) route.dst_nickname = receiver;
    return `${socket(sender ?? route.src_mac, route.src_port)} → ${socket(receiver ?? route.dst_mac, route.dst_port)}`;
  }

  datagram(message: Message, cursor: Cursor, route: Route): void {
    const isForcedMatching = this.context.decodedAs(message.direction.flow) === MATCHING.key;
    const ends = this.describe(route);
    const isGameMode = GAME_MODE_PORTS.includes(route.dst_port ?? route.src_port ?? 0);
    if (isGameMode) route.game_mode = true;
    message.info = ends;
    if (isGameMode) this.opaque(message, cursor, `${ends} game mode,`);
    else if (!this.matching.decode(message, cursor, route, isForcedMatching)) this.opaque(message, cursor, ends);
  }

  stream(message: Message, cursor: Cursor, route: Route): void {
    this.opaque(message, cursor, `${this.describe(route)} stream,`);
  }

  private opaque(message: Message, cursor: Cursor, prefix: string): void {
    message.info = `${prefix} ${counted(cursor.remaining, 'byte')}`;
    message.preview = preview(message.read(cursor, gameData).data);
  }
}

function socket(player: string | undefined, port: number | undefined): string {
  if (port === undefined) return player ?? '?';
  return player === undefined ? `port ${port}` : `${player}:${port}`;
}
