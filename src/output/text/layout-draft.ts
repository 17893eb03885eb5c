import { lazyLibrary } from '#platform';
import type { Group } from '../../analysis/infer/infer.js';
import type { Proposal } from '../../analysis/infer/proposal.js';
import type { Series } from '../../analysis/infer/study.js';
import { LAYOUT_FORMAT } from '../../core/formats.js';
import { hexNumber, printable } from '../../core/text.js';

type Draft = Record<string, unknown>;

function typeOf({ kind, size, endian, variable }: Proposal, trailer: number): Draft {
  const order = endian === 'be' ? 'be' : '';
  if (variable || kind === 'text')
    return {
      type: kind === 'text' ? 'text' : 'bytes',
      size: variable ? `rest${trailer ? ` - ${trailer}` : ''}` : size,
    };
  if (kind === 'float') return { type: `f${8 * size}${order}` };
  if (kind === 'id' && size === 6) return { type: 'mac' };
  return size === 1 || endian ? { type: `u${8 * size}${order}` } : { type: 'bytes', size };
}

const nameOf = ({ kind, offset, echoes }: Proposal): string =>
  offset < 0 ? kind : `${echoes === undefined ? kind : 'echo'}_${offset}`;

/** Fields that cover a group's payloads from `start` on, with no gap. */
function fieldsOf({ fields }: Group, start = 0): Draft[] {
  const trailer = -Math.min(0, ...fields.map(({ offset }) => offset));
  let at = start;
  return fields.flatMap((field): Draft[] => {
    if (field.offset >= 0 && field.offset < start) return [];
    const gap = field.offset > at ? [{ name: `unknown_${at}`, type: 'bytes', size: field.offset - at }] : [];
    at = field.offset + field.size;
    return [...gap, { name: nameOf(field), ...typeOf(field, trailer), doc: printable(field.evidence) }];
  });
}

/** The bytes before a type byte, as fields if every group agrees on them. */
function headerOf(groups: readonly Group[], size: number): Draft[] {
  const heads = groups.map((group) =>
    fieldsOf({ ...group, fields: group.fields.filter(({ offset }) => offset >= 0 && offset < size) }),
  );
  const [first = [], ...others] = heads.map((head) => head.map(({ doc: _, ...field }) => field));
  const isShared = others.every((head) => JSON.stringify(head) === JSON.stringify(first));
  return isShared ? (heads[0] ?? []) : [{ name: 'header', type: 'bytes', size }];
}

/** One layout where a type byte tells the groups apart, and otherwise one for each size. */
function layoutsOf(groups: readonly Group[]): Draft[] {
  const typed = groups.flatMap((group) =>
    group.selector && 'offset' in group.selector ? { group, ...group.selector } : [],
  );
  if (!typed[0]) {
    return groups.map((group) => ({
      ...(group.selector && 'size' in group.selector && { payload_size: group.selector.size }),
      fields: fieldsOf(group),
    }));
  }
  const cases = new Map(
    typed.map(({ group, offset, value }) => [
      value,
      { name: `TYPE_${hexNumber(value).slice(2).toUpperCase()}`, fields: fieldsOf(group, offset + 1) },
    ]),
  );
  const header = headerOf(
    typed.map(({ group }) => group),
    typed[0].offset,
  );
  const otherwise = [{ name: 'body', type: 'bytes', size: 'rest' }];
  return [{ fields: [...header, { name: 'kind', type: 'u8' }, { switch: 'kind', cases, default: otherwise }] }];
}

/** A layout file that loads as it is. `filter` chose the payloads, and `isTaken` tells the names in use. */
export function layoutDraft(
  series: readonly Series[],
  filter: string | undefined,
  isTaken: (name: string) => boolean,
): string {
  let serial = 0;
  function freeName(): string {
    const name = ++serial === 1 ? 'game' : `game${serial}`;
    return isTaken(name) ? freeName() : name;
  }
  const documents = series.flatMap((each) =>
    layoutsOf(each.groups).map((layout) => {
      const appliesTo = !filter?.trim() || filter === each.filter ? each.filter : `(${filter}) && ${each.filter}`;
      const { Document, isMap, visit } = lazyLibrary('yaml')();
      const document = new Document(
        { playshark_layout: LAYOUT_FORMAT, name: freeName(), title: each.label, applies_to: appliesTo, ...layout },
        { aliasDuplicateObjects: false },
      );
      visit(document, (_, node) => {
        if (isMap(node) && node.has('type')) node.flow = true;
      });
      return document.toString({ lineWidth: 0 });
    }),
  );
  return `# A draft by playshark infer. Every field is a proposal: check it, and give it a name.\n${documents.join('---\n')}`;
}
