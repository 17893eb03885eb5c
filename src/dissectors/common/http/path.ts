import { unescape as percentDecode } from 'node:querystring';
import type { Privacy, Traits } from '../../../core/field.js';
import type { Message, Range } from '../../../core/message.js';
import { Parts } from './parts.js';
import type { Target } from './services.js';
import { either, HOST, LOBBY_ID, matching, NUMBER, oneOf, TITLE_ID, vocabulary, words } from './vocabulary.js';

const USER = either(oneOf('me @users'), NUMBER, matching(/^[\p{L}\p{N}_-]{1,16}$/u, 'name'));

/** By a route's parameter, or, without a route, by the part before. */
const OPEN_PARTS = vocabulary(
  ['{user} {online_id} {account_id} users members players spectators player onlineId2accountId', USER],
  ['{session} {invitation} sessions playerSessions invitations', LOBBY_ID],
  ['{com} score', TITLE_ID],
  ['{board}', NUMBER],
  ['{token} token', () => 'secret'],
);

/** The words of the paths that games and their servers are known to use, for a path that fits no route. */
const KNOWN_WORDS = new Set(
  words(`v1 v2 v5 vl 2.0 api s2s oauth token accounts map onlineId2accountId accountId2onlineId info users me profile
  profiles presence friendList blockList friends sessions members member players player spectators invitations
  entitlements gameCustomData items playerSessions container trophyTitles trophies admin stats usage registered
  scorelist score version status register verify resend login summon_messenger create get request delete basic_utils
  penalty blood_messenger tomb_messenger wandering_ghost chair_messenger messenger_shell channel ss.info bb-eu bb-jp
  bb-us bb-asia data.json status.xml adhoc-servers.json index.html favicon.ico *`),
);

/** Through a proxy the target is a whole URL, whose first three parts are the scheme, nothing and the host. */
const URL_PARTS = 3;

function privaciesOf(parts: readonly string[], { service, route, api }: Target): Privacy[] {
  const isUrl = /^https?:$/.test(parts[0] ?? '') && parts[1] === '';
  const pattern = route?.split('/') ?? [];
  const isListed = api !== undefined && api !== 'ss.info';
  return parts.map((part, index) => {
    if (part === '' || (isUrl && index === 0)) return 'harmless';
    if (isUrl && index < URL_PARTS) return HOST(part) ?? 'unknown';
    const expected = pattern[index - parts.length + pattern.length];
    if (isListed || part === expected) return 'harmless';
    const rule = OPEN_PARTS.get(expected ?? parts[index - 1] ?? '');
    const privacy = rule?.(percentDecode(part));
    // Another program's /users/… says nothing of what follows it.
    if (privacy === 'secret' || (privacy && expected)) return privacy;
    return KNOWN_WORDS.has(part) ? 'harmless' : (service && privacy) || 'unknown';
  });
}

const traitsOf = (privacy: Privacy | undefined): Traits => ({ kind: 'text', privacy, encoding: 'url' });

/** The path with each part masked that is not known to be harmless. */
export function shownPath(message: Message, path: string, target: Target): string {
  const parts = path.split('/');
  return privaciesOf(parts, target)
    .map((privacy, index) => message.guard(parts[index], traitsOf(privacy)))
    .join('/');
}

/** Gives each open part of a request's path its range. */
export function tracePath(message: Message, range: Range, target: Target): void {
  if (!message.isTraced) return;
  const { source, start, end } = range;
  const sent = source.bytes.toString('latin1', start, end).split('/');
  const parts = sent.map((part) => Buffer.from(part, 'latin1').toString());
  const traced = new Parts(message, range);
  let at = start;
  privaciesOf(parts, target).forEach((privacy, index) => {
    const partEnd = at + (sent[index]?.length ?? 0);
    if (privacy !== 'harmless')
      traced.add('path_part', traitsOf(privacy), at, partEnd, percentDecode(parts[index] ?? ''));
    at = partEnd + 1;
  });
}
