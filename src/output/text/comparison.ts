import type { Contrast } from '../../analysis/contrast/contrast.js';
import type { Relation } from '../../analysis/sides/comparison.js';
import { FILE_LETTERS, type Path } from '../../analysis/sides/paths.js';
import { counted, duration, grouped, listed, shortened } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { type Cell, tableText, wrapped } from '../table.js';
import { contrastBlocks } from './contrast.js';

const MOST = { paths: 20, troubles: 6, lostPackets: 10, frames: 6, nameLength: 15 };

const unitOf = ({ transport }: Path): string =>
  `${transport.toUpperCase()} ${transport === 'tcp' ? 'segment' : 'datagram'}`;
export const wayOf = ({ from, to }: Path): string => `from ${from} to ${to}`;
const milliseconds = (value: number | null): Cell => (value === null ? '?' : value.toFixed(1));

export function lossHeadline({ paths }: Relation): string {
  const [worst, ...others] = paths.filter(({ lost }) => lost);
  if (worst) {
    const loss = `${grouped(worst.lost ?? 0)} of ${counted(worst.sent, unitOf(worst))} ${wayOf(worst)} never arrived.`;
    if (others.length > 0) return `${loss} ${counted(others.length, 'other path')} lost packets too.`;
    const back = paths.find(
      ({ from, to, transport }) => from === worst.to && to === worst.from && transport === worst.transport,
    );
    return back?.lost === 0 ? `${loss} The other direction lost nothing.` : loss;
  }
  if (paths.length === 0) return 'None of the traffic that both files hold is known to be a game’s.';
  return paths.some(({ lost }) => lost === null)
    ? 'These files cannot show whether packets were lost.'
    : 'Nothing was lost between the two captures, in the time that both cover.';
}

export function clockText({ clock_offset, clock_error_ms, clock_drift_ppm: drift, overlap }: Relation): string {
  const offset = clock_offset ?? 0;
  const error = clock_error_ms ? `, give or take ${milliseconds(clock_error_ms)} ms` : '';
  const drifting = drift
    ? `, and ${drift > 0 ? 'gains' : 'loses'} ${(Math.abs(drift) * 0.06).toFixed(1)} ms a minute`
    : '';
  return `B's clock is ${Math.abs(offset).toFixed(3)} s ${offset < 0 ? 'behind' : 'ahead of'} A's${error}${drifting}. Both files cover ${duration(overlap ?? 0)}.`;
}

function pathsTable(paths: readonly Path[], palette: Palette): string {
  const rows = paths
    .slice(0, MOST.paths)
    .map((path) => [
      shortened(path.from, MOST.nameLength),
      shortened(path.to, MOST.nameLength),
      path.transport.toUpperCase(),
      path.sent,
      path.lost ?? '?',
      path.delay_ms === null ? '?' : Number(path.delay_ms.toFixed(1)),
      path.delay_spread_ms === null ? '?' : Number(path.delay_spread_ms.toFixed(1)),
    ]);
  const head = ['From', 'To', '', 'Sent', 'Lost', 'Delay ms', 'Spread ms'];
  return tableText({ head, rows, omitted: paths.length - rows.length }, palette);
}

function troubleText(path: Path, palette: Palette, width: number): string {
  const { lost, lost_packets, in_common, sender, unknown } = path;
  const say = (text: string): string => wrapped(text, width, '  ');
  const some = (count: number | null, what: string, frames: readonly number[]): string =>
    count
      ? say(
          `${grouped(count)} ${what}: ${count === 1 ? 'frame' : 'frames'} ${frames.slice(0, MOST.frames).join(', ')}${count > MOST.frames ? ', …' : ''} of ${sender}.`,
        )
      : '';
  let text = palette.strong(wrapped(`${path.transport.toUpperCase()} ${wayOf(path)}`, width, '').trimEnd());
  text += '\n';
  if (unknown) text += say(`${grouped(path.sent - path.arrived)} did not show up, and may have arrived: ${unknown}.`);
  if (lost) {
    const traits = in_common.length > 0 ? listed(in_common) : 'no size, port or moment sets them apart';
    const rows = lost_packets
      .slice(0, MOST.lostPackets)
      .map(({ frame, time, srcport, dstport, length }) => [
        String(frame),
        time.toFixed(3),
        `${srcport} → ${dstport}`,
        length,
      ]);
    text += say(`${grouped(lost)} lost (${Number(((100 * lost) / path.sent).toPrecision(3))}%): ${traits}.`);
    text += tableText(
      { head: [`Frame of ${sender}`, 'Time', 'Ports', 'Bytes'], rows, omitted: lost - rows.length },
      palette,
    );
  }
  return (
    text +
    some(path.reordered, 'arrived after a later packet', path.reordered_frames) +
    some(path.changed, 'arrived with other bytes', path.changed_frames)
  );
}

function sameSessionBlocks(comparison: Relation, palette: Palette, width: number): string[] {
  const { paths, reason } = comparison;
  const troubled = paths.filter(({ sent, arrived, reordered, changed }) => arrived < sent || reordered || changed);
  const more = troubled.length - MOST.troubles;
  return [
    wrapped(`One session. ${lossHeadline(comparison)}`, width, ''),
    wrapped(`${reason} ${clockText(comparison)}`, width, ''),
    ...(paths.length > 0 ? [pathsTable(paths, palette)] : []),
    ...troubled.slice(0, MOST.troubles).map((path) => troubleText(path, palette, width)),
    ...(more > 0 ? [`-T json has ${counted(more, 'more path')} with trouble.\n`] : []),
    ...(troubled.length === 0 && paths.length > 0 ? ['No packet is known to have been reordered or changed.\n'] : []),
  ];
}

export const lacksSession = ({ sessions }: Partial<Contrast>): boolean =>
  sessions?.some(({ families }) => families.length === 0) === true;

function contrastedBlocks(comparison: Relation & Partial<Contrast>, palette: Palette, width: number): string[] {
  const { reason } = comparison;
  return lacksSession(comparison)
    ? contrastBlocks({ ...comparison, headline: reason }, palette, width)
    : [wrapped(`Different sessions. ${reason}`, width, ''), ...contrastBlocks(comparison, palette, width)];
}

export function comparisonText(
  comparison: Relation & Partial<Contrast>,
  names: readonly string[],
  palette: Palette,
  width: number,
): string {
  const blocks =
    comparison.relation === 'same-session'
      ? sameSessionBlocks(comparison, palette, width)
      : contrastedBlocks(comparison, palette, width);
  return [
    FILE_LETTERS.map((letter, side) => wrapped(`${letter}: ${names[side]}`, width, '')).join(''),
    ...blocks,
    comparison.notes.map((note) => wrapped(note, width, '')).join(''),
  ]
    .filter(Boolean)
    .join('\n');
}
