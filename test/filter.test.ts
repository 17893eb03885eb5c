import { describe, expect, test } from 'vitest';
import { PROTOCOLS } from '../src/dissectors/index.js';
import { compileFilter } from '../src/filter/filter.js';
import { Registry } from '../src/schema/registry.js';
import { bundled, dissect, playshark } from './support/run.js';

const registry = new Registry(PROTOCOLS);
const load = (name) => dissect(bundled(name), { trace: true });
const [game, psp, shad, http] = await Promise.all(
  ['lotr2-constructed.pcap', 'psp-p2p.pcapng', 'shadnet-fault-room-full.pcap', 'http-summon-cross-map.pcapng'].map(
    load,
  ),
);

describe('a filter chooses what the same test on the records does', () => {
  test.each([
    [game, 'lotr2', (r) => r.lotr2],
    [game, 'udp or not lotr2 and tcp.stream eq 1', (r) => r.udp || (!r.lotr2 && r.tcp.stream === 1)],
    [game, '(udp || !lotr2) && tcp.stream == 1', (r) => !r.lotr2 && r.tcp?.stream === 1],
    [game, 'lotr2.copy == 1 xor lotr2.opcode == 0x0a', (r) => (r.lotr2?.copy === 1) !== (r.lotr2?.opcode === 10)],
    [game, 'lotr2.opcode != 10', (r) => r.lotr2 && r.lotr2.opcode !== 10],
    [game, 'lotr2.tick ge 100 and 200 > lotr2.tick', (r) => r.lotr2?.tick >= 100 && r.lotr2.tick < 200],
    [game, 'lotr2.opcode in {1, 3..6, END_TURN}', (r) => [1, 3, 4, 5, 6, 30].includes(r.lotr2?.opcode)],
    [game, 'lotr2.opcode not in {10 14}', (r) => r.lotr2 && ![10, 14].includes(r.lotr2.opcode)],
    [game, 'lotr2.opcode == "chat" or lotr2.type == 40', (r) => ['CHAT', 'TRADE'].includes(r.lotr2?.type)],
    [game, 'lotr2.quantity == -3', (r) => r.lotr2?.type === 'TRADE'],
    [game, 'lotr2.checksum_ok == 1 && lotr2.checksum_ok == true', (r) => r.lotr2],
    [game, 'lotr2.text contains "taxes" and not lotr2.text contains "TAXES"', (r) => r.lotr2?.text?.includes('taxes')],
    [game, 'info matches "^BRYNHILD: \\w+"', (r) => r.info.startsWith('Brynhild: ')],
    [game, 'lotr2.players.name == "The Baron"', (r) => r.lotr2?.type === 'ROSTER'],
    [game, 'dplay.session.flags & KEEP_ALIVE', (r) => r.dplay.session],
    [game, '(dplay.flags & 0x9) == 8', (r) => r.dplay.flags === 8],
    [game, 'dplay.session.application_guid == 1C8248C0-9772-11cf-b74f-00c0df413ed1', (r) => r.dplay.session],
    [game, 'lotr2[0:2] == 06:45 and lotr2 contains "ready"', (r) => r.lotr2?.text?.startsWith('ready')],
    [game, 'lotr2.state_hash[-1] == 3b && lotr2.state_hash[0-1,7] == 6a:21:01', (r) => r.lotr2?.state_hash],
    [game, 'len(lotr2.text) == 18', (r) => r.lotr2?.text?.length === 18],
    [game, 'count(dplay.players) == 3', (r) => r.dplay.players],
    [game, 'lotr2.player_id == dplay.from_player', (r) => r.lotr2?.player_id],
    [game, 'ip.addr == 192.0.2.128/25', (r) => r.ip.dst === '192.0.2.255'],
    [game, 'ip.addr != 192.0.2.1', (r) => r.ip.dst === '192.0.2.255'],
    [game, 'udp.port === 2350 and ip.src != 2001:db8::/32', (r) => r.udp?.srcport === 2350],
    [
      game,
      'frame.time_relative > 4.5 && frame.number <= 150',
      (r) => r.frame.time_relative > 4.5 && r.frame.number <= 150,
    ],
    [psp, 'pdp.src_mac == 02-1F-a7-30-11-0a', (r) => r.pdp?.src_mac === '02:1f:a7:30:11:0a'],
    [psp, 'pdp.dst_mac[0:3] == 06:4c:19', (r) => r.pdp?.dst_mac.startsWith('06:4c:19')],
    [psp, 'matching.siblings == 06:4c:19:e2:22:0b', (r) => r.matching?.siblings?.includes('06:4c:19:e2:22:0b')],
    [psp, 'matching.data == "ready"', (r) => r.matching?.data === '7265616479'],
    [psp, 'pdp.data[0] & 0x80', (r) => /^[89a-f]/.test(r.pdp?.data ?? '')],
    [psp, 'adhocctl.nickname == "ゆきんこ★"', (r) => r.adhocctl?.nickname === 'ゆきんこ★'],
    [shad, 'shadnet.command == JOIN_ROOM and shadnet.error == ROOM_FULL', (r) => r.shadnet?.error === 16],
    [shad, 'shadnet.body.event == MEMBER_JOINED', (r) => r.shadnet?.body?.event === 0x1101],
    [shad, 'shadsig.kind == CHECK_ACK', (r) => r.shadsig?.type === 'CHECK_ACK'],
    [shad, 'shadnet.body.details.members.addr == 127.0.0.22', (r) => r.shadnet?.body?.details?.members.length > 1],
    [shad, 'shadnet.body.password', (r) => r.shadnet?.body?.password],
    [
      http,
      'http.body.CharaId == 9223372036854775808 && http.body.CharaId != 9223372036854775809',
      (r) => r.http.body.CharaId,
    ],
    [http, 'http.body.SummonDataList.UserId == 2465', (r) => r.summon.count === 1],
    [http, 'http.body.Force == true', (r) => r.summon.force],
    [http, 'http.headers.Content-Type contains "json"', (r) => r.http.status],
  ])('%#', ({ messages, records }, text, predicate) => {
    const { matches } = compileFilter(text, registry);
    const expected = records.filter(predicate);
    expect(expected.length, text).toBeGreaterThan(0);
    expect(
      records.filter((_, index) => matches(messages[index])),
      text,
    ).toEqual(expected);
  });
});

test.each([
  ['lotr2.opcod == 10', 'did you mean lotr2.opcode?', 0],
  ['shadnet.npid', 'did you mean shadnet.body.npid?', 0],
  ['relay or lotr3', 'did you mean lotr2?', 9],
  ['lotr2.type == CAHT', 'did you mean CHAT?', 14],
  ['lotr2.opcode == TIKC', 'did you mean TICK?', 16],
  ['lotr2.seq == lotr2.cpy', 'did you mean lotr2.copy?', 13],
  ['lotr2.seq = 1', 'did you mean ==?', 10],
  ['lotr2.seq == "one"', 'needs a whole number', 13],
  ['lotr2.opcode == 300', 'has 8 bits', 16],
  ['ip.src == 1.2.3', 'needs an address', 10],
  ['relay.src_mac == 01:02', 'needs a MAC address', 17],
  ['lotr2.seq contains "1"', 'needs text or bytes', 19],
  ['info matches "("', 'not a regular expression', 13],
  ['info == "open', 'no closing quote', 8],
  ['(lotr2', 'ends where ")" should follow', 6],
  ['lotr2 and', 'ends where a field or a value', 9],
  ['tcp port 80', 'capture filter', 4],
  ['relay.data[2:0] == 00', 'a slice reads', 10],
  ['dplay.session == 1', 'holds other fields', 17],
  [`${'('.repeat(5000)}udp`, 'nests deeper', 65],
])('a mistake gets a reason and a caret: %s', (text, reason, column) => {
  expect(() => compileFilter(text, registry)).toThrow(reason);
  expect(() => compileFilter(text, registry)).toThrow(`\n    ${' '.repeat(column)}^`);
});

test('a filter is checked before the capture is opened', () => {
  expect(playshark('nowhere.pcap', '-Y', 'lotr3')).toMatchObject({ status: 1, stdout: '' });
});

test('a filter cannot read a masked secret', () => {
  const count = (...args) => playshark(...args).stdout.split('\n').length - 1;
  const [logins, summons] = ['captures/shadnet-fault-room-full.pcap', 'captures/http-summon-cross-map.pcapng'];
  expect(playshark(logins, '-Y', 'shadnet.body.password matches "^z"')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--show-secrets'),
  });
  for (const [file, filter] of [
    [logins, 'frame contains "Vex-plum"'],
    [logins, 'shadnet matches "vex.plum"'],
    [summons, 'http.body.SessionId[0] == "8"'],
    [summons, 'len(http.body.SessionId) == 36'],
    [summons, 'http.body contains "863bd69d"'],
  ]) {
    expect(count(file, '-Y', filter), filter).toBe(0);
    expect(count(file, '-Y', filter, '--show-secrets'), filter).toBeGreaterThan(0);
  }
});

test('filtering does not change how later messages decode', () => {
  const lines = (...flags) =>
    playshark('captures/psp-p2p.pcapng', '-T', 'ndjson', ...flags)
      .stdout.trim()
      .split('\n');
  expect(lines('-Y', 'matching.type == BYE')).toEqual(lines().filter((line) => line.includes('"BYE"')));
});

test('every field in a record is in the registry', async () => {
  const paths = (value, path) => {
    if (registry.field(path)?.kinds.has('json') || typeof value !== 'object') return [path];
    return Object.entries(value).flatMap(([name, inner]) =>
      paths(inner, Array.isArray(value) ? path : `${path}.${name}`),
    );
  };
  const more = await Promise.all(
    [
      'shadnet-coop-three-players.pcapng',
      'psp-relay-enet-loss.pcap',
      'psp-status-pages.pcapng',
      'psp-sony-matching-constructed.pcap',
    ].map(load),
  );
  const all = [game, psp, shad, http, ...more].flatMap(({ records }) =>
    records.flatMap((record) => Object.entries(record).flatMap(([key, value]) => paths(value, key))),
  );
  expect([...new Set(all)].filter((path) => !registry.field(path))).toEqual([]);
});
