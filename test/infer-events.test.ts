import { describe, expect, test } from 'vitest';
import { readNotes } from '../src/analysis/infer/events/notes.js';
import { infer } from '../src/index.js';
import { ANN, BOB, chat, gather } from './support/psp.js';
import { playshark, scratch } from './support/run.js';
import { cat, f32, randomSource, u16, Wire } from './support/wire.js';

const file = scratch();
const decodeAs = [{ transport: 'udp', firstPort: 9000, lastPort: 9000, protocol: 'data' }];
const JUMPS = [7.2, 19.5, 26.1, 44.8, 65];
const SHOTS = [12.3, 31.7, 38.2, 52.9];

/** A jump sets a bit of the state for a second, and a shot is a message of its own. The other player's come at random. */
function play() {
  const [wire, random] = [new Wire(), randomSource(11)];
  const connections = gather(wire, [ANN, BOB]);
  const [me, other] = [`${ANN.ip}:9000`, `${BOB.ip}:9000`];
  for (let tick = 0; tick < 750; tick++) {
    wire.time = 0.1 * (tick + 1);
    const isNow = (times, seconds) =>
      times.some((time) => tick >= Math.round(10 * time) && tick < Math.round(10 * (time + seconds)));
    const state = (buttons) => cat(1, 0, u16(tick), f32(100 + tick / 9), buttons, random.below(256));
    wire.udp(me, other, state((isNow(JUMPS, 1) ? 4 : 0) | ((tick >> 3) & 1)));
    wire.udp(other, me, state(random.below(100) === 0 ? 4 : 0));
    if (isNow(SHOTS, 0.1)) wire.udp(me, other, cat(2, 0, u16(tick)));
    if (
      isNow(
        JUMPS.map((time) => time - 1.5),
        0.1,
      )
    )
      connections.get(ANN).client.send(chat('Jumping'));
  }
  return wire.pcap();
}
const capture = play();
const notesOf = (times, label) =>
  times.map((time, index) => `${(time + 0.2 * (index % 3)).toFixed(1)} ${label}\n`).join('');
const JUMP = { field: { offset: 8 }, what: 'sets bit 0x04', sender: `${ANN.ip}:9000`, hits: 5, elsewhere: 0 };

describe('infer --events', () => {
  test('finds the bit and the message, and nothing else', async () => {
    const { events } = await infer(capture, { decodeAs, notes: notesOf(JUMPS, 'jump') + notesOf(SHOTS, 'fire') });
    expect(events).toMatchObject([
      { label: 'jump', matches: [JUMP] },
      { label: 'fire', matches: [{ what: 'is sent', hits: 4 }] },
    ]);
  });

  test("takes the capture's chat lines", async () => {
    expect((await infer(capture, { decodeAs, chatEvents: true })).events).toMatchObject([
      { label: 'jumping', matches: [JUMP] },
    ]);
  });

  test('finds next to nothing at times that mean nothing', async () => {
    const random = randomSource(2);
    const kinds = Array.from({ length: 200 }, (_, kind) =>
      notesOf(
        Array.from({ length: 2 + (kind % 5) }, () => random.below(740) / 10),
        `deed ${kind}x`,
      ),
    );
    const { events } = await infer(capture, { decodeAs, notes: kinds.join('') });
    expect(events).toHaveLength(200);
    expect(events.filter(({ matches }) => matches.length > 0).length).toBeLessThan(4);
  });

  test('names each line that it leaves out', () => {
    const notes = file('notes.txt', `My test\n${notesOf(JUMPS, 'jump')}later jump\n21:05:00 jump\n3 wave\n`);
    const { status, stdout, stderr } = playshark('infer', capture, '-d', 'udp.port==9000,data', '--events', notes);
    expect([status, stderr.match(/(?<=notes.txt:)\d+/g)]).toEqual([0, ['1', '7', '8']]);
    expect(stdout).toMatch(/byte 8 sets bit 0x04 +5 of 5[\s\S]*"wave": once is too few/);
  });

  test('refuses notes with no event', async () => {
    await expect(infer(capture, { notes: 'jump\n' })).rejects.toThrow('line 1');
  });
});

describe('notes as people write them', () => {
  test.each([
    '12.5 jump\n65 open door',
    '12,5 Jump\r\n\r\n1:05 open  door\r\n',
    '12,5;jump;\n;;\n01:05;open door;',
    'time,event\n12.5,jump\n65,open door',
    '"12,5","jump"\n"0:01:05","open door"',
    'no\tevent\ttime (s)\n1\tjump\t12,5\n2\topen door\t65',
    'jump,12.5\nopen door,65',
    'jump at 12,5\nopen door: 1:05',
    '[0:12.5] jump\n- 65s - open door',
    '１２．５　jump!\n65 open door.',
    '12.5: jump\n65 s | open door',
  ])('%j', (text) => {
    expect(readNotes(text)).toMatchObject({
      notes: [
        { time: 12.5, label: 'jump' },
        { time: 65, label: 'open door' },
      ],
      skipped: [],
    });
  });

  test.each(['Session 2', 'at the door jump', '12,5,jump', '1:75 jump', '14', '-3 jump', '12.5.1 jump'])(
    '%j is named, not guessed',
    (line) => {
      expect(readNotes(`${line}\n3 jump`)).toMatchObject({ notes: [{ time: 3 }], skipped: [{ line: 1 }] });
    },
  );
});
