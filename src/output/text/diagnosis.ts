import type { Diagnosis } from '../../analysis/analysis.js';
import { isFault } from '../../analysis/findings.js';
import { counted, grouped } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { wrapped } from '../table.js';

const MOST_SHOWN_OF_ONE_KIND = 3;

export function headline({ findings, working }: Diagnosis): string {
  const faults = findings.filter(isFault).length;
  if (faults > 0)
    return faults === 1
      ? 'One fault was found.'
      : `${grouped(faults)} faults were found, the likeliest root cause first.`;
  return working.length > 0
    ? 'No fault was found.'
    : 'No fault was found, but no step of a session was seen to work either.';
}

export function diagnosisText(diagnosis: Diagnosis, palette: Palette, width: number): string {
  const { findings, omitted, working, view } = diagnosis;
  const shownCounts = new Map<string, number>();
  const blocks = findings.flatMap((finding) => {
    const { id, severity, message, advice, frames, to_be_sure, count } = finding;
    const shown = (shownCounts.get(id) ?? 0) + 1;
    shownCounts.set(id, shown);
    const more = findings.filter((each) => each.id === id).length + (omitted[id] ?? 0) - MOST_SHOWN_OF_ONE_KIND;
    if (shown > MOST_SHOWN_OF_ONE_KIND)
      return shown === MOST_SHOWN_OF_ONE_KIND + 1
        ? `${palette.faint(`… and ${grouped(more)} more of ${id}; -T json lists them`)}\n`
        : [];
    const evidence =
      frames.length > 0
        ? `Evidence: ${frames.length === 1 ? 'frame' : 'frames'} ${frames.join(', ')}${count > 2 ? ` (seen ${counted(count, 'time')})` : ''}.`
        : '';
    const paragraphs = [
      message,
      evidence,
      advice && `What to do: ${advice}`,
      to_be_sure && `This capture only suggests the cause. ${to_be_sure}`,
    ];
    return `${palette.severity[severity](severity)} ${palette.name(id)}\n${paragraphs.map((text) => (text ? wrapped(text, width, '  ') : '')).join('')}`;
  });
  const steps = working
    .map(({ step, frame }) => `  ${palette.good('✓')} ${step} ${palette.faint(`(frame ${frame})`)}\n`)
    .join('');
  return [
    `${palette.strong(headline(diagnosis))}\n`,
    ...blocks,
    steps && `${palette.strong('Seen to work')}\n${steps}`,
    view && `${palette.faint(wrapped(view, width, '').trimEnd())}\n`,
  ]
    .filter(Boolean)
    .join('\n');
}
