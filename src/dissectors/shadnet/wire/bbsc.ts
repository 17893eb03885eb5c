import type { Value } from '../../../core/field.js';
import { layerKind } from '../../../core/layer-kind.js';
import { derived, record } from '../../../schema/layout.js';
import type { HttpService } from '../../common/http/declaration.js';
import { HTTP } from '../../common/http/fields.js';
import type { HttpApplication, HttpEvent } from '../../common/http/http.js';
import { anyText, oneOf, PLAYER, vocabulary } from '../../common/http/vocabulary.js';
import { asText } from '../../common/json.js';
import { ACCOUNT_PORT } from './ports.js';

/** What each route asks, and what its success means. */
const ROUTES = {
  REGISTER: ['signs up', 'is sent a code'],
  VERIFY: ['enters the code', 'is verified'],
  RESEND: ['asks for a new code', 'is sent a new code'],
  STATUS: ['asks for the status', 'is told the status'],
} as const;
type RouteType = keyof typeof ROUTES;

export const BBSC_SERVICE: HttpService<'bbsc'> = {
  name: 'bbsc',
  ports: [ACCOUNT_PORT],
  needsPort: true,
  routes: Object.keys(ROUTES).map((type) => ({ path: `/api/${type.toLowerCase()}` })),
  // The service is unpublished, so only what any sign-up must have is known.
  members: vocabulary(['username', PLAYER], ['email', anyText('email')], ['service', oneOf('bbsc-accounts')]),
};

const fields = record({
  type: derived<RouteType | `${RouteType}_REPLY`>('text', {
    choices: Object.keys(ROUTES).flatMap((type) => [type, `${type}_REPLY`]),
  }),
  username: derived<string>('text', { privacy: 'name' }),
  ok: derived<boolean>('boolean'),
});

export type BbscMessage = Value<typeof fields>;

export const BBSC = layerKind<BbscMessage>()('bbsc', {});

/** The service's bodies are unpublished, so nothing depends on them but `username`, which may be missing. */
function decode({ message, http, body, exchange }: HttpEvent): boolean {
  if (http.service !== BBSC_SERVICE.name || !exchange) return false;
  const type = exchange.path.slice(exchange.path.lastIndexOf('/') + 1).toUpperCase() as RouteType;
  const [asks, succeeds] = ROUTES[type];
  const { status } = http;
  if (status === undefined)
    exchange.memo =
      asText(http.body?.username ?? body.form?.username) ??
      new URLSearchParams(http.query).get('username') ??
      undefined;
  const username = asText(exchange.memo);
  const m: BbscMessage = message.begin(BBSC, {
    type: status === undefined ? type : `${type}_REPLY`,
    ...(username !== undefined && { username }),
  });
  if (status !== undefined) m.ok = status >= 200 && status < 300;
  const who = username ?? 'a player';
  message.info =
    status === undefined
      ? `${who} ${asks}`
      : m.ok
        ? `${who} ${succeeds}`
        : `${type.toLowerCase()} refused for ${who}: ${status} ${http.reason}`;
  return true;
}

export const bbsc = {
  ...BBSC,
  carriers: { tcp: HTTP.key },
  title: 'BBSC account service',
  layouts: () => [fields],
  meanings: { username: "the request's username; a reply copies it", ok: 'whether the status is 2xx' },
  decode,
} satisfies HttpApplication;
