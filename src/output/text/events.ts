import type { EventResult, Match } from '../../analysis/infer/events/matches.js';
import { counted, listed, printable } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { tableText } from '../table.js';

const MOST_MATCHES = 8;
const HEAD = ['message', 'from', 'what', 'hits', 'elsewhere', 'delay', 'chance'];

function whatText({ field, what }: Match): string {
  if (!field) return what;
  const { offset, size, name } = field;
  const place = size === 1 ? `byte ${offset}` : `bytes ${offset}-${offset + size - 1}`;
  return `${name ? `${name} (${place})` : size === 1 ? place : `the field in ${place}`} ${what}`;
}

function block({ label, times, matches, note }: EventResult, palette: Palette): string {
  const rows = matches
    .slice(0, MOST_MATCHES)
    .map((match) => [
      match.group,
      match.sender ?? 'several',
      whatText(match),
      `${match.hits} of ${times.length}`,
      match.elsewhere,
      `${match.delay < 0 ? '' : '+'}${match.delay.toFixed(2)} s`,
      match.chance < 1e-6
        ? 'under 1 in a million'
        : `1 in ${Number((1 / match.chance).toPrecision(1)).toLocaleString('en')}`,
    ]);
  const table =
    rows.length === 0 ? '' : tableText({ head: HEAD, rows, omitted: matches.length - rows.length }, palette);
  const when = listed(times.map((time) => Number(time.toFixed(2))));
  return `${palette.strong(printable(label))}: ${counted(times.length, 'time')}, at ${when} s\n${note ? `  ${note}\n` : ''}${table}`;
}

export function eventsText(events: readonly EventResult[], palette: Palette): string {
  const blocks = events.filter(({ times }) => times.length > 1).map((each) => block(each, palette));
  const single = events.filter(({ times }) => times.length === 1);
  const names = listed(single.map(({ label }) => `"${printable(label)}"`));
  return [...blocks, ...(single[0] ? [`${names}: ${single[0].note}\n`] : [])].join('\n');
}
