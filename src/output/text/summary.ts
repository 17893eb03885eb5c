import type { Summary } from '../../analysis/analysis.js';
import type { StoryEvent } from '../../analysis/story.js';
import { counted, duration, grouped, listed, printable, shortened } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { type Cell, type Table, tableText } from '../table.js';
import { calendar } from '../time.js';
import { filesText, type OfFiles } from './files.js';

export interface SummaryLimits {
  readonly players: number;
  readonly events: number;
  readonly counts: number;
}

export const BRIEF: SummaryLimits = { players: 16, events: 40, counts: 8 };
export const EVERYTHING: SummaryLimits = {
  players: Number.POSITIVE_INFINITY,
  events: Number.POSITIVE_INFINITY,
  counts: Number.POSITIVE_INFINITY,
};

const LONGEST_NAME = 32;
const name = (text: string | undefined): string => shortened(text ?? '', LONGEST_NAME);

function table<T>(
  head: readonly string[],
  items: readonly T[],
  most: number,
  row: (item: T) => Cell[],
  alreadyOmitted = 0,
): Table {
  return { head, rows: items.slice(0, most).map(row), omitted: Math.max(0, items.length - most) + alreadyOmitted };
}

export function summaryTables(
  { players, sessions, protocols, types, conversations, omitted }: Summary,
  limits: SummaryLimits,
): Record<string, Table> {
  return {
    Players: table(
      ['name', 'address', 'MAC or id', 'game', 'in'],
      players,
      limits.players,
      (player) => [
        name(player.name),
        player.address ?? '',
        player.id ?? '',
        shortened(player.game ?? '', 40),
        listed(player.sessions.map(name), 3),
      ],
      omitted.players,
    ),
    'Groups, rooms and sessions': table(['kind', 'name', 'game', 'members'], sessions, limits.players / 2, (each) => [
      each.kind,
      name(each.name),
      shortened(each.game ?? '', 40),
      listed(each.members.map(name), 5),
    ]),
    Protocols: table(['protocol', 'messages', 'bytes'], protocols, 2 * limits.counts, (each) => [
      each.protocol,
      each.messages,
      each.bytes,
    ]),
    'Message types': table(['protocol', 'type', 'messages', 'bytes'], types, limits.counts, (each) => [
      each.protocol,
      each.type || 'payload',
      each.messages,
      each.bytes,
    ]),
    Conversations: table(
      ['between', 'and', 'over', 'protocol', 'messages', 'bytes'],
      conversations,
      limits.counts,
      (each) => [each.from, each.to, each.transport.toUpperCase(), each.protocol, each.messages, each.bytes],
      omitted.conversations,
    ),
  };
}

export function captureLine({
  capture: { packets, tcp, udp, ipx, messages, duplicates, start, duration: seconds },
}: Summary): string {
  const native = ipx ? `, ${grouped(ipx)} IPX` : '';
  const copies = duplicates > 0 ? `, ${grouped(duplicates)} recorded twice` : '';
  const when = start === 0 ? '' : ` in ${duration(seconds)}, from ${calendar(start, true)} UTC`;
  return `${counted(packets, 'packet')} (${grouped(tcp)} TCP, ${grouped(udp)} UDP${native}${copies}) and ${counted(messages, 'message')}${when}`;
}

export const repeatsOf = ({ count, last_time }: StoryEvent): string =>
  count > 1 ? `${grouped(count)} times, until ${last_time.toFixed(1)} s` : '';

/** When there are too many events the routine ones go first, then the middle. `undefined` stands where that was. */
export function abridge(
  { timeline, omitted }: Summary,
  most: number,
): { events: (StoryEvent | undefined)[]; hidden: number } {
  const notable = timeline.length <= most ? timeline : timeline.filter(({ routine }) => !routine);
  const tail = omitted.timeline > 0 ? 0 : Math.floor(most / 4);
  const events =
    notable.length <= most
      ? [...notable]
      : [...notable.slice(0, most - tail), undefined, ...notable.slice(notable.length - tail)];
  return { events, hidden: timeline.length + omitted.timeline - events.filter(Boolean).length };
}

export function summaryText(summary: Summary, limits: SummaryLimits, palette: Palette, width: number): string {
  const { events, hidden } = abridge(summary, limits.events);
  let file: string | undefined;
  const lines = events.map((event) => {
    if (!event) return `${palette.faint('         …')}\n`;
    const repeats = repeatsOf(event);
    const heading = event.file === file ? '' : `${palette.faint(`  in ${printable(event.file ?? '')}`)}\n`;
    file = event.file;
    const text = printable(
      limits === EVERYTHING || palette.columns ? event.text : shortened(event.text, Math.max(40, width - 20)),
    );
    return `${heading}${palette.faint(`${event.time.toFixed(3).padStart(10)} ${String(event.frame).padStart(7)}`)}  ${text}${repeats && palette.faint(` (${repeats})`)}\n`;
  });
  const more =
    hidden > 0
      ? `  ${palette.faint(`${counted(hidden, 'more event')}${limits === EVERYTHING ? ' came after the limit of the timeline' : '; --all shows them'}`)}\n`
      : '';
  const timeline =
    lines.length > 0
      ? `${palette.strong('Timeline')}\n${palette.faint('   seconds   frame')}\n${lines.join('')}${more}`
      : '';
  const [players, sessions, ...counts] = Object.entries(summaryTables(summary, limits)).map(([title, each]) =>
    each.rows.length === 0 ? '' : `${palette.strong(title)}\n${tableText(each, palette)}`,
  );
  return [`${captureLine(summary)}\n`, players, sessions, timeline, ...counts].filter(Boolean).join('\n');
}

export const summaryOfFilesText = (
  summary: Summary & OfFiles<Summary>,
  limits: SummaryLimits,
  palette: Palette,
  width: number,
): string => filesText(summary, (each: Summary) => summaryText(each, limits, palette, width), palette, width);
