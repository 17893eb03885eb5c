import type { Detail, DetailNode, Dump, Row } from '../../output/view/source.js';
import { element, nodesOf, withAttributes } from './dom.js';

const BYTES_PER_ROW = 16;

/** One message's tree and bytes. Pointing at either lights the other. */
export class DetailPanes {
  private readonly tree = withAttributes(element('div', 'pane'), { id: 'tree' });
  private readonly bytes = withAttributes(element('div', 'pane'), { id: 'bytes' });
  readonly element = element('div', 'detail', this.tree, this.bytes);
  /** For each dump, and each byte in it, the two cells that show it. */
  private cells: HTMLElement[][][] = [];
  /** The fields that have bytes, outermost first. */
  private fields: { line: HTMLElement; node: DetailNode }[] = [];

  clear(reason: string): void {
    this.tree.replaceChildren(element('p', 'faint', reason));
    this.bytes.replaceChildren();
  }

  show({ frame, from, to, info }: Row, { tree, dumps }: Detail): void {
    [this.cells, this.fields] = [[], []];
    const heading = [element('h4', '', `Frame ${frame}: ${info}`), element('p', 'faint', `${from} → ${to}`)];
    this.tree.replaceChildren(...nodesOf([heading, tree.map((node) => this.branch(node))]));
    this.bytes.replaceChildren(...dumps.map((dump, index) => this.dump(dump, index)));
  }

  private branch(node: DetailNode): HTMLElement {
    const { text, value, severity = '', children = [] } = node;
    const tag = children.length > 0 ? 'summary' : 'div';
    const line = element(tag, `field ${severity}`, element('span', 'name', text), value && `: ${value}`);
    line.tabIndex = 0;
    for (const event of ['mouseenter', 'focus']) line.addEventListener(event, () => this.light(line, node));
    if (node.bytes) this.fields.push({ line, node });
    if (children.length === 0) return line;
    const below = children.map((child) => this.branch(child));
    return withAttributes(element('details', '', line, element('div', 'below', below)), { open: '' });
  }

  private light(line: HTMLElement, { bytes = [0, 0, 0] }: DetailNode): void {
    for (const lit of this.element.querySelectorAll('.lit')) lit.classList.remove('lit');
    const [dump, start, end] = bytes;
    for (const lit of [line, ...(this.cells[dump]?.slice(start, end).flat() ?? [])]) lit.classList.add('lit');
    // The pane under the pointer holds still.
    for (const pane of [this.tree, this.bytes].filter((each) => !each.matches(':hover'))) {
      const top = (pane.querySelector<HTMLElement>('.lit')?.offsetTop ?? pane.scrollTop) - pane.scrollTop;
      if (top < 0 || top > pane.clientHeight - 20) pane.scrollTop += top - 40;
    }
  }

  private pointAt(dump: number, at: number): void {
    const field = this.fields.findLast(({ node: { bytes } }) => bytes?.[0] === dump && bytes[1] <= at && at < bytes[2]);
    if (field) this.light(field.line, field.node);
  }

  private dump({ title, hex }: Dump, index: number): HTMLElement {
    const pairs = (hex.match(/../g) ?? []).map((digits, at) => {
      const code = Number.parseInt(digits, 16);
      const character = digits === '**' ? '*' : code >= 0x20 && code < 0x7f ? String.fromCharCode(code) : '.';
      const pair = [element('span', 'byte', digits), element('span', 'character', character)];
      for (const cell of pair) cell.addEventListener('mouseenter', () => this.pointAt(index, at));
      return pair;
    });
    this.cells[index] = pairs;
    const dump = element('div', 'dump', element('h4', '', title));
    for (let start = 0; start < pairs.length; start += BYTES_PER_ROW) {
      const column = (side: number): HTMLElement[] =>
        pairs.slice(start, start + BYTES_PER_ROW).flatMap((pair) => pair[side] ?? []);
      const offset = element('span', 'faint', start.toString(16).padStart(4, '0'));
      dump.append(element('div', '', offset, element('span', 'hex', column(0)), column(1)));
    }
    return dump;
  }
}
