import type { Diagnosis } from '../../analysis/diagnosis.js';
import type { Finding } from '../../analysis/findings.js';
import type { StepRow } from '../../analysis/step-rows.js';
import type { StepState } from '../../analysis/steps.js';
import type { FileFrame } from '../../core/file-frame.js';
import { groupBy } from '../../core/group-by.js';
import { counted, grouped, listed } from '../../core/text.js';
import type { Paint, Palette } from '../palette.js';
import { wrapped } from '../table.js';
import { filesText, framesText, type OfFiles } from './files.js';

const MOST_SHOWN_OF_ONE_KIND = 3;
const MOST_PARTIES = 4;
const FRAMES_OF_A_STEP = 3;

export const STATE_WORDS: Readonly<Record<StepState, readonly [mark: string, words: string]>> = {
  worked: ['✓', 'worked'],
  failed: ['✗', 'failed'],
  not_reached: ['·', 'not reached'],
  not_visible: ['?', 'not visible'],
};

/** A step in one state, with everyone for whom it has that state. */
export interface StepLine {
  readonly title: string;
  readonly state: StepState;
  readonly who: string;
  readonly frames: readonly number[];
  readonly evidence: readonly FileFrame[] | undefined;
}

export function stepLines(rows: readonly StepRow[]): StepLine[] {
  return [...groupBy(rows, ({ family, step, state }) => `${family} ${step} ${state}`).values()].map((same) => {
    const { title, state } = same[0] as StepRow;
    const parties = same.map(({ players }) => players.join(' and '));
    const shown = parties.length > MOST_PARTIES ? parties.slice(0, MOST_PARTIES - 1) : parties;
    const more = parties.length > shown.length ? [`${grouped(parties.length - shown.length)} more`] : [];
    const placeOf = ({ frames, evidence }: StepRow): string => `${evidence?.[0]?.file} ${frames[0]}`;
    const firsts = [
      ...new Map(same.filter(({ frames }) => frames.length > 0).map((row) => [placeOf(row), row])).values(),
    ]
      .sort((a, b) => (a.frames[0] as number) - (b.frames[0] as number))
      .slice(0, FRAMES_OF_A_STEP);
    return {
      title,
      state,
      who: [...shown, ...more].join(', '),
      frames: firsts.map(({ frames }) => frames[0] as number),
      evidence: firsts[0]?.evidence && firsts.flatMap(({ evidence }) => evidence?.[0] ?? []),
    };
  });
}

export function stepsText(rows: readonly StepRow[], palette: Palette, width: number): string {
  const lines = stepLines(rows);
  const titleWidth = Math.max(0, ...lines.map(({ title }) => title.length));
  const paints: Record<StepState, Paint> = {
    worked: palette.good,
    failed: palette.severity.error,
    not_reached: palette.faint,
    not_visible: palette.faint,
  };
  return lines
    .map(({ title, state, who, frames, evidence }) => {
      const [mark, words] = STATE_WORDS[state];
      const lead = `  ${mark} ${title.padEnd(titleWidth)}  `;
      const rest = `${state === 'worked' ? '' : `${words}: `}${who}${frames.length > 0 ? ` (${framesText(frames, evidence)})` : ''}`;
      return paints[state](lead) + wrapped(rest, width, ' '.repeat(lead.length)).slice(lead.length);
    })
    .join('');
}

export function findingText(finding: Finding, palette: Palette, width: number): string {
  const { id, severity, message, advice, frames, to_be_sure, count, who_must_act, consequences = [] } = finding;
  const paragraphs = [
    message,
    frames.length > 0 &&
      `Evidence: ${framesText(frames, finding.evidence)}${count > 2 ? ` (seen ${counted(count, 'time')})` : ''}.`,
    advice && `What to do${who_must_act?.length ? ` (${listed(who_must_act)})` : ''}: ${advice}`,
    to_be_sure && `This capture only suggests the cause. ${to_be_sure}`,
  ];
  const followed = consequences.slice(0, MOST_SHOWN_OF_ONE_KIND).map((each) => `As a result: ${each.message}`);
  const text = (lines: readonly (string | false | undefined)[]): string =>
    lines.map((line) => (line ? wrapped(line, width, '  ') : '')).join('');
  return `${palette.severity[severity](severity)} ${palette.name(id)}\n${text(paragraphs)}${text(followed).replace(/.+/g, (line) => palette.faint(line))}`;
}

export function diagnosisText(diagnosis: Diagnosis, palette: Palette, width: number): string {
  const { headline, steps, findings, view } = diagnosis;
  const byId = groupBy(findings, ({ id }) => id);
  const blocks = findings.map((finding) => {
    const same = byId.get(finding.id) ?? [];
    const index = same.indexOf(finding);
    if (index < MOST_SHOWN_OF_ONE_KIND) return findingText(finding, palette, width);
    const more = `… and ${grouped(same.length - index)} more of ${finding.id}; -T json lists them`;
    return index === MOST_SHOWN_OF_ONE_KIND ? `${palette.faint(more)}\n` : '';
  });
  const paragraph = (text: string, paint: Paint): string => `${paint(wrapped(text, width, '').trimEnd())}\n`;
  return [
    paragraph(headline, palette.strong),
    stepsText(steps, palette, width),
    ...blocks,
    view && paragraph(view, palette.faint),
  ]
    .filter(Boolean)
    .join('\n');
}

export function diagnosisOfFilesText(
  diagnosis: Diagnosis & OfFiles<Diagnosis>,
  palette: Palette,
  width: number,
): string {
  const overall = diagnosis.captures ? `${palette.strong(wrapped(diagnosis.headline, width, '').trimEnd())}\n\n` : '';
  return overall + filesText(diagnosis, (each: Diagnosis) => diagnosisText(each, palette, width), palette, width);
}
