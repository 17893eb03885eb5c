import { spawnSync } from 'node:child_process';
import { openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, fixturePath, playshark, ROOT, scratch } from './support/run.js';

const file = scratch();
const CAPTURE = fixturePath('captures/psp-fault-port-offset');
const redirected = (stdio, ...args) => spawnSync(process.execPath, [BIN, ...args], { stdio, encoding: 'utf8' });

test('standard input that is a file is read once, though named twice', () => {
  const { status, stdout } = redirected([openSync(CAPTURE, 'r'), 'pipe', 'pipe'], 'diagnose', '-', '-');
  expect([status, stdout]).toEqual([0, expect.stringContaining('relay.port_offset_mismatch')]);
});

test('annotate says how to join several files', () => {
  const { status, stderr } = playshark('annotate', CAPTURE, fixturePath('captures/psp-p2p'), '-w', file('out'));
  expect([status, stderr]).toEqual([1, expect.stringContaining('join them first')]);
});

test('plugin does not append to its own layout file', () => {
  const layout = readFileSync(join(ROOT, 'layouts', 'coop-test-payload.yaml'), 'utf8');
  const path = file('layout.yaml', layout);
  const { status } = redirected(['ignore', openSync(path, 'a'), 'pipe'], 'plugin', '--layout', path);
  expect([status, readFileSync(path, 'utf8')]).toEqual([1, layout]);
});
