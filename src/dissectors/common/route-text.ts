import type { RouteText } from '../../core/message.js';
import { counted, flattened } from '../../core/text.js';

type Name = string | undefined;
type Port = number | undefined;
type DescribeRoute = (sender: Name, senderPort: Port, receiver: Name, receiverPort: Port) => RouteText;

interface Remembered extends RouteText {
  readonly senderPort: Port;
  readonly receiverPort: Port;
}

const SLOT_BITS = 9;
const LONGEST_REMEMBERED = 512;

const hashOf = (name: Name, port: Port): number =>
  (port ?? 0) ^ (name ? (name.length << 16) + (name.charCodeAt(0) << 8) + (name.charCodeAt(name.length - 1) << 20) : 0);

/** "Ann:3659 → Bob:3659". The same few start every datagram's description, so each is put together once. */
export function routeText(socket: (player: Name, port: Port) => string, ending = ''): DescribeRoute {
  const slots = new Array<Remembered | undefined>(1 << SLOT_BITS).fill(undefined);
  return (sender, senderPort, receiver, receiverPort) => {
    const hash = Math.imul(hashOf(sender, senderPort), 31) + hashOf(receiver, receiverPort);
    const slot = Math.imul(hash, 0x9e3779b1) >>> (32 - SLOT_BITS);
    const known = slots[slot];
    const hasPorts = known && known.senderPort === senderPort && known.receiverPort === receiverPort;
    if (hasPorts && known.sender === sender && known.receiver === receiver) return known;
    const ends = `${socket(sender, senderPort)} → ${socket(receiver, receiverPort)}`;
    const route = { sender, senderPort, receiver, receiverPort, ends, text: flattened(ends + ending) };
    if (ends.length <= LONGEST_REMEMBERED) slots[slot] = route;
    return route;
  };
}

/** "Ann → Bob" */
export const betweenPlayers = routeText(String);

const sizeTexts = new Array<string | undefined>(2048).fill(undefined);

/** " 33 bytes", to follow a route. */
export function sizeText(size: number): string {
  if (size >= sizeTexts.length) return ` ${counted(size, 'byte')}`;
  sizeTexts[size] ??= flattened(` ${counted(size, 'byte')}`);
  return sizeTexts[size];
}
