import { describe, expect, test } from 'vitest';
import { dissect, expertIds, layersOf, playshark, recordsOf, scrubbed, shownText } from './support/run.js';
import {
  body,
  connect,
  EVE,
  FINN,
  fillRoom,
  matching2,
  notification,
  packet,
  proto,
  refusal,
  reply,
  request,
  SERVER,
  SIGNALING,
  sized,
  stunPing,
  stunReply,
} from './support/shadnet.js';
import { cat, hex, u16be, u32, u64, Wire, zeros } from './support/wire.js';

const talk = (...messages) => {
  const { wire, client, server } = connect();
  for (const message of messages) (message[0] === 0 ? client : server).send(message);
  return wire;
};
const decoded = async (...messages) => (await layersOf(talk(...messages), 'shadnet')).slice(1);

describe('shadnet', () => {
  test('a reply points to its request and gives the delay', async () => {
    const [, , second, first] = await decoded(request(39, 1), request(1, 2), reply(1, 2), refusal(39, 1, 23));
    expect([first, second]).toMatchObject([
      { request_frame: 5, time: 0.003, error_name: 'UNAUTHORIZED' },
      { request_frame: 6, time: 0.001 },
    ]);
  });

  test('unknown fields and commands keep their numbers, and their values are masked', async () => {
    expect(
      await decoded(request(102, 1, body({ 1: 7, 90: 5, 91: hex('abcd') })), request(777, 2, hex('0102'))),
    ).toMatchObject([
      {
        body: {
          room_id: '7',
          unknown_fields: [
            { number: 90, value: '<redacted>' },
            { number: 91, wire_type: 2, data: '<redacted>' },
          ],
        },
      },
      { type: 'UNKNOWN', command: 777, data: '<redacted>' },
    ]);
  });

  test('repeated numbers may be packed or not', async () => {
    const [packed, loose] = await decoded(
      request(112, 1, body({ 1: hex('0102') })),
      request(112, 2, body({ 1: [1, 2] })),
    );
    expect([packed.body, loose.body]).toEqual([{ room_ids: ['1', '2'] }, { room_ids: ['1', '2'] }]);
  });

  test.each([
    [
      [request(12, 1, body({ 1: 1 })), reply(12, 1), request(13, 2, body({}))],
      ['CONTEXT_START', 'CONTEXT_START', 'CREATE_ROOM'],
    ],
    [
      [request(12, 1), request(13, 2, body({ 1: '0.12' })), reply(13, 2)],
      ['GET_SERVER_FEATURES', 'SET_CLIENT_VERSION', 'SET_CLIENT_VERSION'],
    ],
    [
      [request(116, 1, body({ 1: proto({ 2: 1 }) })), reply(116, 1, body({ 1: 1 }))],
      ['SEAMLESS_CONTROL', 'SEAMLESS_CONTROL'],
    ],
    [
      [request(116, 1, body({ 1: 5 })), reply(116, 1, body({ 1: 1 }))],
      ['SET_ROOM_MEMBER_DATA_INTERNAL', 'SET_ROOM_MEMBER_DATA_INTERNAL'],
    ],
    [
      [notification(18, body({ 1: proto({ 2: 6 }) })), notification(18, body({ 1: 1 }))],
      ['SEAMLESS_CONTROL', 'SERVICE_UNAVAILABLE'],
    ],
  ])('lineages that reuse an id are told apart: %#', async (messages, types) => {
    expect((await decoded(...messages)).map(({ type }) => type)).toEqual(types);
  });

  test("the features reply is named by what the connection has shown of the server's lineage", async () => {
    const features = reply(12, 9, body({ 2: 1 }));
    expect((await decoded(request(41, 1, body({})), features)).at(-1).body).toEqual({ trophies_enabled: true });
    expect((await decoded(notification(18, body({ 1: proto({}) })), features)).at(-1).body).toEqual({
      bloodborne_seamless_control_enabled: true,
    });
    expect(expertIds(await recordsOf(talk(features)))).toEqual(['shadnet.ambiguous_feature']);
  });

  test.each([
    ['a huge length', cat(0, 102, 0, u32(2 ** 31), u64(1))],
    ['deep nesting', request(102, 1, sized(Buffer.alloc(50_000, 0x7b)))],
    ['a field past the end', request(102, 1, sized(0x32, 0x7f))],
    ['endless elements', request(112, 1, body({ 2: zeros(200_000) }))],
  ])('%s gets an error, and the rest decodes', async (_, bad) => {
    const records = await recordsOf(talk(bad, request(103, 2, body({ 1: 1 }))));
    expect(expertIds(records)).toEqual(['shadnet.malformed']);
    expect(records.at(-1).shadnet.type).toBe('LEAVE_ROOM');
  });

  const SECRET = 'Zq9-hunter2-Xv';
  const login = request(0, 1, body({ 1: 'Eve', 2: SECRET }));
  test.each([
    ['a login with a wrong inner size', request(0, 1, u32(3), proto({ 1: 'Eve', 2: SECRET }))],
    ['a login whose id swallows the password', request(0, 1, body({ 1: cat('Eve', proto({ 2: SECRET })) }))],
    ['a login that breaks after the secret moved', request(0, 1, sized(proto({ 4: SECRET }), 0xff))],
    ['an unknown field of a login', request(0, 1, body({ 1: 'Eve', 15: SECRET }))],
    ['a login cut by the end of the capture', login.subarray(0, -2)],
    ['a login inside an overlong message', request(103, 1, body({ 1: 1 }), login)],
    ['a deletion without terminators', request(3, 1, SECRET, 0)],
    ['a password reset', request(6, 1, SECRET)],
    ['an authorization code', reply(42, 1, body({ 1: SECRET }))],
    ['an ICE description', request(121, 1, body({ 4: `a=ice-pwd:${SECRET}` }))],
    ['an ICE credential', reply(123, 1, body({ 1: proto({ 5: SECRET }) }))],
    ['a token in an unknown command', packet(1, 43, 1, 0, body({ 1: `eyJhbGciOi${SECRET}` }))],
  ])('no output shows the secret in %s', async (_, message) => {
    const asData = { decodeAs: [{ transport: 'tcp', firstPort: 31313, lastPort: 31313, protocol: 'data' }] };
    const outputs = [await shownText(talk(message)), await shownText(talk(message), asData)];
    expect(outputs).toEqual([expect.stringContaining('"shadnet":{'), expect.stringContaining('"data":{')]);
    expect(outputs.join('').replaceAll(' ', '')).not.toMatch(/hunt|ter2|68756e74|74657232/);
  });

  test('a room password is a secret: masked, and given a stand-in by scrub rather than blanked', async () => {
    const wire = talk(request(101, 1, body({ 27: 'Zq4vJx9K' })));
    const passwordIn = async (capture, options) =>
      (await layersOf(capture, 'shadnet', options)).at(-1).body.room_password;
    expect(await passwordIn(wire)).toBe('<redacted>');
    const standIn = await passwordIn((await scrubbed(wire)).bytes, { showSecrets: true });
    expect(Buffer.from(standIn, 'hex').toString()).toBe('xxxxxxx1');
  });

  test('--show-secrets shows them', () => {
    expect(playshark(talk(login), '-V', '--show-secrets').stdout).toContain(`password: "${SECRET}"`);
  });
});

describe('peer traffic', () => {
  const STUN = `${SERVER}:31314`;

  test('peers are found from room members, and named', async () => {
    const wire = new Wire();
    fillRoom(wire, [EVE, FINN]);
    wire
      .udp(EVE.udp, FINN.udp, u16be(7), u16be(8), 'game')
      .udp('192.0.2.99:1234', '192.0.2.98:1234', u16be(7), u16be(8), 'other');
    expect((await recordsOf(wire)).at(-1).info).toBe('Eve:7 → Finn:8 4 bytes: 67616d65');
  });

  test('a CHECK_ACK gives the round trip from the latest CHECK', async () => {
    const wire = new Wire();
    for (const _ of [1, 2]) wire.udp(EVE.udp, FINN.udp, SIGNALING, matching2(3, EVE, FINN, 99)).wait(0.049);
    wire.udp(FINN.udp, EVE.udp, SIGNALING, matching2(4, FINN, EVE, 99));
    expect((await layersOf(wire, 'shadsig')).at(-1)).toMatchObject({ type: 'CHECK_ACK', request_frame: 2, rtt: 0.05 });
  });

  test('the proposed six-byte header is not read as the four-byte one', async () => {
    const wire = new Wire()
      .udp(EVE.udp, STUN, SIGNALING, u16be(1), stunPing('Eve'))
      .udp(STUN, EVE.udp, SIGNALING, u16be(1), stunReply(EVE.udp));
    wire.udp(EVE.udp, FINN.udp, u16be(8), u16be(7), u16be(1), 'game');
    expect(await recordsOf(wire)).toMatchObject([
      { shadstun: { online_id: 'Eve' } },
      { shadstun: { mapped_port: 3658 } },
      { shadp2p: { framing: 'vport6', src_vport: 7, dst_vport: 8, data: '67616d65' } },
    ]);
  });

  test("Bloodborne's records show only where they account for every byte", async () => {
    const records = hex('01 0007 0005 0004 33 ff aa   02 0001 bb');
    const wire = new Wire().udp(EVE.udp, STUN, SIGNALING, stunPing('Eve'));
    for (const [vport, payload] of [
      [30, records],
      [30, cat(records, 0)],
      [31, records],
    ])
      wire.udp(EVE.udp, FINN.udp, u16be(vport), u16be(vport), payload);
    const [, whole, ...others] = await layersOf(wire, 'shadp2p');
    expect(whole).toMatchObject({
      data: records.toString('hex'),
      bloodborne: {
        records: [
          { seq: 5, ack: 4, data: 'aa' },
          { stream: 2, data: 'bb' },
        ],
      },
    });
    expect(whole.bloodborne.evidence).toContain('not yet seen on the wire');
    expect(others.map(({ bloodborne }) => bloodborne)).toEqual([undefined, undefined]);
  });

  test('a Source engine query is not shadPS4', async () => {
    const { records } = await dissect(new Wire().udp(EVE.udp, STUN, SIGNALING, 'TSource Engine Query\0'));
    expect(records).toEqual([]);
  });
});
