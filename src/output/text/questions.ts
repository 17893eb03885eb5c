import type { Family } from '../../analysis/family.js';
import { CAVEAT, type Result } from '../../analysis/questions/inquiry.js';
import type { Verdict } from '../../analysis/questions/question.js';
import { listed, printable } from '../../core/text.js';
import type { Paint, Palette } from '../palette.js';
import { cellText, tableText, wrapped } from '../table.js';
import { type CaseNote, caseNotes, hasEvidence } from './case-notes.js';

type Titled = Pick<Family, 'key' | 'title'>;
const byKey = (families: readonly Titled[]): Titled[] => families.toSorted((a, b) => a.key.localeCompare(b.key));

export interface QuestionsView {
  readonly results: readonly Result[];
  /** The keys of the families that the captures hold. */
  readonly families: ReadonlySet<string>;
  readonly allFamilies: readonly Titled[];
  readonly isPooled: boolean;
  /** A file's name as it is shown. */
  readonly nameOf: (file: string) => string;
  /** `all` lists every question; `evidence` adds the tables, for questions picked by id. */
  readonly detail: 'short' | 'all' | 'evidence';
}

const VERDICT_ORDER: readonly Verdict[] = ['refuted', 'answered', 'confirmed', 'consistent', 'inconclusive'];
const VERDICT_WIDTH = 14;
const FRAMES_IN_BRIEF = 3;
const FRAMES_IN_FULL = 20;

export const byVerdict = (a: Result, b: Result): number =>
  VERDICT_ORDER.indexOf(a.verdict) - VERDICT_ORDER.indexOf(b.verdict);

type Table = NonNullable<Result['table']>;

/** A cell such as "captures/game.pcap:19" must not be published with its folder. */
function withShownNames({ head, rows, evidence }: Table, { nameOf }: QuestionsView): Table {
  const shown = (row: Table['rows'][number], index: number): Table['rows'][number] => {
    const first = evidence?.[index];
    return first ? row.with(-1, `${nameOf(first.file)}:${first.frame}`) : row;
  };
  return { head, rows: rows.map(shown) };
}

/** "for: 88 cases (game.pcap, frames 19, 21, 43)", and so on. */
function evidenceLines(result: Result, { nameOf, detail }: QuestionsView): string[] {
  const framesText = ({ frames, files }: CaseNote): string =>
    [...new Set(files)]
      .map((file) => {
        const own = [...new Set(frames.filter((_, index) => files[index] === file))];
        return `${nameOf(file)}, ${own.length === 1 ? 'frame' : 'frames'} ${own.join(', ')}`;
      })
      .join('; ');
  const notes = caseNotes(result, detail === 'evidence' ? FRAMES_IN_FULL : FRAMES_IN_BRIEF);
  const lines = notes.map((note) => (note.frames.length > 0 ? `${note.text} (${framesText(note)})` : note.text));
  return result.captures.length > 1 ? [...lines, `files: ${result.captures.map(nameOf).join(', ')}`] : lines;
}

interface Section {
  readonly title: string;
  readonly results: readonly Result[];
}

/** What the view shows, whatever its format. */
function arrange({ results, families, allFamilies, detail }: QuestionsView): {
  sections: Section[];
  needs: [string, string[]][];
  absent: string[];
} {
  const relevant = results.filter(({ family }) => detail !== 'short' || !family || families.has(family));
  const [first, rest] = [true, false].map((isFirst) =>
    relevant.filter(({ status }) => (status === 'needed') === isFirst),
  ) as [Result[], Result[]];
  const sections: Section[] =
    detail === 'evidence'
      ? [{ title: '', results: relevant }]
      : [
          { title: 'The captures that the notes ask for', results: first },
          {
            title: 'Also settled',
            results: rest.filter(({ verdict }) => verdict !== 'inconclusive').sort(byVerdict),
          },
          {
            title: 'Not settled',
            results: rest.filter((each) => each.verdict === 'inconclusive' && (detail === 'all' || hasEvidence(each))),
          },
        ];
  // Of the documented rules, only a few are worth anyone's evening; --all has the rest.
  const open =
    detail === 'short'
      ? relevant.filter(({ verdict, status }) => verdict === 'inconclusive' && status !== 'stated')
      : [];
  const needs = [...new Set(open.map((result) => result.needs))].map((text): [string, string[]] => [
    text,
    open.filter((result) => result.needs === text).map(({ id }) => id),
  ]);
  const absent =
    detail === 'short' ? byKey(allFamilies).flatMap(({ key, title }) => (families.has(key) ? [] : title)) : [];
  return { sections: sections.filter((section) => section.results.length > 0), needs, absent };
}

export function questionsText(view: QuestionsView, palette: Palette, width: number): string {
  const { sections, needs, absent } = arrange(view);
  const indent = ' '.repeat(VERDICT_WIDTH + 2);
  const paints: Record<Verdict, Paint> = {
    refuted: palette.severity.error,
    confirmed: palette.good,
    answered: palette.good,
    consistent: String,
    inconclusive: palette.faint,
  };

  function entry(result: Result): string {
    const { id, verdict, claim, answer, table } = result;
    const label = paints[verdict]((verdict === 'refuted' ? 'REFUTED' : verdict).padEnd(VERDICT_WIDTH));
    const cases = evidenceLines(result, view).map(
      (line) => `${palette.faint(wrapped(line, width, indent).trimEnd())}\n`,
    );
    const lines = [claim, answer && `→ ${answer}`, view.detail === 'short' ? '' : result.needs]
      .filter(Boolean)
      .map((text) => wrapped(text, width, indent));
    const evidence =
      view.detail === 'evidence' && table
        ? `\n${tableText(withShownNames(table, view), palette, indent.length - 2).replace(/^(?=.)/gm, indent.slice(2))}\n`
        : '';
    return `  ${label}${palette.name(id)}\n${lines.join('')}${cases.join('')}${evidence}`;
  }

  const parts = sections.map(
    ({ title, results }) => `${title && `${palette.strong(title)}\n`}${results.map(entry).join('')}`,
  );
  if (needs.length > 0) {
    const items = needs.map(
      ([text, ids]) =>
        `${wrapped(text, width, '    ').replace('    ', '  - ')}${palette.faint(wrapped(listed(ids, 4), width, '    ').trimEnd())}\n`,
    );
    parts.push(`${palette.strong('Still needed')}\n${items.join('')}`);
  }
  const closing = [
    ...absent.map((title) => `${title}: not in ${view.isPooled ? 'these captures' : 'this capture'}.`),
    CAVEAT,
  ];
  return [...parts, closing.map((line) => `${palette.faint(line)}\n`).join('')].join('\n');
}

/** Captured text must not become markup, a link or a new cell. */
const markdown = (text: string): string => printable(text).replace(/[\\`*_[\]<>|&~$@#]|:(?=\/\/)|(?<=www)\./g, '\\$&');
const markdownTable = (head: readonly string[], rows: readonly (readonly string[])[]): string =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`).join('');

export function questionsMarkdown(view: QuestionsView): string {
  const { sections, needs, absent } = arrange(view);
  const parts = sections.map(({ title, results }) => {
    const rows = results.map((result) => [
      `\`${result.id}\``,
      markdown(result.claim),
      result.verdict === 'refuted' ? '**refuted**' : result.verdict,
      [result.answer, result.needs].filter(Boolean).map(markdown).join('<br>'),
      evidenceLines(result, view).map(markdown).join('<br>'),
    ]);
    const tables = results.flatMap((result) => {
      if (view.detail !== 'evidence' || !result.table) return [];
      const { head, rows } = withShownNames(result.table, view);
      const cells = rows.map((row) => row.map((cell) => markdown(cellText(cell))));
      return `\n### \`${result.id}\`\n\n${markdownTable(head, cells)}`;
    });
    return `${title && `## ${title}\n\n`}${markdownTable(['Question', 'Claim', 'Verdict', 'Answer', 'Evidence'], rows)}${tables.join('')}`;
  });
  if (needs.length > 0)
    parts.push(
      `## Still needed\n\n${needs.map(([text, ids]) => `- ${markdown(text)} (${ids.map((id) => `\`${id}\``).join(', ')})\n`).join('')}`,
    );
  return [...parts, ...absent.map((title) => `${title}: not captured.\n`), `${CAVEAT}\n`].join('\n');
}

/** With no capture: every question, under the recording that would settle it. */
export function agendaText({ results, allFamilies }: QuestionsView, palette: Palette, width: number): string {
  const families = byKey(allFamilies).map(({ key: family, title }) => {
    const own = results.filter((result) => result.family === family);
    const groups = [...new Set(own.map(({ needs }) => needs))].map((needs) => {
      const claims = own
        .filter((result) => result.needs === needs)
        .map(
          ({ id, status, claim }) =>
            `    ${palette.name(id)} ${palette.faint(`(${status})`)}\n${wrapped(claim, width, '        ')}`,
        );
      return `${wrapped(needs, width, '  ')}${claims.join('')}`;
    });
    return groups.length === 0 ? '' : `${palette.strong(title)}\n\n${groups.join('\n')}\n`;
  });
  return `${families.join('')}Give one or more captures to have these tested: playshark questions FILE...\n`;
}
