import type { Command, Lineage } from './commands.js';
import { candidatesFor, HEADER_SIZE, REPLY } from './header.js';

const FIELD_1_AS_MESSAGE = 0x0a;
const SIZE_PREFIX = 4;

/** The command that an id means, where servers of different lineages reuse it. */
export function chooseCommand(
  packetType: number,
  id: number,
  bytes: Buffer,
  length: number,
  known: Lineage,
): Command | undefined {
  const candidates = candidatesFor(packetType, id);
  if (candidates.length < 2) return candidates[0];
  const lineage =
    packetType === REPLY ? lineageOfLoneReply(id, bytes, length, known) : lineageOfPayload(id, bytes, length, known);
  return candidates.find((command) => command.lineage === lineage);
}

function lineageOfPayload(id: number, bytes: Buffer, length: number, known: Lineage): Lineage {
  const first = bytes[HEADER_SIZE + SIZE_PREFIX];
  if (id === 12) return length > HEADER_SIZE ? 'old' : 'base';
  if (id === 13) return known !== 'old' && (first === undefined || first === FIELD_1_AS_MESSAGE) ? 'upstream' : 'old';
  return first === FIELD_1_AS_MESSAGE ? 'seamless' : 'upstream';
}

/** A reply normally takes its request's command. Without the request, its size is the best evidence. */
function lineageOfLoneReply(id: number, bytes: Buffer, length: number, known: Lineage): Lineage {
  const isError = bytes[HEADER_SIZE] !== 0;
  const hasPayload = length > HEADER_SIZE + 1;
  if (id === 12) return (isError ? known === 'old' : !hasPayload) ? 'old' : 'base';
  if (id === 13) return (isError ? known === 'old' : hasPayload) ? 'old' : 'upstream';
  if (known !== 'base') return known === 'seamless' ? 'seamless' : 'upstream';
  // Upstream's reply is one varint; the fork's also has text.
  const body = bytes.subarray(HEADER_SIZE + 1 + SIZE_PREFIX);
  return body[0] === 0x08 && body.subarray(1, -1).every((byte) => byte >= 0x80) ? 'upstream' : 'seamless';
}
