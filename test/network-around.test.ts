import { describe, expect, test } from 'vitest';
import { boundRows } from '../src/analysis/caps.js';
import { deathOf } from '../src/analysis/connection-death.js';
import { Model } from '../src/analysis/model.js';
import { classOf, isAnnouncedPrivately, isBehindCarrierNat } from '../src/core/address-classes.js';
import { FAMILIES } from '../src/dissectors/index.js';
import { askFor, lookUp } from './support/lookups.js';
import { ANN, BOB, gather, login, SERVER } from './support/psp.js';
import { analyse, dissect } from './support/run.js';
import { ACK, cat, RST, SYN, Wire, zeros } from './support/wire.js';

const ADHOC = `${SERVER}:27312`;
const diagnose = async (wire) => (await analyse(wire)).diagnosis;
const idsIn = async (wire) => (await diagnose(wire)).findings.map(({ id }) => id);

function refuse(wire, times, { from = ANN.ip, to = ADHOC } = {}) {
  for (let port = 40000; port < 40000 + times; port++) {
    wire.wait(0.1).segment(`${from}:${port}`, to, 1, 0, SYN);
    wire.segment(to, `${from}:${port}`, 0, 2, RST | ACK);
  }
  return wire;
}

function dial(wire, ...pauses) {
  for (const seconds of pauses) wire.wait(seconds).segment(`${ANN.ip}:40000`, ADHOC, 1, 0, SYN);
  return wire;
}

describe('addresses', () => {
  test.each([
    ['127.0.0.2', 'loopback'],
    ['::1', 'loopback'],
    ['172.31.0.1', 'private'],
    ['172.32.0.1', 'public'],
    ['::ffff:10.0.0.1', 'private'],
    ['fd00::1', 'private'],
    ['100.127.0.1', 'shared'],
    ['169.254.1.1', 'link-local'],
    ['25.1.2.3', 'hamachi'],
    ['26.1.2.3', 'radmin'],
    ['203.0.113.1', 'public'],
    ['255.255.255.255', 'other'],
    ['00000000.020000000001', 'other'],
  ])('%s is %s', (address, expected) => expect(classOf(address)).toBe(expected));

  test('a private or shared address matters only across the Internet', () => {
    expect(['203.0.113.1', '100.64.0.9'].map((server) => isBehindCarrierNat('100.64.0.1', server))).toEqual([
      true,
      false,
    ]);
    expect(['203.0.113.1', '10.0.0.9'].map((seenAt) => isAnnouncedPrivately('10.0.0.1', seenAt))).toEqual([
      true,
      false,
    ]);
  });
});

describe('a server that is down', () => {
  test('is one suggested fault, with its count, although there is no game message', async () => {
    const { diagnosis, summary } = await analyse(refuse(refuse(new Wire(), 40), 2, { from: BOB.ip }));
    expect(diagnosis.outcome).toBe('failed');
    expect(diagnosis.findings).toMatchObject([
      {
        id: 'tcp.connection_refused',
        count: 42,
        certainty: 'suggested',
        step: 'reach_server',
        players: [ANN.ip, BOB.ip],
      },
    ]);
    expect(summary.timeline).toHaveLength(2);
  });

  test('shows in repeated SYNs, but not in one', async () => {
    expect((await diagnose(dial(new Wire(), 0, 1, 2))).outcome).toBe('failed');
    expect(await idsIn(dial(new Wire(), 0).wait(9).udp('10.0.0.1:9', '10.0.0.2:9', 'x'))).toEqual([]);
  });

  test('is not what SYNs show if their sender goes on', async () => {
    expect(await idsIn(dial(new Wire(), 0, 1, 2).segment(`${ANN.ip}:40000`, ADHOC, 2, 500, ACK))).toEqual([]);
  });

  test('names the router that reports it', async () => {
    const wire = dial(new Wire(), 0);
    const quoted = wire.pcap().subarray(24 + 16 + 14);
    const { findings } = await diagnose(wire.ip('192.0.2.77', ANN.ip, 1, cat([3, 13], zeros(6), quoted)));
    expect(findings[0].advice).toBe('Allow TCP port 27312 in the firewall of 192.0.2.77.');
  });

  test('is a note where the player got through later', async () => {
    const wire = refuse(new Wire(), 5);
    gather(wire, [ANN]);
    const { findings } = await diagnose(wire);
    expect(findings.find(({ id }) => id === 'tcp.connection_refused')).toMatchObject({ severity: 'note', count: 5 });
  });

  test('is no fault for a machine that dials many unrelated ports', async () => {
    const wire = refuse(refuse(new Wire(), 3), 3, { to: '203.0.113.99:27313' });
    for (let peer = 1; peer <= 12; peer++) refuse(wire, 1, { to: `203.0.113.${peer}:${5000 * peer + 7}` });
    expect(await diagnose(wire)).toMatchObject({
      outcome: 'unknown',
      findings: [{ severity: 'note' }, { severity: 'note' }],
    });
  });
});

describe('a capture with no game traffic', () => {
  test('names what does not resolve, and not what systems look up in vain', async () => {
    const wire = lookUp(new Wire(), 'news.example', 0);
    for (const name of ['wpad.lan', 'qzxkvw', 'news.example.lan', 'adhoc.example', 'adhoc.example.lan'])
      lookUp(wire, name);
    const { outcome, headline } = await diagnose(wire);
    expect([outcome, headline]).toEqual(['unknown', expect.stringContaining('look-ups of adhoc.example failed')]);
  });

  test('takes neither a sweep nor routine ARP for a missing host', async () => {
    const wire = askFor(new Wire(), '192.168.1.1', { from: '192.168.1.9', pause: 30 });
    for (let last = 20; last < 40; last++) askFor(wire, `192.168.1.${last}`);
    expect(await idsIn(wire)).toEqual([]);
  });

  test('names its busiest ports', async () => {
    const { headline } = await diagnose(new Wire().udp('10.0.0.1:50000', '10.0.0.2:7777', 'hello'));
    expect(headline).toMatch(/no game traffic.*UDP port 7777; capture/);
  });
});

test('a connection dies in resends that nothing acknowledges', async () => {
  const deathAfter = async (pauses) => {
    const [wire, model] = [new Wire(), new Model(FAMILIES)];
    let direction;
    model.vantage.on('attempt', (attempt) => ({ direction } = attempt));
    wire.connect(`${ANN.ip}:40000`, ADHOC);
    for (const seconds of pauses) wire.wait(seconds).segment(`${ANN.ip}:40000`, ADHOC, 1001, 0, 8, [0, 0]);
    await dissect(wire, { listener: model });
    return deathOf(direction, model.vantage)?.resends.count;
  };
  expect([await deathAfter([0, 0.3, 0.6]), await deathAfter([0, 0.3, 0.6, 1.2, 2.4])]).toEqual([undefined, 4]);
});

test('too many steps are cut, but not the failed ones', () => {
  const rows = Array.from({ length: 3000 }, (_, at) => ({
    family: 'psp',
    players: [`p${at}`],
    state: at === 2999 ? 'failed' : 'worked',
  }));
  const kept = boundRows(rows);
  expect([kept.length, kept.at(-1).state]).toEqual([2000, 'failed']);
});

test('a cap that is reached gets a note', async () => {
  const wire = new Wire();
  for (let last = 1; last <= 40; last++) refuse(wire, 1, { from: `10.0.0.${last}` });
  const { findings } = await diagnose(wire);
  expect(findings.map(({ id, players }) => [id, players.length])).toEqual([
    ['tcp.connection_refused', 32],
    ['limit.findings', 0],
  ]);
});

test('packets that the capture doubled are no loss', async () => {
  const wire = new Wire();
  wire.connect(`${ANN.ip}:40000`, ADHOC);
  const send = (seq, payload) => wire.segment(`${ANN.ip}:40000`, ADHOC, seq, 0, 8, payload);
  send(1001, login(ANN));
  for (let ping = 0; ping < 20; ping++) {
    wire.wait(2);
    send(1001 + login(ANN).length + 2 * ping, [0, 0]);
    wire.wait(-0.0009);
    send(1001 + login(ANN).length + 2 * ping, [0, 0]);
  }
  const { totals, diagnosis } = await analyse(wire);
  expect(totals.messages).toBe(41);
  expect(diagnosis.findings.map(({ id }) => id)).not.toContain('tcp.packet_loss');
});
