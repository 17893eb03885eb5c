import type { FileFrame } from '../../core/file-frame.js';
import { groupBy } from '../../core/group-by.js';
import { listed } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { wrapped } from '../table.js';

const numbers = (frames: readonly number[]): string =>
  `${frames.length === 1 ? 'frame' : 'frames'} ${frames.join(', ')}`;

/** As in "frames 6, 17", or of several files "a.pcap frame 6; b.pcap frame 17". */
export function framesText(frames: readonly number[], evidence?: readonly FileFrame[]): string {
  if (!evidence) return numbers(frames);
  return [...groupBy(evidence, ({ file }) => file)]
    .map(([file, same]) => `${file} ${numbers(same.map(({ frame }) => frame))}`)
    .join('; ');
}

export interface OfFiles<T> {
  readonly read_as?: string;
  readonly captures?: readonly (T & { readonly files: readonly string[] })[];
}

/** A result under what its files were taken for. Unrelated sessions are each told on their own. */
export function filesText<T>(
  result: T & OfFiles<T>,
  text: (part: T) => string,
  palette: Palette,
  width: number,
): string {
  const { read_as, captures } = result;
  if (!read_as) return text(result);
  const parts = captures?.map(
    (part) => `${palette.name(wrapped(`── ${listed(part.files)}`, width, '').trimEnd())}\n${text(part)}`,
  );
  return [wrapped(read_as, width, ''), ...(parts ?? [text(result)])].join('\n');
}
