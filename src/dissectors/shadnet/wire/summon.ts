import type { Fields } from '../../../core/field.js';
import { destinationOf, sourceOf } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { flattened } from '../../../core/text.js';
import { HTTP } from '../../common/http/fields.js';
import type { HttpApplication, HttpEvent } from '../../common/http/http.js';
import { asNumber, asObjects, asText, type JsonBody } from '../../common/json.js';
import { Broker, type BrokerRequest } from './broker.js';
import { SUMMON_MEANINGS } from './meanings.js';
import { PLACEMENT_HEADER, parsePlacement, SEAMLESS_HEADER } from './placement.js';
import { summonContexts } from './published.js';
import { criteriaOf } from './search-tests.js';
import { mapName, nameOn } from './sign.js';
import { readSign } from './sign-reader.js';
import { describeSummon } from './summon-describe.js';
import { type Advertisement, ROUTES, type Route, SUMMON, type SummonMessage, summonFields } from './summon-fields.js';
import { SUMMON_SERVICE } from './web/game-api.js';

const SUMMON_TYPES: Readonly<Record<number, string>> = { 0: 'COOP', 2: 'INVASION' };
/** For a reply whose request was not captured. */
const ROUTES_BY_MESSAGE_ID = new Map<unknown, Route>([
  ['SummonDataCreateResponse', 'create'],
  ['SummonDataGetListResponse', 'get'],
  ['SummonDataSummonResponse', 'request'],
  ['SummonDataRemoveResponse', 'delete'],
]);

const asId = (value: unknown): string | undefined =>
  typeof value === 'number' || (typeof value === 'string' && /^-?\d{1,20}$/.test(value))
    ? flattened(String(value))
    : undefined;

/** Like `Object.assign`, but skips undefined values, so that a missing member gives no field. */
function set<T extends object>(into: T, values: T): T {
  for (const [name, value] of Object.entries(values)) if (value !== undefined) (into as Fields)[name] = value;
  return into;
}

function placeOf(body: Fields): Advertisement {
  const map_id = asNumber(body.AreaId);
  return {
    map_id,
    map: map_id === undefined ? undefined : mapName(map_id),
    region_id: asNumber(body.AreaRegionId),
    level: asNumber(body.MatchingLevel),
  };
}

function advertisementReader(message: Message, json: JsonBody): (body: Fields) => Advertisement {
  const ranges = new Map(json.entries.filter(({ name }) => name === 'SummonData').map((entry) => [entry.owner, entry]));
  return (body) => {
    const [summon_type, data, range] = [asNumber(body.SummonType), asText(body.SummonData), ranges.get(body)];
    return {
      user_id: asNumber(body.UserId),
      chara_id: asId(body.CharaId),
      ...placeOf(body),
      summon_type,
      summon_type_name: summon_type === undefined ? undefined : (SUMMON_TYPES[summon_type] ?? 'UNKNOWN'),
      ...(data !== undefined && range && readSign(message, range, data, body.SummonDataVersion)),
    };
  };
}

function readRequest({ message, http }: HttpEvent, m: SummonMessage, json: JsonBody): BrokerRequest | undefined {
  const body = json.value;
  const word = json.reveal(body, 'SummonWord');
  set(m, { user_id: asNumber(body.UserId), chara_id: asId(body.CharaId) });
  if (m.type === 'ADVERTISE') set(m, advertisementReader(message, json)(body));
  if (m.type === 'SEARCH') {
    set(m, {
      ...placeOf(body),
      summon_types: asObjects(body.SummonTypeList)?.flatMap(({ SummonType }) => asNumber(SummonType) ?? []),
    });
  }
  if (m.type === 'ADVERTISE' || m.type === 'SEARCH') m.has_word = typeof word === 'string' && word !== '';
  if (m.type === 'CLAIM')
    set(m, { target_user_id: asNumber(body.TargetUserId), target_chara_id: asId(body.TargetCharaId) });
  if (m.type === 'REMOVE') m.force = body.Force === true || body.SeamlessLeave === true;
  if (m.user_id === undefined) return undefined;
  return {
    server: destinationOf(message.direction),
    // The broker keeps these, and a slice would keep the whole body.
    session: flattened(asText(json.reveal(body, 'SessionId')) ?? ''),
    user: m.user_id,
    chara: m.chara_id,
    name: nameOn(m.sign),
    criteria: criteriaOf(body, typeof word === 'string' ? flattened(word) : ''),
    targetUser: m.target_user_id,
    targetChara: m.target_chara_id,
    hasPlacement: m.placement_text !== undefined,
    saysSeamless: http.headers?.[SEAMLESS_HEADER] === '1',
  };
}

function readReply({ message, http }: HttpEvent, m: SummonMessage, json: JsonBody): void {
  const body = json.value;
  set(m, { res_kind: asNumber(body.ResKind), error: asText(body.Error) });
  const listed = m.type === 'SEARCH_REPLY' ? asObjects(body.SummonDataList) : undefined;
  if (listed) {
    const read = advertisementReader(message, json);
    set(m, { count: listed.length, results: listed.map((each) => set({}, read(each))) });
  }
  if (m.type !== 'ADVERTISE_REPLY' || http.status !== 200) return;
  m.delivered = 'TargetUserId' in body;
  // A delivery repeats the claim, so its UserId is the host's.
  if (m.delivered) set(m, { host_user_id: asNumber(body.UserId), host_chara_id: asId(body.CharaId) });
}

function followBroker(broker: Broker, request: BrokerRequest, m: SummonMessage, time: number): void {
  const hasPlacement = m.placement_text !== undefined;
  if (hasPlacement) broker.noteSeamless(request.server);
  if (m.type === 'ADVERTISE_REPLY') {
    const { state, isStale } = broker.advertise(request, time, m.host_user_id, m.delivered === true, hasPlacement);
    set(m, { state, stale: isStale || undefined });
  } else if (m.type === 'SEARCH_REPLY' && m.count === 0) {
    const unmatched = broker.unmatched(request, time);
    if (unmatched.length > 0) m.unmatched = unmatched;
  } else if (m.type === 'CLAIM_REPLY') {
    const { outcome, state } = broker.claim(request, time);
    set(m, { claim: outcome, state });
  } else if (m.type === 'REMOVE_REPLY') set(m, { state: broker.remove(request, time, hasPlacement) });
}

function readPlacement({ message, http }: HttpEvent, m: SummonMessage, text: string): void {
  const placement = parsePlacement(text);
  m.placement_text = http.headers?.[PLACEMENT_HEADER];
  m.placement_ok = typeof placement !== 'string';
  if (typeof placement !== 'string') m.placement = placement;
  else
    message.addExpert(
      SUMMON.experts.bad_placement,
      `the receiving emulator refuses this placement: ${placement}`,
      'placement_ok',
    );
}

function decode(event: HttpEvent): boolean {
  const { message, http, body, exchange, context } = event;
  const isRequest = http.type === 'REQUEST';
  const route =
    http.service === SUMMON_SERVICE.name
      ? http.path?.split('/').at(-1)
      : exchange
        ? undefined
        : ROUTES_BY_MESSAGE_ID.get(http.body?.MessageId);
  if (route === undefined) return false;
  const name = Object.hasOwn(ROUTES, route) ? ROUTES[route as Route] : undefined;
  const m: SummonMessage = message.begin(SUMMON, {
    type: !name ? 'UNKNOWN' : isRequest ? name : `${name}_REPLY`,
    route,
  });
  const broker = context.shared(Broker);
  const request = exchange?.memo as BrokerRequest | undefined;
  set(m, { message_id: asText(http.body?.MessageId), user_id: request?.user, target_user_id: request?.targetUser });
  const placement = event.sentHeaders[PLACEMENT_HEADER];
  if (placement !== undefined) readPlacement(event, m, placement);
  if (!body.json) {
    if (body.range) message.addExpert(SUMMON.experts.bad_body, 'the body is not JSON');
  } else if (isRequest && exchange) exchange.memo = readRequest(event, m, body.json);
  else {
    readReply(event, m, body.json);
    if (request && http.status === 200 && !m.res_kind) followBroker(broker, request, m, message.frame.time);
  }
  const server = (isRequest ? destinationOf : sourceOf)(message.direction);
  const users = [m.user_id, m.host_user_id, m.target_user_id, ...(m.results?.map(({ user_id }) => user_id) ?? [])];
  const known = { status: http.status, signNames: new Map(users.map((user) => [user, broker.nameOf(server, user)])) };
  summonContexts.set(message, known);
  message.info = describeSummon(m, known, (user) => `user ${user}`);
  return true;
}

export const summon = {
  ...SUMMON,
  carriers: { tcp: HTTP.key },
  title: 'Bloodborne summon broker',
  layouts: () => [summonFields],
  meanings: SUMMON_MEANINGS,
  decode,
} satisfies HttpApplication;
