import { describe, expect, test } from 'vitest';
import { ANN, aemu, BOB, chat } from './support/psp.js';
import { ACCEPT, BYE, CANCEL, CAT, death, JOIN, Session } from './support/psp-play.js';
import { analyse } from './support/run.js';
import { cat, zeros } from './support/wire.js';

async function read(capture) {
  const { diagnosis, faults, summary } = await analyse(capture);
  const timeline = summary.timeline.map(({ text }) => text).join('\n');
  return { ...diagnosis, faults, ids: faults.map(({ id }) => id), timeline };
}

const trio = (at) => new Session([ANN, BOB, CAT], { inView: [at] }).play();
const WITHOUT_BOB = { senders: [ANN, CAT] };

/** A client's ping that nothing acknowledges, sent again and again while `senders` play. */
function pingInVain(session, player, senders) {
  const { client } = session.connections.get(player);
  session.connections.clear();
  for (let count = 0; count < 5; count++) client.sendAt(client.seq - client.start, [0]) && session.run(2, { senders });
  return session;
}

describe('a CANCEL or a BYE from the host', () => {
  test('is a kick, and the host stays', async () => {
    const { timeline } = await read('recordings/ppsspp/kick');
    expect(timeline).toContain('Alice removes Bob from the lobby');
    expect(timeline).not.toMatch(/Alice (leaves|closes) the lobby/);
  });

  test('is a kick even if the capture lacks the ACCEPT', async () => {
    const session = new Session().idle(1).send(BOB, ANN, JOIN).idle(3);
    const { findings } = await read(session.send(ANN, BOB, CANCEL).send(ANN, BOB, BYE).idle(6));
    expect(findings.map(({ id }) => id)).toEqual(['matching.player_removed']);
  });

  test('closes the lobby if the host then stops', async () => {
    const session = new Session().play().send(ANN, BOB, BYE);
    const { timeline, ids } = await read(session.idle(3, { senders: [BOB] }));
    expect([timeline, ids]).toEqual([expect.stringContaining('Ann closes the lobby'), []]);
  });

  test('ends nothing if the game goes on without a lobby', async () => {
    const session = new Session().play().send(ANN, BOB, BYE).run(8, { lobby: false });
    expect(await read(session)).toMatchObject({ outcome: 'played', ids: [] });
    session.server(BOB, ({ client }) => client.close()).run(3, { lobby: false, senders: [ANN] });
    expect(await read(session)).toMatchObject({ outcome: 'failed', ids: ['adhocctl.player_vanished'] });
  });

  test('drops a guest whose packets no longer arrive, if the host goes on', async () => {
    const { faults } = await read(new Session([ANN, BOB], { inView: [BOB] }).play().send(ANN, BOB, BYE).run(4));
    expect(faults).toMatchObject([{ id: 'pdp.contact_lost', message: expect.stringMatching(/Bob was still sending/) }]);
  });
});

describe('another guest sees', () => {
  test('a kick as no fault', async () => {
    const { ids, timeline } = await read(trio(CAT).send(ANN, CAT, death(BOB)).run(12, WITHOUT_BOB));
    expect([ids, timeline]).toEqual([[], expect.stringContaining('Ann reports that Bob is out of the lobby')]);
  });

  test('an orderly leave as no fault', async () => {
    const { ids, timeline } = await read(trio(CAT).send(BOB, CAT, BYE).gone(BOB).run(12, WITHOUT_BOB));
    expect([ids, timeline]).toEqual([[], expect.stringContaining('Bob leaves the lobby\nBob leaves the group')]);
  });

  test('a crash by the DEATH that follows it', async () => {
    const session = trio(CAT).gone(BOB);
    session.players = [ANN, CAT];
    const { faults, headline } = await read(session.run(5).send(ANN, CAT, death(BOB)).run(2));
    expect(faults).toMatchObject([{ id: 'adhocctl.player_vanished', certainty: 'suggested', players: ['Bob'] }]);
    expect(headline).toMatch(/^Bob dropped out, while (Ann and Cat|Cat and Ann) played on/);
  });
});

describe('silence', () => {
  test('of everyone at once lies with the machine that recorded it', async () => {
    const { faults } = await read(pingInVain(trio(CAT), CAT, [CAT]));
    expect(faults).toMatchObject([{ id: 'adhocctl.server_lost', who_must_act: ['Cat'] }]);
  });

  test('of a player who stays online is not blamed on their network, nor on a port', async () => {
    const session = new Session().play();
    for (let count = 0; count < 6; count++)
      session.run(2, { senders: [ANN] }).server(BOB, ({ client }) => client.send(0));
    const { faults } = await read(session);
    expect(faults).toMatchObject([{ id: 'pdp.contact_lost', message: expect.stringMatching(/Bob was still online/) }]);
    expect(faults[0].advice).not.toMatch(/forward|Wi-Fi/);
  });

  test('that a lobby times out is a fault even if the player joins again', async () => {
    const session = new Session().play().run(5, { senders: [ANN] });
    session.send(ANN, BOB, BYE).run(2).send(BOB, ANN, JOIN).send(ANN, BOB, ACCEPT).run(3);
    const { faults } = await read(session);
    expect(faults).toMatchObject([{ id: 'pdp.contact_lost', message: expect.stringMatching(/Bob came back after/) }]);
  });

  test("that follows the server's shutdown notice is no fault", async () => {
    const notice = [chat('PROMETHEUS HUB IS SHUTTING DOWN!'), zeros(128)];
    const session = new Session([ANN, BOB], { inView: [ANN] }).play();
    session.server(ANN, ({ server }) => server.send(notice).close()).connections.clear();
    const { findings } = await read(session.run(12, { senders: [ANN] }));
    expect(findings).toMatchObject([{ id: 'adhocctl.server_shutdown', severity: 'note' }]);
  });
});

describe('a JOIN with no answer', () => {
  test("is cleared by a member's packet", async () => {
    const session = new Session().idle(1).send(BOB, ANN, JOIN).idle(3);
    expect((await read(session.send(ANN, BOB, aemu(5, 'quest')).idle(1))).ids).toEqual([]);
  });

  test('is not blamed on a port that another guest has reached', async () => {
    const session = new Session([ANN, BOB, CAT]).idle(1).send(CAT, ANN, JOIN).send(ANN, CAT, ACCEPT);
    const { faults } = await read(session.send(BOB, ANN, JOIN).idle(4));
    expect(faults).toMatchObject([{ id: 'matching.join_unanswered', players: ['Bob', 'Ann'] }]);
    expect(faults[0].advice).not.toMatch(/forward|firewall/);
  });
});

test('a server that drops everyone is one fault', async () => {
  const session = new Session([ANN, BOB, CAT]).play();
  for (const player of [ANN, BOB, CAT]) session.server(player, ({ server }) => server.close());
  const { faults } = await read(session.wait(1));
  expect(faults).toMatchObject([{ id: 'adhocctl.dropped_by_server', count: 3, players: ['Ann', 'Bob', 'Cat'] }]);
});

test('a shutdown notice behind a hole in the capture still counts', async () => {
  const session = new Session([ANN, BOB], { inView: [BOB] }).play();
  const notice = [chat('ADHOC SERVER HUB IS SHUTTING DOWN!'), zeros(128)];
  session.server(BOB, ({ server }) => server.lose(zeros(193)).send(notice).close()).connections.clear();
  expect((await read(session.run(12, { senders: [BOB] }))).ids).toEqual([]);
});

test('a machine that reports the port as closed has not lost its network', async () => {
  const session = new Session([ANN, BOB], { inView: [ANN] }).play().run(5, { senders: [ANN] });
  const quoted = session.send(ANN, BOB, BYE).wire.packets.at(-1).bytes.subarray(14);
  session.wire.ip(BOB.ip, ANN.ip, 1, cat(3, 3, zeros(6), quoted));
  const { faults } = await read(session);
  expect(faults).toMatchObject([{ id: 'pdp.contact_lost', message: expect.stringMatching(/port as closed/) }]);
  expect(faults[0].advice).not.toMatch(/Wi-Fi/);
});
