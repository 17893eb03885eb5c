import { describe, expect, test } from 'vitest';
import { ask, QUESTION_IDS } from './support/run.js';
import directplay from './verdicts/directplay.js';
import psp from './verdicts/psp.js';
import shadnet from './verdicts/shadnet.js';

const TABLE = [directplay, psp, shadnet].flatMap(Object.entries);

/** One reading answers every question, and many rows share a capture. */
const answers = new Map();
async function resultOf(id, capture) {
  if (!answers.has(capture)) answers.set(capture, await ask(typeof capture === 'function' ? capture() : capture));
  return answers.get(capture)[id];
}

test('every row is of a question that has a test', () => {
  expect(TABLE.map(([id]) => id).filter((id) => !QUESTION_IDS.includes(id))).toEqual([]);
});

describe.each(TABLE)('%s', (id, { holds, refutes, isGuess }) => {
  if (holds)
    test('holds', async () => {
      const { verdict, counterexamples } = await resultOf(id, holds);
      expect(isGuess ? ['inconclusive'] : ['confirmed', 'consistent', 'answered']).toContain(verdict);
      expect(counterexamples).toBe(0);
    });

  if (refutes) test('is refuted', async () => expect((await resultOf(id, refutes)).verdict).toBe('refuted'));
});
