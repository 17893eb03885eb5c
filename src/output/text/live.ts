import type { LiveUpdate } from '../../analysis/live/news.js';
import { listed } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { wrapped } from '../table.js';
import { findingText, stepsText } from './diagnosis.js';

const WINDOW_FULL =
  'The capture is long, so updates now judge only its latest packets. The diagnosis at the end covers all of it.';

export function updateText(update: LiveUpdate, palette: Palette, width: number): string {
  const { time, steps, findings, cleared, verdict, window_full } = update;
  const clock = `${Math.floor(time / 60)}:${String(Math.floor(time % 60)).padStart(2, '0')}`;
  return [
    `${palette.faint(`At ${clock}`)}\n`,
    window_full ? wrapped(WINDOW_FULL, width, '') : '',
    stepsText(steps, palette, width),
    ...cleared.map(({ id, players }) => {
      const whom = players.length > 0 ? ` for ${listed(players)}` : '';
      return `${palette.good('cleared')} ${palette.name(id)}\n${wrapped(`This no longer holds${whom}.`, width, '  ')}`;
    }),
    ...findings.map((finding) => findingText(finding, palette, width)),
    verdict ? `${palette.strong(wrapped(`So far: ${verdict.headline}`, width, '').trimEnd())}\n` : '',
    '\n',
  ].join('');
}
