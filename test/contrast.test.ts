import { expect, it } from 'vitest';
import { FAMILIES } from '../src/dissectors/index.js';
import { compare } from '../src/index.js';
import { Setup } from '../src/tasks/setup.js';
import { ANN, BOB } from './support/psp.js';
import { Session } from './support/psp-play.js';
import { fixture, fixturePath, playshark } from './support/run.js';

const ppsspp = (name) => `recordings/ppsspp/${name}`;
const LOTR2 = 'captures/lotr2-constructed';
const COOP = 'recordings/shadnet/coop-ps4-framing';
const contrast = (a, b) => compare(fixture(a), fixture(b));
const ofKind = ({ differences }, kind) => differences.filter((each) => each.kind === kind);

it.each([
  [ppsspp('p2p-guest'), ppsspp('fault-tcp-blocked'), 'connect_stream', 'ptp.connect_unanswered'],
  [ppsspp('two-player'), ppsspp('fault-offset'), 'exchange_data', 'pdp.port_offset_mismatch'],
  [COOP, 'captures/shadnet-fault-room-full', 'join_room', 'shadnet.room_full'],
  [LOTR2, 'cases/diagnosis/dplay-firewalled', 'offer', 'dplay.joiner_unreachable'],
])('finds where %s and %s part, in either order', async (good, bad, step, fault) => {
  for (const [behind, result] of [
    ['B', await contrast(good, bad)],
    ['A', await contrast(bad, good)],
  ]) {
    expect(result).toMatchObject({ relation: 'different-sessions', parting: { step, behind } });
    expect(result.differences[0][behind.toLowerCase()].value).toBe('failed');
    expect(result.differences[1].subject).toBe(fault);
  }
});

it.each([
  [ppsspp('p2p-guest'), ppsspp('two-player')],
  [ppsspp('relay-guest'), ppsspp('gamemode')],
  [ppsspp('two-player'), ppsspp('gamemode-midstream')],
  [COOP, 'captures/shadnet-coop-lossy'],
  [LOTR2, 'cases/diagnosis/dplay-one-machine'],
])('shows no parting between the healthy %s and %s', async (a, b) => {
  const result = await contrast(a, b);
  expect([result.parting, ofKind(result, 'step')]).toEqual([null, []]);
});

it('says that two families cannot be aligned', async () => {
  const { headline, steps, differences } = await contrast(COOP, ppsspp('two-player'));
  expect(headline).toBe('A holds shadNet and shadPS4, and B holds PSP ad hoc, so there is nothing to align.');
  expect([steps, differences.map(({ kind }) => kind)]).toEqual([[], ['family']]);
});

it('names the options that differ', async () => {
  const result = await contrast(COOP, 'captures/shadnet-coop-lossy');
  expect(ofKind(result, 'option').map(({ subject }) => subject)).toContain('shadp2p.framing');
});

it('finds other ports, sizes and rhythms, and nothing in other names and addresses', async () => {
  const played = (players, { port = 13658, size = 20, gap = 0.05 } = {}) => {
    const session = new Session(players);
    for (let tick = 0; tick < 40; tick++)
      for (const [from, to] of [players, players.toReversed()])
        session.wait(gap).send(from, to, `${from.name} ${tick}`.padEnd(size), port);
    return session.pcap();
  };
  const others = [
    { name: 'Cassandra', mac: '0a:99:aa:bb:cc:0c', ip: '203.0.113.7' },
    { name: 'Dee', mac: '0a:99:aa:bb:cc:0d', ip: '203.0.113.8' },
  ];
  const good = played([ANN, BOB]);
  expect(await compare(good, played(others))).toMatchObject({ relation: 'different-sessions', differences: [] });
  const { differences } = await compare(good, played(others, { port: 8658, size: 900, gap: 0.25 }));
  expect(differences.map(({ message }) => message)).toEqual([
    'UDP ports of pdp: 13658 in A, but 8658 in B.',
    'payloads of pdp over UDP: 20 bytes in A, but 900 bytes in B.',
    'pdp over UDP: every 102 ms in A, but every 502 ms in B.',
  ]);
});

it('marks the parting in its text, with one capture from a pipe', () => {
  const { status, stdout } = playshark(
    'compare',
    fixturePath(ppsspp('p2p-guest')),
    fixture(ppsspp('fault-tcp-blocked')),
  );
  expect(status).toBe(0);
  expect(stdout).toMatch(/^→ connect a stream +✓ worked \(frame 54\) +✗ failed \(frame 39\)$/m);
});

it.each(FAMILIES)('$title declares options, which are all fields', async ({ options }) => {
  const setup = await Setup.from({});
  expect(options.length).toBeGreaterThan(0);
  for (const name of options) await expect(setup.filter(name)).resolves.toBeDefined();
});
