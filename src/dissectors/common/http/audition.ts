import { constants, unzipSync } from 'node:zlib';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Audition } from '../../../core/evidence.js';
import { type Direction, destinationOf } from '../../../core/flow.js';
import type { DissectionContext, Window } from '../../../core/protocol.js';
import { isGamePort, isGameRoute, replySignOf } from './services.js';

const REQUEST_LINE = /(?:GET|POST|PUT|DELETE|HEAD|OPTIONS|PATCH) (\/[^ ?\r\n]{0,1024}|https?:[^ ?\r\n]{0,1024})[ ?]/g;
const HOST = /\nhost: *([^\r\n]{0,255})\r?\n/i;
/** Every reply of the summon broker and of FromSoftware's API has both members. */
const GAME_REPLY = [/"MessageId"\s*:\s*"\w+Response"/, /"ResKind"\s*:/];
const STATUS_PAGE = /<prometheus\s+usercount=|"(?:pdp_ports|status_data_json|status_xml)"\s*:|"AemuPostoffice"/;
const GZIP = '\x1f\x8b\x08';
/** Deflate grows a thousandfold at most, so this bounds what a look inside costs. */
const PACKED_BYTES_TRIED = 768;

/** Sites that have shown themselves a game's. One address and port may serve many, as a proxy does. */
class GameSites {
  readonly names: BoundedMap<string, true>;

  constructor(context: DissectionContext) {
    this.names = context.table();
  }
}

function unpackedStart(text: string): string {
  const at = text.indexOf(GZIP);
  if (at < 0) return '';
  try {
    const packed = Buffer.from(text.slice(at, at + PACKED_BYTES_TRIED), 'latin1');
    return unzipSync(packed, { finishFlush: constants.Z_SYNC_FLUSH }).toString('latin1', 0, 4096);
  } catch {
    return '';
  }
}

/** Everyone speaks HTTP, so a connection is a game's only by a route, a reply or a site that is. */
class HttpAudition implements Audition {
  private readonly sites: GameSites;
  private host = '';
  /** What the reply must hold, after a request that other programs make too. */
  private replySign: RegExp | undefined = undefined;

  constructor(
    private readonly client: Direction,
    context: DissectionContext,
  ) {
    this.sites = context.shared(GameSites);
  }

  passes({ bytes, at, end, fromClient }: Window): boolean {
    const text = bytes.toString('latin1', at, end);
    const isGames = fromClient ? this.asksForGame(text) : this.answersAsGame(text);
    if (isGames) this.sites.names.set(this.site, true);
    return isGames;
  }

  isAtKnownServer(): boolean {
    return this.sites.names.get(this.site) === true;
  }

  private get site(): string {
    return `${destinationOf(this.client)} ${isGamePort(this.client.dstport) ? '' : this.host}`;
  }

  private asksForGame(text: string): boolean {
    this.host = HOST.exec(text)?.[1] ?? this.host;
    for (const [, path = ''] of text.matchAll(REQUEST_LINE)) {
      if (isGameRoute(path, this.client.dstport)) return true;
      this.replySign = replySignOf(path) ?? this.replySign;
    }
    return false;
  }

  private answersAsGame(text: string): boolean {
    if (GAME_REPLY.every((member) => member.test(text))) return true;
    // A page about these formats names them too, so only a reply that is one counts.
    if (STATUS_PAGE.test(text) && /\n\r?\n(?:\w+\r\n)?\s*(?:\{|<\?xml|<prometheus)/.test(text)) return true;
    return this.replySign !== undefined && (this.replySign.test(text) || this.replySign.test(unpackedStart(text)));
  }
}

export const audition = (client: Direction, context: DissectionContext): Audition => new HttpAudition(client, context);
