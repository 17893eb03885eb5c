import type { Evidence } from '../../../analysis/questions/evidence.js';
import { answered, everyCase, judged, onlyRefutable } from '../../../analysis/questions/measures.js';
import { provided } from '../../../analysis/questions/premises.js';
import type { Question } from '../../../analysis/questions/question.js';
import type { Fields } from '../../../core/field.js';
import type { Flow, Frame } from '../../../core/flow.js';
import { hexNumber, listed } from '../../../core/text.js';
import { asObjects } from '../../common/json.js';
import type { ShadnetModel } from '../model/model.js';
import type { Hunter } from '../model/summons.js';
import { NAME_AT, SIGN_VERSION } from '../wire/sign.js';
import { ROUTES, SUMMON } from '../wire/summon-fields.js';
import { WEB } from '../wire/web/web.js';
import { heardAllOf, SIGN_LIFETIME_QUESTIONS } from './sign-lifetime.js';

const RING_THE_BELLS =
  'Record TCP 31315 while one player rings the Small Resonant Bell and another the Beckoning Bell.';
const RECORD_THE_GAME = 'Record every port from before the game goes online, and ring the Small Resonant Bell.';
const THE_GAME = "a client that also calls the game's own API";
const CLAIM_MEMBERS = ['SessionId', 'UserId', 'CharaId', 'TargetUserId', 'TargetCharaId'];
const AVAILABLE_AT = 0x79;
const SIGNS_KEPT = 4;
/** Where the game asks for ss.info, over TLS unless it is redirected. */
const GAME_HTTPS_PORT = 20443;

const signBytes = (body: Fields | undefined): Buffer => Buffer.from(String(body?.SummonData), 'base64');

/** Test scripts post what they like, which says nothing of the game. The game logs in to its own API first. */
function watchForTheGame(model: ShadnetModel): (address: string | undefined) => boolean {
  const games = model.tables.create<string, true>();
  model.summons.on(
    'http',
    ({ service, type }, { direction }) =>
      service === 'fromsoft' && type === 'REQUEST' && games.set(direction.src, true),
  );
  return (address = '') => games.get(address) === true;
}

function bySignMaker(model: ShadnetModel, evidence: Evidence): (guest: Hunter | undefined) => Evidence {
  const runsTheGame = watchForTheGame(model);
  return (guest) => (runsTheGame(guest?.address) ? evidence.on(THE_GAME) : evidence.on('', () => undefined));
}

function watchPlacements(model: ShadnetModel, evidence: Evidence): void {
  const runsTheGame = watchForTheGame(model);
  model.summons.on('summon', ({ placement_ok }, _, message) => {
    if (placement_ok === undefined) return;
    evidence.check(
      placement_ok,
      message.frame,
      message.expertOf(SUMMON.experts.bad_placement),
      provided(() => runsTheGame(message.direction.src), 'nothing shows that an emulator wrote it'),
    );
  });
}

function watchNameOffset(model: ShadnetModel, evidence: Evidence): void {
  const madeBy = bySignMaker(model, evidence);
  model.summons.on('summon', (m, _, { frame }) => {
    for (const { sign, user_id } of m.results ?? [m]) {
      if (!sign) continue;
      const seen = madeBy(user_id === undefined ? undefined : model.summons.hunter(user_id));
      if (sign.name_offset === undefined) seen.setAside(frame, 'neither offset holds a name', true);
      else seen.check(true, frame).count(frame, hexNumber(sign.name_offset));
    }
  });
}

function watchDataLayout(model: ShadnetModel, evidence: Evidence): void {
  const madeBy = bySignMaker(model, evidence);
  model.summons.on('summon', ({ type, sign, data_length }, guest, message) => {
    const body = message.partOf(WEB)?.body;
    if (type !== 'ADVERTISE' || body?.SummonDataVersion !== SIGN_VERSION || body.SummonData === undefined) return;
    const [seen, { frame }] = [madeBy(guest), message];
    if (!sign) return void seen.check(false, frame, `it has ${data_length ?? 'no'} bytes`);
    const distances = (['x', 'y', 'z'] as const).map((axis) =>
      Math.abs(Number(sign[axis]) - Number(body[`Pos${axis.toUpperCase()}`])),
    );
    const isPlaced = distances.every((distance) => distance < 1);
    if (sign.name_offset === undefined) seen.setAside(frame, 'neither offset holds a name', true);
    else if (sign.name_offset === NAME_AT) seen.check(false, frame, 'the name is at 0x40');
    // A seamless guest rewrites the position in the JSON, but not the one in the sign.
    else if (!isPlaced && (body.PosX === undefined || sign.map_id !== body.AreaId))
      seen.setAside(frame, "the JSON does not give the sign's own position", true);
    else seen.check(isPlaced, frame, 'the floats differ from the position in the JSON');
  });
}

/** A request that the server turns down is its sender's mistake, and no part of the protocol. */
function watchRoutes(model: ShadnetModel, evidence: Evidence): void {
  const latest = new WeakMap<Flow, { isServed: boolean }>();
  model.summons.on('summon', ({ type, route = '', res_kind }, hunter, message) => {
    const { body, status } = message.partOf(WEB) ?? {};
    const { direction, frame } = message;
    if (status !== undefined) {
      if (status < 200) return;
      Object.assign(latest.get(direction.flow) ?? {}, { isServed: status === 200 && !res_kind });
      return void latest.delete(direction.flow);
    }
    latest.delete(direction.flow);
    if (!body) return evidence.setAside(frame, 'its body cannot be read', false);
    const absent = type === 'CLAIM' ? CLAIM_MEMBERS.filter((name) => !(name in body)) : [];
    const request = { isServed: false };
    latest.set(direction.flow, request);
    evidence
      .check(
        type !== 'UNKNOWN' && absent.length === 0,
        frame,
        absent.length > 0 ? `a claim lacks ${listed(absent)}` : `there is also a route ${route}`,
        provided(() => request.isServed, 'the server was not seen to accept it'),
      )
      .count(frame, hunter?.label ?? direction.src, route);
  });
}

function showsEveryRoute(evidence: Evidence): boolean {
  const [seen, repeated] = [evidence.column(1), evidence.column(1, ({ count }) => count > 1)];
  return (
    Object.keys(ROUTES).every((route) => seen.includes(route)) &&
    repeated.includes('create') &&
    repeated.includes('get')
  );
}

function watchListedSigns(model: ShadnetModel, evidence: Evidence): void {
  // The latest first. A search can overtake a new sign, and a player's earlier session keeps its own.
  const advertised = new WeakMap<Hunter, { readonly bytes: Buffer; readonly frame: Frame }[]>();
  model.summons.on('summon', ({ type, sign }, hunter, message) => {
    const [body, { frame }] = [message.partOf(WEB)?.body, message];
    if (type === 'ADVERTISE' && hunter) {
      const earlier = advertised.get(hunter)?.slice(0, SIGNS_KEPT - 1) ?? [];
      advertised.set(hunter, sign ? [{ bytes: signBytes(body), frame }, ...earlier] : []);
    }
    for (const result of (type === 'SEARCH_REPLY' && asObjects(body?.SummonDataList)) || []) {
      const guest = typeof result.UserId === 'number' ? model.summons.hunter(result.UserId) : undefined;
      const signs = (guest && advertised.get(guest)) ?? [];
      const shown = signBytes(result);
      const same = signs.find(
        ({ bytes }) =>
          bytes.length === shown.length && bytes.every((byte, at) => at === AVAILABLE_AT || byte === shown[at]),
      );
      const sent = same ?? signs[0];
      if (!guest || !sent) evidence.setAside(frame, 'the sign as it was advertised is not in the capture', false);
      else if (sent.bytes[AVAILABLE_AT] !== 0) evidence.setAside(frame, 'the advertised byte was not 0', false);
      else
        evidence.check(
          same !== undefined && shown[AVAILABLE_AT] === 1,
          frame,
          same ? `the listed sign has ${shown[AVAILABLE_AT]} there` : 'the listed sign differs in another way',
          ...heardAllOf(model, guest, sent.frame),
        );
    }
  });
}

/** The service's status codes are unpublished: a 404 may mean an unknown player, except to one who is signing up. */
function watchAccountRoutes(model: ShadnetModel, evidence: Evidence): void {
  model.summons.on('http', ({ service, path = '', status = 0 }, { frame }) => {
    if (service !== 'bbsc' || status < 200) return;
    if (status === 404 && !path.endsWith('/register'))
      evidence.setAside(frame, 'a 404 may mean that the player is unknown', true);
    else evidence.check(status !== 404, frame, `${path} is not found`).count(frame, path, status);
  });
}

function watchGameApi(model: ShadnetModel, evidence: Evidence): void {
  const plain = new WeakSet<Flow>();
  model.summons.on('http', ({ service, type }, { direction, frame }) => {
    plain.add(direction.flow);
    if (service === 'fromsoft' && type === 'REQUEST') evidence.check(true, frame);
  });
  const connections = model.tables.create<number, { readonly flow: Flow; readonly frame: Frame }>(
    ({ flow, frame }) =>
      plain.has(flow) || evidence.setAside(frame, "a connection to the service's port showed no HTTP", true),
  );
  model.vantage.on('attempt', ({ direction: { flow, dstport }, wentOn: frame }) => {
    if (frame && dstport === GAME_HTTPS_PORT) connections.set(frame.number, { flow, frame });
  });
}

export const SUMMON_QUESTIONS: readonly Question<ShadnetModel>[] = [
  {
    id: 'summon.name_offset',
    status: 'unknown',
    claim: "Whether a sign has the guest's name at 0x40 or at 0x44.",
    needs: RECORD_THE_GAME,
    columns: ['offset'],
    about: [THE_GAME],
    watch: watchNameOffset,
    judge: answered((evidence) => `the name is at ${listed(evidence.column(0))}`),
  },
  {
    id: 'summon.data_layout',
    status: 'stated',
    claim: 'SummonData of version 3 has 224 bytes, with the name at 0x44 and four floats from 0x5C.',
    needs: RECORD_THE_GAME,
    about: [THE_GAME],
    watch: watchDataLayout,
    judge: everyCase(),
  },
  {
    id: 'summon.routes',
    status: 'stated',
    claim:
      'A guest repeats create, a host repeats get and claims with request, which has five members; either may delete.',
    needs: RING_THE_BELLS,
    columns: ['player', 'route'],
    watch: watchRoutes,
    judge: judged(
      (evidence) => (showsEveryRoute(evidence) ? 'confirmed' : 'consistent'),
      (evidence) => `seen: ${listed(evidence.column(1))}`,
    ),
  },
  {
    id: 'summon.result_count',
    status: 'stated',
    claim: 'In a search result the server turns a 0 at byte 0x79 of the sign into 1, and changes nothing else.',
    needs: 'Record at the server while a search finds a sign.',
    watch: watchListedSigns,
    judge: everyCase(),
  },
  {
    id: 'summon.placement_header',
    status: 'stated',
    claim: 'The placement header has at most 128 bytes: version 1, a map, four floats and a signed area.',
    needs: 'Record every port from before the game goes online, through a seamless summon across maps.',
    watch: watchPlacements,
    judge: everyCase(),
  },
  ...SIGN_LIFETIME_QUESTIONS,
  {
    id: 'bbsc.routes',
    status: 'stated',
    claim: 'The account service on TCP 31316 has register, verify, resend and status.',
    needs: 'Record TCP 31316 during a sign-up, and ask for the code a second time.',
    columns: ['route', 'status'],
    watch: watchAccountRoutes,
    judge: judged(
      (evidence) =>
        evidence.column(0, ({ cells }) => Number(cells[1]) < 300).length === 4 ? 'confirmed' : 'consistent',
      (evidence) => `answered: ${listed(evidence.column(0))}`,
    ),
  },
  {
    id: 'bloodborne.api_plaintext',
    status: 'stated',
    claim: "The game's HTTPS service is redirected to plain HTTP.",
    needs: 'Record every port from before the game goes online.',
    watch: watchGameApi,
    judge: onlyRefutable(() => 'the requests seen are plain HTTP; others may have gone elsewhere, over TLS'),
  },
];
