import type { Fields } from '../../core/field.js';
import type { Message } from '../../core/message.js';
import { occurrences } from '../../schema/access.js';
import { PACKET_FIELDS } from '../../schema/packet-fields.js';
import type { Palette } from '../palette.js';

/** A packet's headers, nested by their names. Of an ICMP error's two IP headers, it has the outer one. */
export function headerObjects({ frame }: Message): Record<string, Fields> {
  const objects: Record<string, Fields> = {};
  for (const [path, value] of Object.entries(frame.headers ?? {})) {
    // JSON cannot hold the number beside the flags of that name.
    if (path === 'tcp.flags') continue;
    const names = path.split('.');
    let owner: Fields = objects;
    for (const name of names.slice(0, -1)) {
      owner[name] ??= {};
      owner = owner[name] as Fields;
    }
    owner[names.at(-1) as string] = occurrences(value)[0];
  }
  return objects;
}

const TITLES: Readonly<Record<string, string>> = {
  frame: 'Packet',
  eth: 'Ethernet',
  ip: 'Internet Protocol',
  ipv6: 'Internet Protocol version 6',
  icmp: 'Internet Control Message Protocol',
  icmpv6: 'Internet Control Message Protocol for IPv6',
  tcp: 'Transmission Control Protocol',
  udp: 'User Datagram Protocol',
};

/** The same as a tree. Flags that are clear are left out, and a quoted header's value follows the outer one. */
export function headerLines({ frame }: Message, palette: Palette, indent: string, only?: ReadonlySet<string>): string {
  let lines = '';
  for (const [key, title] of Object.entries(TITLES)) {
    const members = Object.entries(frame.headers ?? {}).filter(([path]) => path.startsWith(`${key}.`));
    if (members.length > 0) lines += `${palette.strong(`${title} (${key})`)}\n`;
    for (const [path, value] of only && !only.has(key) ? [] : members) {
      if (value === false) continue;
      const texts = occurrences(value).map((each) => (PACKET_FIELDS.get(path)?.show ?? String)(each as never));
      lines += `${indent}${palette.name(path.slice(key.length + 1))}: ${texts.join(', quoting ')}\n`;
    }
  }
  return lines;
}
