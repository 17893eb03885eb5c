import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync, transformSync } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { CONNECTION_FINDINGS } from '../src/analysis/connection-findings.js';
import { questionsOf } from '../src/analysis/questions/inquiry.js';
import { ENGINE_EXPERTS } from '../src/core/experts.js';
import { FAMILIES, PROTOCOLS } from '../src/dissectors/index.js';
import { Registry } from '../src/schema/registry.js';
import { ROOT } from './support/run.js';

const registry = new Registry(PROTOCOLS);
const SOURCES = readdirSync(join(ROOT, 'src'), { recursive: true })
  .map((name) => `src/${name.replaceAll('\\', '/')}`)
  .filter((name) => name.endsWith('.ts') && !name.endsWith('.d.ts'));
const codeOf = (path) =>
  transformSync(readFileSync(join(ROOT, path), 'utf8'), { loader: 'ts', minifyWhitespace: true }).code;
const repeated = (ids) => ids.filter((id, index) => ids.indexOf(id) !== index);
const ownProtocols = (family) => family.protocols.filter(({ isCommon }) => !isCommon);

test('every folder of src/dissectors is common or a listed family', () => {
  const folders = readdirSync(join(ROOT, 'src', 'dissectors'), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name);
  expect(folders.sort()).toEqual(['common', ...FAMILIES.map(({ key }) => key)].sort());
});

test('every module of a family is reached from the list, so none is written and then forgotten', () => {
  const { metafile } = buildSync({
    absWorkingDir: ROOT,
    entryPoints: ['src/dissectors/index.ts'],
    bundle: true,
    write: false,
    metafile: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    external: ['#platform'],
  });
  const forgotten = SOURCES.filter((path) => path.startsWith('src/dissectors/') && !(path in metafile.inputs));
  expect(forgotten.filter((path) => codeOf(path).replace('export{};', '').trim() !== '')).toEqual([]);
});

test('generic code names no family, none of their protocols and none of their ports', () => {
  const keys = FAMILIES.flatMap((family) => [family.key, ...ownProtocols(family).map(({ key }) => key)]);
  const ports = FAMILIES.flatMap(({ services }) => services.flatMap(({ port }) => port ?? []));
  // A help text may give an example, so only a whole string or a number in code counts.
  const naming = new RegExp(`"(${keys.join('|')})(\\.[\\w.]+)?"|[[(,=](${ports.join('|')})[\\]),;&|]`);
  const isGeneric = (path) => !FAMILIES.some(({ key }) => path.startsWith(`src/dissectors/${key}/`));
  // The transport that `stats` calls relay is any family's, and only spelled like a protocol's key.
  const named = SOURCES.filter(isGeneric).flatMap((path) => {
    const [found] = naming.exec(codeOf(path).replace('const RELAYED="relay"', '')) ?? [];
    return found ? `${path}: ${found}` : [];
  });
  expect(named).toEqual([]);
});

test('no key or id is declared twice', () => {
  const experts = [...ENGINE_EXPERTS, ...PROTOCOLS.flatMap(({ experts }) => Object.values(experts))];
  const findings = [CONNECTION_FINDINGS, ...FAMILIES.map((family) => family.findings)].flatMap(Object.keys);
  expect(repeated(PROTOCOLS.map(({ key }) => key))).toEqual([]);
  expect(repeated(FAMILIES.flatMap(ownProtocols).map(({ key }) => key))).toEqual([]);
  expect(repeated(experts.map(({ id }) => id))).toEqual([]);
  expect(repeated(findings)).toEqual([]);
  expect(repeated(questionsOf(FAMILIES).map(({ id }) => id))).toEqual([]);
});

describe.each(FAMILIES)('$key', (family) => {
  test('lists the carriers of its protocols, so that its model gets their messages', () => {
    const carriers = family.protocols.flatMap(({ carriers = {} }) => Object.values(carriers));
    expect(family.protocols.map(({ key }) => key)).toEqual(expect.arrayContaining(carriers));
  });

  test('declares a service for each stream that has usual ports, so that a failed connection is noticed', () => {
    const served = (port) => family.services.some((service) => service.port === port);
    const unserved = ownProtocols(family).filter(({ stream }) => stream?.ports?.length && !stream.ports.some(served));
    expect(unserved.map(({ key }) => key)).toEqual([]);
  });

  test('gives a judge to each question that watches', () => {
    expect(family.questions.filter(({ watch, judge }) => watch && !judge).map(({ id }) => id)).toEqual([]);
  });
});

test.each(registry.protocolKeys)('each field of %s has a meaning that says more than its name', (key) => {
  const words = (text) =>
    text
      .toLowerCase()
      .split(/[^a-z\d]+/)
      .filter((word) => !['', 'a', 'an', 'the', 'its', 'of'].includes(word));
  const idle = [...registry.fieldsOf(key).values()].filter(({ path, meaning, numberPath }) => {
    const name = words(path.split('.').at(-1));
    // The name of a number is explained with the number.
    return !numberPath && words(meaning).every((word) => name.includes(word));
  });
  expect(idle.map(({ path }) => path)).toEqual([]);
});

test('a finding asks for a capture at a player through `captureAt`, so that a view which was given is not asked for', () => {
  const spelledOut = /Capture (at \$\{|at both|on both)/;
  const asking = SOURCES.filter((path) => spelledOut.test(codeOf(path).replace(/captureAtEveryEnd\(.Capture/g, '')));
  expect(asking).toEqual(['src/analysis/to-be-sure.ts']);
});
