import { describe, expect, test } from 'vitest';
import { PROTOCOLS } from '../src/dissectors/index.js';
import { loadLayouts } from '../src/layout-files/layout-file.js';
import { envelope, frame, GUEST, HOST, system } from './support/directplay.js';
import { dissect, playshark, scratch, scrubbed, shownText } from './support/run.js';
import { connect, notification, request } from './support/shadnet.js';
import { cat, fixed, hex, u32, Wire } from './support/wire.js';

const file = scratch();
let serial = 0;
const layoutOf = (filter, text) => [
  file(`${++serial}.yaml`, `playshark_layout: 1\nname: mine\napplies_to: ${filter}\n${text}`),
];
const PIN = 0x51525354;
const bodyOf = (room) => cat(u32(room), u32(PIN), 7, 'hunter2', 'lobby');
const FIELDS = `fields:
  - { name: room, type: u32, private: false }
  - { name: pin, type: u32, enum: { ${PIN}: TELLING } }
  - { name: length, type: u8 }
  - { name: word, type: text, size: length }
  - { name: place, type: text, size: 5, private: false }
`;
const LEAK = new RegExp(`hunter2|68 ?75 ?6e ?74|${PIN}|54 ?53 ?52 ?51|TSRQ|TELLING`);
const recordOf = async (wire, options) => (await dissect(wire, options)).records.at(-1);

function shadnet(send) {
  const { wire, client, server } = connect();
  send(client, server);
  return wire;
}

function directPlay(...messages) {
  const wire = new Wire();
  const { client } = wire.connect(`${GUEST}:1100`, `${HOST}:2300`);
  for (const message of messages) client.send(message);
  return wire;
}

/** The message is cut in two, and another follows it in the same segment. */
function adhocServer(unknown) {
  const wire = new Wire();
  const { client } = wire.connect(`${GUEST}:1100`, `${HOST}:27312`);
  client.send(1, hex('020000000001'), fixed('Ann', 128), 'ULUS10391');
  client.send(0, unknown.subarray(0, 7));
  client.send(unknown.subarray(7), 0);
  return wire;
}

test('a layout gives an unknown adhocctl opcode its size, so that the next message is found', async () => {
  const wire = adhocServer(cat(99, bodyOf(77)));
  const layout = layoutOf('adhocctl.opcode == 99', FIELDS);
  const { records, notices } = await dissect(wire, { layout });
  expect(records.map(({ adhocctl }) => adhocctl.type)).toEqual(['LOGIN', 'PING', 'UNKNOWN', 'PING']);
  expect([records[2].mine, notices]).toMatchObject([{ room: 77, word: '<redacted>', place: 'lobby' }, []]);
  expect(await shownText(wire, { layout })).not.toMatch(LEAK);
  const copy = (await scrubbed(wire, { layout })).bytes.toString('latin1');
  expect(copy).toContain('lobby');
  expect(copy).not.toMatch(LEAK);

  const sized = layoutOf('adhocctl.opcode == 99', 'payload_size: 21\nfields: [{ name: all, type: bytes, size: rest }]');
  const shown = await dissect(wire, { layout: sized, showSecrets: true });
  expect(shown.records[2].mine.all).toBe(bodyOf(77).toString('hex'));
});

describe.each([
  ['shadNet command', 'shadnet', shadnet((client) => client.send(request(999, 1, bodyOf(77))))],
  ['shadNet notification', 'shadnet', shadnet((_, server) => server.send(notification(999, bodyOf(77))))],
  ['DirectPlay command', 'dplay', directPlay(system(999, bodyOf(77)))],
])('an unknown %s', (_, key, wire) => {
  const filter = `${key}.command == 999`;
  const layout = layoutOf(filter, FIELDS);

  test('shows only what the layout calls public', async () => {
    const masked = '<redacted>';
    expect(await recordOf(wire, { layout })).toMatchObject({
      mine: { room: 77, pin: masked, pin_name: masked, length: masked, word: masked, place: 'lobby' },
      [key]: { data: masked },
      info: expect.stringContaining('room=77 place=lobby'),
    });
    const shown = await shownText(wire, { layout });
    expect(shown).toMatch(/ 4d .* room/);
    expect(shown).not.toMatch(LEAK);
  });

  test('is shown whole with --show-secrets, or by the word of the whole layout', async () => {
    const whole = { room: 77, pin: PIN, word: 'hunter2' };
    expect((await recordOf(wire, { layout, showSecrets: true })).mine).toMatchObject(whole);
    expect((await recordOf(wire, { layout: layoutOf(filter, `private: false\n${FIELDS}`) })).mine).toMatchObject(whole);
  });

  test('cannot be guessed with a filter', async () => {
    const count = async (filter) => (await dissect(wire, { layout, filter })).records.length;
    const guesses = [`mine.pin == ${PIN}`, 'mine.pin > 0', 'mine contains "hunter"', `${key} contains "hunter"`];
    expect(await Promise.all(['mine.room == 77', ...guesses].map(count))).toEqual([1, 0, 0, 0, 0]);
  });

  test('stays masked where the layout does not fit, or does not name the command', async () => {
    const misfit = 'private: false\nfields: [{ name: a, type: text, size: 16 }, { name: b, type: bytes, size: 99 }]';
    const wide = 'private: false\nfields: [{ name: a, type: bytes, size: rest }]';
    for (const layout of [layoutOf(filter, misfit), layoutOf(key, wide)]) {
      expect(await shownText(wire, { layout })).not.toMatch(LEAK);
      expect((await scrubbed(wire, { layout })).bytes.toString('latin1')).not.toMatch(LEAK);
    }
  });

  test.each([true, false])('keeps only its public fields in scrub, with blanksPayloads %s', async (blanksPayloads) => {
    const copy = (await scrubbed(wire, { layout, blanksPayloads })).bytes.toString('latin1');
    expect(copy).toMatch(/M\0\0\0.{12}lobby/s);
    expect(copy).not.toMatch(LEAK);
  });
});

test('infer drafts a layout for an unknown command only with --show-secrets', () => {
  const wire = shadnet((client) => {
    for (let id = 1; id < 30; id++) client.send(request(999, id, bodyOf(id)));
  });
  expect(JSON.stringify(playshark('infer', wire))).toContain('--show-secrets');
  const draft = playshark('infer', wire, '--show-secrets', '--emit-layout').stdout;
  expect(draft).toContain('shadnet.command == 999');
  const listed = playshark(wire, '--layout', file('draft.yaml', draft), '-Y', 'game').stdout;
  expect(listed.trim().split('\n')).toHaveLength(29);
  expect(listed).not.toMatch(LEAK);
});

test('an opcode of Lords of the Realm 2 is read from the end of its header, and scrub seals it again', async () => {
  const wire = directPlay(envelope(u32(1), u32(0), frame(96, 1, cat(3, 'Z'))));
  const layout = layoutOf('lotr2.opcode == 96', 'fields: [{ name: slot, type: u8 }, { name: c, type: text, size: 1 }]');
  expect(await recordOf(wire, { layout })).toMatchObject({ lotr2: { opcode: 96 }, mine: { slot: 3, c: 'Z' } });
  const copy = await recordOf((await scrubbed(wire, { layout })).bytes, { layout });
  expect(copy).toMatchObject({ lotr2: { checksum_ok: true }, mine: { slot: 3 } });
  expect(copy.mine.c).not.toBe('Z');
});

describe('spelling', () => {
  const decodeAs = [{ transport: 'udp', firstPort: 9000, lastPort: 9000, protocol: 'data' }];
  const read = async (text, ...payload) =>
    (
      await recordOf(new Wire().udp('192.0.2.1:9000', '192.0.2.2:9000', payload), {
        decodeAs,
        layout: [file(`${++serial}.yaml`, text)],
      })
    ).Game;

  test('keywords take any case and numbers quotes, while names keep theirs', async () => {
    const text = `Playshark_Layout: "1"
NAME: Game
Applies_To: data
Endian: BE
Payload_Size: '0x8'
Fields:
  - { Name: Kind, Type: U16, Hex: "TRUE", Enum: { "1": One } }
  - { TYPE: u8, BITS: { Type: "0x0f", type_: "240" } }
  - Switch: Kind
    Cases: { "1": { Name: Hello, Fields: [{ name: Word, type: Text, size: "2", private: Chat }] } }
  - { name: a, type: u8, Count: REST - 1 }
  - { name: A, type: BYTES, SIZE: Rest }
`;
    expect(await read(text, 0, 1, 0x21, 'hi', 4, 5, 6)).toEqual({
      ...{ Kind: 1, Kind_name: 'One', Type: 1, type_: 2, type: 'Hello', Word: 'hi', a: [4, 5], A: '06' },
    });
  });

  test('a field that is called Rest is still a field', async () => {
    const fields = '[{ name: Rest, type: u8 }, { name: a, type: u8, count: Rest }]';
    const text = `playshark_layout: 1\nname: Game\napplies_to: data\nfields: ${fields}`;
    expect(await read(text, 1, 2, 3)).toEqual({ Rest: 1, a: [2], unread: '03' });
  });

  test('a key in two cases is refused', () =>
    expect(() => loadLayouts('g.yaml', 'playshark_layout: 1\nname: a\nName: b', PROTOCOLS, false)).toThrow(
      /:3: .*twice/,
    ));
});
