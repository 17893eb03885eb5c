import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PcapngReader } from '../src/capture/pcapng.js';
import { pluginFolder } from '../src/cli/plugin.js';
import { annotate, plugin } from '../src/index.js';
import { commentsOf } from '../src/output/wireshark/comments.js';
import { pluginSource, wiresharkTypeOf } from '../src/output/wireshark/plugin.js';
import { Setup } from '../src/tasks/setup.js';
import { damage, plantedWire, SECRET_CORE, SECRET_NUMBER, spellings } from './support/planted.js';
import {
  BIN,
  BUNDLED,
  bundled,
  dissect,
  fixture,
  hasTool,
  playshark,
  ROOT,
  recordsOf,
  scratch,
  scrubbed,
  selected,
} from './support/run.js';
import { fixed, randomSource, Wire } from './support/wire.js';

const SLOW = { timeout: 180_000 };
const LAYOUT = [join(ROOT, 'layouts', 'coop-test-payload.yaml')];
const WRONG_PASSWORD = bundled('shadnet-fault-wrong-password');
const file = scratch();

async function annotated(bytes, options = {}) {
  const chunks = [];
  await annotate(bytes, { write: (each) => chunks.push(each) }, { ...options, onDamage() {} });
  return Buffer.concat(chunks);
}

/** Each packet of a little-endian pcapng file, with its comments. */
function packetsOf(bytes) {
  const packets = [];
  new PcapngReader(
    (packet) => packets.push({ ...packet, comments: [] }),
    (block) => {
      if (block.readUInt32LE(0) !== 6) return;
      for (let at = 28 + ((block.readUInt32LE(20) + 3) & ~3); at < block.length - 4; ) {
        const length = block.readUInt16LE(at + 2);
        if (block.readUInt16LE(at) === 1) packets.at(-1).comments.push(block.toString('utf8', at + 4, at + 4 + length));
        at += 4 + ((length + 3) & ~3);
      }
    },
  ).write(bytes);
  return packets;
}

/** A pcapng file of the wrong-password capture, with metadata, a custom block, and `comments` on its first packet. */
function withMetadata(packets, comments, order = 'LE') {
  const number = (size) => (value) => {
    const bytes = Buffer.alloc(size);
    bytes[`writeUInt${order}`](value, 0, size);
    return bytes;
  };
  const [u16, u32] = [number(2), number(4)];
  const pad = (bytes) => Buffer.concat([bytes], (bytes.length + 3) & ~3);
  const option = (code, text) => pad(Buffer.concat([u16(code), u16(Buffer.byteLength(text)), Buffer.from(text)]));
  const block = (type, ...parts) => {
    const length = u32(12 + Buffer.concat(parts).length);
    return Buffer.concat([u32(type), length, ...parts, length]);
  };
  return Buffer.concat([
    block(0x0a0d0d0a, u32(0x1a2b3c4d), u16(1), u16(0), Buffer.alloc(8, 0xff), option(1, 'about the file'), u32(0)),
    block(1, u16(packets[0].linkType), u16(0), u32(0), option(2, 'my-interface'), u32(0)),
    block(0xbad, u32(32473), u32(7)),
    ...packets.map(({ bytes }, index) =>
      index === 1
        ? block(3, u32(bytes.length), pad(bytes))
        : block(
            6,
            ...[0, 0, index, bytes.length, bytes.length].map(u32),
            pad(bytes),
            ...(index === 0 ? comments.map((text) => option(1, text)) : []),
            u32(0),
          ),
    ),
    block(5, u32(0), u32(0), u32(0), option(1, 'after the last packet'), u32(0)),
  ]);
}
const PACKETS = packetsOf(await annotated(WRONG_PASSWORD));

describe('annotate', () => {
  test.each(['LE', 'BE'])(
    "keeps the user's comments, metadata and frame numbers, and replaces ours (%s)",
    async (order) => {
      const comments = [
        'mine é',
        'playshark/1 m\tforged\tx;',
        'playshark/9 forged',
        '[playshark] forged',
        'two\nplayshark/1 forged\nlines',
      ];
      const original = withMetadata(PACKETS, comments, order);
      const once = await annotated(original);
      for (const text of ['mine é', 'two\nlines', 'about the file', 'my-interface', 'after the last packet'])
        expect(once.includes(text), text).toBe(true);
      expect(once.includes('forged')).toBe(false);
      expect(once.includes('[playshark] ')).toBe(true);
      expect((await annotated(once)).equals(once)).toBe(true);
      expect(await recordsOf(once)).toEqual(await recordsOf(original));
    },
  );

  test('puts no planted secret in a comment', SLOW, async () => {
    const { wire } = plantedWire(randomSource(1));
    const markers = [...spellings(SECRET_CORE), String(SECRET_NUMBER)];
    async function leaks(capture, options) {
      const text = packetsOf(await annotated(capture, options))
        .map(({ comments }) => comments.map((each) => each.replace('playshark/1 ', '')).join(''))
        .join()
        .replace(/%(..)/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
      return markers.filter((marker) => text.includes(marker) || text.includes(Buffer.from(marker).toString('hex')));
    }
    expect(await leaks(wire.pcap(), { showSecrets: true })).not.toEqual([]);
    expect(await leaks(wire.pcap())).toEqual([]);
    for (let seed = 1; seed <= 8; seed++) expect(await leaks(damage(randomSource(seed), wire))).toEqual([]);
  });

  test('leaves nothing in the copies of scrub and -w', async () => {
    const capture = await annotated(withMetadata(PACKETS, ['mine']), { showSecrets: true });
    for (const { bytes } of [await scrubbed(capture), await selected(capture)]) {
      expect(packetsOf(bytes).length).toBeGreaterThan(10);
      expect(bytes.toString('latin1')).not.toMatch(/playshark\/1|\[playshark\]|mine/);
    }
  });

  test('stays within the room in a block, and says what it left out', () => {
    const annotation = { line: 'é'.repeat(5000), row: 'm\tdata\tx;', tree: `s\tdata\t${'00'.repeat(200_000)};` };
    const { comments, cut } = commentsOf(Array(100).fill(annotation), 1_100_000);
    expect(cut).toBe(98);
    expect(Buffer.byteLength(comments.join(''))).toBeLessThan(1_100_000);
    expect(Math.max(...comments.map((each) => Buffer.byteLength(each)))).toBe(0xffff);
    expect(comments.at(-1)).toContain('too large for a comment');
  });

  test('reads a pipe, keeps what comes before damage, and says that the packets hold secrets', () => {
    const { status, stderr } = playshark('annotate', WRONG_PASSWORD.subarray(0, -5), '-w', file('cut.pcapng'));
    expect(status).not.toBe(0);
    expect(stderr).toMatch(/the packets still hold any passwords[\s\S]*cut short/);
    expect(packetsOf(readFileSync(file('cut.pcapng')))).toHaveLength(PACKETS.length - 1);
    playshark('annotate', Buffer.from('no capture'), '-w', file('none.pcapng'));
    expect(existsSync(file('none.pcapng'))).toBe(false);
  });
});

describe('plugin --install', () => {
  test("knows each system's folder", () => {
    expect(pluginFolder('linux', '/home/a', undefined)).toBe('/home/a/.local/lib/wireshark/plugins');
    expect(pluginFolder('darwin', '/Users/a', undefined)).toBe('/Users/a/.local/lib/wireshark/plugins');
    expect(pluginFolder('win32', 'C:\\a', 'D:\\Roaming')).toBe('D:\\Roaming\\Wireshark\\plugins');
    expect(pluginFolder('win32', 'C:\\a', undefined)).toBe('C:\\a\\AppData\\Roaming\\Wireshark\\plugins');
  });

  test("says where, and replaces its own file but not the user's", SLOW, async () => {
    const env = { ...process.env, HOME: file('home'), APPDATA: file('home') };
    const install = () => spawnSync(process.execPath, [BIN, 'plugin', '--install'], { env, encoding: 'utf8' });
    const path = join(pluginFolder(process.platform, env.HOME, env.APPDATA), 'playshark.lua');
    for (const _ of [1, 2]) expect(install()).toMatchObject({ status: 0, stdout: `installed ${path}\n` });
    expect(readFileSync(path, 'utf8')).toBe(playshark('plugin').stdout);
    expect(readFileSync(path, 'utf8')).toBe(await plugin());
    writeFileSync(path, '-- mine');
    expect(install().stderr).toContain('playshark did not write it');
    expect(readFileSync(path, 'utf8')).toBe('-- mine');
  });
});

describe.skipIf(!hasTool('tshark'))('in tshark', () => {
  /** Each packet's values by field. Lua's errors do not change the exit status. */
  function tshark(registry, capture, names, ...more) {
    mkdirSync(file('empty'), { recursive: true });
    const fields = [...names, '_ws.lua.error'].flatMap((name) => ['-e', name]);
    const { status, stdout, stderr } = spawnSync(
      'tshark',
      [
        '-n',
        '-X',
        `lua_script:${file('playshark.lua', pluginSource(registry))}`,
        '-r',
        file('in.pcapng', capture),
        '-T',
        'json',
        ...fields,
        ...more,
      ],
      { env: { ...process.env, HOME: file('empty') }, encoding: 'utf8', maxBuffer: 1 << 30 },
    );
    expect(stderr).not.toMatch(/lua/i);
    expect(status, stderr).toBe(0);
    const packets = JSON.parse(stdout).map(({ _source }) => _source.layers);
    expect(packets.flatMap((packet) => packet['_ws.lua.error'] ?? [])).toEqual([]);
    return packets;
  }

  /** One form for a value, whichever program printed it. */
  function canonical(type, text) {
    if (type === 'double') return Number.isFinite(Number(text)) ? String(Math.fround(Number(text))) : 'not finite';
    if (type === 'bool') return String(/^(1|true)$/i.test(text));
    return type === 'bytes' ? text.replace(/:|<MISSING>/g, '') : text.replaceAll('\0', '\\x00');
  }

  test("every field of every family's captures equals the record's", SLOW, async () => {
    const cases = ['protocols', 'foreign', 'privacy'].flatMap((folder) =>
      readdirSync(join(ROOT, 'test', 'cases', folder))
        .filter((name) => /\.pcap(ng)?(\.gz)?$/.test(name))
        .map((name) => fixture(`cases/${folder}/${name.replace(/\.pcap.*/, '')}`)),
    );
    const odd = new Wire().udp('192.0.2.1:9000', '192.0.2.2:9000', Buffer.alloc(1400, 7));
    odd.udp('192.0.2.1:9000', '192.0.2.2:9000', fixed('"]]);error("%s\t;\n', 40));
    const options = {
      layout: LAYOUT,
      decodeAs: [{ transport: 'udp', firstPort: 9000, lastPort: 9000, protocol: 'data' }],
    };
    const { registry } = await Setup.from(options);
    const types = new Map(
      registry.protocolKeys
        .flatMap((key) => [...registry.fieldsOf(key).values()])
        .map((field) => [`ps.${field.path}`, wiresharkTypeOf(field)])
        .filter(([, type]) => type !== 'none'),
    );
    for (const [name, type] of [...types]) if (type === 'ipv4') types.set(`${name}.v6`, 'string');
    for (const name of ['ps.protocol', 'ps.expert.id']) types.set(name, 'string');

    const [copies, expected, protocols] = [[], [], new Set()];
    function collect(into, name, value) {
      const type = types.get(name);
      if (value === undefined || value === null || (value === '<redacted>' && type !== 'string')) return;
      // tshark prints nothing for an empty value.
      if (value === '') return;
      if (Array.isArray(value)) return value.forEach((element) => void collect(into, name, element));
      const text = typeof value === 'object' ? JSON.stringify(value) : String(value);
      if (type === 'ipv4' && text.includes(':')) into.push(`${name}.v6=${text}`);
      else if (type) into.push(`${name}=${canonical(type, text)}`);
      if (typeof value === 'object') for (const key in value) collect(into, `${name}.${key}`, value[key]);
    }
    for (const capture of [...BUNDLED.map(bundled), ...cases, odd.pcap(), plantedWire(randomSource(1)).wire.pcap()]) {
      const first = expected.length;
      const { records, totals } = await dissect(capture, {
        ...options,
        onPacket: ({ number }) => {
          while (expected.length < first + number) expected.push([]);
        },
      });
      if (totals.packets === 0) continue;
      copies.push(await annotated(capture, options));
      for (const { frame, ...record } of records)
        for (const key in record) {
          collect(expected[first + frame.number - 1], `ps.${key}`, record[key]);
          protocols.add(key);
        }
    }
    const packets = tshark(registry, Buffer.concat(copies), [...types.keys()]);
    expect(packets).toHaveLength(expected.length);
    for (const [index, packet] of packets.entries()) {
      const shown = Object.entries(packet).flatMap(([name, values]) =>
        values.map((text) => `${name}=${canonical(types.get(name), text)}`),
      );
      const filled = shown.filter((each) => each.indexOf('=') < each.length - 1);
      expect(filled.sort(), `frame ${index + 1}`).toEqual(expected[index].sort());
    }
    expect(registry.protocolKeys.filter((key) => !protocols.has(key))).toEqual([]);
  });

  test('a file of version 1 shows its columns and findings, and filters by number and by name', SLOW, async () => {
    const packets = tshark(
      (await Setup.from({})).registry,
      fixture('released/annotated-version-1'),
      ['frame.number', 'ps.info', 'ps.protocol', 'ps.shadnet.error_name', 'ps.finding.id', '_ws.expert.message'],
      ...[
        '-2',
        '-Y',
        '(ps.shadnet.error != 0 && ps.shadnet.error == "LOGIN_INVALID_PASSWORD") || smpp || _ws.malformed',
      ],
    );
    expect(packets.map((packet) => packet['frame.number'][0])).toEqual(['8', '20']);
    expect(packets[0]).toMatchObject({
      'ps.protocol': ['shadnet'],
      'ps.shadnet.error_name': ['LOGIN_INVALID_PASSWORD'],
      'ps.finding.id': [expect.stringMatching(/^shadnet\./)],
    });
  });

  test('hostile text stays text, in a layout and in forged comments', SLOW, async () => {
    const hostile = '"]] error("run") --[[\\\n';
    const layout = {
      playshark_layout: 1,
      name: 'arena',
      title: hostile.trim(),
      applies_to: 'data',
      fields: [{ name: 'kind', type: 'u8', doc: hostile.trim() }],
    };
    const { registry } = await Setup.from({ layoutTexts: { arena: JSON.stringify(layout) } });
    const rows = [
      'm\tx\t")error("%25s%1b[2J',
      's\tx\t0102',
      'v\t0\tnewer.field\t1,0,1\tlabel\t1',
      'v\t0\tshadnet.error\t1,0,99999\tlabel\tnot a number',
      'b\t999\tdata.data\t9,9,9\tlabel',
      'v\t0\tarena.kind\t1,0,1\tlabel\t5',
      'n\tbroken',
      'later\trow',
    ];
    const text = `${rows.join(';')};`;
    const capture = withMetadata(PACKETS.slice(0, 1), [
      `playshark/1 ${text.slice(0, 9)}`,
      `playshark/1 ${text.slice(9)}`,
      'playshark/2 x',
    ]);
    const packet = tshark(registry, capture, [
      'ps.info',
      'ps.shadnet.error',
      'ps.data.data',
      'ps.arena.kind',
      '_ws.expert.message',
    ]).at(-1);
    expect(packet).toEqual({
      'ps.info': ['")error("%s\\x1b[2J'],
      'ps.arena.kind': ['5'],
      '_ws.expert.message': expect.arrayContaining([
        expect.stringContaining('damaged'),
        expect.stringContaining('newer plugin'),
      ]),
    });
  });
});
