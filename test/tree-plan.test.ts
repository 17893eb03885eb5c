import { expect, test } from 'vitest';
import { withHexDump } from '../src/output/messages/hex.js';
import { layerTree } from '../src/output/messages/tree.js';
import { PlannedLines } from '../src/output/messages/tree-plan.js';
import { treePrinter } from '../src/output/messages/tree-text.js';
import { PLAIN } from '../src/output/palette.js';
import { BUNDLED, bundled, dissect } from './support/run.js';

const render = ({ name, text, range, isStructural, children }) =>
  `${range?.start}-${range?.end} ${range?.source.unpacked?.name} ${isStructural} ${name}: ${text}\n${children.map(render).join('')}`;

test.each(BUNDLED)('remembered lines are those of the tree, even as names change: %s', async (name) => {
  const { messages, setup } = await dissect(bundled(name), { trace: true });
  let player = 0;
  const sources = { registry: setup.registry, nameOf: () => `player ${player}` };
  const planned = new PlannedLines(sources, render);
  let compared = 0;
  for (const layer of messages.flatMap(({ layers }) => layers)) {
    player++;
    const lines = planned.of(layer);
    if (lines === undefined) continue;
    compared++;
    expect(lines).toBe(layerTree(layer, sources).nodes.map(render).join(''));
  }
  expect(compared).toBeGreaterThan(0);
});

test('a long message is written in short parts that add up to its text', async () => {
  const { messages, setup } = await dissect(bundled('lotr2-constructed'), { trace: true });
  const [message] = messages;
  Object.assign(message.source, { bytes: Buffer.concat([message.source.bytes, Buffer.alloc(100_000, 'x')]) });
  const printer = withHexDump(treePrinter(PLAIN, { registry: setup.registry, nameOf() {} }, undefined), PLAIN);
  const parts = [];
  parts.push(printer.print(message, (text) => parts.push(text)));
  expect(parts.join('')).toBe(printer.print(message));
  expect(Math.max(...parts.map(({ length }) => length))).toBeLessThan(20_000);
});
