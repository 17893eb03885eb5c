import type { XmlElement } from '@rgrove/parse-xml';
import { lazyLibrary } from '#platform';
import { Malformed } from '../../../core/cursor.js';
import type { Fields, Traits, Value } from '../../../core/field.js';
import { layerKind } from '../../../core/layer-kind.js';
import type { Message, Range } from '../../../core/message.js';
import { counted } from '../../../core/text.js';
import { derived, record } from '../../../schema/layout.js';
import { HTTP } from '../../common/http/fields.js';
import type { HttpApplication, HttpEvent } from '../../common/http/http.js';
import { asObjects } from '../../common/json.js';
import { isStatusXml } from './status-pages.js';

const xml = lazyLibrary('@rgrove/parse-xml');

const fields = record({
  type: derived<string>('text', { choices: ['DATA_JSON', 'STATUS_XML', 'SERVER_LIST'] }),
  user_count: derived<number>('integer'),
  game_count: derived<number>('integer'),
  games: derived<unknown[]>('json', { isList: true, privacy: 'name' }),
  server_count: derived<number>('integer'),
  servers: derived<unknown[]>('json', { isList: true, privacy: 'harmless' }),
});

export type StatusMessage = Value<typeof fields>;

export const ADHOCSTATUS = layerKind<StatusMessage>()('adhocstatus', {});

const USER: Traits = { kind: 'json', privacy: 'name' };
const MAC: Traits = { kind: 'mac' };

/** PRO's web server writes its counts as strings. */
const count = (value: unknown): number =>
  typeof value === 'number' || typeof value === 'string' ? Number(value) || 0 : 0;

/** Maps `status.xml` onto the shape of `data.json`. */
class StatusXml {
  private readonly text: string;
  /** The parser counts characters. Users come in order, so each is measured from the last. */
  private measured = { characters: 0, bytes: 0 };

  constructor(
    private readonly message: Message,
    private readonly range: Range,
  ) {
    this.text = range.source.bytes.toString('utf8', range.start, range.end);
  }

  read(into: StatusMessage): void {
    for (const _ of this.text.matchAll(/</g)) this.message.countField();
    const root = this.parse();
    const games = childrenOf(root, 'game').map((game) => ({
      ...attributesOf(game),
      groups: childrenOf(game, 'group').map((group) => ({
        ...attributesOf(group),
        users: childrenOf(group, 'user').map((user) => this.user(user)),
      })),
    }));
    Object.assign(into, { user_count: count(root.attributes.usercount), game_count: games.length, games });
  }

  private parse(): XmlElement {
    try {
      return xml().parseXml(this.text, { includeOffsets: true }).root as XmlElement;
    } catch (error) {
      throw new Malformed(
        error instanceof RangeError
          ? 'the XML nests too deeply'
          : `the XML is invalid at line ${(error as { line?: number }).line}`,
      );
    }
  }

  private user(element: XmlElement): Fields {
    const name = element.children
      .flatMap((child) => ('text' in child && child.type !== 'element' ? child.text : []))
      .join('');
    const user: Fields = { name, ...attributesOf(element) };
    const markup = this.text.slice(element.start, element.end);
    const [address, content] = [/mac_address="([^"]*)/d.exec(markup)?.indices?.[1], element.children[0]];
    if (address) this.trace(user, 'mac_address', MAC, element.start + address[0], element.start + address[1]);
    if (content) this.trace(user, 'name', USER, content.start, content.end);
    return user;
  }

  private trace(owner: Fields, name: string, traits: Traits, start: number, end: number): void {
    if (this.message.isTraced)
      this.message.trace(owner, name, traits, this.range.source, this.byteAt(start), this.byteAt(end), owner[name]);
  }

  private byteAt(characters: number): number {
    const from = characters < this.measured.characters ? { characters: 0, bytes: 0 } : this.measured;
    this.measured = { characters, bytes: from.bytes + Buffer.byteLength(this.text.slice(from.characters, characters)) };
    return this.range.start + this.measured.bytes;
  }
}

const childrenOf = (parent: XmlElement, name: string): XmlElement[] =>
  parent.children.filter(
    (child): child is XmlElement => child.type === 'element' && (child as XmlElement).name === name,
  );

function attributesOf({ attributes }: XmlElement): Fields {
  const { usercount, game_ids } = attributes;
  return {
    ...attributes,
    ...(usercount !== undefined && { usercount: count(usercount) }),
    ...(game_ids !== undefined && { game_ids: game_ids.split(',').filter(Boolean) }),
  };
}

/** The pages are served on any port, so the body decides. */
function decode({ message, http, body: { range } }: HttpEvent): boolean {
  if (http.type !== 'RESPONSE' || !range) return false;
  const { games, servers } = http.body ?? {};
  if (
    Array.isArray(servers) &&
    servers.length > 0 &&
    asObjects(servers)?.filter((server) => 'host' in server).length === servers.length
  ) {
    message.begin(ADHOCSTATUS, { type: 'SERVER_LIST', server_count: servers.length, servers });
    message.info = `server list: ${counted(servers.length, 'server')}`;
    return true;
  }
  const isXml = isStatusXml(range);
  if (!isXml && !Array.isArray(games)) return false;
  const status: StatusMessage = message.begin(ADHOCSTATUS, { type: isXml ? 'STATUS_XML' : 'DATA_JSON' });
  if (Array.isArray(games)) {
    const user_count = asObjects(games)?.reduce((sum, { usercount }) => sum + count(usercount), 0);
    Object.assign(status, { user_count, game_count: games.length, games });
  } else new StatusXml(message, range).read(status);
  message.info = `status page: ${counted(status.user_count ?? 0, 'player')} in ${counted(status.game_count ?? 0, 'game')}`;
  return true;
}

export const adhocstatus = {
  ...ADHOCSTATUS,
  carriers: { tcp: HTTP.key },
  title: 'PSP adhoc status page',
  layouts: () => [fields],
  meanings: {
    user_count: 'players on the server',
    game_count: 'games being played',
    games: 'each with its groups and their users, as in adhocstatus.games.groups.users.name',
    server_count: 'servers in the list',
    servers: 'each as sent, as in adhocstatus.servers.host',
  },
  decode,
} satisfies HttpApplication;
