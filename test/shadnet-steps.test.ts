import { describe, expect, test } from 'vitest';
import { analyse } from './support/run.js';
import {
  advertisement,
  body,
  connect,
  EVE,
  exchange,
  FINN,
  fillRoom,
  logIn,
  matching2,
  post,
  refusal,
  request,
  response,
  SERVER,
  SIGNALING,
} from './support/shadnet.js';
import {
  ACCEPT,
  ADA,
  BEN,
  greetedOnly,
  HostView,
  idle,
  OFFER,
  playerAt,
  playing,
  stun,
} from './support/shadnet-sessions.js';
import { ACK, RST, SYN, u16be, Wire } from './support/wire.js';

const HOST_ONLY = { senders: ['send'] };
const statesOf = ({ steps }, id) => steps.filter(({ step }) => step === id).map(({ state }) => state);
const namesIn = async (wire) => (await analyse(wire)).summary.players.map(({ name }) => name).sort();

describe('people', () => {
  const search = ({ user }) => post('/summon_messenger/get', { SessionId: `session-of-${user}-0000`, UserId: user });
  const nothing = response({ ResKind: 0, SummonDataList: [] });

  test('an account, a STUN client and a host at the broker are one', async () => {
    const { wire } = logIn(new Wire(), ADA);
    exchange(stun(wire, ADA), ADA, search({ user: 9001 }), nothing);
    expect(await namesIn(wire)).toEqual(['Ada']);
  });

  test('two behind one router stay two, at the broker too', async () => {
    const [wire, finn] = [new Wire(), { ...FINN, ip: EVE.ip }];
    for (const player of [EVE, finn]) logIn(wire, player);
    exchange(wire, finn, post('/summon_messenger/create', advertisement(finn)));
    exchange(wire, EVE, search(EVE), nothing);
    expect(await namesIn(wire)).toEqual(['Eve', 'Finn']);
  });

  test('a reconnection from a new address is the same person', async () => {
    const { wire, client } = logIn(new Wire(), EVE);
    client.close();
    logIn(wire, { ...EVE, ip: '203.0.113.9' });
    expect((await analyse(wire)).summary.players).toMatchObject([{ name: 'Eve', address: '203.0.113.9' }]);
  });

  test('one name on two servers is two people', async () => {
    const wire = stun(new Wire(), ADA);
    stun(wire, { ...BEN, name: 'Ada' }, { server: '198.51.100.11' });
    expect(await namesIn(wire)).toEqual(['Ada (192.168.1.20)', 'Ada (192.168.7.7)']);
  });

  test.each([
    ['Eve', 'unknown'],
    ['Finn', 'failed'],
  ])('after "eve" is refused, a login as %s from that address leaves the outcome %s', async (name, outcome) => {
    const { wire, client, server } = connect();
    client.send(request(0, 1, body({ 1: 'eve', 2: 'correct-horse' })));
    server.send(refusal(0, 1, 8));
    logIn(wire, { ...EVE, name });
    logIn(wire, { ...FINN, name: 'Gus' });
    expect((await analyse(wire)).diagnosis.outcome).toBe(outcome);
  });
});

describe('before play', () => {
  test('the reachability check alone is no fault', async () => {
    const { diagnosis, faults } = await analyse(idle(greetedOnly(1), 30));
    expect([diagnosis.outcome, faults]).toEqual(['unknown', []]);
  });

  test('a broker that refuses connections stops the summon', async () => {
    const { wire } = logIn(new Wire(), ADA);
    for (const client of [1, 2, 3].map((port) => `${ADA.ip}:5200${port}`))
      wire
        .wait(5)
        .segment(client, `${SERVER}:31315`, 1, 0, SYN)
        .segment(`${SERVER}:31315`, client, 0, 2, RST | ACK);
    expect((await analyse(wire)).faults).toMatchObject([
      { id: 'tcp.connection_refused', players: ['Ada'], step: 'summon' },
    ]);
  });

  test('a capture at the server cannot see the handshake, and says where to capture', async () => {
    const wire = new Wire();
    fillRoom(wire, [EVE, FINN]);
    const { diagnosis } = await analyse(idle(wire, 60));
    expect(diagnosis).toMatchObject({
      outcome: 'unknown',
      findings: [],
      headline: expect.stringMatching(/does not pass the server/),
    });
  });

  test('a room without signaling needs no handshake', async () => {
    expect((await analyse(new HostView(ADA, BEN, { signaling: 0 }).play(20, { senders: [] }))).faults).toEqual([]);
  });

  test("a summon's negotiation is not play", async () => {
    const wire = stun(new Wire(), ADA);
    for (let count = 0; count < 20; count++)
      wire
        .wait(0.2)
        .udp(ADA.local, BEN.udp, u16be(40), u16be(40), 'ask', count)
        .udp(BEN.udp, ADA.local, u16be(40), u16be(40), 'yes', count);
    expect((await analyse(wire)).diagnosis.outcome).toBe('unknown');
  });

  test('offers that reach the machine unanswered blame its firewall, not its router', async () => {
    const [fault] = (await analyse(new HostView().offer(10, { isMutual: true }))).faults;
    expect(fault).toMatchObject({
      who_must_act: ['Ada'],
      advice: expect.stringMatching(/firewall.*router there needs no change/),
    });
  });

  test('answers that never get back blame the other side', async () => {
    const view = new HostView();
    for (let count = 0; count < 20; count++) {
      view.receive(SIGNALING, matching2(OFFER, BEN, ADA)).send(SIGNALING, matching2(ACCEPT, ADA, BEN));
      view.wire.wait(0.35);
    }
    expect((await analyse(view)).faults).toMatchObject([
      { who_must_act: ['Ben'], advice: expect.stringMatching(/3659 for Ben/) },
    ]);
  });

  test("a container that hides everyone's address is the operator's to change", async () => {
    const hidden = ({ name, member, local }) => playerAt(name, member, local, `172.17.0.1:${40_000 + member}`);
    const { faults } = await analyse(new HostView(hidden(ADA), hidden(BEN)).offer(10));
    expect(faults).toMatchObject([{ id: 'shadsig.private_address', advice: expect.stringMatching(/--network host/) }]);
  });

  test('a handshake that completes late is no fault', async () => {
    const { diagnosis, faults } = await analyse(new HostView().offer(8).shakeHands().play(6));
    expect([diagnosis.outcome, faults]).toEqual(['played', []]);
  });
});

describe('during play', () => {
  test.each([1, 2])('a guest who goes with cause %i has played', async (cause) => {
    const { diagnosis, faults } = await analyse(playing().guestLeaves(cause).play(20, { senders: [] }));
    expect([diagnosis.headline, statesOf(diagnosis, 'keep_playing'), faults]).toEqual([
      cause === 2 ? 'Ada and Ben played, though Ada removed Ben from the room.' : 'Ada and Ben played.',
      ['worked'],
      [],
    ]);
  });

  test.each([
    ['vanishes', (view) => view.play(20, HOST_ONLY), /Ben fell silent/, undefined],
    ['is timed out by the server', (view) => view.play(75, HOST_ONLY).guestLeaves(), /Ben fell silent/, undefined],
    [
      'goes with the server',
      (view) => view.play(20, { ...HOST_ONLY, isStunAnswered: false }),
      /connection of Ada/,
      ['Ada'],
    ],
    ['is left without answers', (view) => view.play(20, { senders: ['receive'] }), /emulator of Ada stopped/, ['Ada']],
  ])('a peer who %s is one fault', async (_, goOn, headline, mustAct) => {
    const { diagnosis, faults } = await analyse(goOn(playing()));
    expect(diagnosis).toMatchObject({ outcome: 'failed', headline: expect.stringMatching(headline) });
    expect(faults.map(({ id, step, who_must_act }) => [id, step, who_must_act])).toEqual([
      ['shadp2p.peer_silent', 'keep_playing', mustAct],
    ]);
  });

  test('STUN that stops does not undo play', async () => {
    const { diagnosis, faults } = await analyse(playing().play(30, { isStunAnswered: false }));
    expect([diagnosis.outcome, faults.map(({ id }) => id)]).toEqual(['played', ['shadstun.stopped']]);
  });

  test('a server that stops acknowledging drops the player', async () => {
    const view = playing();
    const offset = view.client.seq - view.client.start;
    for (const pause of [0.3, 0.6, 1.2, 2.4, 4.8]) view.client.sendAt(offset, request(12, 3)).wire.wait(pause);
    expect((await analyse(view)).faults[0]).toMatchObject({ id: 'shadnet.dropped_in_room', step: 'keep_playing' });
  });
});
