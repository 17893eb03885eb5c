// Puts new proposals into the user's own layout, so that its names, comments and privacy marks stay as they are.
import type { Document, YAMLMap, YAMLSeq } from 'yaml';
import { lazyLibrary } from '#platform';
import { isOpenName } from '../../analysis/infer/declared.js';
import type { Group } from '../../analysis/infer/infer.js';
import type { Spot } from '../../analysis/infer/samples.js';
import type { Series } from '../../analysis/infer/study.js';
import { type Draft, FieldWriter, typeOf } from './layout-fields.js';

const yaml = lazyLibrary('yaml');

interface Studied {
  readonly group: Group;
  readonly open: ReadonlyMap<string, Spot>;
}

/** Keywords come in any letter case. */
function at(node: unknown, keyword: string): unknown {
  const { isMap, isScalar } = yaml();
  const value = isMap(node) ? node.items.find(({ key }) => String(key).toLowerCase() === keyword)?.value : undefined;
  return isScalar(value) ? value.value : value;
}

const listAt = (node: unknown, keyword: string): YAMLSeq | undefined => [at(node, keyword)].find(yaml().isSeq);
const switchIn = (list: YAMLSeq | undefined): unknown => list?.items.find((item) => at(item, 'switch') !== undefined);

/** Each field on one line. */
export function inFlowStyle<T extends Parameters<ReturnType<typeof yaml>['visit']>[0]>(root: T): T {
  yaml().visit(root, (_, node) => {
    if (yaml().isMap(node) && node.has('type')) node.flow = true;
  });
  return root;
}

/** One document of a file that was given with `--layout`. */
export class GivenLayout {
  readonly name: string;
  private readonly writer: FieldWriter;

  private constructor(private readonly document: Document) {
    this.name = String(at(document.contents, 'name'));
    this.writer = new FieldWriter(/^be$/i.test(String(at(document.contents, 'endian'))) ? 'le' : '');
  }

  static allIn(text: string): GivenLayout[] {
    return yaml()
      .parseAllDocuments(text)
      .filter(({ contents }) => yaml().isMap(contents))
      .map((document) => new GivenLayout(document));
  }

  /** The field that tells its kinds of message apart. */
  get switchField(): string | undefined {
    return at(switchIn(listAt(this.document.contents, 'fields')), 'switch') as string | undefined;
  }

  /** The document's text, with what was found in place of its place-holders and after its last field. */
  refined(all: readonly Series[]): string {
    const document = this.document.clone();
    const studied = all
      .filter(({ layout }) => layout === this.name)
      .flatMap(({ groups, open }) => groups.map((group, index) => ({ group, open: open[index] as Studied['open'] })));
    const fields = listAt(document.contents, 'fields');
    const branch = switchIn(fields);
    if (fields && studied.length > 0) {
      if (branch) this.refineCases(document, branch, studied, branch === fields.items.at(-1));
      this.refineList(document, fields, studied, { isLast: !branch, canSwitch: !branch });
    }
    if (document.directives) document.directives.docStart = null;
    return document.toString({ lineWidth: 0 });
  }

  private refineCases(document: Document, branch: unknown, studied: readonly Studied[], isLast: boolean): void {
    const cases = at(branch, 'cases');
    if (!yaml().isMap(cases)) return;
    const isSwitched = ({ group }: Studied): boolean =>
      group.fields.some(({ name, offset }) => name === this.switchField && offset === typeOf(group)?.offset);
    const values = new Set(studied.filter(isSwitched).map(({ group }) => typeOf(group)?.value));
    for (const value of values) {
      const own = studied.filter(({ group }) => typeOf(group)?.value === value);
      const known = cases.items.find(({ key }) => Number(String(key)) === value)?.value;
      const fallback = listAt(branch, 'default')?.items;
      if (yaml().isMap(known)) {
        if (!listAt(known, 'fields') && isLast) (known as YAMLMap).set('fields', document.createNode([]));
        const fields = listAt(known, 'fields');
        if (fields) this.refineList(document, fields, own, { isLast, canSwitch: false });
      } else if (!known && isLast && own[0] && (fallback ?? []).every((item) => isOpenName(String(at(item, 'name'))))) {
        const start =
          own[0].open.get(fallback?.[0] ? String(at(fallback[0], 'name')) : 'unread')?.offset ?? own[0].group.largest;
        cases.add(
          document.createPair(value, inFlowStyle(document.createNode(this.writer.caseOf(own[0].group, start)))),
        );
      }
    }
  }

  private refineList(
    document: Document,
    list: YAMLSeq,
    studied: readonly Studied[],
    { isLast, canSwitch }: { isLast: boolean; canSwitch: boolean },
  ): void {
    const groups = studied.map(({ group }) => group);
    const spotOf = (name: string): Spot | undefined => {
      const spots = studied.flatMap(({ open }) => open.get(name) ?? []);
      return spots.every(({ offset }) => offset === spots[0]?.offset) ? spots[0] : undefined;
    };
    const toEnd = (start: number): Draft[] | undefined => {
      const [typed] = groups.filter(typeOf);
      const declared = typed?.fields.find(({ name, offset }) => name && offset === typeOf(typed)?.offset)?.name;
      return canSwitch ? this.writer.rest(groups, start, declared) : this.writer.shared(groups, start);
    };
    const nodesOf = (drafts: readonly Draft[]): unknown[] =>
      drafts.map((draft) => inFlowStyle(document.createNode(draft, { aliasDuplicateObjects: false })));
    const names = new Set(list.items.map((item) => at(item, 'name')));
    const isFree = (drafts: readonly Draft[], replaced?: string): boolean =>
      drafts.every(({ name }) => !name || name === replaced || !names.has(name));
    const unread = isLast ? spotOf('unread') : undefined;
    list.items = list.items.flatMap((item, index, items) => {
      const name = String(at(item, 'name'));
      const spot = isOpenName(name) && at(item, 'private') === undefined ? spotOf(name) : undefined;
      if (!spot) return [item];
      const size = at(item, 'size') ?? spot.size;
      const isTail = isLast && index === items.length - 1 && /^rest$/i.test(String(size));
      const drafts = isTail
        ? toEnd(spot.offset)
        : Number(size) > 0
          ? this.writer.shared(groups, spot.offset, spot.offset + spot.size)
          : undefined;
      const isNews = drafts?.some((draft) => !isOpenName(String(draft.name)));
      return drafts && isNews && isFree(drafts, name) ? nodesOf(drafts) : [item];
    });
    const added = (unread && toEnd(unread.offset)) || [];
    if (isFree(added)) list.items.push(...nodesOf(added));
    if (list.items.length > 0) list.flow = false;
  }
}
