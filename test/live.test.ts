import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { Pace } from '../src/analysis/live/pace.js';
import { PacketWindow } from '../src/analysis/live/packet-window.js';
import { diagnose, watch } from '../src/index.js';
import { ANN, BOB, gather } from './support/psp.js';
import { Session } from './support/psp-play.js';
import { BIN, fixture, fixturePath, playshark } from './support/run.js';

afterEach(() => vi.useRealTimers());

const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

/** Replays a pcap under a fake clock, at its own pace, and then keeps the stream open. */
async function replay(capture, { now = new Date('2040-01-01'), thenOpenFor = 3 } = {}) {
  const bytes = typeof capture === 'string' ? fixture(capture) : (capture.pcap?.() ?? capture);
  await diagnose(bytes);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'], now });
  async function* stream() {
    yield bytes.subarray(0, 24);
    let before;
    for (let at = 24; at < bytes.length; at += 16 + bytes.readUInt32LE(at + 8)) {
      const stamp = bytes.readUInt32LE(at) * 1000 + Math.round(bytes.readUInt32LE(at + 4) / 1000);
      if (stamp > before) await sleep((stamp - before) / 1000);
      before = stamp;
      yield bytes.subarray(at, at + 16 + bytes.readUInt32LE(at + 8));
    }
    await sleep(thenOpenFor);
  }
  const updates = [];
  let isOver = false;
  const watching = watch(stream(), (update) => void updates.push(update)).finally(() => {
    isOver = true;
  });
  while (!isOver) await vi.advanceTimersByTimeAsync(1000);
  const ids = (key) => updates.flatMap((update) => update[key].map(({ id }) => id));
  const outcomes = updates.flatMap(({ verdict }) => verdict?.outcome ?? []);
  return { updates, diagnosis: await watching, found: ids('findings'), cleared: ids('cleared'), outcomes };
}

describe('a live stream', () => {
  it('tells the steps, and then a fault, once each and before the capture ends', async () => {
    const { updates, found } = await replay('recordings/ppsspp/fault-tcp-blocked');
    expect(updates[0].steps.map(({ step }) => step)).toContain('log_in');
    expect(found).toEqual(['ptp.connect_unanswered']);
    expect(updates.find(({ findings }) => findings.length > 0).time).toBeLessThan(8);
  });

  it.each([
    'recordings/ppsspp/p2p-guest',
    'recordings/ppsspp/relay-server',
    'recordings/shadnet/coop-ps4-framing',
    'captures/lotr2-constructed',
  ])('raises no passing alarm in the healthy %s', async (name) => {
    const { found, outcomes } = await replay(name, { thenOpenFor: 2 });
    expect(found).toEqual([]);
    expect(outcomes).toEqual(['played']);
  });

  it('clears a fault once the player has changed the setting and plays', async () => {
    const session = new Session();
    for (let tick = 0; tick < 30; tick++) session.wait(0.2).send(ANN, BOB, 'a', 13658).send(BOB, ANN, 'b', 8658);
    session.leave(BOB).wait(2);
    session.connections.set(BOB, gather(session.wire, [ANN, BOB], { inView: [BOB] }).get(BOB));
    const { found, cleared, outcomes } = await replay(session.run(6, { lobby: false }), { thenOpenFor: 1 });
    expect(found).toEqual(['pdp.port_offset_mismatch']);
    expect(cleared).toEqual(found);
    expect(outcomes.slice(0, 1).concat(outcomes.slice(-1))).toEqual(['failed', 'played']);
  });

  it('clears a fault that the whole diagnosis keeps, once its step has worked in a later try', async () => {
    const [bad, good] = ['fault-tcp-blocked', 'p2p-guest'].map((name) => fixture(`recordings/ppsspp/${name}`));
    const shift = bad.readUInt32LE(24) + 20 - good.readUInt32LE(24);
    for (let at = 24; at < good.length; at += 16 + good.readUInt32LE(at + 8))
      good.writeUInt32LE(good.readUInt32LE(at) + shift, at);
    const { cleared, outcomes } = await replay(Buffer.concat([bad, good.subarray(24)]));
    expect(cleared).toContain('ptp.connect_unanswered');
    expect(outcomes.at(-1)).toBe('played');
  });

  /** A login, which is the last packet but for its acknowledgement. */
  function unanswered() {
    const bytes = fixture('cases/diagnosis/shad-login-unanswered');
    let end = 24;
    for (let packet = 0; packet < 6; packet++) end += 16 + bytes.readUInt32LE(end + 8);
    return bytes.subarray(0, end);
  }

  it('judges a silence after the last packet, and says the same at the end', async () => {
    const now = 1000 * unanswered().readUInt32LE(24);
    const { found, diagnosis } = await replay(unanswered(), { now, thenOpenFor: 40 });
    expect(found).toEqual(['shadnet.login_unanswered']);
    expect(diagnosis.findings.map(({ id }) => id)).toEqual(found);
  });

  it('invents no silence after a recording in a pipe that stays open', async () => {
    const { updates, found, diagnosis } = await replay(unanswered(), { thenOpenFor: 40 });
    expect([updates.length, found]).toEqual([1, []]);
    vi.useRealTimers();
    expect(diagnosis).toEqual(await diagnose(unanswered()));
  });
});

it('takes a stream for live only while its timestamps keep pace with the clock', () => {
  const silenceAt = (speed) => {
    const pace = new Pace();
    for (let wall = 1000; wall < 1010; wall += 0.25) {
      pace.arrived(speed * (wall - 1000), wall);
      pace.wait(0.25);
    }
    pace.wait(10);
    return pace.silence;
  };
  expect([0.5, 1, 2, 50].map(silenceAt)).toEqual([0, 8.75, 0, 0]);
});

it('keeps only the latest packets, and only the start of a download', () => {
  const packet = (number) => ({
    number,
    seconds: 5,
    nanoseconds: 6,
    linkType: 1,
    interfaceId: 2,
    originalLength: 70_000,
    bytes: Buffer.alloc(65_000, number),
  });
  const [game, download] = [new PacketWindow(), new PacketWindow()];
  const flow = { protocol: undefined };
  for (let number = 1; number <= 600; number++) {
    game.add(packet(number), { protocol: 'pdp' });
    download.add(packet(number), flow);
  }
  const kept = [...game.after(0)];
  expect([game.startsAt, kept[0].number, kept.length]).toEqual([97, 97, 504]);
  expect(kept.at(-1)).toEqual(packet(600));
  expect([download.startsAt, [...download.after(0)].length]).toEqual([undefined, 5]);
});

describe('diagnose -', () => {
  const name = 'recordings/ppsspp/fault-offset';

  it('prints for a finished pipe what it prints for the file', () => {
    expect(playshark('diagnose', fixture(name))).toEqual(playshark('diagnose', fixturePath(name)));
  });

  it.each([
    ['text', 'stdout'],
    ['json', 'stderr'],
  ])('with -T %s, tells a fault on %s while the pipe is open, and all of it on Ctrl-C', async (format, stream) => {
    const child = spawn(process.execPath, [BIN, 'diagnose', '-', '-T', format]);
    const output = { stdout: '', stderr: '' };
    for (const each of ['stdout', 'stderr'])
      child[each].setEncoding('utf8').on('data', (text) => {
        output[each] += text;
        if (each === stream && !child.killed && output[each].includes('port_offset_mismatch')) child.kill('SIGINT');
      });
    child.stdin.write(fixture(name));
    expect((await once(child, 'close'))[0]).toBe(130);
    const whole = playshark('diagnose', fixturePath(name), '-T', format).stdout;
    expect(output.stdout.split('The whole capture\n').at(-1)).toBe(whole);
  });
});
