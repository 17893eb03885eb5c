import { randomSource } from './wire.js';

export const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 4);
const SEED = Number(process.env.FUZZ_SEED ?? 1);
export const CAP = { timeout: 120_000 + 2000 * ROUNDS };

/** Calls `round` with a random source of its own each time. A failure names its round and seed. */
export async function rounds(count, round) {
  for (let index = 0; index < count; index++) {
    try {
      await round(randomSource(SEED * 1_000_003 + index), index);
    } catch (error) {
      error.message = `round ${index} of seed ${SEED}: ${error.message}`;
      throw error;
    }
  }
}
