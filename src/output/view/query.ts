// What every source of messages needs to answer a query.
import type { Registry } from '../../schema/registry.js';
import type { Completion, DetailNode, RowText } from './source.js';

const MOST_COMPLETIONS = 40;

const wordsOfTree = (nodes: readonly DetailNode[]): string =>
  nodes.map(({ text, value = '', children = [] }) => `${text} ${value} ${wordsOfTree(children)}`).join(' ');

/** All that a search looks through, in lower case. */
export const searchText = ({ frame, time, from, to, protocol, info }: RowText, tree: readonly DetailNode[]): string =>
  `${frame} ${time.toFixed(3)} ${from} ${to} ${protocol} ${info} ${wordsOfTree(tree)}`.toLowerCase();

/** Every word must be there, and words in quotes must be there together. */
export function compileSearch(search: string): (text: string) => boolean {
  const terms = [...search.toLowerCase().matchAll(/"([^"]*)"?|\S+/g)].map(([word, quoted]) => quoted ?? word);
  return (text) => terms.every((term) => text.includes(term));
}

/** Protocols until the name has a dot, and then that protocol's fields. */
export function completions(registry: Registry, start: string): Completion[] {
  const [key = '', ...rest] = start.toLowerCase().split('.');
  const choices =
    rest.length === 0
      ? registry.keys.map((name) => ({ name, meaning: registry.field(name)?.meaning ?? '' }))
      : [...registry.fieldsOf(key).values()].map(({ path, meaning }) => ({ name: path, meaning }));
  return choices.filter(({ name }) => name.startsWith(start.toLowerCase())).slice(0, MOST_COMPLETIONS);
}
