import { isIPv6 } from 'node:net';
import type { Span } from '../../core/message.js';
import { Finder } from './finder.js';
import type { Identities } from './identities.js';
import { spellingsOf } from './spellings.js';

const OCTET = '(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const IPV4 = `${OCTET}(?:\\.${OCTET}){3}`;
const IN_TEXT = new RegExp(
  [
    '(?<![\\da-f])(?<mac>[\\da-f]{2}(?:[:-][\\da-f]{2}){5})(?![\\da-f])',
    `(?<![\\w:])(?<ipv6>(?:[\\da-f]{0,4}:){2,7}(?:${IPV4}|[\\da-f]{0,4}))(?![\\w:])`,
    `(?<![\\d.])(?<ip>${IPV4})(?!\\.?\\d)`,
    '(?<![\\w.+-])(?<email>[\\w.+-]{2,64}@(?:[a-z\\d-]{2,63}\\.){1,4}[a-z]{2,24})',
  ].join('|'),
  'gi',
);
const SHORTEST_PATTERN = '1.2.3.4'.length;

function macText(mac: string, identities: Identities): string {
  const tail = mac.slice(3).replace(/[:-]/g, '').toLowerCase();
  const standIn = identities.standIn('macs', tail);
  return standIn === tail ? mac : mac.slice(0, 2) + standIn.replace(/../g, `${mac[2]}$&`);
}

/** Replaces whatever is written as an IP, MAC or e-mail address is. */
export function replaceAddresses(original: Buffer, into: Buffer, identities: Identities): void {
  if (original.length < SHORTEST_PATTERN) return;
  const text = original.toString('latin1');
  if (!/[.:-]/.test(text)) return;
  for (const { index, groups = {} } of text.matchAll(IN_TEXT)) {
    const { ipv6, ip = ipv6?.toLowerCase(), mac, email = '' } = groups;
    if (ipv6 && !isIPv6(ipv6)) {
      // A time of day, perhaps, with an IPv4 address after it.
      const last = index + ipv6.lastIndexOf(':') + 1;
      replaceAddresses(original.subarray(last, index + ipv6.length), into.subarray(last), identities);
      continue;
    }
    const standIn = mac
      ? macText(mac, identities)
      : ip
        ? identities.standIn('ips', ip)
        : identities.standIn('emails', email);
    into.write(standIn, index, 'latin1');
  }
}

/** What a JSON string decodes to, if it reads as base64. */
function base64In({ traits, value }: Span): Buffer | undefined {
  const text = traits.kind === 'json' && typeof value === 'string' ? value : '';
  return text.length >= 8 && /^[A-Za-z0-9+/\s]+={0,2}\s*$/.test(text) ? Buffer.from(text, 'base64') : undefined;
}

/** Finds the people whom a capture names in the opaque payloads that the user has chosen to keep. */
export class Mentions {
  private readonly finder: Finder;

  constructor(private readonly identities: Identities) {
    this.finder = new Finder(spellingsOf(identities));
  }

  replaceIn(span: Span, copy: Buffer): void {
    const { source, start, end, traits } = span;
    const into = copy.subarray(start, end);
    this.replace(source.bytes.subarray(start, end), into, traits.kind === 'bytes');
    const decoded = base64In(span);
    if (!decoded) return;
    const edited = Buffer.from(decoded);
    this.replace(decoded, edited, true);
    // Without its padding if the original had none, and with spaces where that had escapes or line breaks.
    if (!edited.equals(decoded)) into.fill(' ').write(edited.toString('base64'));
  }

  private replace(original: Buffer, into: Buffer, isBinary: boolean): void {
    for (const [at, { standIn, isText }] of this.finder.find(original)) if (isText || isBinary) standIn.copy(into, at);
    replaceAddresses(original, into, this.identities);
  }
}
