import type { Message } from '../../../core/message.js';
import type { MessageParser } from './parser.js';

const SIZE = /^(\r?\n)?[\da-f]{1,8}(?=[;\s])/i;
const LINE_ENDS = /(\r?\n){0,2}$/;

/** Declares what lies around the chunks: sizes are syntax, while extensions and trailers could be anything. */
export function readChunkFraming(message: Message, { chunks, headEnd }: MessageParser): void {
  const { source } = message;
  let at = headEnd;
  for (const [start, end] of [...chunks, [source.bytes.length, source.bytes.length] as const]) {
    const between = source.bytes.toString('latin1', at, start);
    const from = at + (SIZE.exec(between)?.[0].length ?? 0);
    const to = start - (LINE_ENDS.exec(between.slice(-4))?.[0].length ?? 0);
    message.markSyntax(source, at, start);
    // A trailer's own line break is syntax too, or the last chunk would not end.
    const lineBreak = /^\r?\n/.exec(between.slice(from - at, from - at + 2))?.[0].length ?? 0;
    if (to > from + lineBreak) message.mask(end > start ? '_extension' : '_trailers', source, from + lineBreak, to);
    at = end;
  }
}
