import type { Figures, PathStats, PlayerStats, Stats } from '../../analysis/stats/result.js';
import { duration, grouped, printable, shortened } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { type Cell, type Table, tableText, wrapped } from '../table.js';

export interface StatsLimits {
  readonly players: number;
  readonly paths: number;
  readonly plots: number;
}

export const BRIEF_STATS: StatsLimits = { players: 16, paths: 24, plots: 6 };
export const ALL_STATS: StatsLimits = { players: Infinity, paths: Infinity, plots: Infinity };

const UNKNOWN = '-';
const BARS = '▁▂▃▄▅▆▇█';
const IPV4_COLUMNS = 15;
const PLOT_COLUMNS = 60;

function size(bytes: number | null, per = ''): string {
  if (bytes === null) return UNKNOWN;
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, Number(bytes.toPrecision(3)))) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${['B', 'kB', 'MB', 'GB'][power]}${per}`;
}

const time = (milliseconds: number | null): string => (milliseconds === null ? UNKNOWN : duration(milliseconds / 1000));
const count = (value: number | null): string => (value === null ? UNKNOWN : grouped(value));
const silence = ({ silences: [longest] }: Figures): string =>
  longest ? `${duration(longest.seconds)}${longest.has_ended ? '' : '+'}` : UNKNOWN;

/** Names give way first where the columns do not fit. Figures are aligned to the right. */
function fitted(head: string[], rows: string[][], names: number, width: number, omitted: number): Table {
  const widths = head.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)));
  const room = widths.slice(names).reduce((left, each) => left - each - 2, width);
  const longestName = Math.max(8, Math.floor(room / names) - 2);
  // Half an address names nobody, and the rate says much what the total does.
  const total = head.indexOf('sent');
  if (total >= 0 && longestName < Math.min(IPV4_COLUMNS, Math.max(...widths.slice(0, names)))) {
    const without = (row: string[]): string[] => row.toSpliced(total, 1);
    return fitted(without(head), rows.map(without), names, width, omitted);
  }
  const cell = (text: string, column: number): Cell =>
    column < names ? shortened(text, longestName) : text.padStart(widths[column] ?? 0);
  return {
    head: head.map((title, column) => `${cell(title, column)}`),
    rows: rows.map((row) => row.map(cell)),
    omitted,
  };
}

const playerRow = (player: PlayerStats): string[] => [
  printable(player.name),
  player.is_at_capture_point ? 'here' : time(player.rtt_ms),
  player.is_at_capture_point ? '' : time(player.rtt_p95_ms),
  count(player.resends),
  size(player.bytes_sent),
  size(player.send_rate, '/s'),
  size(player.bytes_received),
  silence(player),
];

const pathRow = (path: PathStats, serverName: (address: string) => string): string[] => [
  printable(path.from_server ? serverName(path.from_server) : path.from),
  printable(path.to_server ? serverName(path.to_server) : path.to),
  path.transport,
  time(path.rtt_ms),
  count(path.resends),
  size(path.bytes),
  size(path.rate, '/s'),
  silence(path),
];

/** Each bar is the highest of `step` values. */
function bars(values: readonly (number | null)[], top: number, step: number): string {
  let line = '';
  for (let at = 0; at < values.length; at += step) {
    const highest = Math.max(...values.slice(at, at + step).map((value) => value ?? -1));
    line += highest < 0 ? ' ' : BARS[Math.min(BARS.length - 1, Math.floor((BARS.length * highest) / (top || 1)))];
  }
  return line;
}

/** All the players of one plot share its scale. */
function plot(
  title: (top: number) => string,
  lines: readonly (readonly [name: string, values: readonly (number | null)[]])[],
  interval: number,
  palette: Palette,
  width: number,
): string {
  const shown = lines.filter(([, values]) => values.some((value) => value !== null));
  const points = shown[0]?.[1].length;
  if (!points) return '';
  const top = shown.reduce((most, [, values]) => Math.max(most, ...values.map((value) => value ?? 0)), 0);
  const names = shown.map(([name]) => shortened(printable(name), 14));
  const margin = Math.max(...names.map(({ length }) => length));
  const step = Math.ceil(points / Math.max(10, Math.min(PLOT_COLUMNS, width - margin - 4)));
  const columns = Math.ceil(points / step);
  const rows = shown.map(([, values], at) => [names[at] ?? '', bars(values, top, step)]);
  const axis = `0 ${duration(columns * step * interval).padStart(columns - 2)}`;
  return `\n${palette.strong(title(top))}\n${tableText({ head: ['', axis], rows }, palette)}`;
}

function plots(stats: Stats, most: number, palette: Palette, width: number): string {
  const players = stats.players
    .flatMap((player) => (player.series ? { ...player, ...player.series } : []))
    .slice(0, most);
  const interval = players[0]?.interval ?? 1;
  const orNothing = (values: readonly number[]): (number | null)[] => values.map((value) => value || null);
  const far = players.filter((each) => !each.is_at_capture_point);
  const plotOf = (title: (top: number) => string, lines: Parameters<typeof plot>[1]): string =>
    plot(title, lines, interval, palette, width);
  return (
    plotOf(
      (top) => `Round trip, up to ${time(top)}`,
      far.map(({ name, rtt_ms }) => [name, rtt_ms]),
    ) +
    plotOf(
      (top) => `Sent, up to ${size(top / interval, '/s')}`,
      players.map(({ name, bytes_sent }) => [name, orNothing(bytes_sent)]),
    ) +
    plotOf(
      (top) => `Resends, up to ${grouped(top)} in ${duration(interval)}`,
      players.map(({ name, resends }) => [name, orNothing(resends)]),
    )
  );
}

export function statsText(stats: Stats, limits: StatsLimits, palette: Palette, width: number): string {
  const { headline, view, players, paths, omitted } = stats;
  let text = `${palette.strong(wrapped(headline, width, '').trimEnd())}\n${wrapped(view, width, '')}`;
  const section = (title: string, head: string[], rows: string[][], names: number, left: number): string =>
    rows.length === 0
      ? ''
      : `\n${palette.strong(title)}\n${tableText(fitted(head, rows, names, width, left), palette)}`;
  const servers = new Set(paths.flatMap(({ from_server, to_server }) => [from_server ?? [], to_server ?? []].flat()));
  const serverName = (address: string): string => (servers.size === 1 ? 'server' : address);
  const shownPlayers = players.slice(0, limits.players);
  const busiest = new Set(paths.toSorted((a, b) => b.bytes - a.bytes).slice(0, limits.paths));
  text += section(
    'Players',
    ['name', 'round trip', '95%', 'resends', 'sent', 'rate', 'received', 'silence'],
    shownPlayers.map(playerRow),
    1,
    omitted.players + players.length - shownPlayers.length,
  );
  text += section(
    'Paths',
    ['from', 'to', 'by', 'rtt', 'resends', 'sent', 'rate', 'silence'],
    paths.filter((path) => busiest.has(path)).map((path) => pathRow(path, serverName)),
    2,
    omitted.paths + paths.length - busiest.size,
  );
  if (players.length + paths.length === 0) return text;
  const key = `Round trips are from the capture point. A silence is the longest; + means that it never ended. ${UNKNOWN} is a figure that this capture cannot give.`;
  return `${text}${plots(stats, limits.plots, palette, width)}\n${palette.faint(wrapped(key, width, '').trimEnd())}\n`;
}
