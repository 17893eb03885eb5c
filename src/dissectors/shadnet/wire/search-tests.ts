import type { Fields } from '../../../core/field.js';
import { asNumber, asObjects } from '../../common/json.js';
import { mapName } from './sign.js';

/** The members of a request that the server's search looks at. */
export interface Criteria {
  readonly members: Readonly<Partial<Record<Compared, unknown>>>;
  /** The true matchmaking password. It is compared, never printed. */
  readonly word: string;
}

const COMPARED = [
  'SummonDataVersion',
  'SummonMethod',
  'SummonType',
  'SummonTypeList',
  'AreaId',
  'AreaRegionId',
  'ChannelId',
  'MatchingLevel',
  'PosX',
  'PosY',
  'PosZ',
  'DistanceThreshold',
] as const;
type Compared = (typeof COMPARED)[number];

/** The server's tests of a sign, with what a record calls each. */
const TITLES = {
  version: 'version',
  method: 'method',
  summonType: 'summon type',
  password: 'password',
  map: 'map',
  region: 'region',
  channel: 'chalice dungeon',
  level: 'level',
  distance: 'distance',
};
export type SearchTest = keyof typeof TITLES;

interface Failure {
  readonly test: SearchTest;
  readonly text: string;
}

const failure = (test: SearchTest, reason: string): Failure => ({ test, text: `${TITLES[test]}: ${reason}` });

export const criteriaOf = (body: Fields, word: unknown): Criteria => ({
  members: Object.fromEntries(COMPARED.map((name) => [name, body[name]])),
  word: typeof word === 'string' ? word : '',
});

/** The tests that keep a sign out of a search's results. A seamless server skips place and level. */
export function failedTests(search: Criteria, sign: Criteria, isSeamless: boolean): Failure[] {
  const both = (name: Compared): [number, number] | undefined => {
    const [host, guest] = [asNumber(search.members[name]), asNumber(sign.members[name])];
    return host === undefined || guest === undefined ? undefined : [host, guest];
  };
  const differs = (name: Compared, test: SearchTest, show: (value: number) => string = String): Failure[] => {
    const [host = 0, guest = 0] = both(name) ?? [];
    return host === guest ? [] : [failure(test, `the host has ${show(host)} and the guest ${show(guest)}`)];
  };
  const failed = [...differs('SummonDataVersion', 'version'), ...differs('SummonMethod', 'method')];
  const types = asObjects(search.members.SummonTypeList)?.map(({ SummonType }) => SummonType) ?? [];
  if (types.length > 0 && !types.includes(sign.members.SummonType)) {
    failed.push(
      failure(
        'summonType',
        `the host looks for ${types.map(asNumber).join(' or ')} and the guest offers ${asNumber(sign.members.SummonType)}`,
      ),
    );
  }
  if (search.word !== '' && search.word !== sign.word) {
    const isCaseOnly = search.word.toLowerCase() === sign.word.toLowerCase();
    failed.push(
      failure(
        'password',
        sign.word === ''
          ? 'only the host has one'
          : `the matchmaking passwords differ${isCaseOnly ? ' in letter case' : ''}`,
      ),
    );
  }
  if (isSeamless) return failed;
  failed.push(
    ...differs('AreaId', 'map', mapName),
    ...differs('AreaRegionId', 'region'),
    ...differs('ChannelId', 'channel'),
  );
  const [hostLevel = 0, guestLevel = 0] = both('MatchingLevel') ?? [];
  const range = 10 + Math.floor(hostLevel / 5);
  if (search.word === '' && Math.abs(hostLevel - guestLevel) > range) {
    failed.push(failure('level', `the guest's ${guestLevel} is outside the host's range of ${hostLevel} ± ${range}`));
  }
  const distance = Math.hypot(
    ...(['PosX', 'PosY', 'PosZ'] as const).map((axis) => both(axis)?.reduce((host, guest) => host - guest) ?? 0),
  );
  const reach = asNumber(search.members.DistanceThreshold) ?? Number.POSITIVE_INFINITY;
  if (distance > reach && failed.length === 0)
    failed.push(failure('distance', `they are ${Math.round(distance)} apart, and the search reaches ${reach}`));
  return failed;
}
