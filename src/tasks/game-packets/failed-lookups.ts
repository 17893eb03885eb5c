import { FailedLookups } from '../../analysis/failed-lookups.js';
import type { IpHeader } from '../../net/ip.js';
import type { LinkHeader } from '../../net/link.js';
import { arpIn, nameLookupIn } from '../../net/lookups.js';

/** Picks out the packets of the look-ups that failed. */
export class FailedLookupPackets extends FailedLookups {
  /** A query with no answer does not count: a capture of one direction would give away every name. */
  hasName(ip: IpHeader): boolean {
    const lookup = nameLookupIn(ip);
    return lookup !== undefined && this.names.get(lookup.name)?.failures !== undefined;
  }

  hasAddress(link: LinkHeader, bytes: Buffer): boolean {
    const arp = arpIn(link, bytes);
    return arp?.isRequest === true && this.addresses.get(arp.target)?.failures !== undefined;
  }
}
