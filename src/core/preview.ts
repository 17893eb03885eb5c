import type { Range } from './layer.js';

export const PREVIEW_BYTES = 12;

/** The start of an opaque payload, for a one-line description. */
export const hexPreview = ({ source, start, end }: Range): string =>
  `: ${source.bytes.toString('hex', start, Math.min(end, start + PREVIEW_BYTES))}${end - start > PREVIEW_BYTES ? '…' : ''}`;
