import { unescape as percentDecode } from 'node:querystring';
import type { Span } from '../core/message.js';
import { formatIpv4, isZero } from '../core/scalars.js';
import type { Identities } from './identities.js';
import { BLANK } from './kinds.js';
import { isPersonal } from './regions.js';
import { addressBytes, percentPadded } from './spellings.js';
import { refitted } from './stand-ins.js';

const KIND_OF = { secret: 'secrets', email: 'emails', name: 'names', chat: 'chat', address: 'ips' } as const;
/** Longer values are overwritten, but not looked for elsewhere. */
const LONGEST_IDENTITY = 512;
const QUOTE = 0x22;

/** Writes the stand-in for the MAC at `at`. */
export function replaceMac(identities: Identities, from: Buffer, at: number, into: Buffer, to = at): void {
  into.write(identities.standIn('macs', from.toString('hex', at + 1, at + 6)), to + 1, 'hex');
}

/** Before version 4, a GUID ended in the MAC of the machine that made it. */
const holdsMac = ({ name, traits, source, start }: Span): boolean =>
  traits.kind === 'guid' && name === 'instance_guid' && (source.bytes[start + 7] as number) >> 4 === 1;

/** Replaces, in `into`, a field that the dissector marks as personal or knows to be an address. */
export function replaceMarked(span: Span, into: Buffer, identities: Identities, isHttp: boolean): void {
  const { source, start, traits } = span;
  const end = Math.min(span.end, into.length);
  if (end <= start) return;
  if (traits.kind === 'ip' && end - start === 4)
    addressBytes(identities.standIn('ips', formatIpv4(source.bytes, start))).copy(into, start);
  else if ((traits.kind === 'mac' && end - start === 6 && typeof span.value === 'string') || holdsMac(span))
    replaceMac(identities, source.bytes, end - 6, into);
  if (!isPersonal(span) || !traits.privacy || traits.privacy === 'payload' || traits.privacy === 'harmless') return;
  if (traits.privacy === 'padding' || traits.privacy === 'carried' || traits.privacy === 'unknown') {
    into.fill(traits.privacy === 'padding' ? 0 : BLANK, start, end);
    return;
  }
  const kind = KIND_OF[traits.privacy];
  if (identities.kept.has(kind)) return;
  const standInFor = (original: string, length = Buffer.byteLength(original)): string =>
    kind === 'chat'
      ? identities.chat(original, length)
      : kind === 'ips' || original.length > LONGEST_IDENTITY
        ? refitted('', length)
        : identities.standIn(kind, original);
  const [raw, field] = [source.bytes.subarray(start, end), into.subarray(start, end)];
  if (traits.kind === 'bytes') replaceBytes(span, raw, field, standInFor);
  else if (traits.kind === 'json') replaceJson(span, into, standInFor);
  else if (isHttp && !source.unpacked?.name.includes('base64')) replaceHttpText(span, raw, field, standInFor);
  else if (typeof span.value === 'string') replaceString(span.value, raw, field, standInFor);
}

type StandInFor = (original: string, length?: number) => string;

/** A password in a field of bytes is still text. Anything else, and what the dissector merely masked, is overwritten. */
function replaceBytes({ name }: Span, raw: Buffer, field: Buffer, standInFor: StandInFor): void {
  const text = raw.toString('latin1').replace(/\0{1,64}$/, '');
  if (isZero(raw, 0, raw.length)) return;
  if (String(name).startsWith('_') || !/^[ -~]+$/.test(text)) field.fill('x');
  else field.write(standInFor(text));
}

/** What follows the terminator is zeroed: games leave stale memory there. */
function replaceString(value: string, raw: Buffer, field: Buffer, standInFor: StandInFor): void {
  const isWide = value !== '' && raw.subarray(0, 2 * value.length).equals(Buffer.from(value, 'utf16le'));
  const length = isWide ? value.length : raw.includes(0) ? raw.indexOf(0) : raw.length;
  // A game may pad a name with spaces in one place and not in another.
  const core = length - (value.length - value.replace(/ {1,64}$/, '').length);
  const standIn = (
    core <= 0 ? '' : refitted(standInFor(value.slice(0, value.length - length + core), core), core)
  ).padEnd(length);
  // A DirectPlay string ends at its first zero word, so its stale bytes cannot become zeros.
  const endsAtZeroWord = !isWide && raw.length > length + 3 && raw.indexOf('\0\0', length) >= raw.length - 3;
  field.fill(0).write(standIn, isWide ? 'utf16le' : 'latin1');
  if (endsAtZeroWord) field.fill('x', length + 1, raw.length - 2);
}

function replaceJson({ source, start, end, value }: Span, into: Buffer, standInFor: StandInFor): void {
  if (source.bytes[start - 1] === QUOTE && source.bytes[end] === QUOTE) {
    // Escapes took more room than the stand-in needs, and JSON allows spaces after the quote.
    const standIn = standInFor(String(value)).slice(0, end - start);
    into.fill(' ', start, end + 1).write(`${standIn}"`, start);
  } else if (typeof value === 'object') into.fill(' ', start + 1, end - 1);
  else {
    const literal = source.bytes.toString('latin1', start, end);
    const isNumber = /^-?\d[\d.e+-]*$/i.test(literal) && source.bytes[start - 1] !== 0x3e;
    into.write(
      isNumber && !/^\d+$/.test(literal)
        ? '1'.repeat(literal.length)
        : refitted(standInFor(String(value)), end - start),
      start,
    );
  }
}

/** A header, a form's value or a whole body. A scheme stays, so that the token is the one that the login gave. */
function replaceHttpText({ name }: Span, raw: Buffer, field: Buffer, standInFor: StandInFor): void {
  const scheme = /^(Bearer|Basic) +/i.exec(raw.toString('latin1', 0, 16))?.[0] ?? '';
  const text = raw.toString('utf8', scheme.length);
  const decoded = scheme || name === 'text' ? text : percentDecode(text.replaceAll('+', ' '));
  field.write(percentPadded(standInFor(decoded), raw.length - scheme.length), scheme.length);
}
