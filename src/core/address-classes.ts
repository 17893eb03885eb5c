import { lazyLibrary } from '#platform';

const ipaddr = lazyLibrary('ipaddr.js');

/** `shared` is 100.64/10, which providers' NAT and some VPNs use. `other` is no one machine's address, or no IP. */
export type AddressClass = 'loopback' | 'private' | 'shared' | 'link-local' | 'hamachi' | 'radmin' | 'public' | 'other';

const BY_RANGE: Readonly<Record<string, AddressClass>> = {
  loopback: 'loopback',
  private: 'private',
  uniqueLocal: 'private',
  carrierGradeNat: 'shared',
  linkLocal: 'link-local',
  unspecified: 'other',
  broadcast: 'other',
  multicast: 'other',
};

/** The ranges for documentation count as public, as they do in a scrubbed capture. */
export function classOf(address: string): AddressClass {
  const library = ipaddr();
  if (!library.IPv4.isValidFourPartDecimal(address) && !library.IPv6.isValid(address)) return 'other';
  const parsed = library.process(address);
  const text = parsed.toString();
  if (text.startsWith('25.') || text.startsWith('2620:9b:')) return 'hamachi';
  if (text.startsWith('26.')) return 'radmin';
  return BY_RANGE[parsed.range()] ?? 'public';
}

/**
 * Whether a machine that is known across the Internet, at or by way of `seenAt`, is announced at an address that
 * means something only inside one network. Players in that network still reach it, so it is a cause only of silence.
 */
export const isAnnouncedPrivately = (announced: string, seenAt: string): boolean =>
  ['private', 'link-local', 'loopback'].includes(classOf(announced)) && classOf(seenAt) === 'public';

/** Towards a server that is in 100.64/10 too, the address is a VPN's, as with Tailscale. */
export const isBehindCarrierNat = (own: string, server: string): boolean =>
  classOf(own) === 'shared' && classOf(server) === 'public';
