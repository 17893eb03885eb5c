// Reads the manifests beside the captures of test/recordings and test/cases. test/README.md describes their keys.

import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { parse } from 'yaml';
import { ROOT } from './run.js';

const inTest = (...path) => join(ROOT, 'test', ...path);

/** Every file of the two folders, by its path under test/. */
export const FIXTURE_FILES = ['recordings', 'cases'].flatMap((top) =>
  readdirSync(inTest(top), { recursive: true })
    .map((path) => `${top}/${path.replaceAll(sep, '/')}`)
    .sort(),
);

function entriesOf(manifest) {
  const folder = dirname(manifest);
  return Object.entries(parse(readFileSync(inTest(manifest), 'utf8'))).map(
    ([name, { truth, bundled, decodeAs, layout, ...expected }]) => ({
      name: `${folder}/${name}`,
      family: basename(manifest, '.manifest.yaml'),
      capture: bundled ? `captures/${bundled}` : `${folder}/${name}`,
      options: { decodeAs, layout: layout && [inTest(folder, layout)] },
      truth,
      expected,
    }),
  );
}

export const ENTRIES = FIXTURE_FILES.filter((path) => path.endsWith('.manifest.yaml')).flatMap(entriesOf);

/** What the programs logged as sent and received while they were recorded. */
export const loggedRecords = ({ name }) =>
  gunzipSync(readFileSync(inTest(`${name}.expected.ndjson.gz`)))
    .toString()
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
