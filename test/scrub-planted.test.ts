import { describe, expect, test } from 'vitest';
import * as bb from './support/bbsc.js';
import * as dp from './support/directplay.js';
import * as enet from './support/enet.js';
import { damage, NAME_CORE, plantedWire, SECRET_CORE, SECRET_NUMBER, spellings } from './support/planted.js';
import * as psp from './support/psp.js';
import { dissect, scrubbed } from './support/run.js';
import * as shad from './support/shadnet.js';
import { cat, fixed, randomSource, u16, u32, Wire, zeros } from './support/wire.js';

const SEEDS = Number(process.env.PLAYSHARK_SEEDS ?? 20);
const CORES = [SECRET_CORE, NAME_CORE];
const MARKERS = [
  ...CORES.flatMap(spellings),
  ...CORES.map((core) => Buffer.from(core, 'utf16le')),
  ...CORES.map((core) => Buffer.from(core, 'utf16le').toString('hex')),
  String(SECRET_NUMBER),
  shad.varint(SECRET_NUMBER),
];

const marker = (random) => () => `${NAME_CORE}${NAME_CORE}${random.below(1000)}`;

function plantedPsp(random) {
  const mark = marker(random);
  const stale = () => `${mark()}\0${mark()}`;
  const wire = new Wire();
  const [ann, bob] = [psp.ANN, psp.BOB].map((player) => ({ ...player, name: stale() }));
  const { client, server } = psp.gather(wire, [ann, bob]).get(ann);
  client.send(psp.chat(stale())).send(psp.joinGroup(`A\0${NAME_CORE}`));
  server.send(psp.chat(stale()), fixed(stale(), 128));
  const lobby = [psp.aemu(1, mark()), psp.aemu(2, mark()), psp.aemu(5, mark()), psp.sony(1, zeros(8), mark(), mark())];
  for (const payload of [...lobby, mark(), dp.wide(mark())]) wire.udp(`${ann.ip}:10001`, `${bob.ip}:10001`, payload);
  wire.udp(`${ann.ip}:10002`, `${bob.ip}:10003`, psp.aemu(1, mark()));
  wire.connect(`${ann.ip}:50000`, `${bob.ip}:2121`).client.send(`PASS ${mark()}\r\n`);
  const relayed = psp.relaySocket(wire, ann, 10001, 0, fixed(mark(), 10));
  for (const payload of [mark(), ...lobby]) relayed.client.send(psp.datagram(bob.mac, 10001, payload));
  psp.relaySocket(wire, ann, 10004, 2, psp.socket(bob.mac, 10004)).client.send(psp.chunk(mark()), psp.chunk(mark()));
  const carried = () => psp.datagram(bob.mac, 10001, mark(), mark());
  const commands = [
    enet.reliable(1, psp.open(0, ann.mac, 10001)),
    enet.reliable(2, carried()),
    ...enet.fragments(3, carried()),
    enet.unsequenced(1, carried()),
    enet.reliable(9, cat(mark())),
  ];
  for (const payload of [enet.connect(), ...commands.map((command) => enet.datagram(command))])
    wire.udp(`${ann.ip}:50001`, `${psp.SERVER}:27313`, payload);
  const pages = [
    `<prometheus usercount="1"><game name="G"><group name="R"><user a="${mark()}">${mark()}</user></group></game><!-- ${mark()} --></prometheus>`,
    { games: [{ groups: [{ users: [{ name: mark(), pdp_ports: [], [mark()]: true }] }], note: mark() }] },
  ];
  for (const [index, page] of pages.entries()) {
    const get = `GET /${['status.xml', 'data.json'][index]} HTTP/1.1\r\nHost: ${mark()}.example\r\n\r\n`;
    shad.exchange(wire, ann, get, shad.response(page), 8080);
  }
  return wire.udp(`${ann.ip}:5353`, '192.0.2.53:5353', mark());
}

function plantedDirectPlay(random) {
  const mark = marker(random);
  const stale = () => `${mark()}\0${mark()}`;
  const wire = new Wire();
  const { host, guest } = dp.join(wire, { name: dp.narrow(stale()), playerName: dp.narrow(stale()) });
  guest.say(1, [u32(dp.IDS.guest), fixed(stale(), 32), u32(1), u32(20)]);
  guest.say(6, [u32(2), fixed(stale(), 65), mark()]);
  host.say(29, fixed(mark(), 16));
  host.say(89, [u32(0), fixed(mark(), 200)]);
  host.say(92, mark());
  const chat = () => dp.bare(45, [1, 2, 0, 24].map(u32), dp.wide(mark()));
  const others = [
    dp.system(2, dp.OTHER_GUID, u32(32 + 13), u32(1), fixed(mark(), 13), dp.wide(mark()), mark()),
    dp.system(1, dp.description({ guid: dp.OTHER_GUID }).fill(mark(), 8, 24), u32(92), dp.wide(mark())),
    dp.playerList({ guid: dp.OTHER_GUID }, dp.wide(mark()), [], dp.wide(mark())),
    dp.withPlayer(8, { id: 9, name: dp.wide(mark()), data: cat(mark()) }),
    dp.system(28, u32(1), u32(12), u32(20), fixed(mark(), 12)),
    dp.system(37, u32(1), u32(2), u32(20), chat()),
    dp.system(54, u32(1), u32(2), mark()),
    dp.system(99, mark()),
    dp.envelope(chat()),
    dp.envelope(u32(9), u32(0), mark()),
  ];
  const { client } = wire.connect('192.0.2.31:1050', '192.0.2.32:2300');
  for (const message of others) {
    client.send(message);
    wire.udp('192.0.2.31:2350', '192.0.2.32:2350', message);
  }
  return wire;
}

function plantedShadnet(random) {
  const mark = marker(random);
  const { wire } = plantedWire(random);
  const [eve, finn] = [shad.EVE, shad.FINN].map((player) => ({ ...player, name: mark() }));
  shad.fillRoom(wire, [eve, finn]);
  wire.udp(eve.udp, `${shad.SERVER}:31314`, shad.SIGNALING, shad.stunPing(eve.name));
  for (const payload of [shad.matching2(1, eve, finn), cat('SHAD', 0x77, mark())])
    wire.udp(eve.udp, finn.udp, shad.SIGNALING, payload, mark());
  wire.udp(eve.udp, finn.udp, u16(30).reverse(), u16(30).reverse(), mark());
  const bodies = [[0x77], [0x28, 1], [0x30], [0x30, bb.PLACEMENT], [0x31, '7|'], [0x31], [0x27, u32(1)]];
  const packets = [...bodies.map((start) => bb.mod(...start, mark())), cat(bb.worldFlags(0, 0), mark()), cat(mark())];
  const channel = wire.connect(`${eve.ip}:51000`, bb.CHANNEL);
  channel.server.send(bb.peerCount(1));
  bb.notRegistered(bb.register(wire, eve), eve, finn).udp(eve.udp, bb.RELAY, bb.relay(9, mark()));
  for (const packet of packets) {
    channel.client.send(shad.sized(bb.enveloped(packet)));
    bb.send(wire, eve, finn, bb.vports(3173), bb.enveloped(packet));
    bb.deliver(wire, finn, eve, bb.vports(30), packet);
  }
  return shad.exchange(wire, eve, shad.post('/v1/sessions', { [mark()]: { [mark()]: null } }));
}

const [IP_PROTOCOL_AT, UDP, UDP_PAYLOAD_AT, PCAP_HEADER] = [23, 17, 42, 24];

/** TCP is split and resent; datagrams are dropped, repeated and cut short. */
function damageAll(random, { packets }) {
  const isDatagram = ({ bytes }) => bytes[IP_PROTOCOL_AT] === UDP;
  const datagrams = packets.filter(isDatagram).flatMap((packet) =>
    Array.from({ length: [0, 2, 1, 1, 1, 1][random.below(6)] }, () =>
      Object.assign(new Wire(), { packets: [{ ...packet, time: packet.time + 5 }] })
        .pcap(random.below(3) === 0 ? UDP_PAYLOAD_AT + random.below(packet.bytes.length) : undefined)
        .subarray(PCAP_HEADER),
    ),
  );
  return cat(damage(random, { packets: packets.filter((packet) => !isDatagram(packet)) }), datagrams);
}

/** In the file, in its records with secrets shown, and in each message once it is joined and unpacked. */
async function markersIn(capture) {
  const { messages, records } = await dissect(capture, { showSecrets: true, trace: true });
  const sources = new Set(messages.flatMap(({ layers }) => layers.flatMap(({ spans }) => spans.map((s) => s.source))));
  const all = Buffer.concat([capture, cat(JSON.stringify(records)), ...[...sources].map(({ bytes }) => bytes)]);
  return MARKERS.filter((each) => all.includes(each)).map((each) => {
    const at = all.indexOf(each);
    return all.toString('latin1', Math.max(0, at - 60), at + 40);
  });
}

describe.each([
  ['PSP', plantedPsp, ['adhocctl', 'adhocstatus', 'enet', 'matching', 'pdp', 'ptp', 'relay']],
  ['DirectPlay', plantedDirectPlay, ['dplay', 'lotr2']],
  [
    'shadNet',
    plantedShadnet,
    ['bbsc', 'bbscmod', 'bbscrelay', 'http', 'shadnet', 'shadp2p', 'shadsig', 'shadstun', 'summon'],
  ],
])('no marker planted in %s traffic is in a scrubbed copy', (_, plant, protocols) => {
  test('of a whole capture, which still has its messages', async () => {
    const capture = plant(randomSource(0)).pcap();
    expect(await markersIn(capture)).not.toEqual([]);
    const { bytes, differences } = await scrubbed(capture);
    expect([await markersIn(bytes), differences]).toEqual([[], []]);
    const { records } = await dissect(bytes);
    expect(records.map(({ protocol }) => protocol)).toEqual(expect.arrayContaining(protocols));
  });

  test('of captures with packets cut, split, resent and dropped', { timeout: 2000 * SEEDS }, async () => {
    for (let seed = 1; seed <= SEEDS; seed++) {
      const random = randomSource(seed);
      const { bytes } = await scrubbed(damageAll(random, plant(random)));
      expect({ seed, found: await markersIn(bytes) }).toEqual({ seed, found: [] });
    }
  });
});
