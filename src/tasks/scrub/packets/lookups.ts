import { BoundedMap } from '../../../core/bounded-map.js';
import { type IpHeader, UDP_HEADER } from '../../../net/ip.js';
import type { LinkHeader } from '../../../net/link.js';
import { ARP, ARP_START, type Arp, arpIn, DNS_HEADER, type NameLookup, nameLookupIn } from '../../../net/lookups.js';
import type { Identities } from '../identities/identities.js';

const ARP_REQUEST = Buffer.concat([ARP_START, Buffer.of(0, 1)]);
/** The id, the flags and the count of questions. */
const DNS_HEADER_KEPT = 6;

/** Makes the messages of failed DNS and ARP look-ups anew. */
export class LookupScrubber {
  private readonly hostNames = new BoundedMap<string, string>();
  private hostCount = 0;

  constructor(private readonly identities: Identities) {}

  /** The question and the verdict alone, about a numbered name: nothing says that the real one was the game's. */
  dns(ip: IpHeader): Buffer {
    const { name, typeAt } = nameLookupIn(ip) as NameLookup;
    const header = ip.start + UDP_HEADER;
    const labels = [this.hostNames.obtain(name, () => `name${++this.hostCount}`), 'invalid', ''];
    return Buffer.concat([
      Buffer.concat([ip.bytes.subarray(header, header + DNS_HEADER_KEPT)], DNS_HEADER),
      ...labels.flatMap((label) => [Buffer.of(label.length), Buffer.from(label)]),
      ip.bytes.subarray(typeAt, typeAt + 4),
    ]);
  }

  arp(link: LinkHeader, bytes: Buffer): Buffer {
    const { sender, target } = arpIn(link, bytes) as Arp;
    const request = Buffer.concat([ARP_REQUEST], ARP.size);
    request.set(this.identities.macBytes(bytes, link.start + ARP.senderMac), ARP.senderMac);
    request.set(this.identities.addressBytes(sender), ARP.sender);
    request.set(this.identities.addressBytes(target), ARP.target);
    return request;
  }
}
