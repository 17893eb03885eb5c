import { isUtf8 } from '#platform';
import { isZero } from '../../../core/bytes.js';
import { FAINT_SIGN, NO_SIGN, PROOF, SIGN, STRONG_SIGN } from '../../../core/evidence.js';
import type { Boundary, Verdict, Window } from '../../../core/protocol.js';
import { toClient, toServer } from './adhocctl-layouts.js';

const [PING, LOGIN, CONNECT, SCAN, CHAT] = [0, 1, 2, 4, 7];
const LOGIN_SIZE = 144;
const NONE: readonly Boundary[] = [];

/** Text up to a NUL; what follows it may be garbage, and the cut may fall inside a character. */
function isText(bytes: Buffer, at: number, size: number, least: number): boolean {
  const limit = Math.min(at + size, bytes.length);
  let end = at;
  let bits = 0;
  while (end < limit && (bytes[end] as number) >= 0x20) bits |= bytes[end++] as number;
  if (end === limit || bytes[end] !== 0 || end - at < least) return false;
  return bits < 0x80 || [0, 1, 2, 3].some((cut) => cut <= end - at && isUtf8(bytes.subarray(at, end - cut)));
}

const isGroupName = (bytes: Buffer, at: number): boolean =>
  /^([ -~]{8}|[ -~]*\0.*)$/s.test(bytes.toString('latin1', at, at + 8));

const productCode = (bytes: Buffer, at: number): string => bytes.toString('latin1', at + 135, at + LOGIN_SIZE);

/** A homebrew's code may be any nine capitals and digits, so its nickname must look right too. */
const isLogin = (bytes: Buffer, at: number): boolean =>
  /^[A-Z]{4}\d{5}$/.test(productCode(bytes, at))
    ? bytes.subarray(at + 7, at + 135).includes(0)
    : /^[A-Z0-9]{9}$/.test(productCode(bytes, at)) && hasPaddedNickname(bytes, at, at + 135);

function hasPaddedNickname(bytes: Buffer, at: number, end: number): boolean {
  const nul = bytes.subarray(0, end).indexOf(0, at + 7);
  return nul >= 0 && nul + 8 <= end && isText(bytes, at + 7, 128, 1) && isZero(bytes, nul, nul + 8);
}

/** Bad logins are what people come to debug, so on the usual port a good nickname or a good product code is enough. */
const resemblesLogin = (bytes: Buffer, at: number, end: number): boolean =>
  hasPaddedNickname(bytes, at, Math.min(end, at + 135)) ||
  (end - at >= LOGIN_SIZE && /^[A-Z]{4}-?\d{4}/i.test(productCode(bytes, at)));

export function opens({ bytes, at, end, isExpected }: Window): Verdict {
  if (bytes[at] !== LOGIN) return 'no';
  if (end - at < LOGIN_SIZE) return 'more';
  return isExpected || isLogin(bytes, at) ? 'yes' : 'no';
}

function isPlausible({ bytes, at, end, segmentEnd, fromClient, isExpected }: Window): boolean {
  const opcode = bytes[at];
  // Padding is a long run of zeros, and each would pass for a ping.
  if (opcode === PING) return segmentEnd - at < 4 || !isZero(bytes, at, at + 4);
  if (opcode === LOGIN) return isLogin(bytes, at) || (isExpected && resemblesLogin(bytes, at, end));
  if (opcode === CHAT) return isText(bytes, at + 1, 64, 0) && (fromClient || isText(bytes, at + 65, 128, 0));
  if (opcode === CONNECT)
    return fromClient
      ? isGroupName(bytes, at + 1)
      : isText(bytes, at + 1, 128, 1) && !isZero(bytes, at + 129, at + 135);
  return opcode !== SCAN || fromClient || isGroupName(bytes, at + 1);
}

/** On another port, only a long message with the padding that servers and clients write proves anything. */
function isDistinctive({ bytes, at, fromClient }: Window): boolean {
  if (bytes[at] === LOGIN) return true;
  if (bytes[at] === CONNECT) return !fromClient && isZero(bytes, at + 113, at + 129);
  return (
    bytes[at] === CHAT &&
    isText(bytes, at + 1, 64, 2) &&
    (fromClient ? isZero(bytes, at + 57, at + 65) : isZero(bytes, at + 177, at + 193))
  );
}

export function recognise(window: Window): readonly Boundary[] | 'more' {
  const { bytes, at, end, isAligned, fromClient, isExpected } = window;
  const length = isAligned ? (fromClient ? toServer : toClient).sizeOf(bytes[at] as number) : undefined;
  if (length === undefined) return NONE;
  if (end - at < length) return 'more';
  if (!isPlausible(window)) return NONE;
  if (isExpected) return [{ length, evidence: 'weak' }];
  return isDistinctive(window) ? [{ length, evidence: 'weak' }] : NONE;
}

/** A message with a name in it proves the protocol. A bare opcode is weak evidence, and none unless it ends its segment. */
export function weigh(
  { bytes, at, end, segmentEnd, fromClient, isExpected, direction }: Window,
  boundary: Boundary | undefined,
): number {
  const opcode = bytes[at];
  if (!boundary)
    return isExpected && fromClient && opcode === LOGIN && resemblesLogin(bytes, at, end) ? PROOF : NO_SIGN;
  const namesGroup = opcode === (fromClient ? CONNECT : SCAN);
  const hasName = namesGroup
    ? /^[A-Za-z0-9]{2,}\0*$/.test(bytes.toString('latin1', at + 1, at + 9))
    : opcode === LOGIN || opcode === CONNECT || (opcode === CHAT && isText(bytes, at + 1, 64, 1));
  if (hasName) return PROOF;
  if (at + boundary.length !== segmentEnd) return NO_SIGN;
  // A capture that starts late may hold nothing of a player but pings. One alone could be TCP's own keep-alive.
  if (fromClient && !direction.flow.opener) return opcode === PING ? STRONG_SIGN : SIGN;
  return FAINT_SIGN;
}
