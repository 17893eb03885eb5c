import type { Range } from '../../../core/message.js';
import type { HttpDeclaration } from '../../common/http/declaration.js';
import { readMarkup } from '../../common/http/markup.js';
import {
  anyText,
  HOST,
  MAC_ADDRESS,
  matching,
  NUMBER,
  OBJECT,
  PLAIN_URL,
  PLAYER,
  vocabulary,
} from '../../common/http/vocabulary.js';

/** `status.xml`, by `element` for its text and by `element.attribute`. */
const MARKUP = vocabulary(
  ['prometheus.usercount game.usercount group.usercount', NUMBER],
  ['game.name game.game_ids group.name', anyText('harmless')],
  ['user', PLAYER],
  ['user.mac_address', MAC_ADDRESS],
  [
    '?xml.version ?xml.encoding ?xml-stylesheet.type ?xml-stylesheet.href',
    matching(/^(1\.\d|utf-8|text\/xsl|status\.xsl)$/i),
  ],
);

const MARKUP_NAMES = new Set([...MARKUP.keys()].flatMap((name) => [name, name.split('.')[0]]));

const STATUS_ROOT = /^\s*(<\?[^>]*>\s*){0,4}<prometheus[\s>/]/;
const PROLOGUE_BYTES = 512;

export const isStatusXml = ({ source, start, end }: Range): boolean =>
  STATUS_ROOT.test(source.bytes.toString('latin1', start, Math.min(end, start + PROLOGUE_BYTES)));

/** `data.json` and the list of servers. */
const MEMBERS = vocabulary(
  ['.games games.groups groups.users .servers', OBJECT],
  ['games.usercount groups.usercount groups.channel users.pdp_ports users.ptp_ports', NUMBER],
  ['games.name games.game_ids groups.name', anyText('harmless')],
  ['servers.name servers.location servers.description servers.data_mode', anyText('harmless')],
  ['users.name', PLAYER],
  ['servers.host', HOST],
  [
    'servers.web servers.discord servers.status_data_json servers.status_data_json_2 servers.status_xml servers.status_web',
    PLAIN_URL,
  ],
);

const STATUS_REPLY = /<prometheus[\s>/]|"games"\s*:\s*\[\s*\]\s*\}|"(usercount|game_ids|data_mode|status_xml)"\s*:/;
const SERVER_LIST_REPLY = /"servers"\s*:\s*\[/;

const OWN_WORDS = /<prometheus\s+usercount=|"(?:pdp_ports|status_data_json|status_xml)"\s*:|"AemuPostoffice"/;
const BODY_IS_DATA = /\n\r?\n(?:\w+\r\n)?\s*(?:\{|<\?xml|<prometheus)/;

/** The ad hoc servers' pages are served on any port and in any folder, so they are recognised by their content. */
export const STATUS_PAGES: HttpDeclaration = {
  pages: { 'adhoc-servers.json': SERVER_LIST_REPLY, 'status.xml': STATUS_REPLY, 'data.json': STATUS_REPLY },
  // A web page that describes these formats has the same words, so the body must also start as JSON or XML.
  isOwnReply: (text) => OWN_WORDS.test(text) && BODY_IS_DATA.test(text),
  readReply: (message, body) =>
    isStatusXml(body)
      ? {
          text: readMarkup(
            message,
            body,
            (name) => MARKUP.get(name),
            (name) => MARKUP_NAMES.has(name),
          ).text,
        }
      : undefined,
  replyMembers: MEMBERS,
};
