import type { Diagnosis } from '../../analysis/diagnosis.js';
import type { Job } from '../reading.js';
import { type Batches, batchesOf, inTurn } from './joined.js';
import type { Recording } from './pieces.js';
import type { Survey } from './survey.js';

/** The recordings of one session. */
export interface Views {
  readonly recordings: readonly Recording[];
  readonly offsets: readonly number[];
  readonly batches: Batches;
  judge(diagnosis: Diagnosis, showsOwnNumbers: boolean): Diagnosis;
}

export const shareTraffic = async (_: Job, one: Survey, other: Survey): Promise<boolean> =>
  [...other.streams].some(([key, { first }]) => one.streams.get(key)?.first === first);

export const sessionsOf = async (_: Job, recordings: readonly Recording[]): Promise<Views[]> =>
  recordings.map((each) => ({
    recordings: [each],
    offsets: [0],
    batches: inTurn(each.pieces.map(batchesOf)),
    judge: (diagnosis) => diagnosis,
  }));
