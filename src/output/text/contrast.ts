import type { StepSide } from '../../analysis/contrast/aligned-steps.js';
import type { Contrast } from '../../analysis/contrast/contrast.js';
import type { Difference, Shown } from '../../analysis/contrast/difference.js';
import { groupBy } from '../../core/group-by.js';
import { grouped } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { tableText, wrapped } from '../table.js';
import { STATE_WORDS } from './diagnosis.js';

const MOST_OF_ONE_KIND = 6;

/** The table of steps and the headline already tell the other kinds. */
export const HEADINGS: Partial<Record<Difference['kind'], string>> = {
  finding: 'Faults that only one has',
  option: 'Options',
  port: 'Ports',
  message: 'Messages that only one capture holds',
  size: 'Sizes',
  timing: 'Timing',
};

const framed = (text: string, [frame]: readonly number[]): string => (frame ? `${text} (frame ${frame})` : text);

export const stepCell = (side: StepSide | null): string =>
  side ? framed(STATE_WORDS[side.state].join(' '), side.frames) : '  not seen';

function sideText(name: string, text: string, width: number, indent: string): string {
  const lead = `${indent}${name}  `;
  return lead + wrapped(text, width, ' '.repeat(lead.length)).slice(lead.length);
}

function differenceText({ subject, a, b }: Difference, width: number): string {
  const side = (name: string, shown: Shown | null): string =>
    shown ? sideText(name, framed(shown.value, shown.frames), width, '    ') : '';
  return wrapped(subject, width, '  ') + side('A', a) + side('B', b);
}

export function contrastBlocks(contrast: Partial<Contrast>, palette: Palette, width: number): string[] {
  const { headline = '', sessions = [], parting, steps = [], differences = [] } = contrast;
  const rows = steps.map(({ family, step, title, a, b }) => [
    `${family === parting?.family && step === parting.step ? '→' : ' '} ${title}`,
    stepCell(a),
    stepCell(b),
  ]);
  const sections = [...groupBy(differences, ({ kind }) => HEADINGS[kind])].map(([heading, same]) => {
    const shown = same.slice(0, MOST_OF_ONE_KIND).map((each) => differenceText(each, width));
    const more = same.length - shown.length;
    if (more > 0) shown.push(`  ${palette.faint(`… and ${grouped(more)} more; -T json lists them`)}\n`);
    return heading ? `${palette.strong(heading)}\n${shown.join('')}` : '';
  });
  return [
    `${palette.strong(wrapped(headline, width, '').trimEnd())}\n`,
    sessions.map((each, at) => sideText(at ? 'B' : 'A', each.headline, width, '')).join(''),
    rows.length > 0 ? tableText({ head: ['  Step', 'A', 'B'], rows }, palette).replace(/^ {2}/gm, '') : '',
    ...sections,
  ];
}
