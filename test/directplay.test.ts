import { describe, expect, test } from 'vitest';
import { OPCODES } from '../src/dissectors/directplay/games/lotr2/wire/opcodes.js';
import {
  bare,
  constructedGame,
  description,
  envelope,
  frame,
  GUEST,
  HOST,
  IDS,
  join,
  narrow,
  OTHER_GUID,
  packed,
  playerList,
  system,
  wide,
  withPlayer,
} from './support/directplay.js';
import { bundled, expertIds, hasShared, layersOf, playshark, recordsOf, shared } from './support/run.js';
import { cat, fixed, hex, u16, u32, Wire, zeros } from './support/wire.js';

const words = (...values) => values.map(u32);
const sent = (...messages) => {
  const wire = new Wire();
  const { client } = wire.connect(`${GUEST}:1033`, `${HOST}:2300`);
  for (const message of messages) client.send(message);
  return wire;
};

describe('system messages, constructed from the specification', () => {
  const other = { guid: OTHER_GUID, flags: 0x404 };
  const group = cat(
    words(16, 0, 9, 0b11_1101_0011, 2),
    wide('s'),
    wide('long'),
    2,
    hex('beef'),
    u32(2),
    words(3, 4),
    u32(8),
    1,
    u32(6),
  );
  test.each([
    [system(2, OTHER_GUID, words(32, 0x42), wide('pw')), { type: 'ENUM_SESSIONS', flags: 0x42, password: 'pw' }],
    [
      system(1, description(other), u32(92), wide('東京')),
      { session: { name: '東京', flag_names: ['MIGRATE_HOST', 'PASSWORD_REQUIRED'] } },
    ],
    [system(1, description(), u32(92), narrow('Caf\xe9 \x80')), { session: { name: 'Café €' } }],
    [system(1, description(), u32(92), wide('Hill fort')), { session: { name: 'Hill fort' } }],
    [system(1, description(other), u32(92), wide('慡扢')), { session: { name: '慡扢' } }],
    [
      system(3, words(1, 0, 116, 99, 36, 0, 0), description(other), packed({ id: 5, name: wide('Kyle') })),
      { players: [{ id: 5, short_name: 'Kyle' }] },
    ],
    [
      system(7, u32(0), zeros(24), words(48, 0, 0x8877014a), wide('NTLM')),
      { result: 0x8877014a, sspi_provider: 'NTLM' },
    ],
    [
      withPlayer(9, { id: 9, members: [3, 4], data: hex('aa') }),
      { type: 'CREATE_GROUP', player: { members: [3, 4], data: 'aa' } },
    ],
    [
      system(11, words(0, 5, 0, 0, 0)),
      { type: 'DELETE_PLAYER', player_id: 5, notification: 'DPSYS_DESTROYPLAYERORGROUP' },
    ],
    [system(13, words(0, 5, 9, 0, 0)), { group_id: 9, notification: 'DPSYS_ADDPLAYERTOGROUP' }],
    [system(15, words(0, 5, 2, 24), hex('0102')), { data: '0102', notification: 'DPSYS_SETPLAYERORGROUPDATA' }],
    [system(18, words(0, 9, 24, 28), wide('a'), wide('bc')), { group_id: 9, short_name: 'a', long_name: 'bc' }],
    [
      system(26, words(0, 100, 104), description(other), wide('n'), wide('pw')),
      { session: { name: 'n', max_players: 5 }, password: 'pw' },
    ],
    [system(28, words(5, 2, 20), hex('cafe')), { type: 'CHALLENGE', security_token: 'cafe' }],
    [
      system(41, words(0, 1, 116, 0, 36, 0, 0), description(other), group),
      { groups: [{ long_name: 'long', data: 'beef', members: [3, 4], parent_id: 8, shortcut_ids: [6] }] },
    ],
    [system(43, words(1, 24, 2, 25), hex('01 0203')), { session_key: '01', public_key: '0203' }],
    [system(45, words(5, 0, 1, 24), wide('hi')), { type: 'CHAT', text: 'hi' }],
    [
      system(53, words(0, 5, 3, 14), zeros(14)),
      { type: 'I_AM_NAME_SERVER', provider_data: '00'.repeat(14), notification: 'DPSYS_HOST' },
    ],
    [system(54, words(5, 6), hex('55')), { type: 'VOICE', data: '55' }],
    [system(99, hex('01')), { type: 'UNKNOWN', command: 99, data: '01' }],
  ])('%#', async (bytes, expected) => {
    const [message] = await layersOf(sent(bytes), 'dplay', { showSecrets: true });
    expect(message).toMatchObject(expected);
  });

  test('chat is accepted without an envelope', async () => {
    const messages = await layersOf(
      sent(system(4), cat(bare(45, words(5, 0, 1, 24), wide('hi')), system(24))),
      'dplay',
    );
    expect(messages).toMatchObject([{}, { type: 'CHAT', text: 'hi' }, { type: 'YOU_ARE_DEAD' }]);
  });

  test('a short message keeps its fields, and the next one decodes', async () => {
    const records = await recordsOf(sent(system(22, u32(7)), system(24)));
    expect(records[0].dplay).toMatchObject({ type: 'PING', from_player: 7 });
    expect(records[0].expert).toEqual([
      { severity: 'error', id: 'dplay.malformed', message: 'tick_count needs 4 bytes, but 0 remain' },
    ]);
    expect(records[1].dplay.type).toBe('YOU_ARE_DEAD');
  });

  test.each([
    ['whole', playerList(other, wide('n'), [], wide('swordfish'))],
    ['unterminated', system(2, OTHER_GUID, words(32, 1), Buffer.from('swordfish', 'utf16le'))],
    ['behind a broken name offset', system(26, words(0, 9999, 100), description(other), wide('swordfish'))],
  ])('a password shows in no output: %s', (_, bytes) => {
    for (const flags of [[], ['-V', '-x'], ['-T', 'json']]) {
      const { stdout } = playshark(sent(bytes), ...flags);
      expect(stdout).toContain('dplay');
      expect(stdout).not.toMatch(/wordfi|s\.w\.o|73 00 77 00|73007700/);
    }
  });
});

describe('player messages', () => {
  test('on UDP they have no envelope, and are known by their players', async () => {
    const wire = new Wire();
    join(wire, { session: { guid: OTHER_GUID }, name: wide('s'), playerName: wide('Kyle') });
    wire
      .udp(`${GUEST}:2350`, `${HOST}:2350`, words(IDS.guest, 0), 'abc')
      .udp('192.0.2.99:2350', `${HOST}:2350`, words(1, 0), 'abc');
    const last = (await recordsOf(wire)).at(-1);
    expect(last).toMatchObject({
      ip: { src: GUEST },
      dplay: { type: 'PLAYER_MESSAGE', from_player: IDS.guest, data: '616263' },
    });
  });

  test('NO_MESSAGE_ID leaves the ids out', async () => {
    const wire = new Wire();
    join(wire, { session: { guid: OTHER_GUID, flags: 8 }, name: wide('s') }).guest.end.send(envelope('abc'));
    expect((await layersOf(wire, 'dplay')).at(-1)).toMatchObject({ type: 'PLAYER_MESSAGE', data: '616263' });
  });

  test('under another GUID none is a Lords of the Realm 2 frame', async () => {
    const wire = new Wire();
    join(wire, { session: { guid: OTHER_GUID } }).guest.say(10, [1, 0, 0, 1]);
    expect(await layersOf(wire, 'lotr2')).toEqual([]);
  });
});

describe('Lords of the Realm 2', () => {
  const played = (...frames) => sent(...frames.map((bytes) => envelope(words(IDS.guest, 0), bytes)));
  const tick = (seq) => frame(10, seq, [10, 0, 0, 2]);

  test('the bundled capture is what the constructor writes', () => {
    expect(constructedGame().wire.pcap().equals(bundled('lotr2-constructed.pcap'))).toBe(true);
  });

  test('a repeat points to its first copy', async () => {
    const chats = (await recordsOf(constructedGame().wire)).filter(({ lotr2 }) => lotr2?.text === 'ready when you are');
    expect(chats.map(({ lotr2 }) => [lotr2.copy, lotr2.first_copy_frame])).toEqual([
      [1, undefined],
      [2, chats[0].frame.number],
      [3, chats[0].frame.number],
    ]);
    expect(chats[0].info).toBe('Brynhild: ready when you are');
  });

  test('after the join it is recognised by its frames, and a bad one is then reported', async () => {
    const records = await recordsOf(
      played(
        tick(1),
        tick(2),
        tick(3),
        frame(10, 4, [10, 0, 0, 2], () => 0),
        cat(10, 9, 0, 5, u16(0)),
        tick(6),
      ),
    );
    expect(records.map(({ protocol }) => protocol)).toEqual(Array(6).fill('lotr2'));
    expect(expertIds(records)).toEqual([
      'lotr2.bad_checksum',
      'lotr2.bad_length',
      'lotr2.unexpected_length',
      'lotr2.malformed',
    ]);
  });

  test('every opcode has the length that the game writes', async () => {
    const lengths = {
      7: 4,
      12: 16,
      19: 5,
      23: 20,
      34: 6,
      37: 5,
      41: 10,
      42: 148,
      44: 24,
      45: 148,
      47: 40,
      60: 60,
      66: 14,
      67: 25,
      70: 20,
      72: 24,
      73: 222,
      80: 64,
      82: 34,
      86: 121,
      89: 204,
      93: 69,
      97: 16,
    };
    const records = await recordsOf(
      played(...Object.entries(lengths).map(([opcode, length]) => frame(Number(opcode), 1, fixed('', length)))),
    );
    expect(records.map(({ lotr2 }) => lotr2.length)).toEqual(Object.values(lengths));
    expect(expertIds(records)).toEqual([]);
    expect(new Set(Object.values(OPCODES).map(([opcode]) => opcode)).size).toBe(97 - 5);
  });

  test.skipIf(!hasShared)('all 3,549 frames of the real game are named', async () => {
    const records = await recordsOf(shared('public/lotr2/lotr2.pcapng'));
    expect(records.filter(({ lotr2 }) => lotr2 && lotr2.type !== 'UNKNOWN')).toHaveLength(3549);
    expect(expertIds(records)).toEqual([]);
  });
});
