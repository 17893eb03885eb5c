import type { Summary } from '../../analysis/analysis.js';
import type { Diagnosis } from '../../analysis/diagnosis.js';
import { isFault } from '../../analysis/findings.js';
import type { Outcome } from '../../analysis/headline.js';
import { groupBy } from '../../core/group-by.js';
import { counted, listed } from '../../core/text.js';

type Named<T> = T & { readonly files: readonly string[] };

const sum = <T>(items: readonly T[], amount: (item: T) => number | undefined): number =>
  items.reduce((total, item) => total + (amount(item) ?? 0), 0);

/** The worst decides: success needs evidence from every session. */
const OUTCOMES: readonly (readonly [Outcome, string])[] = [
  ['failed', 'failed'],
  ['unknown', 'cannot be judged'],
  ['played', 'played'],
];

/** The diagnoses of unrelated sessions, in the shape of one. */
export function combineDiagnoses(parts: readonly Named<Diagnosis>[]): Diagnosis {
  const present = OUTCOMES.map(([outcome, words]) => ({
    outcome,
    words,
    same: parts.filter((part) => part.outcome === outcome),
  })).filter(({ same }) => same.length > 0);
  const worst = present[0]?.same[0] as Named<Diagnosis>;
  const tally = listed(present.map(({ same, words }) => `${same.length} ${words}`));
  const detail = worst.outcome === 'played' ? '' : ` In ${worst.files[0]}: ${worst.headline}`;
  const omitted = groupBy(
    parts.flatMap((part) => Object.entries(part.omitted)),
    ([id]) => id,
  );
  return {
    outcome: worst.outcome,
    headline: `Of ${counted(parts.length, 'separate session')}, ${tally}.${detail}`,
    steps: parts.flatMap(({ steps }) => steps),
    findings: present
      .flatMap(({ same }) => same.flatMap(({ findings }) => findings))
      .sort((a, b) => Number(isFault(b)) - Number(isFault(a))),
    omitted: Object.fromEntries([...omitted].map(([id, same]) => [id, sum(same, ([, count]) => count)])),
    working: parts.flatMap(({ working }) => working),
    view: parts.flatMap(({ files, view }) => (view ? `${files[0]}: ${view}` : [])).join(' '),
  };
}

function added<T extends { messages: number; bytes: number }>(rows: readonly T[], keyOf: (row: T) => string): T[] {
  return [...groupBy(rows, keyOf).values()]
    .map((same) => ({
      ...(same[0] as T),
      messages: sum(same, ({ messages }) => messages),
      bytes: sum(same, ({ bytes }) => bytes),
    }))
    .sort((a, b) => b.messages - a.messages);
}

/** The summaries of unrelated sessions, the earliest first, in the shape of one. Times stay each session's own. */
export function combineSummaries(parts: readonly Summary[]): Summary {
  const total = (key: keyof Summary['capture']): number => sum(parts, ({ capture }) => capture[key]);
  const omitted = (key: keyof Summary['omitted']): number => sum(parts, (part) => part.omitted[key]);
  return {
    capture: {
      packets: total('packets'),
      tcp: total('tcp'),
      udp: total('udp'),
      ...(total('ipx') > 0 && { ipx: total('ipx') }),
      messages: total('messages'),
      bytes: total('bytes'),
      duplicates: total('duplicates'),
      start: parts[0]?.capture.start ?? 0,
      duration: total('duration'),
    },
    players: parts.flatMap(({ players }) => players),
    sessions: parts.flatMap(({ sessions }) => sessions),
    timeline: parts.flatMap(({ timeline }) => timeline),
    protocols: added(
      parts.flatMap(({ protocols }) => protocols),
      ({ protocol }) => protocol,
    ),
    types: added(
      parts.flatMap(({ types }) => types),
      ({ protocol, type }) => `${protocol} ${type}`,
    ),
    conversations: parts.flatMap(({ conversations }) => conversations).sort((a, b) => b.messages - a.messages),
    omitted: { players: omitted('players'), timeline: omitted('timeline'), conversations: omitted('conversations') },
  };
}
