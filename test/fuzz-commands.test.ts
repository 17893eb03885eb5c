// Every command line, on damaged captures. FUZZ_ROUNDS and FUZZ_SEED work as in fuzz.test.ts.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { watch } from '../src/index.js';
import { PLAIN } from '../src/output/palette.js';
import { updateText } from '../src/output/text/live.js';
import { constructedBattle } from './support/directplay.js';
import { CAP, ROUNDS, rounds } from './support/fuzzing.js';
import { COMMAND_NAMES, runInProcess } from './support/in-process.js';
import { atDosboxServer, FRAMINGS, nativeSession } from './support/ipx.js';
import { askFor, lookUp } from './support/lookups.js';
import { mutateBytes, mutatePackets, packetsOf, pick } from './support/mutate.js';
import { analyse, BUNDLED, dissect, expertIds, fixture, fixturePath, ROOT, scratch } from './support/run.js';
import { TUNNELS } from './support/tunnels.js';
import { Wire } from './support/wire.js';

vi.stubEnv('PLAYSHARK_DEBUG', '1');
afterEach(() => vi.useRealTimers());

const file = scratch();
const MOST_PACKETS = 400;
const UNPRINTABLE = /[^\P{Cc}\n\t]|\p{Bidi_Control}/u;
const MISTAKE = /playshark\.bug|\n {4}at .*:\d+:\d+|\bNaN\b|\bInfinity\b|(?<!opcode \d+ is )\bundefined\b|\[object /;
const PACKET_FIELDS = `frame.len frame.time frame.time_delta frame.protocols eth.src ip.ttl ip.len ip.id tcp.len tcp.seq
  tcp.ack tcp.flags tcp.analysis.retransmission tcp.payload udp.length udp.payload icmp.type data.data`
  .split(/\s+/)
  .map((field) => `-e ${field}`)
  .join(' ');

/** What follows each command's name. A and B are captures; a line without B is also tried with both, and on one player. */
const LINES = {
  dissect: [
    'A --packets -T json',
    'A --packets -V -x',
    `A --packets -T fields ${PACKET_FIELDS}`,
    'A -t ad -Y tcp.analysis||icmp',
    'A -w -',
  ],
  summary: ['A --all', 'A -T json'],
  diagnose: ['A', 'A -T json'],
  compare: ['A B', 'A B -T json'],
  stats: ['A --all', 'A -T json'],
  questions: ['A --all', 'A -T json'],
  infer: ['A', 'A -T json'],
  follow: ['A', 'A --messages -T text'],
  scrub: ['A -w -'],
  report: ['A -o -'],
  annotate: ['A -w -'],
};
const READING_NO_CAPTURE = ['plugin', 'page', 'fields'];
const EVERY_LINE = Object.entries(LINES).flatMap(([name, lines]) => lines.map((line) => `${name} ${line}`));

test('every command that reads a capture is fuzzed', () =>
  expect([...Object.keys(LINES), ...READING_NO_CAPTURE].sort()).toEqual(COMMAND_NAMES.toSorted()));

/** Runs a line, and checks its status and that its output is what it claims to be. */
async function check(line, captures, more = []) {
  const [A, B] = captures.map((bytes, index) => file(`${index}.pcap`, bytes));
  const args = [...line.split(' ').map((word) => ({ A, B })[word] ?? word), ...more];
  const { status, stdout, stderr } = await runInProcess(args);
  const said = `${args.join(' ')}\n${stderr}`;
  expect([0, 1, 2], said).toContain(status);
  if (status !== 0) expect(stderr, said).not.toBe('');
  // Only a name that is not there, or one file too many, is the user's mistake.
  if (more.length === 0) expect(status, said).not.toBe(1);
  const text = line.endsWith(' -') ? '' : stdout.toString();
  for (const pattern of [MISTAKE, UNPRINTABLE])
    expect(
      `${text}\n${stderr}`.match(new RegExp(`.{0,80}(?:${pattern.source}).{0,80}`, 'u'))?.[0],
      said,
    ).toBeUndefined();
  if (line.includes('-T json') && (status === 0 || text)) JSON.parse(text);
  if (line.endsWith('-w -') && stdout.length > 0) expect((await dissect(stdout)).failure, said).toBeUndefined();
  return stdout;
}

const casesIn = (folder) =>
  readdirSync(join(ROOT, 'test', folder))
    .filter((name) => /\.pcap(ng)?\.gz$/.test(name))
    .map((name) => `${folder}/${name.split('.')[0]}`);
const oneOf = (names) => (random) => [fixture(pick(random, names))];
const SIDES = casesIn('cases/sides');

/** Each gives a sound capture, or two of one session. */
const SOURCES = {
  'bundled captures': oneOf(BUNDLED.map((name) => `captures/${name.split('.')[0]}`)),
  'faults and questions': oneOf(
    ['diagnosis', 'network', 'questions', 'privacy'].flatMap((each) => casesIn(`cases/${each}`)),
  ),
  'BBSC and DirectPlay': (random) =>
    random.below(6) ? oneOf(casesIn('cases/protocols'))(random) : [constructedBattle().wire.pcap()],
  IPX: (random) => [(random.below(2) ? atDosboxServer() : nativeSession(pick(random, Object.keys(FRAMINGS)))).pcap()],
  'both ends of a session': (random) => {
    const at = 2 * random.below(SIDES.length / 2);
    return SIDES.slice(at, at + 2).map(fixture);
  },
  tunnels: (random) => {
    const wire = new Wire();
    for (let count = 3; count > 0; count--) pick(random, TUNNELS)[2](wire, random.bytes);
    return [wire.pcap()];
  },
  'DNS and ARP': () => {
    const wire = askFor(new Wire(), '192.168.1.77');
    for (const code of [3, 2, 0, 3]) lookUp(wire, `adhoc${code}.example.net`, code);
    return [askFor(wire, '192.168.1.78').pcap()];
  },
};

/** Two damaged captures: views of one session, the pieces of one, or two sessions. */
async function damagedPair(random, source) {
  const [first, second] = source(random);
  const headOf = async (capture) => (await packetsOf(capture)).slice(0, MOST_PACKETS);
  const packets = await headOf(first);
  const cut = 1 + random.below(Math.max(1, packets.length - 1));
  const pairs = [
    [packets, second ? await headOf(second) : packets],
    [packets, second ? await headOf(second) : await headOf(source(random)[0])],
    [packets.slice(0, cut), packets.slice(Math.min(cut, packets.length - 1))],
  ];
  return pick(random, pairs).map((each) => mutatePackets(random, each));
}

/** The arguments that choose one of a capture's players or sessions, if it has any. */
async function focusOn(random, capture) {
  const { players, sessions } = (await analyse(capture)).summary;
  const choices = [
    ...players.map(({ name }) => `--player=${name}`),
    ...sessions.map(({ name }) => `--session=${name}`),
  ];
  return choices.length > 0 ? [pick(random, choices)] : [];
}

// The sources start at different lines, so that even the short run tries them all.
test.each(Object.keys(SOURCES).map((name, place) => [name, place]))('commands on damaged %s', CAP, (name, place) =>
  rounds(ROUNDS, async (random, index) => {
    const line = EVERY_LINE[(4 * place + index) % EVERY_LINE.length];
    const captures = await damagedPair(random, SOURCES[name]);
    const several = !line.includes(' B') && !line.startsWith('annotate') && random.below(2) ? [file('1.pcap')] : [];
    await check(line, captures, [...several, ...(random.below(4) ? [] : await focusOn(random, captures[0]))]);
  }),
);

test('annotated files with damaged comments and blocks', CAP, async () => {
  const { stdout } = await runInProcess(['annotate', fixturePath('captures/shadnet-fault-wrong-password'), '-w', '-']);
  const marks = [...stdout.toString('latin1').matchAll(/playshark\/1 |\[playshark\] /g)].map(({ index }) => index);
  expect(marks).not.toEqual([]);
  await rounds(ROUNDS, async (random) => {
    const bytes = Buffer.from(stdout);
    // An option's code and length are the four bytes before its text.
    for (let count = 1 + random.below(6); count > 0; count--)
      mutateBytes(random, bytes, random.below(4) ? pick(random, marks) - 4 : random.below(bytes.length));
    await check(pick(random, ['annotate A -w -', pick(random, EVERY_LINE)]), [bytes, stdout]);
  });
});

test('a damaged live stream', CAP, () =>
  rounds(ROUNDS, async (random) => {
    const [capture] = await damagedPair(random, pick(random, Object.values(SOURCES)));
    expect(expertIds((await analyse(capture)).records)).not.toContain('playshark.bug');
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
    async function* stream() {
      for (let at = 0; at < capture.length; ) {
        const start = at;
        at += 1 + random.below(capture.length);
        yield capture.subarray(start, at);
        await new Promise((resolve) => setTimeout(resolve, 3000));
      }
    }
    let [text, isOver] = ['', false];
    const watching = watch(stream(), (update) => {
      text += updateText(update, PLAIN, 80);
    }).finally(() => {
      isOver = true;
    });
    while (!isOver) await vi.advanceTimersByTimeAsync(1000);
    vi.useRealTimers();
    expect(['played', 'failed', 'unknown']).toContain((await watching).outcome);
    for (const pattern of [MISTAKE, UNPRINTABLE]) expect(text).not.toMatch(pattern);
  }),
);
