import type { Fields, Traits } from '../../core/field.js';
import type { Layer, Span } from '../../core/message.js';
import { flattened } from '../../core/text.js';
import { LayerTree, type Member, membersOf, type TreeNode, type TreeSources } from './tree.js';

/** A layer with more spans or keys than this is not planned. */
const MOST_FIELDS = 128;
const PLANS_PER_PROTOCOL = 48;
const LINES_PER_MEMBER = 256;
const LINES_IN_ALL = 50_000;
const LONGEST_REMEMBERED_VALUE = 64;

/** A member, with the lines that it has had at one range, by value. */
interface PlannedMember extends Member {
  readonly start: number;
  readonly end: number;
  readonly isUnpacked: boolean;
  readonly lines: Map<unknown, string>;
  lastValue: unknown;
  lastLine: string;
}

/** What all layers of one shape have in common: the same keys, read by the same fields. */
class Plan {
  readonly members: readonly PlannedMember[];
  private readonly keys: readonly string[];
  private readonly isSet: readonly boolean[];
  private readonly names: readonly Span['name'][];
  private readonly traits: readonly Traits[];

  constructor(fields: Fields, spans: readonly Span[]) {
    this.keys = Object.keys(fields);
    this.isSet = this.keys.map((key) => fields[key] !== undefined);
    this.names = spans.map(({ name }) => name);
    this.traits = spans.map(({ traits }) => traits);
    this.members = membersOf(fields, spans).map(({ key, spanIndex }) => {
      const { start = 0, end = 0, source } = spans[spanIndex] ?? {};
      const isUnpacked = source?.unpacked !== undefined;
      return { key, spanIndex, start, end, isUnpacked, lines: new Map(), lastValue: Number.NaN, lastLine: '' };
    });
  }

  fits(fields: Fields, spans: readonly Span[]): boolean {
    if (spans.length !== this.traits.length) return false;
    for (let index = spans.length - 1; index >= 0; index--) {
      const { name, traits } = spans[index] as Span;
      if (traits !== this.traits[index] || name !== this.names[index]) return false;
    }
    let index = 0;
    for (const key in fields) {
      if (key !== this.keys[index] || (fields[key] !== undefined) !== this.isSet[index]) return false;
      index++;
    }
    return index === this.keys.length;
  }
}

const isAtPlannedRange = ({ start, end, isUnpacked }: PlannedMember, span: Span | undefined): boolean =>
  !span || (span.start === start && span.end === end && (span.source.unpacked !== undefined) === isUnpacked);

/**
 * Prints a layer's fields without building their tree. Most lines recur from message to message, so
 * each is made once, by `LayerTree` and `render`, and then looked up by the layer's shape and the value.
 */
export class PlannedLines {
  /** By protocol key, the most recently used first. */
  private readonly plans = new Map<string, Plan[]>();
  private remembered = 0;

  constructor(
    private readonly sources: TreeSources,
    private readonly render: (node: TreeNode) => string,
  ) {}

  /** Undefined for a layer that is large, or has expert notes to place. */
  of(layer: Layer): string | undefined {
    if (layer.notes || layer.spans.length > MOST_FIELDS) return undefined;
    const { fields } = layer;
    const tree = new LayerTree(layer, this.sources);
    const spans = tree.spansOf(fields);
    const plan = this.planFor(layer, spans);
    if (!plan) return undefined;
    let text = '';
    for (const member of plan.members) {
      const { key, spanIndex } = member;
      const span = spanIndex < 0 ? undefined : spans[spanIndex];
      const value = key === undefined ? span?.value : fields[key];
      const isAsPlanned = isAtPlannedRange(member, span);
      if (isAsPlanned && value === member.lastValue) {
        text += member.lastLine;
        continue;
      }
      let line = isAsPlanned ? member.lines.get(value) : undefined;
      if (line === undefined) {
        line = this.render(tree.member(fields, layer.key, key, span));
        if (isAsPlanned && this.canRemember(layer, member, span, value)) this.remember(member, value, line);
      } else {
        member.lastValue = value;
        member.lastLine = line;
      }
      text += line;
    }
    return text;
  }

  private canRemember(layer: Layer, { key, lines }: PlannedMember, span: Span | undefined, value: unknown): boolean {
    if (lines.size === LINES_PER_MEMBER || typeof value === 'object') return false;
    if (typeof value !== 'string') return true;
    // A MAC address is followed by its player's name, which can be learnt later.
    const traits = span?.traits ?? this.sources.registry.field(`${layer.key}.${key}`)?.traits;
    return value.length <= LONGEST_REMEMBERED_VALUE && traits?.kind !== 'mac';
  }

  private remember({ lines }: PlannedMember, value: unknown, line: string): void {
    if (++this.remembered > LINES_IN_ALL) {
      this.plans.clear();
      this.remembered = 0;
    }
    lines.set(typeof value === 'string' ? flattened(value) : value, flattened(line));
  }

  private planFor({ key, fields }: Layer, spans: readonly Span[]): Plan | undefined {
    const plans = this.plans.get(key) ?? [];
    for (let index = 0; index < plans.length; index++) {
      const plan = plans[index] as Plan;
      if (!plan.fits(fields, spans)) continue;
      for (; index > 0; index--) plans[index] = plans[index - 1] as Plan;
      plans[0] = plan;
      return plan;
    }
    if (Object.keys(fields).length > MOST_FIELDS) return undefined;
    const plan = new Plan(fields, spans);
    if (plans.unshift(plan) > PLANS_PER_PROTOCOL) plans.pop();
    this.plans.set(key, plans);
    return plan;
  }
}
