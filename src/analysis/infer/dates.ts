import { groupBy } from '../../core/group-by.js';
import { type Candidate, RANK } from './proposal.js';
import { distinct, mostly, reaches, type Sample, spots, valueAt } from './samples.js';

const UNITS = [
  { name: 'seconds', rate: 1, size: 4 },
  { name: 'seconds', rate: 1, size: 8 },
  { name: 'milliseconds', rate: 1e3, size: 8 },
  { name: 'microseconds', rate: 1e6, size: 8 },
  { name: 'nanoseconds', rate: 1e9, size: 8 },
];
/** The years 2001 to 2100. */
const [EARLIEST, LATEST] = [1e9, 4.1e9];
const TOLERANCE_SECONDS = 1.5;

/** Unix times. Their high bytes hardly change, but the date that they spell shows how wide they are. */
export function findDates(all: readonly Sample[], width: number): Candidate[] {
  return UNITS.flatMap(({ name, rate, size }) =>
    [...spots(width, [size])].flatMap((spot): Candidate[] => {
      const seconds = (sample: Sample): number => valueAt(sample, spot) / rate;
      const isDate = (sample: Sample): boolean =>
        reaches(sample, spot) && seconds(sample) > EARLIEST && seconds(sample) < LATEST;
      if (!mostly(all, 0.9, isDate)) return [];
      const keepsTime = (own: readonly Sample[]): boolean => {
        const [first, last] = [own[0] as Sample, own.at(-1) as Sample];
        const isInStep = (sample: Sample): boolean =>
          Math.abs(seconds(sample) - seconds(first) - (sample.time - first.time)) < TOLERANCE_SECONDS;
        return (
          last.time - first.time > 2 * TOLERANCE_SECONDS && distinct(own, seconds) > 3 && mostly(own, 0.95, isInStep)
        );
      };
      if (![...groupBy(all.filter(isDate), ({ sender }) => sender).values()].every(keepsTime)) return [];
      return [
        {
          score: RANK.date + size / 100,
          proposal: { ...spot, kind: 'timestamp', rate, evidence: `${name} since 1970, in step with the capture` },
        },
      ];
    }),
  );
}
