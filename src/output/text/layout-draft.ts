import { lazyLibrary } from '#platform';
import type { Group } from '../../analysis/infer/infer.js';
import type { Proposal } from '../../analysis/infer/proposal.js';
import { type FramingRule, ruleText } from '../../analysis/infer/stream-framing.js';
import type { Series } from '../../analysis/infer/study.js';
import { LAYOUT_FORMAT } from '../../core/formats.js';
import { type Draft, FieldWriter, nameOf, typeOf } from './layout-fields.js';
import { type GivenLayout, inFlowStyle } from './layout-refinement.js';

const writer = new FieldWriter();

/** The group with the stream's length as a field, even where its messages are too few or too alike to show one. */
function withLength(group: Group, length: Proposal): Group {
  const isClear = ({ offset, size }: Proposal): boolean =>
    offset + size <= length.offset || offset >= length.offset + length.size;
  const others = group.fields.filter(isClear);
  const isBefore = ({ offset }: Proposal): boolean => offset >= 0 && offset < length.offset;
  return { ...group, fields: [...others.filter(isBefore), length, ...others.filter((field) => !isBefore(field))] };
}

function streamLayout(groups: readonly Group[], rule: FramingRule): Draft {
  if ('delimiter' in rule) return { stream: true, delimiter: rule.delimiter, fields: writer.rest(groups, 0) };
  if ('size' in rule) return { stream: true, message_size: rule.size, fields: writer.rest(groups, 0) };
  const length = { ...rule.length, kind: 'length', evidence: ruleText(rule) } as const;
  const { offset, size } = length;
  const type = groups.map(typeOf).find(Boolean);
  const isTyped = type && (type.offset + (type.width ?? 1) <= offset || type.offset >= offset + size);
  const measured = groups.map((group) => withLength(group, length));
  const bare = { ...(measured[0] as Group), selector: undefined, largest: Number.POSITIVE_INFINITY, fields: [length] };
  const fields = writer.rest(isTyped || (!type && groups.length === 1) ? measured : [bare], 0);
  return { stream: true, message_size: nameOf(length) + (rule.plus ? ` + ${rule.plus}` : ''), fields };
}

/** One layout where a type field tells the groups apart, and otherwise one for each size. */
function layoutsOf({ groups, stream }: Series): Draft[] {
  if (stream?.rule) return [streamLayout(groups, stream.rule)];
  if (groups.some(typeOf)) return [{ fields: writer.rest(groups, 0) }];
  return groups.map((group) => ({
    ...(group.selector && 'size' in group.selector && { payload_size: group.selector.size }),
    fields: writer.rest([group], 0),
  }));
}

/** A layout file that loads as it is, in place of the `given` ones. `filter` chose the payloads, and `isTaken` tells the names in use. */
export function layoutDraft(
  series: readonly Series[],
  given: readonly GivenLayout[],
  filter: string | undefined,
  isTaken: (name: string) => boolean,
): string {
  let serial = 0;
  function freeName(): string {
    const name = ++serial === 1 ? 'game' : `game${serial}`;
    return isTaken(name) ? freeName() : name;
  }
  const drafts = series
    .filter(({ layout }) => layout === undefined)
    .flatMap((each) =>
      layoutsOf(each).map((layout) => {
        const isCovered = !filter?.trim() || each.filter === filter || each.filter.startsWith(`${filter} && `);
        const appliesTo = isCovered ? each.filter : `(${filter}) && ${each.filter}`;
        const document = new (lazyLibrary('yaml')().Document)(
          { playshark_layout: LAYOUT_FORMAT, name: freeName(), title: each.label, applies_to: appliesTo, ...layout },
          { aliasDuplicateObjects: false },
        );
        return inFlowStyle(document).toString({ lineWidth: 0 });
      }),
    );
  const heading =
    given.length > 0 ? '' : '# A draft by playshark infer. Every field is a proposal: check it, and give it a name.\n';
  return heading + [...given.map((layout) => layout.refined(series)), ...drafts].join('---\n');
}
