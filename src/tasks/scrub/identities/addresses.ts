import ipaddr from 'ipaddr.js';
import { randomInt } from '#platform';
import { blockOf, Ipv4StandIns, isImpersonalIpv4 } from './ipv4-stand-ins.js';

type Groups = readonly number[];

const blocks = (...cidrs: string[]): [ipaddr.IPv6, number][] => cidrs.map((cidr) => ipaddr.IPv6.parseCIDR(cidr));

/** Compatible, mapped, translated and NAT64 addresses, which end in an IPv4 address. */
const TRANSLATED = blocks('::/96', '::ffff:0:0/96', '::ffff:0:0:0/96', '64:ff9b::/96', '64:ff9b:1::/48');
const [SIX_TO_FOUR, TEREDO] = [ipaddr.IPv6.parseCIDR('2002::/16'), ipaddr.IPv6.parseCIDR('2001::/32')];
const TAILSCALE = ipaddr.IPv6.parseCIDR('fd7a:115c:a1e0::/48');
/** Prefixes that say what kind of address this is, and not whose. */
const KEPT_PREFIXES = [...TRANSLATED, SIX_TO_FOUR, TEREDO, TAILSCALE];
const ISATAP = 0x5efe;
/** A range of first groups with no special-use block in it. */
const PUBLIC_FIRST_GROUPS = [0x2800, 0x2fff] as const;
const DOTTED_END = /\d+\.[\d.]+$/;

const digitsOf = (group: number): number => group.toString(16).length;
const octetsOf = (groups: Groups): number[] => groups.flatMap((group) => [group >> 8, group & 0xff]);
const groupsOf = (octets: readonly number[]): number[] =>
  octets.flatMap((octet, at) => (at % 2 === 0 ? (octet << 8) | (octets[at + 1] as number) : []));
const dotted = (text: string): number[] => text.split('.').map(Number);

/** The library reads `::1.2.3.4` as a mapped address, so a dotted end is first turned into groups. */
const parseIpv6 = (text: string): ipaddr.IPv6 =>
  ipaddr.IPv6.parse(
    text.replace(DOTTED_END, (end) =>
      groupsOf(dotted(end))
        .map((group) => group.toString(16))
        .join(':'),
    ),
  );

export const bytesOfAddress = (text: string): Buffer =>
  Buffer.from(text.includes(':') ? parseIpv6(text).toByteArray() : dotted(text));

/** Addresses that are the same for everyone, and so need no stand-in. */
export function namesNoMachine(text: string): boolean {
  if (!text.includes(':')) return isImpersonalIpv4(dotted(text));
  const address = parseIpv6(text);
  const range = address.range();
  // Other multicast addresses are made from a machine's address or prefix.
  const isWellKnownGroup = range === 'multicast' && address.parts.slice(1, 7).every((group) => group <= 1);
  return range === 'loopback' || range === 'unspecified' || isWellKnownGroup;
}

/** The groups at which an IPv4 address starts, each with the bits that are inverted there. */
function embeddings(address: ipaddr.IPv6, isDotted: boolean): [at: number, inverted: number][] {
  const { parts } = address;
  if (address.match(TEREDO))
    return [
      [2, 0],
      [6, 0xffff],
    ];
  // A provider's own NAT64 prefix is known only by its shape.
  const looksTranslated = parts[4] === 0 && parts[5] === 0 && blockOf(octetsOf(parts.slice(6))) === 'public';
  const endsInOne =
    isDotted || looksTranslated || parts[5] === ISATAP || TRANSLATED.some((prefix) => address.match(prefix));
  return [...(address.match(SIX_TO_FOUR) ? [1] : []), ...(endsInOne ? [6] : [])].map((at) => [at, 0]);
}

/** The values that a group's stand-in may take: as many digits, and for the first group the same class. */
function choicesFor(group: number, index: number): readonly [lowest: number, highest: number] {
  if (index > 0) return [16 ** (digitsOf(group) - 1), 16 ** digitsOf(group) - 1];
  if (group >> 13 === 1) return PUBLIC_FIRST_GROUPS;
  return group >> 9 === 0xfc >> 1 ? [group & 0xff00, group | 0xff] : [group, group];
}

/** Writes `groups` in the spelling of `text`: its `::`, its leading zeros and its dotted end. */
function spelled(groups: Groups, text: string): string {
  const words = text.split(':');
  const gap = words.indexOf('');
  const count = words.length + Number(DOTTED_END.test(text));
  return words
    .map((word, at) => {
      if (word.includes('.')) return octetsOf(groups.slice(6)).join('.');
      const group = groups[gap < 0 || at < gap ? at : 8 - count + at];
      return word && (group as number).toString(16).padStart(word.length, '0').slice(-word.length);
    })
    .join(':');
}

/** Gives IP addresses stand-ins of the same class and the same length as text, by chance alone. */
export class AddressStandIns {
  private readonly ipv4 = new Ipv4StandIns();
  /** The stand-in of a group, by the groups up to and including it. */
  private readonly groups = new Map<string, number>();
  private readonly taken = new Set<string>();

  /** `macStandIn` takes and gives the hex of a MAC's last five bytes. */
  constructor(private readonly macStandIn: (tail: string) => string) {}

  reserve(text: string): void {
    if (!text.includes(':')) this.ipv4.reserve(dotted(text));
  }

  of(text: string): string {
    if (!text.includes(':')) return this.ipv4.of(dotted(text)).join('.');
    return namesNoMachine(text) ? text : spelled(this.ofIpv6(parseIpv6(text), DOTTED_END.test(text)), text);
  }

  private ofIpv6(address: ipaddr.IPv6, isDotted: boolean): Groups {
    const { parts } = address;
    const keptBits = KEPT_PREFIXES.find((prefix) => address.match(prefix))?.[1] ?? 0;
    const standIn = parts.map((group, index) =>
      group === 0 || 16 * index < keptBits || (index === 5 && group === ISATAP) ? group : this.groupOf(parts, index),
    );
    const embedded = embeddings(address, isDotted);
    for (const [at, inverted] of embedded) {
      const flipped = (groups: Groups): number[] => groups.map((group) => group ^ inverted);
      standIn.splice(at, 2, ...flipped(groupsOf(this.ipv4.of(octetsOf(flipped(parts.slice(at, at + 2)))))));
    }
    const fromMac = embedded.some(([at]) => at === 6) ? undefined : this.ofEui64(parts.slice(4));
    return fromMac ? [...standIn.slice(0, 4), ...fromMac] : standIn;
  }

  /** Undefined unless the interface id is made from a MAC whose stand-in gives text of the same length. */
  private ofEui64(id: Groups): Groups | undefined {
    const hex = Buffer.from(octetsOf(id)).toString('hex');
    if (hex.slice(6, 10) !== 'fffe') return undefined;
    const original = hex.slice(2, 6) + hex.slice(10);
    const tail = this.macStandIn(original);
    const groups = groupsOf([...Buffer.from(`${hex.slice(0, 2)}${tail.slice(0, 4)}fffe${tail.slice(4)}`, 'hex')]);
    const fits = groups.every((group, at) => digitsOf(group) === digitsOf(id[at] as number));
    return fits && tail !== original ? groups : undefined;
  }

  private groupOf(parts: Groups, index: number): number {
    const [subnet, group] = [String(parts.slice(0, index)), parts[index] as number];
    let standIn = this.groups.get(`${subnet} ${group}`);
    if (standIn !== undefined) return standIn;
    const [lowest, highest] = choicesFor(group, index);
    const size = highest - lowest + 1;
    const first = randomInt(size);
    const choiceAt = (tried: number): number => lowest + ((first + tried) % size);
    let tried = 0;
    while (tried < size && (choiceAt(tried) === group || this.taken.has(`${subnet} ${choiceAt(tried)}`))) tried++;
    // Where all others are taken, the one value that is left is the group's own.
    standIn = tried === size ? group : choiceAt(tried);
    this.groups.set(`${subnet} ${group}`, standIn);
    this.taken.add(`${subnet} ${standIn}`);
    return standIn;
  }
}
