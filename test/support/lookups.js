import { address, cat, hex, u16be, zeros } from './wire.js';

const MAC = hex('020000000001');

/** A DNS query and its response: no such name, unless `code` is 0. */
export function lookUp(wire, name, code = 3) {
  const question = cat(...name.split('.').flatMap((label) => [[label.length], label]), [0], u16be(1), u16be(1));
  const message = (flags) => cat(u16be(7), u16be(flags), u16be(1), zeros(6), question);
  wire.wait(1).udp('192.168.1.5:50000', '192.168.1.1:53', message(0x0100));
  wire.udp('192.168.1.1:53', '192.168.1.5:50000', message(0x8180 | code));
  return wire;
}

/** ARP requests, this many seconds apart. */
export function askFor(wire, target, { from = '192.168.1.5', times = 3, pause = 1 } = {}) {
  const request = cat(
    hex('ffffffffffff'),
    MAC,
    hex('0806 0001 0800 06 04 0001'),
    MAC,
    address(from),
    zeros(6),
    address(target),
  );
  for (let sent = 0; sent < times; sent++) wire.wait(pause).frame(request);
  return wire;
}
