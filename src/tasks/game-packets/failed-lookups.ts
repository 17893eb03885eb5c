import { BoundedMap } from '../../core/bounded-map.js';
import type { IpHeader } from '../../net/ip.js';
import type { LinkHeader } from '../../net/link.js';
import { arpIn, nameLookupIn } from '../../net/lookups.js';

/** Names that a DNS server never resolved, and addresses that answered no ARP. */
export class FailedLookups {
  private readonly names = new BoundedMap<string, 'answered' | 'failed'>();
  private readonly addresses = new BoundedMap<string, 'answered' | 'failed'>();

  learnName(ip: IpHeader): void {
    const lookup = nameLookupIn(ip);
    if (lookup && lookup.outcome !== 'asked' && this.names.get(lookup.name) !== 'answered')
      this.names.set(lookup.name, lookup.outcome);
  }

  learnAddress(link: LinkHeader, bytes: Buffer): void {
    const arp = arpIn(link, bytes);
    if (!arp) return;
    // Any ARP shows that its sender is there. A machine with no address yet hopes for no answer.
    this.addresses.set(arp.sender, 'answered');
    if (arp.isRequest && arp.sender !== '0.0.0.0') this.addresses.obtain(arp.target, () => 'failed');
  }

  /** A query with no answer does not count: a capture of one direction would give away every name. */
  hasName(ip: IpHeader): boolean {
    const lookup = nameLookupIn(ip);
    return lookup !== undefined && this.names.get(lookup.name) === 'failed';
  }

  hasAddress(link: LinkHeader, bytes: Buffer): boolean {
    const arp = arpIn(link, bytes);
    return arp?.isRequest === true && this.addresses.get(arp.target) === 'failed';
  }
}
