import type { Boundary, Verdict, Window } from '../../../core/protocol.js';

const METHODS = ['GET', 'POST', 'PUT', 'DELETE', 'HEAD', 'OPTIONS', 'PATCH'].map((method) => `${method} `);
const REQUEST_LINE = /^[A-Z]+ (\/|\*|https?:\/\/)\S* HTTP\/1\.[01]\r?\n$/;
const STATUS_LINE = /^HTTP\/1\.[01] \d{3}[ \r\n]/;
const STATUS_PREFIX = 13;
const LONGEST_REQUEST_LINE = 8192;
const FIRST_BYTES = new Set(METHODS.map((method) => method.charCodeAt(0)));
const [H, LF] = [0x48, 0x0a];

export function opens({ bytes, at, end, fromClient }: Window): Verdict {
  if (fromClient ? !FIRST_BYTES.has(bytes[at] as number) : bytes[at] !== H) return 'no';
  const start = bytes.toString('latin1', at, Math.min(end, at + STATUS_PREFIX));
  const prefix = (fromClient ? METHODS : ['HTTP/1.']).find((each) => each.startsWith(start.slice(0, each.length)));
  if (!prefix) return 'no';
  if (!fromClient) return start.length < STATUS_PREFIX ? 'more' : STATUS_LINE.test(start) ? 'yes' : 'no';
  // Stops at the second space, so that a run of "GET " costs no more than its length.
  const limit = Math.min(end, at + LONGEST_REQUEST_LINE);
  let [lineEnd, spaces] = [at, 0];
  for (; lineEnd < limit && bytes[lineEnd] !== LF; lineEnd++) if (bytes[lineEnd] === 0x20 && ++spaces > 2) return 'no';
  if (lineEnd === limit) return end - at < LONGEST_REQUEST_LINE ? 'more' : 'no';
  return REQUEST_LINE.test(bytes.toString('latin1', at, lineEnd + 1)) ? 'yes' : 'no';
}

const NONE: readonly Boundary[] = [];
const START_LINE: readonly Boundary[] = [{ length: 1, evidence: 'certain' }];

export function recognise(window: Window): readonly Boundary[] | 'more' {
  const verdict = opens(window);
  return verdict === 'more' ? verdict : verdict === 'yes' ? START_LINE : NONE;
}
