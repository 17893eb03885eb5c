import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BUNDLED, bundled, dissect, expertIds } from './support/run.js';

test.each(BUNDLED)('no edit of %s throws', async (name) => {
  const original = bundled(name);
  const edits = fc.array(fc.tuple(fc.nat(original.length - 1), fc.nat(255)), { minLength: 1, maxLength: 40 });
  const property = fc.asyncProperty(edits, async (changes) => {
    const bytes = Buffer.from(original);
    for (const [at, value] of changes) bytes[at] = value;
    expect(expertIds((await dissect(bytes)).records)).not.toContain('playshark.bug');
  });
  await fc.assert(property, { seed: 2, numRuns: 15 });
});

test.each(BUNDLED)('%s gives the same records however the input arrives', async (name) => {
  expect((await dissect(bundled(name), { chunkSize: 61 })).records).toEqual((await dissect(bundled(name))).records);
});
