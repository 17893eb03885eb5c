import { formatIpv4, isZero } from '../../../core/bytes.js';
import type { Privacy } from '../../../core/field.js';
import type { Span } from '../../../core/message.js';
import { percentDecode } from '../../../core/percent.js';
import { fillBytes } from '../bytes.js';
import type { Identities } from '../identities/identities.js';
import type { PersonalKind } from '../identities/kinds.js';
import { percentPadded } from '../identities/spellings.js';
import { refitted } from '../identities/stand-ins.js';
import { addressText } from './address-text.js';
import { blankAfterText, blankField, isJsonString, writeJsonString, writeText } from './blanks.js';
import { isContainer, isUnnamed } from './treatment.js';

const KIND_OF: Partial<Record<Privacy, PersonalKind>> = {
  secret: 'secrets',
  email: 'emails',
  name: 'names',
  chat: 'chat',
  address: 'ips',
};
/** Longer values are overwritten, but not looked for elsewhere. */
const LONGEST_IDENTITY = 512;
const [IPV4_SIZE, MAC_SIZE] = [4, 6];
const FIRST_MULTICAST_OCTET = 224;
/** Winsock's: the family, a network, a node and a socket. */
const SOCKADDR_IPX = { family: 6, nodeAt: 6, size: 14 };

const isIpxSocketAddress = ({ traits, source, start, end }: Span): boolean =>
  traits.kind === 'bytes' &&
  traits.privacy === 'address' &&
  end - start === SOCKADDR_IPX.size &&
  source.bytes.readUInt16LE(start) === SOCKADDR_IPX.family;

type StandInFor = (original: string, length: number) => string;

/** Writes stand-ins for the fields that are declared personal, and for those whose kind identifies a machine. */
export class PersonalFields {
  constructor(
    private readonly identities: Identities,
    private readonly counts: { chatLines: number },
  ) {}

  /** `isInDosbox`: the message came through DOSBox's server, whose IPX nodes hold IP addresses. */
  replace(span: Span, into: Buffer, isInDosbox: boolean): void {
    const { identities } = this;
    const { source, start, end, traits } = span;
    // Most of a game's messages may have such an address, which stands for itself.
    if (traits.kind === 'ip' && end - start === IPV4_SIZE && isZero(source.bytes, start, end)) {
      fillBytes(into, 0, start, end);
      return;
    }
    // A GUID counts as a MAC: before version 4, it ended in that of the machine that made it.
    const kind = (traits.privacy && KIND_OF[traits.privacy]) ?? (traits.kind === 'ip' ? 'ips' : 'macs');
    if (traits.kind === 'mac' && traits.privacy === 'address' && end - start === MAC_SIZE)
      this.replaceEndpoint(span, into);
    else if (isIpxSocketAddress(span)) this.replaceIpxNode(span, into, isInDosbox);
    else if (traits.kind === 'mac' && end - start === MAC_SIZE)
      into.set(identities.macBytes(source.bytes, start), start);
    else if (traits.kind === 'ip' && end - start === IPV4_SIZE)
      into.set(identities.addressBytes(formatIpv4(source.bytes, start)), start);
    else if (identities.kept.has(kind) || traits.stockTexts?.some((text) => text === span.value))
      keepAsAsked(span, into);
    else if (traits.kind === 'guid') this.replaceGuid(span, into);
    else replaceValue(span, into, (original, length) => this.standIn(kind, original, length));
  }

  /** It must match the node in that machine's own IPX headers. */
  private replaceIpxNode(span: Span, into: Buffer, isInDosbox: boolean): void {
    const { source, start, end } = span;
    const node = start + SOCKADDR_IPX.nodeAt;
    source.bytes.copy(into, start, start, end);
    if (isInDosbox) this.replaceEndpoint({ ...span, start: node, end: node + MAC_SIZE }, into);
    else into.set(this.identities.macBytes(source.bytes, node), node);
  }

  /** An IPv4 address and a port in the place of a MAC. What cannot be a machine's address is taken for a MAC. */
  private replaceEndpoint({ source: { bytes }, start, end }: Span, into: Buffer): void {
    const { identities } = this;
    if ((bytes[start] as number) >= FIRST_MULTICAST_OCTET) into.set(identities.macBytes(bytes, start), start);
    else {
      bytes.copy(into, start, start, end);
      into.set(identities.addressBytes(formatIpv4(bytes, start)), start);
    }
  }

  private replaceGuid({ source: { bytes }, start, end }: Span, into: Buffer): void {
    if (isZero(bytes, start, end)) into.fill(0, start, end);
    else into.write(this.identities.digest(bytes.toString('hex', start, end), 2 * (end - start)), start, 'hex');
  }

  private standIn(kind: PersonalKind, original: string, length: number): string {
    const { identities } = this;
    if (kind === 'chat') {
      this.counts.chatLines++;
      const digest = identities.digest(original, 4);
      return refitted(length < 9 ? digest : `chat ${digest}`, length);
    }
    if (original.length > LONGEST_IDENTITY) return refitted('', length);
    return kind === 'ips' || kind === 'macs' ? addressText(original, identities) : identities.standIn(kind, original);
  }
}

function keepAsAsked(span: Span, into: Buffer): void {
  const { source, start, end, traits } = span;
  if (traits.kind === 'bytes' && isUnnamed(span)) blankField(span, into);
  else source.bytes.copy(into, start, start, end);
  if (traits.kind === 'text') blankAfterText(span, into);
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

/** A password in a field of bytes is still text. Anything else is blanked. */
function replaceBytes(span: Span, into: Buffer, standInFor: StandInFor): void {
  const { source, start, end, traits } = span;
  const text = source.bytes.toString('latin1', start, end).replace(/\0{1,64}$/, '');
  if (isUnnamed(span) || traits.privacy === 'address' || !/^[ -~]+$/.test(text)) blankField(span, into);
  else into.fill(0, start, end).write(refitted(standInFor(text, text.length), text.length), start);
}

function replaceJson(span: Span, into: Buffer, standInFor: StandInFor): void {
  const { source, start, end, value } = span;
  if (isContainer(span)) blankField(span, into);
  else if (isJsonString(span)) writeJsonString(span, into, standInFor(String(value), Buffer.byteLength(String(value))));
  else {
    const literal = source.bytes.toString('latin1', start, end);
    const standIn = /^\d+$/.test(literal) ? standInFor(literal, literal.length) : '';
    if (/^[1-9]\d*$/.test(standIn)) into.write(standIn, start, end - start);
    else blankField(span, into);
  }
}
