import ipaddr from 'ipaddr.js';
import { randomInt } from '#platform';
import { OutputError } from '../../../core/errors.js';

type Octets = readonly number[];

const blocks = (...cidrs: string[]): [ipaddr.IPv4, number][] => cidrs.map((cidr) => ipaddr.IPv4.parseCIDR(cidr));

/** A stand-in stays in its original's block. All else is public, the ranges for documentation too. */
const BLOCKS = {
  // This network, loopback, multicast, masks and broadcast, and a phone's own end of 464XLAT.
  impersonal: blocks('0.0.0.0/8', '127.0.0.0/8', '224.0.0.0/4', '255.0.0.0/8', '192.0.0.0/29'),
  largePrivate: blocks('10.0.0.0/8'),
  mediumPrivate: blocks('172.16.0.0/12'),
  smallPrivate: blocks('192.168.0.0/16'),
  linkLocal: blocks('169.254.0.0/16'),
  carrier: blocks('100.64.0.0/10'),
  proxy: blocks('198.18.0.0/15'),
  hamachi: blocks('25.0.0.0/8'),
  radmin: blocks('26.0.0.0/8'),
  reserved: blocks('240.0.0.0/4'),
};
/** First octets that are only partly public, or that hold a range for documentation. */
const MIXED_NETWORKS = [100, 169, 172, 192, 198, 203];
/** Octets of one range are equally long in decimal and in hex, and also inverted, as Teredo writes them. */
const OCTET_RANGES = [
  [0, 9],
  [10, 15],
  [16, 99],
  [100, 239],
  [240, 254],
] as const;

export const blockOf = (octets: Octets): string => ipaddr.subnetMatch(new ipaddr.IPv4([...octets]), BLOCKS, 'public');

/** An address that ends in two zeros is a network's, or an id that a server hands out in place of an address. */
export const isImpersonalIpv4 = (octets: Octets): boolean =>
  (octets[2] === 0 && octets[3] === 0) || blockOf(octets) === 'impersonal';

/** These mark a broadcast, a network or such an id. */
const hasMeaning = (octet: number, index: number): boolean => octet === 255 || (octet === 0 && index >= 2);

/** Draws each octet by chance, once for all the addresses that start alike, so that subnets stay subnets. */
export class Ipv4StandIns {
  private readonly originals = new Set<string>();
  /** By block and leading octets, the stand-ins of the next octet. */
  private readonly subnets = new Map<string, Map<number, number>>();

  /** No stand-in will be this address, while there is another choice. */
  reserve(octets: Octets): void {
    this.originals.add(String(octets));
  }

  of(octets: Octets): Octets {
    if (isImpersonalIpv4(octets)) return octets;
    const block = blockOf(octets);
    const standIn: number[] = [];
    for (const [index, octet] of octets.entries()) {
      const key = `${block} ${octets.slice(0, index)}`;
      const drawn = this.subnets.get(key) ?? new Map<number, number>();
      if (!drawn.has(octet)) this.subnets.set(key, drawn.set(octet, this.draw(octets, block, standIn, drawn)));
      standIn.push(drawn.get(octet) as number);
    }
    return standIn;
  }

  private draw(octets: Octets, block: string, start: Octets, drawn: ReadonlyMap<number, number>): number {
    const index = start.length;
    const octet = octets[index] as number;
    if (hasMeaning(octet, index) || (index === 0 && block !== 'public')) return octet;
    const [lowest, highest] = OCTET_RANGES.find(([, last]) => octet <= last) as readonly [number, number];
    const taken = new Set(drawn.values());
    let choices = Array.from({ length: highest - lowest + 1 }, (_, at) => lowest + at).filter(
      (each) =>
        !taken.has(each) &&
        !hasMeaning(each, index) &&
        (index > 1 || blockOf([...start, each, 1, 1, 1].slice(0, 4)) === block),
    );
    const prefer = (isBetter: (each: number) => boolean): void => {
      const better = choices.filter(isBetter);
      if (better.length > 0) choices = better;
    };
    if (index === 0) prefer((each) => !MIXED_NETWORKS.includes(each));
    // Masks between /16 and /24 are common on mesh routers and virtual adapters.
    if (index === 2)
      prefer((each) => [...drawn].every(([from, to]) => Math.clz32(from ^ octet) === Math.clz32(to ^ each)));
    if (index === 3) prefer((each) => !this.originals.has(String([...start, each])));
    prefer((each) => each !== octet);
    if (choices.length === 0)
      throw new OutputError(
        'nothing was written: the capture has addresses in too many networks to give each a stand-in of its own kind; cut it down with -Y and -w first',
      );
    return choices[randomInt(choices.length)] as number;
  }
}
