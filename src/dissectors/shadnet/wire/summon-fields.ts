import type { Value } from '../../../core/field.js';
import { layerKind } from '../../../core/layer-kind.js';
import { derived, record } from '../../../schema/layout.js';
import { hex } from '../../../schema/traits.js';
import { CLAIM_OUTCOMES, type ClaimOutcome, SIGN_STATES, type SignState } from './broker.js';
import { placementFields } from './placement.js';
import { type Sign, signLayout } from './sign.js';

export const ROUTES = { create: 'ADVERTISE', get: 'SEARCH', request: 'CLAIM', delete: 'REMOVE' } as const;
export type Route = keyof typeof ROUTES;
type Type = (typeof ROUTES)[Route];

/** Worked out, or copied from HTTP's fields after they were masked. */
const text = derived<string>('text', { privacy: 'harmless' });
const integer = derived<number>('integer');
const boolean = derived<boolean>('boolean');
const id = derived<string>('int64');
const state = derived<SignState>('text', { choices: SIGN_STATES });

const advertisement = {
  user_id: integer,
  chara_id: id,
  map_id: hex(integer),
  map: text,
  region_id: integer,
  level: integer,
  summon_type: derived<number>('integer', { nameKey: 'summon_type_name' }),
  summon_type_name: derived<string>('text', { choices: ['COOP', 'INVASION', 'UNKNOWN'] }),
  data_length: derived<number>('integer', { unit: 'bytes' }),
  sign: derived<Sign>('object', { members: signLayout }),
};
const result = record(advertisement);
const unmatched = record({
  user_id: integer,
  state,
  failed_tests: derived<string[]>('text', { isList: true, privacy: 'harmless' }),
});

export const summonFields = record({
  type: derived<Type | `${Type}_REPLY` | 'UNKNOWN'>('text', {
    choices: [...Object.values(ROUTES).flatMap((type) => [type, `${type}_REPLY`]), 'UNKNOWN'],
  }),
  route: text,
  message_id: text,
  ...advertisement,
  res_kind: integer,
  error: text,
  has_word: boolean,
  summon_types: derived<number[]>('integer', { isList: true }),
  count: integer,
  results: derived<Value<typeof result>[]>('object', { isList: true, members: result }),
  unmatched: derived<Value<typeof unmatched>[]>('object', { isList: true, members: unmatched }),
  target_user_id: integer,
  target_chara_id: id,
  claim: derived<ClaimOutcome>('text', { choices: CLAIM_OUTCOMES }),
  force: boolean,
  delivered: boolean,
  stale: boolean,
  host_user_id: integer,
  host_chara_id: id,
  state,
  placement_text: text,
  ...placementFields,
});

export type SummonMessage = Value<typeof summonFields>;
export type Advertisement = Value<typeof result>;

export const SUMMON = layerKind<SummonMessage>()('summon', {
  bad_body: ['error', 'The body of a request to the broker, or of its reply, is not JSON'],
  bad_sign: ['warning', 'SummonData is not 224 bytes in base64, so the game skips the sign'],
  bad_placement: ['warning', "The receiving emulator would refuse the header with the host's position"],
  name_offset: ['note', 'The sign has its name at 0x44, not at 0x40'],
});
