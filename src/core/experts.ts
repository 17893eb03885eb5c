import { declareExperts, type ExpertKind } from './layer-kind.js';
import { Published } from './published.js';

export const TCP_EXPERTS = declareExperts('tcp', {
  gap: ['warning', 'The capture lacks bytes of the stream, before this message or in it'],
});

export const STREAM_EXPERTS = declareExperts('stream', {
  skipped: ['note', 'Bytes before this message belonged to no whole message'],
});

/** With that note: how many. */
export const skippedBytes = new Published<number>();

export const OWN_EXPERTS = declareExperts('playshark', {
  bug: ['error', 'A dissector failed; `PLAYSHARK_DEBUG=1` prints its stack'],
});

/** The notes that belong to no one protocol's layer. */
export const ENGINE_EXPERTS: readonly ExpertKind[] = [TCP_EXPERTS, STREAM_EXPERTS, OWN_EXPERTS].flatMap(Object.values);
