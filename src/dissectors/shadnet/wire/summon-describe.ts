import { counted, listed } from '../../../core/text.js';
import type { SummonContext } from './published.js';
import { nameOn } from './sign.js';
import type { SummonMessage } from './summon-fields.js';

const CLAIMS = {
  ACCEPTED: 'is claimed',
  REPEATED: 'was already claimed by this host',
  CONFLICT: 'was already claimed by another host',
  EXPIRED: 'has expired, so the claim is ignored',
  NO_SIGN: 'is gone, so the claim is ignored',
};

export const describeSigns = (names: readonly string[]): string =>
  names.length > 0 ? `${counted(names.length, 'sign')}: ${listed(names)}` : 'no sign';

/** For a user whose name no sign gives. */
type LabelOf = (user: number) => string;

const nameOfUser = (user: number | undefined, { signNames }: SummonContext, labelOf: LabelOf): string =>
  signNames.get(user) ?? (user === undefined ? 'a player' : labelOf(user));

/** Of a search reply that lists signs. */
export const guestsOf = (m: SummonMessage, known: SummonContext, labelOf: LabelOf): string[] | undefined =>
  m.results?.map(({ sign, user_id }) => nameOn(sign) ?? nameOfUser(user_id, known, labelOf));

export function describeSummon(m: SummonMessage, known: SummonContext, labelOf: LabelOf): string {
  const { status } = known;
  const nameOf = (user: number | undefined): string => nameOfUser(user, known, labelOf);
  const guests = guestsOf(m, known, labelOf);
  const who = nameOn(m.sign) ?? nameOf(m.user_id);
  const details = `${m.map ? ` in ${m.map}` : ''}${m.level === undefined ? '' : `, level ${m.level}`}${m.has_word ? ', with a password' : ''}`;
  if (status !== undefined && (status >= 400 || m.res_kind))
    return `${m.route} refused with ${status}${m.error ? `: ${m.error}` : ''}`;
  switch (m.type) {
    case 'ADVERTISE':
      return `${who} offers ${m.summon_type_name === 'INVASION' ? 'an invasion' : 'help'}${details}`;
    case 'ADVERTISE_REPLY':
      if (m.delivered)
        return `${who} is summoned by ${nameOf(m.host_user_id)}${m.stale ? ', again, by an old claim' : ''}`;
      return m.placement_text
        ? `${who} is to go to ${m.placement?.map ?? 'an unreadable place'}`
        : `the sign of ${who} is up`;
    case 'SEARCH':
      return `${who} searches for signs${details}`;
    case 'SEARCH_REPLY':
      return guests ? `found ${describeSigns(guests)}` : 'search reply';
    case 'CLAIM':
      return `${who} claims the sign of ${nameOf(m.target_user_id)}`;
    case 'CLAIM_REPLY':
      return m.claim ? `the sign of ${nameOf(m.target_user_id)} ${CLAIMS[m.claim]}` : 'claim received';
    case 'REMOVE':
      return `${who} removes the sign${m.force ? ', by force' : ''}`;
    case 'REMOVE_REPLY':
      return m.placement_text ? `the sign of ${who} is kept for the summon` : `${who} has no sign now`;
    default:
      return `unknown route ${m.route}`;
  }
}
