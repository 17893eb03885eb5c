import type { Contrast } from '../../analysis/contrast/contrast.js';
import type { Relation } from '../../analysis/sides/comparison.js';
import { FILE_LETTERS } from '../../analysis/sides/paths.js';
import { groupBy } from '../../core/group-by.js';
import { grouped, listed } from '../../core/text.js';
import type { Cell } from '../table.js';
import { clockText, lacksSession, lossHeadline, wayOf } from '../text/comparison.js';
import { HEADINGS, stepCell } from '../text/contrast.js';
import type { Block } from './view.js';

const MOST_ROWS = 20;

const tableOf = (title: string, head: readonly string[], rows: readonly Cell[][]): Block[] =>
  rows.length === 0
    ? []
    : [{ title, head, rows: rows.slice(0, MOST_ROWS), omitted: Math.max(0, rows.length - MOST_ROWS) }];

function sameSession(relation: Relation): Block[] {
  const { paths, reason } = relation;
  const rows = paths.map(({ from, to, transport, sent, lost, delay_ms }) => [
    `${from} → ${to}`,
    transport.toUpperCase(),
    sent,
    lost ?? '?',
    delay_ms === null ? '?' : Number(delay_ms.toFixed(1)),
  ]);
  const troubles = paths.slice(0, MOST_ROWS).flatMap((path) => {
    const { lost, in_common, unknown, sent, arrived, reordered, changed } = path;
    const facts = [
      unknown && `${grouped(sent - arrived)} did not show up, and may have arrived: ${unknown}`,
      lost && `${grouped(lost)} lost: ${listed(in_common) || 'no size, port or moment sets them apart'}`,
      reordered && `${grouped(reordered)} arrived after a later packet`,
      changed && `${grouped(changed)} arrived with other bytes`,
    ].filter(Boolean);
    return facts.length > 0 ? { text: `${path.transport.toUpperCase()} ${wayOf(path)}: ${facts.join('; ')}.` } : [];
  });
  return [
    { text: `One session. ${lossHeadline(relation)}`, tone: 'strong' },
    ...troubles,
    ...tableOf('Paths', ['path', 'over', 'sent', 'lost', 'delay, ms'], rows),
    { text: `${reason} ${clockText(relation)}`, tone: 'faint' },
  ];
}

function differentSessions(comparison: Relation & Partial<Contrast>): Block[] {
  const { reason, headline = '', steps = [], differences = [] } = comparison;
  if (lacksSession(comparison)) return [{ text: reason, tone: 'strong' }];
  const stepRows = steps.map(({ title, a, b }) => [title, stepCell(a), stepCell(b)]);
  return [
    { text: headline, tone: 'strong' },
    { text: `Different sessions. ${reason}` },
    ...tableOf('Steps', ['step', ...FILE_LETTERS], stepRows),
    ...[...groupBy(differences, ({ kind }) => HEADINGS[kind])].flatMap(([heading, same]) => {
      const rows = same.map(({ subject, a, b }) => [subject, a?.value ?? '', b?.value ?? '']);
      return heading ? tableOf(heading, ['what', ...FILE_LETTERS], rows) : [];
    }),
  ];
}

/** What `compare` finds, for `View.comparison`. */
export const comparisonBlocks = (comparison: Relation & Partial<Contrast>, names: readonly string[]): Block[] => [
  { text: FILE_LETTERS.map((letter, side) => `${letter} is ${names[side]}.`).join(' '), tone: 'faint' },
  ...(comparison.relation === 'same-session' ? sameSession(comparison) : differentSessions(comparison)),
  ...comparison.notes.map((text): Block => ({ text, tone: 'faint' })),
];
