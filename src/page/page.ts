// The report's message list. Captured text reaches the page only as text nodes.
import type { PageDump, PageMessage, PageNode } from './data.js';

const BYTES_PER_ROW = 16;

const byId = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;
const messages = JSON.parse(byId('data').textContent ?? '[]') as PageMessage[];
const search = byId('search') as HTMLInputElement;

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** For each dump, and each byte in it, the two cells that show it. */
let cells: HTMLElement[][][] = [];
/** The shown fields that have bytes, outermost first. */
let fields: { line: HTMLElement; node: PageNode }[] = [];

function highlight(line: HTMLElement, { bytes }: PageNode): void {
  for (const lit of byId('detail').querySelectorAll('.lit')) lit.classList.remove('lit');
  line.classList.add('lit');
  const [dump, start, end] = bytes ?? [0, 0, 0];
  const chosen = cells[dump]?.slice(start, end).flat() ?? [];
  for (const cell of chosen) cell.classList.add('lit');
  const pane = byId('bytes');
  const top = (chosen[0]?.offsetTop ?? pane.scrollTop) - pane.scrollTop;
  if (top < 0 || top > pane.clientHeight - 20) pane.scrollTop += top - 40;
}

function treeOf(nodes: readonly PageNode[]): HTMLElement {
  const items = nodes.map((node) => {
    const line = element('div', `field ${node.severity ?? ''}`, element('span', 'name', node.text));
    if (node.value) line.append(': ', node.value);
    line.tabIndex = 0;
    for (const event of ['mouseenter', 'focus']) line.addEventListener(event, () => highlight(line, node));
    if (node.bytes) fields.push({ line, node });
    return element('li', '', line, ...(node.children ? [treeOf(node.children)] : []));
  });
  return element('ul', '', ...items);
}

function pointAt(dump: number, at: number): void {
  const field = fields.findLast(({ node: { bytes } }) => bytes?.[0] === dump && bytes[1] <= at && at < bytes[2]);
  if (field) highlight(field.line, field.node);
}

function dumpOf({ title, hex }: PageDump, index: number): HTMLElement {
  const pairs = (hex.match(/../g) ?? []).map((digits, at) => {
    const code = Number.parseInt(digits, 16);
    const character = digits === '**' ? '*' : code >= 0x20 && code < 0x7f ? String.fromCharCode(code) : '.';
    const pair = [element('span', 'byte', digits), element('span', 'character', character)];
    for (const cell of pair) cell.addEventListener('mouseenter', () => pointAt(index, at));
    return pair;
  });
  cells[index] = pairs;
  const dump = element('div', 'dump', element('h4', '', title));
  for (let start = 0; start < pairs.length; start += BYTES_PER_ROW) {
    const column = (side: number): HTMLElement[] =>
      pairs.slice(start, start + BYTES_PER_ROW).flatMap((pair) => pair[side] ?? []);
    const offset = element('span', 'faint', start.toString(16).padStart(4, '0'));
    dump.append(element('div', '', offset, element('span', 'hex', ...column(0)), element('span', '', ...column(1))));
  }
  return dump;
}

const wordsOf = (nodes: readonly PageNode[]): string =>
  nodes.map(({ text, value = '', children = [] }) => `${text} ${value} ${wordsOf(children)}`).join(' ');

const entries = messages.map((message) => {
  const { frame, time, from, to, protocol, info, severity = '', tree } = message;
  const texts = [String(frame), time.toFixed(3), from, to, protocol, info];
  const row = element('tr', severity, ...texts.map((text) => element('td', '', text)));
  row.title = info;
  return { message, row, words: `${texts.join(' ')} ${wordsOf(tree)}`.toLowerCase() };
});
type Entry = (typeof entries)[number];
let selected: Entry | undefined;

function select(entry: Entry | undefined): void {
  if (!entry) return;
  selected?.row.classList.remove('selected');
  selected = entry;
  entry.row.classList.add('selected');
  [cells, fields] = [[], []];
  const { frame, info, tree, dumps } = entry.message;
  byId('tree').replaceChildren(element('h4', '', `Frame ${frame}: ${info}`), treeOf(tree));
  byId('bytes').replaceChildren(...dumps.map(dumpOf));
}

function filter(): void {
  const terms = search.value.toLowerCase().split(/\s+/);
  for (const { row, words } of entries) row.hidden = !terms.every((term) => words.includes(term));
  byId('shown').textContent = `${entries.filter(({ row }) => !row.hidden).length} of ${entries.length}`;
}

function followLink(hash: string): void {
  const frame = Number(/^#frame-(\d+)$/.exec(hash)?.[1]);
  if (!frame) return;
  const entry = entries.find(({ message }) => message.frame === frame);
  search.value = '';
  filter();
  select(entry);
  if (!entry) byId('shown').textContent = `frame ${frame} is not in this page`;
  entry?.row.scrollIntoView({ block: 'center' });
  byId('messages').scrollIntoView();
}

for (const entry of entries) entry.row.addEventListener('click', () => select(entry));
byId('rows').append(...entries.map(({ row }) => row));
byId('list').addEventListener('keydown', (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const shown = entries.filter(({ row }) => !row.hidden);
  select(shown[shown.indexOf(selected as Entry) + step]);
  selected?.row.scrollIntoView({ block: 'nearest' });
});
search.addEventListener('input', filter);
// A second click on the same link changes no hash, so clicks are followed too.
document.addEventListener('click', ({ target }) =>
  followLink((target as Element).closest('a')?.getAttribute('href') ?? ''),
);
addEventListener('hashchange', () => followLink(location.hash));
filter();
select(entries[0]);
followLink(location.hash);
