import { describe, expect, test } from 'vitest';
import { Model } from '../src/analysis/model.js';
import { FAMILIES } from '../src/dissectors/index.js';
import { ANN, aemu, BOB, chat, gather, login, SERVER } from './support/psp.js';
import { analyse, dissect, scrubbed, selected } from './support/run.js';
import { ACK, address, cat, RST, SYN, u16be, Wire, zeros } from './support/wire.js';

const [ALICE_AT, BOB_AT, CAROL_AT] = [11, 12, 13].map((last) => `192.168.77.${last}`);

async function vantageOf(capture) {
  const [model, attempts] = [new Model(FAMILIES), []];
  model.vantage.on('attempt', (attempt) => attempts.push(attempt));
  const { totals, messages } = await dissect(capture, { listener: model });
  model.finish(totals);
  return { vantage: model.vantage, attempts, messages };
}

/** Ann's own traffic: she logs in, and exchanges lobby messages with Bob. */
function atAnn() {
  const wire = new Wire();
  const { client, server } = gather(wire, [ANN, BOB], { inView: [ANN] }).get(ANN);
  wire
    .udp(`${ANN.ip}:10001`, `${BOB.ip}:10001`, aemu(1, 'room'))
    .udp(`${BOB.ip}:10001`, `${ANN.ip}:10001`, aemu(2, 'Bob'));
  return { wire, client, server };
}
const keeping = (wire, keeps) => Object.assign(wire, { packets: wire.packets.filter(({ bytes }) => keeps(bytes)) });

describe('where a capture was made', () => {
  test.each([
    ['recordings/ppsspp/p2p-guest', BOB_AT],
    ['recordings/ppsspp/two-player', ALICE_AT],
    ['recordings/ppsspp/fault-guest-unplugged', CAROL_AT],
    ['cases/sides/lossy-guest', BOB_AT],
    ['cases/sides/lossy-host', ALICE_AT],
    ['recordings/ppsspp/gamemode', undefined],
    ['recordings/ppsspp/fault-mixed', undefined],
  ])('%s: at %s', async (name, place) => {
    const { vantage } = await vantageOf(name);
    expect([ALICE_AT, BOB_AT, CAROL_AT].filter((each) => vantage.isAt(each))).toEqual(place ? [place] : []);
  });

  test("other programs' traffic does not move it", async () => {
    const { wire } = atAnn();
    wire
      .udp('192.0.2.77:5353', '224.0.0.251:5353', 'mdns')
      .connect('192.0.2.77:5000', '192.0.2.78:22')
      .client.send('SSH');
    expect((await vantageOf(wire)).vantage.isAt(ANN.ip)).toBe(true);
  });

  test.each([
    ['recordings/ppsspp/p2p-guest', /made at Bob's machine/],
    ['recordings/ppsspp/fault-guest-unplugged', /made at Carol's machine/],
    ['recordings/ppsspp/relay-server', /made at the server.*Only TCP/],
    ['recordings/ppsspp/fault-tcp-blocked', /not show at which end/],
    ['recordings/ppsspp/one-machine', /loopback/],
    ['cases/sides/nat-guest', /began after/],
    ['cases/diagnosis/summon-one-packet-lost', /missed some packets/],
  ])('the view of %s is the same in a copy', async (name, says) => {
    const viewOf = async (capture) => (await analyse(capture)).diagnosis.view;
    const unnamed = (view) => view.replace(/\w+'s machine|[\d.]{7,}\d/g, '');
    const view = await viewOf(name);
    expect(view).toMatch(says);
    expect(await viewOf((await selected(name)).bytes)).toBe(view);
    expect(unnamed(await viewOf((await scrubbed(name)).bytes))).toBe(unnamed(view));
  });
});

describe('what its silence proves', () => {
  test('at a player, it hears her traffic and not that of others', async () => {
    const { vantage } = await vantageOf(atAnn().wire);
    expect(vantage.couldHear(BOB.ip, ANN.ip, 'tcp', 14000)).toBe(true);
    expect(vantage.couldHear(BOB.ip, SERVER, 'tcp')).toBe(false);
    expect(vantage.couldHear(ANN.ip, '127.0.0.1', 'udp')).toBe(false);
  });

  test('between two machines, it hears no third unless it can be placed', async () => {
    const loggingInFrom = async (ip) => {
      const wire = new Wire();
      wire.connect(`${ip}:40000`, `${SERVER}:27312`).client.send(login(ANN));
      const { vantage } = await vantageOf(wire);
      return [
        vantage.couldHear(SERVER, ip, 'tcp'),
        vantage.couldHear(BOB.ip, ip, 'tcp'),
        vantage.couldHear(BOB.ip, SERVER, 'tcp'),
      ];
    };
    expect(await loggingInFrom(ANN.ip)).toEqual([true, false, false]);
    expect(await loggingInFrom('192.168.1.5')).toEqual([true, true, false]);
  });

  test('what a switch floods is not heard reliably', async () => {
    const { vantage } = await vantageOf('recordings/ppsspp/fault-guest-unplugged');
    expect(vantage.heard(ALICE_AT, BOB_AT, 'udp')).toBeDefined();
    expect([vantage.couldHear(ALICE_AT, BOB_AT, 'udp'), vantage.couldHear(BOB_AT, ALICE_AT, 'udp')]).toEqual([
      false,
      false,
    ]);
  });

  test('one direction hears nothing of the other', async () => {
    const wire = keeping(atAnn().wire, (bytes) => bytes.subarray(26, 30).equals(address(ANN.ip)));
    const { vantage, attempts } = await vantageOf(wire);
    expect([vantage.couldHear(SERVER, ANN.ip, 'tcp'), vantage.couldHear(BOB.ip, ANN.ip, 'udp')]).toEqual([
      false,
      false,
    ]);
    expect(vantage.couldHear(ANN.ip, SERVER, 'tcp')).toBe(true);
    expect(attempts).toMatchObject([{ answer: undefined, wentOn: { number: 2 } }]);
    expect(vantage.dropsPackets).toBe(false);
    expect((await analyse(wire)).diagnosis.view).toMatch(/one direction only/);
  });

  test("a filter on the server's port hides the rest", async () => {
    const { vantage } = await vantageOf(keeping(atAnn().wire, (bytes) => bytes[23] === 6));
    expect(vantage.seesSentBy(ANN.ip, 'tcp', 27312)).toBe(true);
    expect([vantage.seesSentBy(ANN.ip, 'tcp', 14000), vantage.seesSentBy(ANN.ip, 'udp')]).toEqual([false, false]);
  });
});

describe('what it lost itself', () => {
  const talk = async (between) => {
    const { wire, client, server } = atAnn();
    client.send(chat('one')).send(chat('two'));
    between(client, server);
    client.send(chat('four'));
    server.ack();
    const { vantage, messages } = await vantageOf(wire);
    const [one, two, four] = ['one', 'two', 'four'].map((word) => messages.find(({ info }) => info.includes(word)));
    const missed = (from, to) => vantage.missedBetween(one.direction, from.frame, to.frame);
    return [vantage.dropsPackets, missed(one, two), missed(two, four)];
  };

  test('bytes that were acknowledged and never seen', async () => {
    expect(await talk((client) => client.lose(chat('three')))).toEqual([true, false, true]);
  });

  test("a silent sender missed nothing once the other end's ACK says so", async () => {
    const { wire, server } = atAnn();
    server.send(3, zeros(4));
    const { vantage, messages } = await vantageOf(wire);
    expect(vantage.missedBetween(messages[0].direction, messages[0].frame, messages.at(-1).frame)).toBe(false);
  });

  test('not bytes that were recorded just after their ACK', async () => {
    const reordered = (client, server) => {
      const offset = client.seq - client.start;
      client.lose(chat('three'));
      server.ack();
      client.sendAt(offset, chat('three'));
    };
    expect(await talk(reordered)).toEqual([false, false, false]);
  });

  test("a sender's IP ids show that no datagram is missing, but never that one is", async () => {
    const { wire } = atAnn();
    for (let count = 0; count < 12; count++) {
      if (count === 9) wire.id++;
      wire.udp(`${ANN.ip}:10001`, `${BOB.ip}:10001`, aemu(1, 'room'));
    }
    const { vantage, messages } = await vantageOf(wire);
    const sent = messages.slice(-12);
    const missed = (from, to) => vantage.missedBetween(sent[0].direction, sent[from].frame, sent[to].frame);
    expect([missed(0, 8), missed(8, 9), missed(9, 11)]).toEqual([false, undefined, false]);
  });
});

describe('what packets show without a message', () => {
  test('each attempt to connect, once', async () => {
    const [ann, bob] = [(port) => `${ANN.ip}:${port}`, `${BOB.ip}:14000`];
    const wire = new Wire().segment(ann(1), bob, 9, 0, SYN).wait(1).segment(ann(1), bob, 9, 0, SYN);
    wire
      .segment(ann(2), bob, 9, 0, SYN)
      .segment(bob, ann(2), 0, 10, RST | ACK)
      .connect(ann(3), bob);
    const { attempts } = await vantageOf(wire);
    expect(attempts.map(({ direction, syns, answer }) => [direction.srcport, syns.count, answer?.kind])).toEqual([
      [2, 1, 'refused'],
      [3, 1, 'accepted'],
      [1, 2, undefined],
    ]);
  });

  test('resends, until they are acknowledged', async () => {
    const wire = new Wire();
    const { client, server } = wire.connect(`${ANN.ip}:40000`, `${SERVER}:27312`);
    const offset = client.seq - client.start;
    server.ack();
    client.send(login(ANN));
    for (const seconds of [0.2, 0.4]) wire.wait(seconds) && client.sendAt(offset, login(ANN));
    const unacknowledged = async () => {
      const { vantage, messages } = await vantageOf(wire);
      return vantage.unacknowledged(messages[0].direction)?.count;
    };
    expect(await unacknowledged()).toBe(2);
    server.ack();
    expect(await unacknowledged()).toBeUndefined();
  });

  test('ICMP errors, and datagrams that never became whole', async () => {
    const { wire } = atAnn();
    const quoted = wire.packets.at(-2).bytes.subarray(14, 42);
    wire.ip(BOB.ip, ANN.ip, 1, cat(3, 3, zeros(6), quoted));
    wire.ip(BOB.ip, ANN.ip, 17, cat(u16be(13658), u16be(13658), u16be(3008), zeros(18)), { fragment: 0x2000 });
    const { vantage } = await vantageOf(wire);
    expect(vantage.undelivered(ANN.ip, BOB.ip)).toMatchObject([
      { error: { reason: 'port_closed' }, errors: { count: 1 } },
    ]);
    expect([vantage.incomplete(BOB.ip, ANN.ip)?.count, vantage.incomplete(ANN.ip, BOB.ip)]).toEqual([1, undefined]);
  });
});
