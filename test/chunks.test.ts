import { expect, test } from 'vitest';
import { BUNDLED, bundled, dissect } from './support/run.js';

test.each(BUNDLED)('%s gives the same records however the input arrives', async (name) => {
  expect((await dissect(bundled(name), { chunkSize: 13 })).records).toEqual((await dissect(bundled(name))).records);
});
