import { isIP } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import type { Span } from '../../core/message.js';
import { formatIpv4, isZero } from '../../schema/scalars.js';
import { blankAfterText, blankField, emptyJson, isJsonString, writeJsonString, writeText } from './blanks.js';
import type { Identities } from './identities.js';
import type { PersonalKind } from './kinds.js';
import { replaceAddresses } from './mentions.js';
import { addressBytes, percentPadded } from './spellings.js';
import { refitted } from './stand-ins.js';
import { isContainer } from './treatment.js';

const KIND_OF: Readonly<Record<string, PersonalKind>> = {
  secret: 'secrets',
  email: 'emails',
  name: 'names',
  chat: 'chat',
  address: 'ips',
};
/** Longer values are overwritten, but not looked for elsewhere. */
const LONGEST_IDENTITY = 512;
const [IPV4_SIZE, MAC_SIZE] = [4, 6];

type StandInFor = (original: string, length: number) => string;

/** Writes the stand-in for the MAC at `at`. */
export function replaceMac(identities: Identities, from: Buffer, at: number, into: Buffer, to = at): void {
  into[to] = from[at] as number;
  into.write(identities.standIn('macs', from.toString('hex', at + 1, at + MAC_SIZE)), to + 1, 'hex');
}

/** Writes a stand-in for a field that the dissector marks as personal, or whose kind identifies a machine. */
export function replaceMarked(span: Span, into: Buffer, identities: Identities): void {
  const { source, start, end, traits } = span;
  // Before version 4, a GUID ended in the MAC of the machine that made it.
  const kind = (traits.privacy && KIND_OF[traits.privacy]) ?? (traits.kind === 'ip' ? 'ips' : 'macs');
  if (traits.kind === 'mac' && end - start === MAC_SIZE) replaceMac(identities, source.bytes, start, into);
  else if (traits.kind === 'ip' && end - start === IPV4_SIZE)
    into.set(addressBytes(identities.standIn('ips', formatIpv4(source.bytes, start))), start);
  else if (identities.kept.has(kind)) keepMarked(span, into);
  else if (traits.kind === 'guid') replaceGuid(span, into, identities);
  else replaceValue(span, into, standInsOf(kind, identities));
}

function keepMarked(span: Span, into: Buffer): void {
  const { source, start, end, traits } = span;
  // What the dissector merely masked could be of any kind.
  if (traits.kind === 'bytes' && String(span.name).startsWith('_')) blankField(span, into);
  else source.bytes.copy(into, start, start, end);
  if (traits.kind === 'text') blankAfterText(span, into);
}

function replaceGuid({ source, start, end }: Span, into: Buffer, identities: Identities): void {
  if (isZero(source.bytes, start, end)) into.fill(0, start, end);
  else into.write(identities.tag(source.bytes.toString('hex', start, end), 2 * (end - start)), start, 'hex');
}

function standInsOf(kind: PersonalKind, identities: Identities): StandInFor {
  return (original, length) => {
    if (kind === 'chat') return identities.chat(original, length);
    if (original.length > LONGEST_IDENTITY) return refitted('', length);
    return kind === 'ips' || kind === 'macs' ? addressText(original, identities) : identities.standIn(kind, original);
  };
}

const PART_OF_ADDRESS = /\b(?:https?|wss?):\/\/|(?<=\[)[\da-f:.]+(?=\])|(?<=:)\d{1,5}\b|[^:/[\],\s]+/gi;
const IMPERSONAL_PART = /^(?:\w+:\/\/|\d{1,5}|localhost)$/i;
const MAC_TEXT = /^[\da-f]{2}([:-][\da-f]{2}){5}$/i;

/** An address, a host or a URL. A host's name is replaced too, since it resolves to its owner's address. */
function addressText(original: string, identities: Identities): string {
  const replaced = (part: string): string => {
    // After the sign stands the name of an interface.
    if (part.includes('%')) return part.split('%').map(replaced).join('%');
    if (isIP(part)) return identities.standIn('ips', part.toLowerCase());
    if (IMPERSONAL_PART.test(part)) return part;
    return part.replace(/[^.]+/g, (label) => refitted(`h${identities.tag(label.toLowerCase(), 7)}`, label.length));
  };
  if (!MAC_TEXT.test(original))
    return isIP(original) ? replaced(original) : original.replace(PART_OF_ADDRESS, replaced);
  const mac = Buffer.from(original);
  replaceAddresses(Buffer.from(original), mac, identities);
  return mac.toString();
}

function replaceValue(span: Span, into: Buffer, standInFor: StandInFor): void {
  const { source, start, end, traits, value } = span;
  if (traits.kind === 'json') replaceJson(span, into, standInFor);
  else if (traits.kind === 'bytes') replaceBytes(span, into, standInFor);
  else if (typeof value !== 'string' || traits.kind === 'int64') blankField(span, into);
  else if (traits.encoding === 'url') {
    const text = percentDecode(source.bytes.toString('utf8', start, end).replaceAll('+', ' '));
    const standIn = standInFor(text, Buffer.byteLength(text)).replaceAll(' ', '+');
    into.write(percentPadded(standIn, end - start), start);
  } else writeText(span, into, standInFor);
}

/** A password in a field of bytes is still text. Anything else, and what the dissector merely masked, is blanked. */
function replaceBytes(span: Span, into: Buffer, standInFor: StandInFor): void {
  const { source, start, end, name, traits } = span;
  const text = source.bytes.toString('latin1', start, end).replace(/\0{1,64}$/, '');
  if (String(name).startsWith('_') || traits.privacy === 'address' || !/^[ -~]+$/.test(text)) blankField(span, into);
  else into.fill(0, start, end).write(refitted(standInFor(text, text.length), text.length), start);
}

function replaceJson(span: Span, into: Buffer, standInFor: StandInFor): void {
  const { source, start, end, value } = span;
  const literal = isContainer(span) ? '' : source.bytes.toString('latin1', start, end);
  if (isContainer(span)) emptyJson(span, into);
  else if (isJsonString(span)) writeJsonString(span, into, standInFor(String(value), Buffer.byteLength(String(value))));
  else {
    const standIn = /^\d+$/.test(literal) ? standInFor(literal, literal.length) : '';
    if (/^[1-9]\d*$/.test(standIn)) into.write(standIn, start, end - start);
    else blankField(span, into);
  }
}
