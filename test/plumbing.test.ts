import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { percentDecode } from '../src/core/percent.js';
import { wrapped } from '../src/output/table.js';
import { BIN, fixturePath, ROOT } from './support/run.js';

test('a wide character takes two columns of a wrapped line', () => {
  expect(wrapped('ゆきんこ ゆきんこ ab', 14, '  ')).toBe('  ゆきんこ\n  ゆきんこ ab\n');
});

test('bad percent escapes are no error', () => {
  expect(percentDecode('Zo%C3%ab 100% %zz %ff é')).toBe('Zoë 100% %zz \ufffd é');
});

test('PLAYSHARK_DEBUG=1 prints the stack of a dissector that throws', () => {
  const breakText = `const { decode } = TextDecoder.prototype;
    TextDecoder.prototype.decode = function (bytes) {
      if (this.encoding !== 'utf-8') throw new Error('planted');
      return decode.call(this, bytes);
    };`;
  const node = ['--import', `data:text/javascript,${encodeURIComponent(breakText)}`, BIN];
  const errorsOf = (PLAYSHARK_DEBUG, ...args) =>
    spawnSync(process.execPath, [...node, ...args, fixturePath('captures/lotr2-constructed')], {
      env: { ...process.env, PLAYSHARK_DEBUG },
      encoding: 'utf8',
    }).stderr;
  expect(errorsOf('1')).toMatch(/Error: planted\n +at /);
  expect(errorsOf('1', 'diagnose')).toMatch(/Error: planted\n +at /);
  expect(errorsOf('')).not.toMatch(/\n +at /);
}, 60_000);

test('a fresh process takes the bytecode that the build saved', () => {
  const check = `
    const vm = require('node:vm');
    vm.Script = class extends vm.Script {
      constructor(...args) {
        super(...args);
        console.log(this.cachedDataRejected);
      }
    };
    require('./dist/cli/launch.cjs')();`;
  expect(spawnSync(process.execPath, ['-e', check], { cwd: ROOT, encoding: 'utf8' }).stdout.trim()).toBe('false');
});
