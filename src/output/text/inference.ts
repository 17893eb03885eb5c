import type { Group } from '../../analysis/infer/infer.js';
import { counted, grouped, printable } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { tableText } from '../table.js';

function groupFacts({ count, samples, senders, smallest, largest }: Group): string {
  const sizes = smallest === largest ? counted(largest, 'byte') : `${grouped(smallest)} to ${counted(largest, 'byte')}`;
  const sampled = samples < count ? `, ${grouped(samples)} of them sampled` : '';
  return `${counted(count, 'payload')} of ${sizes} from ${counted(senders, 'sender')}${sampled}`;
}

export function inferenceText(groups: readonly Group[], palette: Palette): string {
  const blocks = groups.map((group) => {
    const rows = group.fields.map(({ offset, size, variable, endian = '', kind, evidence }) => [
      offset,
      variable ? `≤${size}` : size,
      endian,
      kind,
      evidence,
    ]);
    const isEmpty = group.note && group.fields.every(({ kind }) => kind === 'unknown');
    const table = isEmpty ? '' : tableText({ head: ['offset', 'size', 'order', 'kind', 'evidence'], rows }, palette);
    return `${palette.strong(printable(group.name))}: ${groupFacts(group)}\n${group.note ? `  ${group.note}\n` : ''}${table}`;
  });
  return blocks.join('\n');
}
