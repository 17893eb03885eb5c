import { inflateStart } from '#platform';
import type { BoundedMap } from '../../../core/bounded-map.js';
import { type Direction, destinationOf } from '../../../core/flow.js';
import type { Audition, DissectionContext, Window } from '../../../core/protocol.js';
import type { HttpRules } from './rules.js';

const REQUEST_LINE = /(?:GET|POST|PUT|DELETE|HEAD|OPTIONS|PATCH) (\/[^ ?\r\n]{0,1024}|https?:[^ ?\r\n]{0,1024})[ ?]/g;
const HOST = /\nhost: *([^\r\n]{0,255})\r?\n/i;
const GZIP = '\x1f\x8b\x08';
/** Deflate grows a thousandfold at most, so this bounds the cost of inflating a reply's start. */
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
    return inflateStart(packed).toString('latin1', 0, 4096);
  } catch {
    return '';
  }
}

/** Any program speaks HTTP, so a connection counts as a game's only once a declared route, reply or site proves it. */
export class HttpAudition implements Audition {
  private readonly sites: GameSites;
  private host = '';
  /** What the reply must hold, after a request that other programs make too. */
  private replySignature: RegExp | undefined = undefined;

  constructor(
    private readonly client: Direction,
    context: DissectionContext,
    private readonly rules: HttpRules,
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
    const isGamePort = this.rules.services.some(({ ports }) => ports.includes(this.client.dstport));
    return `${destinationOf(this.client)} ${isGamePort ? '' : this.host}`;
  }

  private asksForGame(text: string): boolean {
    this.host = HOST.exec(text)?.[1] ?? this.host;
    const port = this.client.dstport;
    for (const [, path = ''] of text.matchAll(REQUEST_LINE)) {
      const { service, route } = this.rules.router.targetOf(path, port);
      if (service?.ports.includes(port) || (route?.isDistinctive ?? service?.isDistinctive)) return true;
      this.replySignature = this.pageSignature(path) ?? (route && service?.replySignature) ?? this.replySignature;
    }
    return false;
  }

  private pageSignature(path: string): RegExp | undefined {
    const pages = this.rules.declarations.flatMap(({ pages = {} }) => Object.entries(pages));
    return pages.find(([file]) => path.endsWith(`/${file}`))?.[1];
  }

  private answersAsGame(text: string): boolean {
    if (this.rules.declarations.some(({ isOwnReply }) => isOwnReply?.(text))) return true;
    const signature = this.replySignature;
    return signature !== undefined && (signature.test(text) || signature.test(unpackedStart(text)));
  }
}
