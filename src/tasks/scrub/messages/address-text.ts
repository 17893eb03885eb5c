// Addresses that are written out as text.
import { isIpAddress } from '../../game-packets/ip-text.js';
import type { Identities } from '../identities/identities.js';
import { refitted } from '../identities/stand-ins.js';

const MAC = String.raw`[\da-f]{2}(?:[:-][\da-f]{2}){5}`;
const DOTTED = String.raw`\d{1,3}(?:\.\d{1,3}){3}`;
/** These only find candidates. `isIpAddress` decides. */
const IN_TEXT = new RegExp(
  [
    String.raw`(?<![\da-f])(?<mac>${MAC})(?![\da-f])`,
    String.raw`(?<![\w:])(?<ipv6>(?:[\da-f]{0,4}:){2,7}(?:${DOTTED}|[\da-f]{0,4}))(?![\w:])`,
    String.raw`(?<![\d.])(?<ipv4>${DOTTED})(?!\.?\d)`,
    String.raw`(?<![\w.+-])(?<email>[\w.+-]{2,64}@(?:[a-z\d-]{2,63}\.){1,4}[a-z]{2,24})`,
  ].join('|'),
  'gi',
);
const SHORTEST_MATCH = '1.2.3.4'.length;
const WHOLE_MAC = new RegExp(`^${MAC}$`, 'i');
const PART_OF_URL = /\b(?:https?|wss?):\/\/|(?<=\[)[\da-f:.]+(?=\])|(?<=:)\d{1,5}\b|[^:/[\],\s]+/gi;
/** A scheme, a port, or this machine. */
const IMPERSONAL_PART = /^(?:\w+:\/\/|\d{1,5}|localhost)$/i;

function macText(mac: string, identities: Identities): string {
  const tail = mac.slice(3).replace(/[:-]/g, '').toLowerCase();
  const standIn = identities.standIn('macs', tail);
  return standIn === tail ? mac : mac.slice(0, 2) + standIn.replace(/../g, `${mac[2]}$&`);
}

/** Replaces whatever reads as an IP, MAC or e-mail address in other text. */
export function replaceAddresses(original: Buffer, into: Buffer, identities: Identities): void {
  if (original.length < SHORTEST_MATCH) return;
  const text = original.toString('latin1');
  if (!/[.:-]/.test(text)) return;
  for (const { 0: match, index, groups: { mac, ipv6, email } = {} } of text.matchAll(IN_TEXT)) {
    if (mac) into.write(macText(mac, identities), index, 'latin1');
    else if (email) into.write(identities.standIn('emails', email), index, 'latin1');
    else if (isIpAddress(match)) into.write(identities.standIn('ips', match.toLowerCase()), index, 'latin1');
    else if (ipv6) {
      // A time of day, perhaps, with an IPv4 address after it.
      const last = index + ipv6.lastIndexOf(':') + 1;
      replaceAddresses(original.subarray(last, index + ipv6.length), into.subarray(last), identities);
    }
  }
}

/** The stand-in for an address, a host or a URL. A host's name is replaced too, since it resolves to an address. */
export function addressText(original: string, identities: Identities): string {
  const replaced = (part: string): string => {
    // After the sign stands the name of an interface.
    if (part.includes('%')) return part.split('%').map(replaced).join('%');
    if (isIpAddress(part)) return identities.standIn('ips', part.toLowerCase());
    if (IMPERSONAL_PART.test(part)) return part;
    return part.replace(/[^.]+/g, (label) => refitted(`h${identities.digest(label.toLowerCase(), 7)}`, label.length));
  };
  if (WHOLE_MAC.test(original)) return macText(original, identities);
  return isIpAddress(original.replace(/%[\w.-]+$/, '')) ? replaced(original) : original.replace(PART_OF_URL, replaced);
}
