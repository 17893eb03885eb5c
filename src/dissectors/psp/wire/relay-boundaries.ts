import { formatMac, isZero } from '../../../core/bytes.js';
import { NO_SIGN, PROOF, SIGN, STRONG_SIGN } from '../../../core/evidence.js';
import { destinationOf } from '../../../core/flow.js';
import type { Boundary, Verdict, Window } from '../../../core/protocol.js';
import { uint16LeAt, uint32LeAt } from '../../../core/words.js';
import { Directory } from './directory.js';
import { isPtpPair, LARGEST, OPEN, RELAY_PORT, SIZE } from './relay-layouts.js';
import { BROADCAST_MAC } from './route-layouts.js';

/** Nothing after the opening has an opcode, so joining mid-stream means finding out which of these it is. */
export type Framing = 'open' | 'pdp' | 'ptp' | 'notice';

const NONE: readonly Boundary[] = [];

const hasSocket = (bytes: Buffer, at: number): boolean => !isZero(bytes, at, at + 6) && uint16LeAt(bytes, at + 8) !== 0;
const hasPaddedSocket = (bytes: Buffer, at: number): boolean =>
  bytes[at + 6] === 0 && bytes[at + 7] === 0 && hasSocket(bytes, at);

/** How many bytes of a MAC are at least `least`. */
function countFrom(least: number, bytes: Buffer, at: number): number {
  let count = 0;
  for (let index = at; index < at + 6; index++) if ((bytes[index] as number) >= least) count++;
  return count;
}

/** Tells a MAC from small numbers and padding, which have more zeros, and from filler, which repeats one byte. */
function looksLikeMac(bytes: Buffer, at: number): boolean {
  let distinct = 0;
  for (let index = at; index < at + 6; index++) {
    let first = at;
    while (bytes[first] !== bytes[index]) first++;
    if (first === index && bytes[index]) distinct++;
  }
  return distinct >= 3 && countFrom(1, bytes, at) >= 4 && countFrom(0x08, bytes, at) >= 2;
}

export function opens({ bytes, at, end, isExpected, direction, context }: Window): Verdict {
  if (!isZero(bytes, at + 1, Math.min(end, at + 4))) return 'no';
  const directory = context.shared(Directory);
  const isRelay = isExpected || directory.isRelay(destinationOf(direction));
  if (!isRelay && (bytes[at] as number) > OPEN.PDP_UNRELIABLE) return 'no';
  if (end - at < SIZE.open) return 'more';
  if (!hasSocket(bytes, at + 4)) return 'no';
  const isVouchedFor = isRelay || directory.knows(formatMac(bytes, at + 4));
  // Many bytes look like two sockets, so a PTP connect or accept also needs a known relay or MAC.
  if (isPtpPair(bytes[at])) return hasSocket(bytes, at + 14) && isVouchedFor ? 'yes' : 'no';
  // The padding may be garbage. An opening sent alone to a relay is clear enough without its zeros.
  if (isRelay && end - at === SIZE.open && (bytes[at] as number) <= OPEN.PDP_UNRELIABLE && looksLikeMac(bytes, at + 4))
    return 'yes';
  if (!hasPaddedSocket(bytes, at + 4) || !isZero(bytes, at + 14, at + SIZE.open)) return 'no';
  if (isVouchedFor || (end - at === SIZE.open && looksLikeMac(bytes, at + 4))) return 'yes';
  // From an unknown MAC, the opening must be all that was sent, or be followed by a datagram.
  if (!looksLikeMac(bytes, at + 4)) return 'no';
  if (end - at < SIZE.open + SIZE.pdpHeader) return 'more';
  const next = at + SIZE.open;
  return hasPaddedSocket(bytes, next) && uint32LeAt(bytes, next + 10) <= LARGEST.pdp ? 'yes' : 'no';
}

function recognisePdp({ bytes, at, isAligned, isExpected, context }: Window): Boundary | undefined {
  if (!hasPaddedSocket(bytes, at)) return undefined;
  const length = uint32LeAt(bytes, at + 10);
  if (length > LARGEST.pdp) return undefined;
  const directory = context.shared(Directory);
  const boundary: Boundary = { length: SIZE.pdpHeader + length, evidence: 'likely', framing: 'pdp' };
  if (directory.knows(formatMac(bytes, at))) return boundary;
  // Game data is full of zeros, so inside a segment or on another port a header with an unknown MAC needs more evidence.
  const isUnicast = ((bytes[at] as number) & 1) === 0 && countFrom(1, bytes, at) >= 4;
  if (!isExpected) return isUnicast && length > 0 ? { ...boundary, evidence: 'weak' } : undefined;
  return isAligned || (isUnicast && length > 0) ? boundary : undefined;
}

export function recognise(window: Window): readonly Boundary[] | 'more' {
  const { bytes, at, end, isAligned, isExpected, fromClient } = window;
  const available = end - at;
  if (!isAligned || !isExpected) {
    if (available < SIZE.pdpHeader) return 'more';
    const pdp = recognisePdp(window);
    return pdp ? [pdp] : NONE;
  }
  const found: Boundary[] = [];
  const opensHere = fromClient ? opens(window) : 'no';
  if (opensHere === 'yes') found.push({ length: SIZE.open, evidence: 'certain', framing: 'open' });
  const pdp = available >= SIZE.pdpHeader ? recognisePdp(window) : undefined;
  if (pdp) found.push(pdp);
  const chunk = available >= SIZE.ptpHeader ? uint32LeAt(bytes, at) : 0;
  if (chunk >= 1 && chunk <= LARGEST.ptp)
    found.push({ length: SIZE.ptpHeader + chunk, evidence: 'weak', framing: 'ptp' });
  if (!fromClient && available >= SIZE.notice && hasPaddedSocket(bytes, at)) {
    found.push({ length: SIZE.notice, evidence: 'weak', framing: 'notice' });
  }
  // A header may have been cut by a segment's end, unless a whole short message fills the segment.
  const isShort = available < SIZE.pdpHeader || (opensHere === 'more' && available < SIZE.open);
  return isShort && !found.some(({ length }) => length === available) ? 'more' : found;
}

/** Only a MAC address tells these headers from any other program's length prefixes. */
export function weigh(window: Window, boundary: Boundary | undefined): number {
  const { bytes, at, end, isAligned, fromClient, direction, context } = window;
  if (!boundary) return NO_SIGN;
  // Data reads the same both ways, so it cannot show that the end on the relay's port is the client.
  const [clientPort, serverPort] = fromClient
    ? [direction.srcport, direction.dstport]
    : [direction.dstport, direction.srcport];
  if (boundary.framing !== 'open' && clientPort === RELAY_PORT && serverPort !== RELAY_PORT) return NO_SIGN;
  const directory = context.shared(Directory);
  if (boundary.framing === 'ptp')
    return directory.isAdhocServer(fromClient ? direction.dst : direction.src) ? STRONG_SIGN : NO_SIGN;
  const mac = boundary.framing === 'open' ? at + 4 : at;
  if (directory.knows(formatMac(bytes, mac))) return PROOF;
  if (boundary.framing === 'open') {
    const signs = [
      looksLikeMac(bytes, mac),
      end - at === SIZE.open,
      (bytes[at] as number) <= OPEN.PDP_UNRELIABLE &&
        bytes[mac] !== 0 &&
        bytes[mac + 5] !== 0 &&
        hasPaddedSocket(bytes, mac) &&
        (!isPtpPair(bytes[at]) || looksLikeMac(bytes, at + 14)),
    ];
    return signs.filter(Boolean).length >= 2 ? PROOF : NO_SIGN;
  }
  if (!looksLikeMac(bytes, mac) && formatMac(bytes, mac) !== BROADCAST_MAC) return NO_SIGN;
  return isAligned && boundary.framing === 'pdp' ? PROOF : SIGN;
}
