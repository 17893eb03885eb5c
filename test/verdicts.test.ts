import { describe, expect, test } from 'vitest';
import { ask, askOnly, QUESTIONS } from './support/run.js';
import { ROWS } from './verdicts/index.js';

const TESTABLE = QUESTIONS.filter(({ judge }) => judge).map(({ id }) => id);

const built = (capture) => (typeof capture === 'function' ? capture() : capture);

/** One reading answers every question, and many rows share a capture. */
const answers = new Map();
async function resultOf(id, capture) {
  if (!answers.has(capture)) answers.set(capture, await ask(built(capture)));
  return answers.get(capture)[id];
}

test('each testable question has one row, with a capture where it holds and one where it does not', () => {
  const ids = ROWS.map(([id]) => id);
  expect(ids.filter((id, index) => !TESTABLE.includes(id) || ids.indexOf(id) !== index)).toEqual([]);
  const paired = ROWS.filter(([, { holds, refutes }]) => holds && refutes).map(([id]) => id);
  expect(TESTABLE.filter((id) => !paired.includes(id))).toEqual([]);
});

describe.each(ROWS)('%s', (id, { holds = [], refutes = [], verdict, asksForValue, cannotBeRefuted }) => {
  const [holding, failing] = [[holds].flat(), [refutes].flat()];

  test.each(holding.map((capture, index) => [index + 1, capture]))('holds (%i)', async (_, capture) => {
    const result = await resultOf(id, capture);
    expect(verdict ? [verdict] : ['confirmed', 'consistent', 'answered']).toContain(result.verdict);
    expect(result.cases).toBeGreaterThan(0);
    expect(result.counterexamples).toBe(0);
  });

  test.each(failing.map((capture, index) => [index + 1, capture]))('does not hold (%i)', async (_, capture) => {
    const [usual, changed] = [await resultOf(id, holding[0]), await resultOf(id, capture)];
    if (changed.verdict !== 'refuted' && (asksForValue || usual.verdict === 'answered')) {
      expect(changed.verdict).toBe(usual.verdict);
      expect(changed.cases).toBeGreaterThan(0);
      expect(changed.answer).not.toBe(usual.answer);
    } else expect(changed.verdict).toBe(cannotBeRefuted ? 'inconclusive' : 'refuted');
  });

  test('counts a capture that is given twice once', async () => {
    const capture = failing[0] ?? holding[0];
    const { verdict, answer, cases, counterexamples } = await resultOf(id, capture);
    const twice = await askOnly(
      QUESTIONS.filter((each) => each.id === id),
      [built(capture), built(capture)],
    );
    expect(twice[id]).toMatchObject({ verdict, answer, cases, counterexamples });
  });
});
