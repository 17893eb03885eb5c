import { groupBy } from '../../core/group-by.js';
import { counted, duration, grouped, listed } from '../../core/text.js';
import { median } from '../median.js';
import { both, type Difference, difference, type Pair, type Shown } from './difference.js';
import type { Kind, Observed, Profile } from './profile.js';

const FEWEST_GAPS = 5;
/** Two rhythms differ by this factor and by these seconds, or else it is jitter. */
const RHYTHM = { factor: 2, seconds: 0.02 };
const SIZE_FACTOR = 2;

const kindName = ({ protocol, type, route }: Kind): string => [protocol, type, route].filter(Boolean).join(' ');

/** A session that stops early shows fewer values, so only a value that `suspect` adds is a difference. */
export function valueDifferences(
  kind: 'option' | 'port',
  [a, b]: Pair<Observed>,
  suspect: 0 | 1 | undefined,
): Difference[] {
  return [...a].flatMap(([subject, ofA]) => {
    const ofB = b.get(subject);
    if (!ofB) return [];
    const own = both([ofA, ofB], (values) => [...values].filter(([value]) => !(ofA.has(value) && ofB.has(value))));
    if (suspect === undefined ? own.some(({ length }) => length === 0) : own[suspect].length === 0) return [];
    const shown = (values: Map<string, number>, index: 0 | 1): Shown => ({
      value: listed([...values.keys()].sort((x, y) => x.localeCompare(y, 'en', { numeric: true }))),
      frames: (own[index].length > 0 ? own[index] : [...values]).slice(0, 1).map(([, frame]) => frame),
    });
    return [difference(kind, subject, [shown(ofA, 0), shown(ofB, 1)])];
  });
}

/** The types that only one capture holds, by protocol and route, in the order of their first frames. */
export function messageDifferences([a, b]: Pair<Profile>): Difference[] {
  const own = (one: Profile, other: Profile): Map<string, Kind[]> =>
    groupBy(
      other.isFull ? [] : [...one.kinds].flatMap(([key, kind]) => (other.kinds.has(key) ? [] : kind)),
      ({ protocol, route }) => `${protocol} ${route}`,
    );
  const sides = [own(a, b), own(b, a)] as const;
  const shown = (kinds: readonly Kind[] | undefined): Shown | undefined =>
    kinds && {
      value: listed(kinds.map(({ type, count }) => (type ? `${grouped(count)} ${type}` : counted(count, 'message')))),
      frames: kinds.slice(0, 1).map(({ frame }) => frame),
    };
  const firstFrame = (subject: string): number =>
    Math.min(...sides.flatMap((side) => side.get(subject)?.[0]?.frame ?? []));
  return [...new Set(sides.flatMap((side) => [...side.keys()]))]
    .sort((x, y) => firstFrame(x) - firstFrame(y))
    .map((subject) =>
      difference(
        'message',
        subject,
        both(sides, (side) => shown(side.get(subject))),
      ),
    );
}

const commonKinds = ([a, b]: Pair<Profile>): Pair<Kind>[] =>
  [...a.kinds].flatMap(([key, kind]) => {
    const other = b.kinds.get(key);
    return other ? [[kind, other] as const] : [];
  });

export const sizeDifferences = (profiles: Pair<Profile>): Difference[] =>
  commonKinds(profiles).flatMap((kinds) => {
    const [{ sizes: a }, { sizes: b }] = kinds;
    if (!a || !b) return [];
    const [lower, higher] = a.largest < b.largest ? [a, b] : [b, a];
    if (lower.largest >= higher.smallest && higher.largest <= SIZE_FACTOR * lower.largest) return [];
    const shown = ({ sizes: { smallest, largest } = a, frame }: Kind): Shown => ({
      value: `${smallest === largest ? '' : `${grouped(smallest)} to `}${counted(largest, 'byte')}`,
      frames: [frame],
    });
    return [difference('size', `payloads of ${kindName(kinds[0])}`, both(kinds, shown))];
  });

export const rhythmDifferences = (profiles: Pair<Profile>): Difference[] =>
  commonKinds(profiles).flatMap((kinds) => {
    if (kinds.some(({ gaps }) => gaps.length < FEWEST_GAPS)) return [];
    const medians = both(kinds, ({ gaps }) => median(gaps));
    const [quick, slow] = [Math.min(...medians), Math.max(...medians)];
    if (slow < RHYTHM.factor * quick || slow - quick < RHYTHM.seconds) return [];
    const shown = ({ gaps, frame }: Kind): Shown => ({ value: `every ${duration(median(gaps))}`, frames: [frame] });
    return [difference('timing', kindName(kinds[0]), both(kinds, shown))];
  });
