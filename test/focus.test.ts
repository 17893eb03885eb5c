import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { diagnose, readRecords, scrub, select, summarize, UsageError } from '../src/index.js';
import { ANN, BOB, gather, joinGroup, leader, login, SERVER } from './support/psp.js';
import { fixture, fixturePath, playshark, scratch } from './support/run.js';
import { Wire } from './support/wire.js';

const AT_SERVER = 'recordings/ppsspp/relay-server';
const [ALICE_AT, BOB_AT, CAROL_AT] = ['192.168.77.11', '192.168.77.12', '192.168.77.13'];
const file = scratch();

async function recordsOf(capture, options) {
  const records = [];
  for await (const record of readRecords(capture, options)) records.push(record);
  return records;
}

async function written(task, capture, options) {
  const chunks = [];
  await task(capture, { write: (bytes) => chunks.push(Buffer.from(bytes)) }, options);
  return Buffer.concat(chunks);
}

const sendersIn = async (capture, options) =>
  [...new Set((await recordsOf(capture, options)).map(({ ip }) => ip.src))].sort();
const loginsIn = async (capture, options) =>
  (await recordsOf(capture, options)).flatMap(({ adhocctl }) => (adhocctl?.type === 'LOGIN' ? adhocctl.mac : []));

/** Each player joins a group of their own. */
function apart(...players) {
  const wire = new Wire();
  for (const [at, player] of players.entries()) {
    const { client, server } = wire.connect(`${player.ip}:${40_000 + at}`, `${SERVER}:27312`);
    client.send(login(player, player.game)).send(joinGroup(player.group ?? 'ROOM'));
    server.send(leader(player));
  }
  return wire.pcap();
}

describe('one player', () => {
  test('their messages keep their frame numbers and times', async () => {
    const place = ({ frame }) => frame;
    const own = (await recordsOf(fixture(AT_SERVER))).filter(({ ip }) => [ip.src, ip.dst].includes(BOB_AT));
    expect((await recordsOf(fixture(AT_SERVER), { player: 'Bob' })).map(place)).toEqual(own.map(place));
  });

  test.each([
    ['select', select],
    ['scrub', scrub],
  ])("%s writes nobody else's connections, and the copy still diagnoses", async (_, task) => {
    const copy = await written(task, fixture('recordings/psp/fault-ptp-no-listener'), { player: 'ゆきんこ★' });
    expect(await loginsIn(copy)).toHaveLength(1);
    expect((await diagnose(copy)).findings[0].id).toBe('relay.ptp_no_listener');
  });

  test('from a pipe, -w holds no packet of another address', async () => {
    expect(playshark(fixture(AT_SERVER), '--player', 'bob', '-w', file('bob.pcapng')).status).toBe(0);
    const copy = readFileSync(file('bob.pcapng'));
    expect(await sendersIn(copy)).toEqual(['192.168.77.10', BOB_AT]);
    expect((await diagnose(copy)).outcome).toBe('played');
  });

  test('annotate, which copies blocks, holds none either', async () => {
    expect(playshark('annotate', fixturePath(AT_SERVER), '--player', 'Bob', '-w', file('trees.pcapng')).status).toBe(0);
    expect(await sendersIn(readFileSync(file('trees.pcapng')))).toEqual(['192.168.77.10', BOB_AT]);
  });

  test("a player who runs the server does not bring the others' logins", async () => {
    const capture = fixture('recordings/ppsspp/p2p-host');
    const records = await recordsOf(capture, { player: 'Alice' });
    expect(records.filter(({ adhocctl, ip }) => adhocctl && ip.src !== ip.dst)).toEqual([]);
    expect(await sendersIn(capture, { player: 'Alice' })).toEqual(expect.arrayContaining([ALICE_AT, BOB_AT, CAROL_AT]));
  });

  test("a housemate's connections stay out", async () => {
    expect(await loginsIn(apart(ANN, { ...BOB, ip: ANN.ip }), { player: 'Bob' })).toEqual([BOB.mac]);
  });

  test('one whose login was refused can be chosen', async () => {
    const { findings } = await diagnose(fixture('captures/shadnet-fault-wrong-password'), { player: 'Eileen_Crow' });
    expect(findings.map(({ id }) => id)).toEqual(
      expect.arrayContaining(['shadnet.login_failed', 'capture.chosen_players']),
    );
  });

  test("in shadNet, the others' passwords stay out", async () => {
    const copy = await written(select, fixture('captures/shadnet-coop-three-players'), { player: 'Djura-Kegs' });
    const logins = await recordsOf(copy, { filter: 'shadnet.type == LOGIN' });
    expect(new Set(logins.map(({ tcp }) => tcp.stream)).size).toBe(1);
  });

  test('of two files, the choice is made after they are joined', () => {
    const files = ['server', 'guest'].map((side) => fixturePath(`cases/sides/relay-laggard-${side}`));
    const { stdout } = playshark('diagnose', ...files, '--player', 'Carol', '-T', 'json');
    expect(JSON.parse(stdout).outcome).toBe('played');
  });
});

describe('one session', () => {
  test('only its members are read', async () => {
    const capture = apart({ ...ANN, group: 'RED' }, { ...BOB, group: 'BLUE' });
    expect(await loginsIn(capture, { session: 'BLUE' })).toEqual([BOB.mac]);
    await expect(summarize(capture, { session: 'BLUE', player: 'Ann' })).rejects.toThrow('no player "Ann" in "BLUE"');
  });

  test('a room goes by its number too', async () => {
    const { players } = await summarize(fixture('captures/shadnet-fault-room-full'), { session: '1' });
    expect(players.map(({ name }) => name)).toEqual(['Eileen_Crow', 'Djura-Kegs']);
  });

  test('namesakes in two games are told apart', async () => {
    const capture = apart(ANN, { ...BOB, game: 'ULUS10002' });
    await expect(summarize(capture, { session: 'ROOM' })).rejects.toThrow('"ROOM (ULUS10001)" and "ROOM (ULUS10002)"');
    expect(await loginsIn(capture, { session: 'ROOM (ULUS10002)' })).toEqual([BOB.mac]);
  });
});

describe('a name that does not fit', () => {
  test('an unknown one lists the near ones, and nothing is written', () => {
    const { status, stdout, stderr } = playshark('scrub', fixturePath(AT_SERVER), '--player', 'Karol', '-w', '-');
    expect([status, stdout]).toEqual([1, '']);
    expect(stderr).toContain('did you mean "Carol"?');
  });

  test('namesakes are listed, and each can be chosen by label or address', async () => {
    const capture = apart(ANN, { ...BOB, name: 'Ann' });
    await expect(summarize(capture, { player: 'Ann' })).rejects.toThrow(`"Ann (${ANN.ip})" and "Ann (${BOB.ip})"`);
    for (const player of [`Ann (${BOB.ip})`, BOB.ip]) expect(await loginsIn(capture, { player })).toEqual([BOB.mac]);
  });

  test('one whom the capture only tells of is refused', async () => {
    const wire = new Wire();
    gather(wire, [ANN, BOB], { inView: [ANN] });
    const refusal = await summarize(wire.pcap(), { player: 'Bob' }).catch((error) => error);
    expect(refusal).toBeInstanceOf(UsageError);
    expect(refusal.message).toContain('no connection that is known to belong to Bob');
  });
});
