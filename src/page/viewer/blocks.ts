import { counted, grouped } from '../../core/text.js';
import type { Block, FrameLink, Paragraph } from '../../output/view/view.js';
import { type Child, element, link, withAttributes } from './dom.js';

export const frameLinks = (links: readonly FrameLink[] = []): Child =>
  links.map(({ label, lead, frame }, index) => [
    index === 0 ? ' ' : lead ? '; ' : ', ',
    lead && `${lead} `,
    frame ? link(`#frame-${frame}`, '', label) : label,
  ]);

export const paragraph = ({ text, links, tone }: Paragraph): HTMLElement => element('p', tone, text, frameLinks(links));

export const leftOut = (count: number | undefined, noun: string): Child =>
  Boolean(count) && element('p', 'faint', `Left out: ${counted(count ?? 0, `more ${noun}`)}.`);

export function block(content: Block): Child {
  if ('text' in content) return paragraph(content);
  const { title, head, rows, omitted } = content;
  const kinds = head.map((_, column) => (rows.some((row) => typeof row[column] === 'number') ? 'number' : ''));
  const cell = (value: string | number, column: number): HTMLElement => {
    const text = typeof value === 'number' && Number.isInteger(value) ? grouped(value) : String(value);
    // A narrow screen has no room for columns, and names each cell instead.
    return withAttributes(element('td', kinds[column], text), { 'data-name': head[column] ?? '' });
  };
  const heads = head.map((name, column) => element('th', kinds[column], name));
  const body = rows.map((row) => element('tr', '', row.map(cell)));
  return [
    element('h3', '', title),
    element('table', '', element('thead', '', element('tr', '', heads)), element('tbody', '', body)),
    leftOut(omitted, 'row'),
  ];
}
