// npm run bench -- [--base CAPTURE] [--runs N] [--memory MEGABYTES]
import { existsSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { grow, seenFromAfar } from './grow.js';
import { fromRoot, heading, measure, PLAYSHARK, row, scratchPath } from './measure.js';

const REAL_GAME = fromRoot('../shared/captures/public/lotr2/lotr2.pcapng');
const { values: options } = parseArgs({
  options: {
    base: { type: 'string', default: existsSync(REAL_GAME) ? REAL_GAME : fromRoot('captures/lotr2-constructed.pcap') },
    runs: { type: 'string', default: '3' },
    memory: { type: 'string' },
  },
});

const FIELDS = [
  '-T',
  'fields',
  ...['frame.number', 'frame.time_relative', 'ip.src', 'ip.dst', 'tcp.srcport', 'tcp.dstport', '_ws.col.Info'].flatMap(
    (field) => ['-e', field],
  ),
];
const MODES = {
  lines: { ours: [], theirs: [], packets: 500_000, target: 4.5 },
  '-T fields': { ours: FIELDS, theirs: FIELDS, packets: 500_000, target: 10 },
  '-T ndjson': { ours: ['-T', 'ndjson'], theirs: ['-T', 'ek'], packets: 200_000, target: 16 },
  '-V': { ours: ['-V'], theirs: ['-V'], packets: 500_000, target: 6 },
};
const RECORDINGS = ['psp-relay-midstream.pcap', 'psp-relay-enet-loss.pcap', 'shadnet-coop-three-players.pcapng'];
/** Runs differ by more than these figures have to spare, so they get more of them. */
const CLOSE_CALL = { ours: [], theirs: [], repeats: 3 };
const RECORDINGS_TARGET = 2.5;
const MOST_SCRUB_RATIO = 6;
const MOST_FOR_COMPARE = { ratio: 5, megabytes: 150 };
const capture = scratchPath('grown');

/** Each command's median run. The runs are interleaved, so that a busy moment of the machine hits all of them. */
function medians(commands, repeats = 1) {
  const count = repeats * Number(options.runs);
  const runs = Array.from({ length: count }, () => commands.map(measure));
  return commands.map((_, side) => runs.map((run) => run[side]).sort((a, b) => a.cpu - b.cpu)[runs.length >> 1]);
}

const verdict = (target, isMet) => `${target}, ${isMet ? 'met' : 'MISSED'}`;

function compare(name, file, packets, mode, { ours, theirs, target, repeats }) {
  const [we, they] = medians(
    [
      [...PLAYSHARK, '-r', file, ...ours],
      ['tshark', '-r', file, ...theirs],
    ],
    repeats,
  );
  const ratio = they.cpu / we.cpu;
  row(
    name,
    packets.toLocaleString('en'),
    mode,
    we.cpu.toFixed(2),
    they.cpu.toFixed(2),
    ratio.toFixed(ratio < 3 ? 2 : 1),
    target ? verdict(target, ratio >= target) : '',
    we.megabytes,
    they.megabytes,
  );
}

async function scrubAgainstLines() {
  const packets = await grow(options.base, MODES.lines.packets, capture);
  const [scrub, lines] = medians(
    [
      [...PLAYSHARK, 'scrub', '-r', capture, '-w', scratchPath('out')],
      [...PLAYSHARK, '-r', capture],
    ],
    CLOSE_CALL.repeats,
  );
  const ratio = scrub.cpu / lines.cpu;
  heading('Capture', 'Packets', 'scrub CPU s', 'lines CPU s', 'Ratio', 'At most');
  row(
    basename(options.base),
    packets.toLocaleString('en'),
    scrub.cpu.toFixed(2),
    lines.cpu.toFixed(2),
    ratio.toFixed(1),
    verdict(MOST_SCRUB_RATIO, ratio <= MOST_SCRUB_RATIO),
  );
}

async function compareAgainstLines() {
  const far = scratchPath('far');
  const packets = await grow(options.base, MODES.lines.packets, capture);
  await grow(options.base, MODES.lines.packets, far, { view: seenFromAfar });
  const [both, lines] = medians([
    [...PLAYSHARK, 'compare', capture, far],
    [...PLAYSHARK, '-r', capture],
  ]);
  const ratio = both.cpu / lines.cpu;
  heading('Capture', 'Packets in each', 'compare CPU s', 'lines CPU s', 'Ratio', 'At most', 'MB', 'At most');
  row(
    basename(options.base),
    packets.toLocaleString('en'),
    both.cpu.toFixed(2),
    lines.cpu.toFixed(2),
    ratio.toFixed(1),
    verdict(MOST_FOR_COMPARE.ratio, ratio <= MOST_FOR_COMPARE.ratio),
    both.megabytes,
    verdict(MOST_FOR_COMPARE.megabytes, both.megabytes <= MOST_FOR_COMPARE.megabytes),
  );
}

async function speed() {
  heading('Capture', 'Packets', 'Output', 'CPU s', 'tshark CPU s', 'Ratio', 'Target', 'MB', 'tshark MB');
  for (const [mode, settings] of Object.entries(MODES))
    compare(basename(options.base), capture, await grow(options.base, settings.packets, capture), mode, settings);
  const small = 'psp-fault-port-offset.pcap';
  compare(small, fromRoot(`captures/${small}`), 150, 'lines', { ...MODES.lines, target: 1 });
  for (const name of RECORDINGS) {
    const base = fromRoot(`captures/${name}`);
    compare(name, capture, await grow(base, 200_000, capture), 'lines', { ...CLOSE_CALL, target: RECORDINGS_TARGET });
  }
  await scrubAgainstLines();
  await compareAgainstLines();
}

async function memory() {
  const out = scratchPath('out');
  const far = scratchPath('far');
  const commands = [
    [],
    ['-T', 'ndjson'],
    ['-V'],
    ['--packets'],
    ['-w', out],
    ['summary'],
    ['diagnose'],
    ['diagnose', '-'],
    ['diagnose', far],
    ['compare', far],
    ['stats'],
    ['follow'],
    ['annotate', '-w', out],
    ['questions'],
    ['infer'],
    ['report', '-o', out],
    ['scrub', '-w', out],
  ];
  const packets = await grow(options.base, 1, capture);
  const bytesPerPacket = statSync(capture).size / packets;
  const wanted = (Number(options.memory) * 1e6) / bytesPerPacket;
  await grow(options.base, wanted, capture);
  await grow(options.base, wanted, far, { view: seenFromAfar });
  heading('Command', 'CPU s', 'Peak MB');
  for (const command of commands) {
    const { cpu, megabytes } = command.includes('-')
      ? measure(['sh', '-c', 'cat "$0" | "$@"', capture, ...PLAYSHARK, ...command])
      : measure([...PLAYSHARK, ...command, '-r', capture]);
    const words = command.filter((word) => word !== out).map((word) => (word === far ? 'A B' : word));
    row(words.join(' ') || 'lines', cpu.toFixed(1), megabytes);
  }
}

await (options.memory ? memory() : speed());
