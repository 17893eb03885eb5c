import type { FileFrame } from '../../core/file-frame.js';
import { printable } from '../../core/text.js';

/** Text that is already HTML or SVG. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === undefined || content === false) return '';
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return printable(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes every value but other markup, so that captured text can only ever be text. */
export const html = (parts: TemplateStringsArray, ...values: Content[]): Markup =>
  new Markup(parts.map((part, index) => part + sourceOf(values[index])).join(''));

/** With `evidence`, a link shows the frame's place in its own file. A frame that the page lacks has no link. */
export const frameLinks = (frames: readonly number[], evidence?: readonly FileFrame[]): Content =>
  (evidence?.map(({ file, frame }) => `${frame} of ${file}`) ?? frames).map(
    (label, index) =>
      html`${index > 0 && ', '}${index < frames.length ? html`<a href="#frame-${frames[index]}">${label}</a>` : label}`,
  );

const SERIES_COLOURS = 8;

/** Each protocol's colour, the same in every picture. The rarest share the last. */
export const seriesClass = (protocols: readonly string[], protocol: string): string =>
  `series-${protocols.includes(protocol) ? Math.min(protocols.indexOf(protocol), SERIES_COLOURS - 1) : SERIES_COLOURS - 1}`;

export const legend = (protocols: readonly string[]): Markup =>
  html`<p class="legend">${protocols.map((each) => html`<span class="${seriesClass(protocols, each)}">${each}</span>`)}</p>`;
