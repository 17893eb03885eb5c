import type { Notice } from '../core/notice.js';
import { counted, grouped } from '../core/text.js';
import { type Findings, MOST_OF_ONE_KIND, MOST_PLAYERS } from './findings.js';
import type { StepRow } from './step-rows.js';

const MOST_ROWS = 2000;

/** Keeps the failed steps, then the other steps of those who failed, then whole players in order. */
export function boundRows(rows: readonly StepRow[]): readonly StepRow[] {
  if (rows.length <= MOST_ROWS) return rows;
  const partyOf = ({ family, players }: StepRow): string => [family, ...players].join('\n');
  const failed = rows.filter(({ state }) => state === 'failed');
  const places = new Map([...new Set([...failed, ...rows].map(partyOf))].map((party, place) => [party, place]));
  const ranked = rows.map((row) => ({ row, place: row.state === 'failed' ? -1 : (places.get(partyOf(row)) ?? 0) }));
  const kept = new Set(
    ranked
      .sort((a, b) => a.place - b.place)
      .slice(0, MOST_ROWS)
      .map(({ row }) => row),
  );
  return rows.filter((row) => kept.has(row));
}

const note = (id: string, message: string): Notice => ({ id, severity: 'note', message, advice: '', frames: [] });

/** The notes on what a diagnosis leaves out. */
export function capNotices({ omitted, crowded }: Findings, rowsOmitted: number): Notice[] {
  const more = (count: number): string => counted(count, 'more', 'more');
  return [
    ...[...omitted].map(([id, count]) =>
      note(
        'limit.findings',
        `a diagnosis lists at most ${MOST_OF_ONE_KIND} findings of one kind: ${more(count)} of ${id} left out`,
      ),
    ),
    ...[...crowded].map((id) =>
      note('limit.findings', `a finding lists at most ${MOST_PLAYERS} players, and ${id} affects more`),
    ),
    ...(rowsOmitted > 0
      ? [
          note(
            'limit.steps',
            `a diagnosis lists at most ${grouped(MOST_ROWS)} steps, the failed ones first: ${more(rowsOmitted)} left out`,
          ),
        ]
      : []),
  ];
}
