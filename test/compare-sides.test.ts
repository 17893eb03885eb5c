import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { compare } from '../src/index.js';
import { PLAIN } from '../src/output/palette.js';
import { comparisonText } from '../src/output/text/comparison.js';
import { comparisonBlocks } from '../src/output/view/comparison.js';
import { bundled, playshark, ROOT, scratch, scrubbed } from './support/run.js';
import { ACK, cat, PSH, SYN, u16be, u32, Wire, zeros } from './support/wire.js';

const [HOST, GUEST, ROUTER] = ['192.0.2.1', '10.0.5.23', '198.51.100.7'];
const recorded = (name) => gunzipSync(readFileSync(join(ROOT, 'test/cases/sides', `${name}.pcap.gz`)));
const both = (name) => [recorded(`${name}-host`), recorded(`${name}-guest`)];
const pathOf = ({ paths }, from, transport = 'udp') =>
  paths.find((path) => path.from === from && path.transport === transport);

/** A constructed session, as captured at the host (A) and at the guest (B). The link takes 20 ms, give or take 2. */
class Session {
  host = new Wire();
  guest = new Wire();
  ids = { [HOST]: 100, [GUEST]: 30_000 };

  constructor(options = {}) {
    this.options = { clock: (time) => time, ...options };
  }

  /** `write` adds packets to one file. It gets that file's ends, and whether it is the receiver's. */
  send(
    from,
    time,
    write,
    { isLost = false, delay = 0.018 + ((this.ids[from] * 7919) % 41) / 10_000, port = 7000 } = {},
  ) {
    const { nat, clock, hasIds = true, rewritesIds } = this.options;
    const id = this.ids[from]++;
    for (const wire of [this.host, this.guest]) {
      const isReceiver = (wire === this.host) === (from === GUEST);
      if (isReceiver && isLost) continue;
      const guest = nat && wire === this.host ? `${ROUTER}:${port + 40_000}` : `${GUEST}:${port}`;
      const ends = from === HOST ? [`${HOST}:${port}`, guest] : [guest, `${HOST}:${port}`];
      const at = time + (isReceiver ? delay : 0);
      wire.time = (wire === this.guest ? clock(at) : at) + 10_000 - 0.001;
      wire.id = hasIds ? (isReceiver && rewritesIds ? (id * 7919) % 65_000 : id) - 1 : -1;
      write(wire, ends, isReceiver);
    }
  }

  datagram(from, time, payload, options) {
    this.send(from, time, (wire, ends) => wire.udp(...ends, payload), options);
  }

  /** Both send 20 datagrams a second. `guestSends` may give one of the guest's another payload or fate. */
  play(count, guestSends = () => ({}), period = 0.05) {
    for (let n = 0; n < count; n++) {
      const { payload = cat('guest', u32(n)), ...options } = guestSends(n) || {};
      this.datagram(HOST, n * period, cat('host', u32(n)));
      this.datagram(GUEST, n * period + 0.01, payload, options);
    }
    return this;
  }

  files(snapLength) {
    for (const { packets } of [this.host, this.guest]) packets.sort((x, y) => x.time - y.time);
    return [this.host.pcap(), this.guest.pcap(snapLength)];
  }

  compare() {
    return compare(...this.files());
  }
}

describe('recordings of real emulators', () => {
  test('loss in one direction, with the clock offset, the delay and the frames', async () => {
    const result = await compare(...both('lossy'));
    expect(result.relation).toBe('same-session');
    expect(result.clock_offset).toBeCloseTo(7.4, 2);
    expect(pathOf(result, 'Alice')).toMatchObject({ to: 'Bob', sent: 234, lost: 0, changed: 0, sender: 'A' });
    const lossy = pathOf(result, 'Bob');
    expect(lossy).toMatchObject({ to: 'Alice', sent: 207, lost: 18, sender: 'B', in_common: [] });
    expect(lossy.lost_packets[0]).toMatchObject({ frame: 81, dstport: 13658, length: 32 });
    expect(lossy.delay_ms).toBeCloseTo(25, -0.5);
    expect(lossy.delay_spread_ms).toBeCloseTo(11, -0.5);
  });

  test('the order of the files changes only the sign of the offset', async () => {
    const result = await compare(...both('lossy').reverse());
    expect(result.clock_offset).toBeCloseTo(-7.4, 2);
    expect(pathOf(result, 'Bob')).toMatchObject({ sent: 207, lost: 18, sender: 'A' });
  });

  test('NAT, and a file that starts after the login', async () => {
    const result = await compare(...both('nat'));
    expect(result.clock_offset).toBeCloseTo(-42.371, 2);
    expect(result.paths.map(({ lost }) => lost)).toEqual([0, 0, 0, 0]);
    expect(pathOf(result, 'Bob')).toMatchObject({ sent: 226, source: '10.0.5.23' });
  });

  test('a fragmented datagram counts once, and its loss is named', async () => {
    const path = pathOf(await compare(...both('big-datagrams-lost')), 'Alice');
    expect(path).toMatchObject({ sent: 257, lost: 14 });
    expect(path.in_common[0]).toMatch(/IP fragments \(none such arrived/);
  });

  test.each([[[0]], [[1]], [[0, 1]]])('scrubbed files %j give the same counts', async (which) => {
    const files = both('lossy');
    for (const side of which) files[side] = (await scrubbed(files[side])).bytes;
    const { paths, clock_offset, notes } = await compare(...files);
    expect(clock_offset).toBeCloseTo(7.4, 2);
    const udp = paths.filter(({ transport }) => transport === 'udp');
    expect(udp.map(({ sent, lost, changed }) => [sent, lost, changed])).toEqual([
      [207, 18, null],
      [234, 0, null],
    ]);
    expect(notes.filter((note) => /scrubbed/.test(note))).toHaveLength(which.length);
  });

  test.each([
    ['no packets', new Wire()],
    ['no known game traffic', new Wire().udp(`${HOST}:123`, `${ROUTER}:123`, zeros(48))],
  ])('a file with %s is not called another session', async (what, wire) => {
    const reason = `Nothing to compare: B holds ${what}.`;
    const comparison = await compare(recorded('lossy-host'), wire.pcap());
    const text = comparisonText(comparison, ['a', 'b'], PLAIN, 100);
    expect([comparison.reason, text.split('\n\n')[1]]).toEqual([reason, reason]);
    expect(comparisonBlocks(comparison, ['a', 'b']).slice(1)).toMatchObject([{ text: reason }]);
  });

  test('two runs of one script are different sessions, scrubbed or not', async () => {
    const files = [recorded('lossy-host'), recorded('big-datagrams-lost-guest')];
    expect(await compare(...files)).toMatchObject({ relation: 'different-sessions', clock_offset: null, paths: [] });
    const blanked = await compare(...(await Promise.all(files.map(async (file) => (await scrubbed(file)).bytes))));
    expect(blanked).toMatchObject({ relation: 'different-sessions', reason: expect.stringMatching(/scrub blanked/) });
  });

  test('constructed files whose IP ids agree only by chance are paired by content', async () => {
    const result = await compare(recorded('bulk-lost-sender'), recorded('bulk-lost-receiver'));
    expect(result.paths.flatMap(({ lost_packets }) => lost_packets.map(({ frame }) => frame))).toEqual([27]);
  });

  test('a file and its copy say nothing of the network', async () => {
    const { notes } = await compare(bundled('psp-p2p'), bundled('psp-p2p'));
    expect(notes[0]).toMatch(/one recording/);
  });
});

describe('pairing', () => {
  test.each([{}, { nat: true }, { hasIds: false }, { nat: true, rewritesIds: true }])(
    'the very packets that were lost among identical ones, with %j',
    async (options) => {
      const same = (n) => n >= 10 && { payload: 'idle', isLost: n === 20 || n === 21 || n === 70 };
      const result = await new Session({ ...options, clock: (time) => time - 3600 }).play(100, same).compare();
      expect(result.clock_offset).toBeCloseTo(-3600, 2);
      const path = pathOf(result, GUEST);
      expect(path).toMatchObject({ sent: 100, lost: 3, reordered: 0, changed: 0 });
      expect(path.lost_packets.map(({ time }) => Math.round(time / 0.05))).toEqual([20, 21, 70]);
    },
  );

  test('the same payloads with other IP ids, between the same addresses, are another run', async () => {
    expect((await new Session({ rewritesIds: true }).play(100).compare()).relation).toBe('different-sessions');
  });

  test('one handshake in common does not make a session', async () => {
    const run = (word) => {
      const session = new Session({ hasIds: false });
      for (let n = 0; n < 60; n++) session.datagram(n % 2 ? HOST : GUEST, n / 20, cat(n < 6 ? 'hello' : word, n));
      return session.files();
    };
    expect((await compare(run('first')[0], run('other')[1])).relation).toBe('different-sessions');
  });

  test('a drifting clock is measured, and kept out of the delay', async () => {
    const result = await new Session({ clock: (time) => 5 + time * 1.0002 }).play(1200, undefined, 0.5).compare();
    expect(result.clock_drift_ppm).toBeCloseTo(200, -1);
    expect(result.clock_offset).toBeCloseTo(5, 2);
    for (const { delay_ms, delay_spread_ms } of result.paths) {
      expect(delay_ms).toBeCloseTo(20, 0);
      expect(delay_spread_ms).toBeLessThan(5);
    }
  });

  test.each([1, 30])('a clock that is set forward by %d s loses nothing', async (step) => {
    const result = await new Session({ clock: (time) => (time > 30 ? time + step : time) }).play(1200).compare();
    expect(result.notes.join()).toMatch(/clock was set/);
    for (const { lost, delay_ms } of result.paths) expect([lost, Math.round(delay_ms)]).toEqual([0, 20]);
  });

  test('what was sent while the other file was not recording is not lost', async () => {
    const session = new Session().play(200);
    session.files();
    session.host.packets.splice(0, 100);
    session.guest.packets.splice(300);
    const result = await session.compare();
    expect(result.overlap).toBeCloseTo(5, 0);
    expect(result.paths).toHaveLength(2);
    for (const { sent, lost } of result.paths) expect([Math.round(sent / 10), lost]).toEqual([10, 0]);
  });

  test('a lost packet is not paired with its like from after the sender stopped recording', async () => {
    const session = new Session({ hasIds: false }).play(100, (n) => n >= 10 && { payload: 'idle', isLost: n === 70 });
    session.files();
    session.guest.packets.splice(160);
    expect(pathOf(await session.compare(), GUEST)).toMatchObject({ sent: 80, lost: 1 });
  });

  test('reordered and changed packets', async () => {
    const session = new Session().play(50, (n) => n === 10 && { delay: 0.09 });
    session.send(GUEST, 1.02, (wire, ends, isReceiver) => wire.udp(...ends, isReceiver ? 'at 9.9.9.9' : 'at 1.1.1.1'));
    const path = pathOf(await session.compare(), GUEST);
    expect(path).toMatchObject({
      sent: 51,
      lost: 0,
      reordered: 1,
      changed: 1,
      reordered_frames: [21],
      changed_frames: [42],
    });
  });

  test('TCP that is cut anew on the way, with one segment lost and sent again', async () => {
    const session = new Session().play(60);
    const segment = (from, time, seq, ack, flags, size, options) =>
      session.send(
        from,
        time,
        (wire, ends, isReceiver) => {
          const piece = isReceiver ? 1000 : 3000;
          for (let at = 0; at === 0 || at < size; at += piece)
            wire.segment(...ends, seq + at, ack, flags, zeros(Math.min(piece, size - at)));
        },
        options,
      );
    segment(GUEST, 0.1, 999, 0, SYN, 0);
    segment(HOST, 0.13, 4999, 1000, SYN | ACK, 0);
    segment(GUEST, 0.2, 1000, 5000, PSH | ACK, 3000);
    segment(GUEST, 0.3, 4000, 5000, PSH | ACK, 3000, { isLost: true });
    segment(GUEST, 0.6, 4000, 5000, PSH | ACK, 3000);
    segment(HOST, 0.7, 5000, 7000, ACK, 0);
    const path = pathOf(await session.compare(), GUEST, 'tcp');
    expect(path).toMatchObject({ sent: 4, lost: 1 });
    expect(path.lost_packets[0].time).toBeCloseTo(0.29, 2);
  });

  test('a short snapshot length still pairs, and claims no change', async () => {
    const session = new Session().play(60, (n) => ({ payload: cat(u32(n), zeros(100)), isLost: n === 30 }));
    expect(pathOf(await compare(...session.files(68)), GUEST)).toMatchObject({ sent: 60, lost: 1, changed: null });
  });

  test('with packets in one direction only, the delay is unknown', async () => {
    const result = await new Session().play(60, () => ({ isLost: true })).compare();
    expect(pathOf(result, HOST)).toMatchObject({ lost: 0, delay_ms: null });
    expect(pathOf(result, GUEST)).toMatchObject({ arrived: 0, in_common: ['nothing arrived in this direction'] });
    expect(result.clock_error_ms).toBeNull();
  });
});

describe('what the lost packets have in common', () => {
  test.each([
    [/^all have 1,300 bytes or more \(none/, (n) => n % 9 === 4 && { payload: zeros(1296 + n), isLost: true }],
    [/^all went to port 7001 \(none/, (n) => n % 9 === 4 && { port: 7001, isLost: true }],
    [/^all were sent within .*\(none/, (n) => n >= 40 && n < 50 && { isLost: true }],
    [/^all were sent after frame/, (n) => n >= 80 && { isLost: true }],
  ])('%s', async (trait, guestSends) => {
    const session = new Session().play(100, guestSends);
    session.datagram(HOST, 6, 'bye', { port: 7002 });
    expect(pathOf(await session.compare(), GUEST).in_common).toEqual([expect.stringMatching(trait)]);
  });
});

describe('a file that could not have seen a packet', () => {
  test('one that was filtered to a port', async () => {
    const session = new Session().play(60, (n) => n % 9 === 4 && { port: 7001, isLost: true });
    expect(pathOf(await session.compare(), GUEST)).toMatchObject({
      lost: null,
      unknown: expect.stringMatching(/only port 7000/),
    });
  });

  test('one that keeps only first fragments', async () => {
    const session = new Session().play(60);
    session.send(GUEST, 1, (wire, _, isReceiver) => {
      const whole = cat(u16be(7000), u16be(7000), u16be(2000), zeros(1994));
      wire.ip(GUEST, HOST, 17, whole.subarray(0, 1480), { id: 9, fragment: 0x2000 });
      if (!isReceiver) wire.ip(GUEST, HOST, 17, whole.subarray(1480), { id: 9, fragment: 185 });
    });
    expect(pathOf(await session.compare(), GUEST)).toMatchObject({
      sent: 61,
      lost: null,
      unknown: expect.stringMatching(/first fragment/),
    });
  });

  test('one that drops packets of its own', async () => {
    const session = new Session().play(60, (n) => ({ isLost: n === 30 }));
    for (const n of [0, 1, 2]) {
      session.send(GUEST, 1 + n / 2, (wire, ends) => wire.segment(...ends, 100 + n, 500, ACK, 'x'), {
        isLost: n === 1,
      });
      session.send(HOST, 1.1 + n / 2, (wire, ends) => wire.segment(...ends, 500, 101 + n, ACK));
    }
    const result = await session.compare();
    expect(pathOf(result, GUEST, 'tcp')).toMatchObject({ sent: 3, lost: 0 });
    expect(pathOf(result, GUEST)).toMatchObject({
      lost: null,
      unknown: 'A dropped packets of its own while capturing',
    });
  });
});

describe('long files, which are not analysed whole if they begin as one session', () => {
  const file = scratch();
  const padded = (n) => ({ payload: cat('guest', u32(n), zeros(1400)), isLost: n % 500 === 499 });
  const asFiles = (files) => compare(...files.map((bytes, side) => file(`long${side}`, bytes)));
  const asStreams = (files) => compare(...files.map((bytes) => Readable.from([bytes])));

  test('one session gives what it gives as a stream', async () => {
    const files = new Session().play(3000, padded).files();
    const result = await asFiles(files);
    expect(pathOf(result, GUEST).lost).toBe(5);
    expect(result).toEqual(await asStreams(files));
  });

  test('two sessions that only begin alike are contrasted', async () => {
    const session = new Session({ hasIds: false }).play(3000, padded);
    for (const [side, wire] of [session.host, session.guest].entries()) {
      for (let n = 0; n < 3000; n++) {
        wire.time = 10_150 + n / 20;
        wire.udp(`${HOST}:7000`, `${GUEST}:7000`, cat('late', u32(n), u32(side), zeros(side)));
      }
    }
    const result = await asFiles(session.files());
    expect(result.relation).toBe('different-sessions');
    expect(result).toEqual(await asStreams(session.files()));
  });
});

describe('the command', () => {
  const file = scratch();

  test('prints the loss, and as JSON what the library gives', async () => {
    const [host, guest] = both('lossy');
    const { status, stdout } = playshark('compare', file('host.pcap', host), guest);
    expect(status).toBe(0);
    expect(stdout).toContain('18 of 207 UDP datagrams from Bob to Alice never arrived.');
    expect(JSON.parse(playshark('compare', file('host.pcap'), guest, '-T', 'json').stdout)).toEqual(
      await compare(host, guest),
    );
  });

  test('needs two captures, and names the one that is none', () => {
    expect(playshark('compare', 'captures/psp-p2p.pcapng').stderr).toMatch(/name two captures/);
    const { status, stdout, stderr } = playshark('compare', 'captures/psp-p2p.pcapng', 'README.md');
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/README\.md/);
  });
});
