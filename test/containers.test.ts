import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { constructedGame } from './support/directplay.js';
import {
  bundled,
  dissect,
  expertIds,
  hasShared,
  hasTool,
  playshark,
  recordsOf,
  SHARED,
  scratch,
  shared,
} from './support/run.js';
import { cat, hex, zeros } from './support/wire.js';

const GAME = bundled('lotr2-constructed.pcap');
const RECORDS = await recordsOf(GAME);
const file = scratch();

test('raw IP as link type 14', async () => {
  const { wire } = constructedGame();
  for (const packet of wire.packets) packet.bytes = packet.bytes.subarray(14);
  const capture = wire.pcap();
  capture.writeUInt32LE(14, 20);
  expect(await recordsOf(capture)).toEqual(RECORDS);
});

test('gzip is told by its content, and a cut one keeps all that inflates', async () => {
  const packed = gzipSync(GAME, { level: 0 });
  expect(await recordsOf(packed, { chunkSize: 100 })).toEqual(RECORDS);
  const { records, failure } = await dissect(packed.subarray(0, -8));
  expect([records, failure.message]).toEqual([RECORDS, 'the file is cut short: its gzip stream ends early']);
});

describe.skipIf(!hasTool('zstd'))('zstd', () => {
  const zstd = (input, ...flags) => execFileSync('zstd', ['-c', ...flags], { input });

  test('one frame or several, with or without checksums', async () => {
    expect(await recordsOf(zstd(GAME, '-19'), { chunkSize: 7 })).toEqual(RECORDS);
    const skippable = hex('502a4d18 02000000 0000');
    expect(
      await recordsOf(cat(skippable, zstd(GAME.subarray(0, 999), '--no-check'), zstd(GAME.subarray(999)))),
    ).toEqual(RECORDS);
  });

  test('a cut stream, and a window past the limit, are named', async () => {
    expect((await dissect(zstd(GAME).subarray(0, -9))).failure.message).toContain('cut short');
    expect((await dissect(zstd(GAME, '--long=30'))).failure.message).toContain('zstd -dc');
  });
});

test.each([
  [cat('PK\x03\x04', zeros(30)), 'unzip FILE'],
  [cat('GMBU', zeros(30)), 'editcap -F pcapng'],
  [hex('fd377a585a00 0000'), 'xz -dk'],
  [cat('12:00:00.000 IP 192.0.2.1 > 192.0.2.2\n'), 'tcpdump -w'],
  [gzipSync('0000  45 00 00 54\n'), 'text2pcap'],
  [zeros(100), 'not a pcap or pcapng'],
])('a file that is no capture is named: %#', (bytes, advice) => {
  expect(playshark(bytes, '-T', 'json')).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(advice) });
});

test.skipIf(!hasShared)("other projects' files give tshark's counts", async () => {
  const expected = JSON.parse(shared('public/formats/packets.json'));
  const actual = {};
  for (const [name, { frames }] of Object.entries(expected)) {
    const { totals, failure } = await dissect(shared(`public/formats/${name}`));
    actual[name] = failure?.message ?? {
      packets: totals.packets,
      tcp: totals.tcp,
      udp: totals.udp,
      ...(frames && { frames }),
    };
  }
  expect(actual).toEqual(expected);
});

describe
  .skipIf(!hasShared)
  .each(['public/lotr2/chat.pcapng', 'psp/fault-port-offset.pcap', 'shadnet/fault-room-full.pcap'])(
  'rewrites of %s',
  (base) => {
    const folder = file(base.replaceAll('/', '-'));
    const read = (name) => dissect(readFileSync(join(folder, name)));
    let variants;
    const listed = () => {
      if (!variants)
        execFileSync(process.execPath, [
          join(SHARED, 'tools/capture-variants.mjs'),
          join(SHARED, 'captures', base),
          folder,
          '--seed',
          '7',
        ]);
      variants ??= JSON.parse(readFileSync(join(folder, 'variants.json'))).variants;
      return variants;
    };
    const named = (prefix) => listed().filter((variant) => variant.file.startsWith(prefix));
    const TIMING = new Set(['frame', 'expert', 'info', 'first_copy_frame', 'request_frame', 'time', 'rtt']);
    const essence = (record) => JSON.stringify(record, (key, value) => (TIMING.has(key) ? undefined : value));
    const original = async () => (await recordsOf(shared(base))).map(essence);
    /** The header fields, which do not depend on what was seen before. */
    const identity = (record) => {
      const { type, opcode, command, length, seq, packet_id } = record.lotr2 ?? record.relay ?? record[record.protocol];
      return JSON.stringify([
        record.ip,
        (record.tcp ?? record.udp).srcport,
        type,
        opcode,
        command,
        length,
        seq,
        packet_id,
      ]);
    };
    const expectNothingInvented = async (records) => {
      const known = new Set((await recordsOf(shared(base))).map(identity));
      const whole = records.filter((record) => !record.info.endsWith('(incomplete)'));
      expect(whole.map(identity).filter((each) => !known.has(each))).toEqual([]);
    };

    test('the same messages in the same order, the rare forms included', async () => {
      const expected = await original();
      const frames = (await recordsOf(shared(base))).map(({ frame }) => frame.number);
      for (const { file: name, keeps_frames } of listed().filter(({ group }) => group === 'same')) {
        const { records, failure } = await read(name);
        expect([name, failure, records.map(essence), expertIds(records)]).toEqual([name, undefined, expected, []]);
        if (keeps_frames) expect([name, records.map(({ frame }) => frame.number)]).toEqual([name, frames]);
      }
    });

    test('over IPv6', async () => {
      const expected = await recordsOf(shared(base));
      for (const { file: name, addresses } of named('ipv6')) {
        expect((await read(name)).records.map(({ ip, protocol }) => [ip.src, protocol])).toEqual(
          expected.map(({ ip, protocol }) => [addresses[ip.src], protocol]),
        );
      }
    });

    test('reused ports give the messages again under new streams, and repeated datagrams come twice', async () => {
      const records = await recordsOf(shared(base));
      const [tcp, udp] = ['tcp', 'udp'].map((transport) => records.filter((record) => record[transport]));
      for (const { file: name } of named('port-reuse')) {
        const again = (await read(name)).records.slice(records.length);
        expect(again.map(identity)).toEqual(tcp.map(identity));
        expect(Math.min(...again.map((record) => record.tcp.stream))).toBeGreaterThan(
          Math.max(...tcp.map((record) => record.tcp.stream)),
        );
      }
      expect((await read('udp-sent-twice.pcap')).records).toHaveLength(records.length + udp.length);
    });

    test('a gap gives one warning, costs little and invents nothing', async () => {
      const count = (await original()).length;
      for (const { file: name } of named('lost-')) {
        const { records } = await read(name);
        expect([
          name,
          records.flatMap(({ expert = [] }) => expert).filter(({ severity }) => severity !== 'note').length,
        ]).toEqual([name, 1]);
        if (!name.includes('one-way')) expect(records.length).toBeGreaterThanOrEqual(count - 2);
        await expectNothingInvented(records);
      }
    });

    test('a start inside a message is skipped with a note', async () => {
      const { records, notices } = await read(named('starts-mid')[0].file);
      expect(notices).toEqual(['stream.skipped']);
      await expectNothingInvented(records);
    });

    test('a snapshot length is named, and cut messages are marked', async () => {
      const { records, totals } = await read(named('snaplen')[0].file);
      expect(totals.notices[0].message).toContain('snapshot length of 96');
      expect(expertIds(records).filter((id) => id.endsWith('.incomplete')).length).toBeGreaterThan(0);
      expect(expertIds(records).filter((id) => id.endsWith('.malformed'))).toEqual([]);
      await expectNothingInvented(records);
    });

    test('damage stops after the good packets, with its cause', async () => {
      for (const { file: name, good_packets, expect: words } of listed().filter(
        ({ outcome }) => outcome === 'partial',
      )) {
        const { totals, failure } = await read(name);
        expect(failure.message).toContain(/saying that (.*?)\./.exec(words)[1]);
        expect(totals.packets).toBe(good_packets ?? totals.packets);
      }
      expect((await read('zero-tail.pcap')).records.map(essence)).toEqual(await original());
    });

    test.each([
      ['header-only-pcap.', 'no packets'],
      ['header-only-pcapng', 'no packets'],
      ['unsupported-link', 'link type 249 (USBPcap) is not supported'],
      ['empty', 'is empty'],
      ['cut-in-file-header', 'cut short'],
      ['text', 'tcpdump -w'],
      ['zip', 'unpack it first'],
      ['etl', 'pktmon etl2pcap'],
      ['netmon', 'Network Monitor'],
      ['powershell', '-w FILE'],
    ])('%s says so once', (prefix, words) => {
      expect(playshark(join(folder, named(prefix)[0].file)).stderr.split(words)).toHaveLength(2);
    });
  },
);
