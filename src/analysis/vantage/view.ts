import { listed } from '../../core/text.js';
import type { Place } from './place.js';

export interface Viewed {
  readonly place: Place;
  readonly startsLate: boolean;
  readonly dropsPackets: boolean;
  /** Who plays at an address, if that is known. */
  nameAt(address: string): string | undefined;
  isServer(address: string): boolean;
}

function machineName(address: string, { nameAt, isServer }: Viewed): string {
  const name = nameAt(address);
  if (name) return `${name}'s machine (${address})`;
  return isServer(address) ? `the server (${address})` : address;
}

const machineNames = (addresses: Iterable<string>, viewed: Viewed): string =>
  listed([...addresses].map((each) => machineName(each, viewed)));

/** The words after "was made", if the capture shows where that was. */
export function madeWhere(viewed: Viewed): string | undefined {
  const { own, isOnNetwork } = viewed.place;
  if (isOnNetwork) return 'on a switch, a router or several adapters, or joins several recordings';
  return own.size > 0 ? `at ${machineNames(own, viewed)}` : undefined;
}

function reachOf(viewed: Viewed): string | undefined {
  const { candidates, isOnNetwork, hasLoopback } = viewed.place;
  const where = madeWhere(viewed);
  if (isOnNetwork)
    return `This capture was made ${where}. It shows what passed there, but not whether a firewall then let it in.`;
  if (where)
    return `This capture was made ${where}. It shows what left that machine and what reached it, but not what other machines sent each other, or what was lost on the way.`;
  if (candidates.length > 1)
    return `This capture holds only the traffic between ${machineNames(candidates, viewed)}, and does not show at which end it was made. A packet in it was sent, but may not have arrived.`;
  if (candidates.length > 0)
    return `This capture holds only broadcasts of ${machineNames(candidates, viewed)}, and does not show where it was made.`;
  return hasLoopback
    ? "This capture holds only one machine's traffic with itself (loopback), so it shows nothing of players elsewhere."
    : undefined;
}

function directions({ place }: Viewed): string | undefined {
  if (!place.isOneWay) return undefined;
  return [...place.own].some((address) => place.sends(address) && place.receives(address))
    ? 'Of some connections it holds one direction only.'
    : 'It holds one direction only, so a missing answer means nothing: capture without a filter.';
}

function filter({ place: { transports } }: Viewed): string | undefined {
  const [only, second] = transports;
  if (second || !only || only === 'ipx') return undefined;
  const [held, lacked] = only === 'tcp' ? ['TCP', 'UDP'] : ['UDP', 'TCP'];
  return `Only ${held} was recognised as the game's; its ${lacked}, if it sent any, was not decoded or was left out by a capture filter.`;
}

/** Where a capture was made, what it can show and what it cannot, in a player's words. */
export function describeView(viewed: Viewed): string {
  const reach = reachOf(viewed);
  if (!reach) return '';
  return [
    reach,
    directions(viewed),
    filter(viewed),
    viewed.startsLate && 'It began after a connection was made, so the first steps may be missing.',
    viewed.dropsPackets && 'It missed some packets that did arrive, so one missing packet proves nothing.',
  ]
    .filter(Boolean)
    .join(' ');
}
