import type { Group } from '../../analysis/infer/infer.js';
import { ruleText } from '../../analysis/infer/stream-framing.js';
import type { StreamReport } from '../../analysis/infer/stream-runs.js';
import { counted, grouped, printable } from '../../core/text.js';
import type { Palette } from '../palette.js';
import { tableText } from '../table.js';

function groupFacts({ count, samples, senders, smallest, largest }: Group): string {
  const sizes = smallest === largest ? counted(largest, 'byte') : `${grouped(smallest)} to ${counted(largest, 'byte')}`;
  const sampled = samples < count ? `, ${grouped(samples)} of them sampled` : '';
  return `${counted(count, 'payload')} of ${sizes} from ${counted(senders, 'sender')}${sampled}`;
}

function streamText({ name, framing, segments, messages, skipped }: StreamReport, palette: Palette): string {
  const left = skipped === 0 ? 'no byte' : counted(skipped, 'byte');
  const facts = framing
    ? `a stream, in which ${ruleText(framing)}\n  this cuts ${counted(segments, 'segment')} into ${counted(messages, 'message')}, with ${left} left over`
    : 'a stream whose framing was not found\n  each segment is taken for a message, which is wrong if segments cut or join them';
  return `${palette.strong(printable(name))}: ${facts}\n`;
}

export function inferenceText(groups: readonly Group[], streams: readonly StreamReport[], palette: Palette): string {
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
  return [...streams.map((stream) => streamText(stream, palette)), ...blocks].join('\n');
}
