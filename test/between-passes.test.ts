import { expect, test } from 'vitest';
import { FrameStore, flowOffsetSize, readFlowOffset, writeFlowOffset } from '../src/tasks/game-packets/frame-store.js';
import { ResendCache } from '../src/tasks/scrub/packets/resend-cache.js';

function scratch() {
  let stored = Buffer.alloc(0);
  return {
    append(bytes) {
      stored = Buffer.concat([stored, bytes]);
    },
    read: (at, length) => stored.subarray(at, at + length),
  };
}

test('the entries of a frame keep their order when they are stored far apart', () => {
  const store = new FrameStore(scratch());
  for (let round = 1; round <= 3; round++)
    for (let frame = 1; frame <= 1000; frame++) {
      const { bytes, start, end } = store.add(frame, 1200);
      bytes.fill(round, start, end);
    }
  for (const frame of [1, 700, 1000])
    expect(store.get(frame).map(({ bytes, end }) => bytes[end - 1])).toEqual([1, 2, 3]);
});

test('a flow offset is read as it was written, whatever its size and its neighbours', () => {
  const spaces = ['tcp 1 0', 'tcp 1 1', 'tcp 2 0', 'udp 100', '', 'tcp 11 0', 'tcp 1 0'];
  for (const offset of [0, -7, 2 ** 31, 2 ** 32 + 5, 2 ** 45 - 1])
    for (const space of spaces) {
      const bytes = Buffer.alloc(1 + flowOffsetSize({ space, offset }));
      writeFlowOffset({ space, offset }, bytes, 1);
      expect(readFlowOffset(bytes, 1)).toEqual({ space, offset });
    }
});

test('a page that is used again gives away nothing of the flow that had it', () => {
  const cache = new ResendCache();
  const written = Buffer.alloc(512, 7);
  for (let flow = 0; flow < 13_000; flow++) cache.write({ space: `tcp ${flow} 0`, offset: 0 }, written, 0, 512);
  cache.write({ space: 'new', offset: 2 }, Buffer.of(9), 0, 1);
  const read = (space) => {
    const into = Buffer.alloc(4);
    cache.read({ space, offset: 0 }, into, new Uint8Array(4), 0, 4);
    return [...into];
  };
  expect([read('new'), read('tcp 0 0'), read('tcp 12999 0')]).toEqual([
    [0, 0, 9, 0],
    [0, 0, 0, 0],
    [7, 7, 7, 7],
  ]);
});
