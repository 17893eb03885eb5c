// Walks the nodes of a layout, for the tests that hold for every layout.

const namesIn = (count) => (typeof count === 'string' ? [count] : count?.node === 'field' ? [count.name] : []);

/** The names that a node uses, and the nodes directly under it. */
function inspect(node) {
  const { length, count, offset, condition, tag } = node;
  const bodies = node.node === 'variants' ? [...node.cases.values(), node.otherwise].filter(Boolean) : [];
  const layouts = node.node === 'nested' ? [node.members] : bodies;
  const inner = [node.parts, node.columns, node.wire, node.inner, node.word, node.element, node.body];
  return {
    uses: [length, count, offset, condition, tag].flatMap(namesIn),
    layouts,
    children: [...inner, node.node === 'views' && node.members].flat().filter(Boolean),
  };
}

function* layoutsUnder(node) {
  const { layouts, children } = inspect(node);
  for (const layout of layouts) yield* withInnerLayouts(layout);
  for (const child of children) yield* layoutsUnder(child);
}

/** A layout, and those of its cases and nested objects. */
export const withInnerLayouts = (layout) => [layout, ...layoutsUnder(layout.root)];

const isNumber = ({ kind, isList }) => (kind === 'integer' || kind === 'int64') && !isList;

/** The names that a node uses before it has read them as numbers. Those that it reads are added to `known`. */
export function unreadNames(node, known = new Set()) {
  const { uses, layouts, children } = inspect(node);
  // A nested object sees only the hidden fields of the one around it, and no case sees another's fields.
  const inherited = [...known].filter((name) => node.node !== 'nested' || name.startsWith('_'));
  const unread = [
    ...uses.filter((name) => !known.has(name)),
    ...children.flatMap((child) => unreadNames(child, known)),
    ...layouts.flatMap(({ root }) => unreadNames(root, new Set(inherited))),
  ];
  if (node.node === 'member' && isNumber(node.field)) known.add(node.name);
  return unread;
}
