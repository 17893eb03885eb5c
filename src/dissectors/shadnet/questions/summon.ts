import type { Evidence } from '../../../analysis/questions/evidence.js';
import { answered, everyCase, judged, latestFor } from '../../../analysis/questions/measures.js';
import type { Question } from '../../../analysis/questions/question.js';
import type { Fields } from '../../../core/field.js';
import type { Frame } from '../../../core/flow.js';
import { duration, hexNumber, listed } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import type { Hunter } from '../model/summons.js';
import { LIFETIME_SECONDS } from '../wire/broker.js';
import { NAME_AT, OTHER_NAME_AT, SIGN_VERSION } from '../wire/sign.js';
import { SUMMON } from '../wire/summon-fields.js';
import { WEB } from '../wire/web/web.js';

const RING_THE_BELLS =
  'Record TCP 31315 while one player rings the Small Resonant Bell and another the Beckoning Bell.';
const CLAIM_MEMBERS = ['SessionId', 'UserId', 'CharaId', 'TargetUserId', 'TargetCharaId'];
const AVAILABLE_AT = 0x79;

/** Brackets a sign's lifetime between the last search that lists it and the first that does not. */
function watchLifetime(
  model: ShadnetModel,
  evidence: Evidence,
  claimed: number,
  applies: (guest: Hunter, isSeamless: boolean) => boolean,
): void {
  const changes = new WeakMap<Hunter, Frame>();
  const searches = new WeakMap<Hunter, { criteria: string; listed: Map<Hunter, Frame> }>();
  let isSeamless = false;
  model.summons.on('summon', (m, hunter, { frame }) => {
    if (!hunter) return;
    isSeamless ||= m.placement_text !== undefined && m.res_kind !== undefined;
    if (m.type === 'ADVERTISE_REPLY' || m.type === 'REMOVE_REPLY') changes.set(hunter, frame);
    if (m.claim === 'ACCEPTED') changes.set(model.summons.hunter(m.target_user_id ?? 0), frame);
    const criteria = [m.map_id, m.region_id, m.level, m.has_word, m.summon_types].join();
    if (m.type === 'SEARCH' && searches.get(hunter)?.criteria !== criteria)
      searches.set(hunter, { criteria, listed: new Map() });
    const search = m.results && searches.get(hunter);
    if (!search) return;
    const listedNow = new Map(m.results?.map(({ user_id = 0 }) => [model.summons.hunter(user_id), frame]));
    for (const guest of new Set([...search.listed.keys(), ...listedNow.keys()])) {
      const [changed, lastListed] = [changes.get(guest), listedNow.get(guest) ?? search.listed.get(guest)];
      if (!changed || !lastListed || lastListed.number < changed.number || !applies(guest, isSeamless)) continue;
      const [from, to] = [lastListed.time - changed.time, frame.time - changed.time];
      if (from > latestFor(claimed)) evidence.check(false, frame, `a sign was still listed after ${duration(from)}`);
      else if (!listedNow.has(guest) && to - from <= claimed / 3) {
        evidence.count(frame, duration(from), duration(to));
        evidence.check(to >= 0.9 * claimed, frame, `a sign was gone after ${duration(to)}`);
      }
    }
    search.listed = listedNow;
  });
}

const bracketed = everyCase(({ rows }) => `listed at ${rows[0]?.cells[0]} and gone at ${rows[0]?.cells[1]}`);
const signBytes = (body: Fields | undefined): Buffer => Buffer.from(String(body?.SummonData), 'base64');

export const SUMMON_QUESTIONS: readonly Question<ShadnetModel>[] = [
  {
    id: 'summon.name_offset',
    status: 'unknown',
    claim: "Whether a sign has the guest's name at 0x40 or at 0x44.",
    needs: RING_THE_BELLS,
    columns: ['offset'],
    watch: (model, evidence) =>
      model.summons.on('summon', (m, _, { frame }) => {
        for (const { sign } of m.results ?? [m]) {
          if (sign?.name_offset === undefined) continue;
          evidence.count(frame, hexNumber(sign.name_offset));
          evidence.check(true, frame);
        }
      }),
    judge: answered((evidence) => `the name is at ${listed(evidence.column(0))}`),
  },
  {
    id: 'summon.data_layout',
    status: 'stated',
    claim: 'SummonData of version 3 has 224 bytes, with the name at 0x44 and four floats from 0x5C.',
    needs: RING_THE_BELLS,
    watch: (model, evidence) =>
      model.summons.on('summon', ({ type, sign, data_length }, _, message) => {
        const body = message.partOf(WEB)?.body;
        if (type !== 'ADVERTISE' || body?.SummonDataVersion !== SIGN_VERSION || body.SummonData === undefined) return;
        const isPlaced = (['x', 'y', 'z'] as const).every(
          (axis) => !(Math.abs(Number(sign?.[axis]) - Number(body[`Pos${axis.toUpperCase()}`])) >= 1),
        );
        // A seamless guest rewrites the position in the JSON, but not the one in the sign.
        const isRewritten = sign?.map_id !== body.AreaId;
        const objection = !sign
          ? `it has ${data_length ?? 'no'} bytes`
          : sign.name_offset === NAME_AT
            ? 'the name is at 0x40'
            : 'the floats differ from the position in the JSON';
        if (!sign || sign.name_offset !== undefined)
          evidence.check(sign?.name_offset === OTHER_NAME_AT && (isPlaced || isRewritten), message.frame, objection);
      }),
    judge: everyCase(),
  },
  {
    id: 'summon.routes',
    status: 'stated',
    claim:
      'A guest repeats create, a host repeats get and claims with request, which has five members; either may delete.',
    needs: RING_THE_BELLS,
    columns: ['player', 'route'],
    watch: (model, evidence) =>
      model.summons.on('summon', ({ type, route = '' }, hunter, message) => {
        const { body, status } = message.partOf(WEB) ?? {};
        if (status !== undefined || !body) return;
        const absent = type === 'CLAIM' ? CLAIM_MEMBERS.filter((name) => !(name in body)) : [];
        evidence.count(message.frame, hunter?.label ?? message.direction.src, route);
        evidence.check(
          type !== 'UNKNOWN' && absent.length === 0,
          message.frame,
          absent.length > 0 ? `a claim lacks ${listed(absent)}` : `there is also a route ${route}`,
        );
      }),
    judge: judged(
      (evidence) => (evidence.column(1).includes('request') ? 'confirmed' : 'consistent'),
      (evidence) => `seen: ${listed(evidence.column(1))}`,
    ),
  },
  {
    id: 'summon.result_count',
    status: 'stated',
    claim: 'In a search result the server turns a 0 at byte 0x79 of the sign into 1, and changes nothing else.',
    needs: 'Record at the server while a search finds a sign.',
    watch(model, evidence) {
      const advertised = model.tables.create<unknown, Buffer>();
      model.summons.on('summon', ({ type, sign, user_id }, _, message) => {
        const body = message.partOf(WEB)?.body;
        if (type === 'ADVERTISE') advertised.delete(user_id);
        if (type === 'ADVERTISE' && sign?.available === 0)
          advertised.set(user_id, signBytes(body).fill(1, AVAILABLE_AT, AVAILABLE_AT + 1));
        for (const result of type === 'SEARCH_REPLY' && Array.isArray(body?.SummonDataList)
          ? (body.SummonDataList as (Fields | null)[])
          : []) {
          const expected = advertised.get(result?.UserId);
          if (result && expected)
            evidence.check(expected.equals(signBytes(result)), message.frame, 'the listed sign differs in another way');
        }
      });
    },
    judge: everyCase(),
  },
  {
    id: 'summon.placement_header',
    status: 'stated',
    claim: 'The placement header has at most 128 bytes: version 1, a map, four floats and a signed area.',
    needs: 'Record TCP 31315 during a seamless summon across maps.',
    watch: (model, evidence) =>
      model.summons.on('summon', ({ placement_ok }, _, message) => {
        if (placement_ok !== undefined)
          evidence.check(placement_ok, message.frame, message.expertOf(SUMMON.experts.bad_placement));
      }),
    judge: everyCase(),
  },
  {
    id: 'summon.ttl',
    status: 'stated',
    claim: 'A sign expires 130 s after it was last sent.',
    needs:
      "Record at the server, close a guest's emulator with its sign up, and keep a host searching for three minutes.",
    columns: ['last listed after', 'gone after'],
    watch: (model, evidence) =>
      watchLifetime(model, evidence, LIFETIME_SECONDS.usual, ({ state }) => state === 'ADVERTISED'),
    judge: bracketed,
  },
  {
    id: 'summon.seamless_ttl',
    status: 'stated',
    claim: 'On a seamless server, a sign in an active summon lasts 15 minutes.',
    needs:
      'Record at a seamless server, close the guest after the claim, and keep its host searching for twenty minutes.',
    columns: ['last listed after', 'gone after'],
    watch: (model, evidence) =>
      watchLifetime(
        model,
        evidence,
        LIFETIME_SECONDS.activeAndSeamless,
        ({ state }, isSeamless) => isSeamless && (state === 'CLAIMED' || state === 'DELIVERED'),
      ),
    judge: bracketed,
  },
  {
    id: 'bbsc.routes',
    status: 'stated',
    claim: 'The account service on TCP 31316 has register, verify, resend and status.',
    needs: 'Record TCP 31316 during a sign-up, and ask for the code a second time.',
    columns: ['route', 'status'],
    watch: (model, evidence) =>
      model.summons.on('http', ({ service, path = '', status = 0 }, { frame }) => {
        if (service !== 'bbsc' || status < 200) return;
        evidence.count(frame, path, status);
        evidence.check(true, frame);
      }),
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
    watch(model, evidence) {
      model.summons.on(
        'http',
        ({ service, type }, { frame }) => service === 'fromsoft' && type === 'REQUEST' && evidence.check(true, frame),
      );
    },
    judge: everyCase(() => 'its requests are plain HTTP'),
  },
];
