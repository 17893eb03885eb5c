import { captureAtEveryEnd } from '../../../analysis/to-be-sure.js';
import type { Vantage } from '../../../analysis/vantage.js';
import { classOf } from '../../../core/address-classes.js';
import type { Direction } from '../../../core/flow.js';
import type { Carrier } from '../model/carrier.js';
import { FIRST_PORT, LAST_PORT } from '../wire/ports.js';

export const GAME_PORTS = `${FIRST_PORT} to ${LAST_PORT}`;
export const ON_BOTH_MACHINES = captureAtEveryEnd(
  'Capture on both machines at once, to see what leaves one and never reaches the other.',
);
const IN_WINDOWS = 'in Windows: "Allow an app through Windows Firewall", for private and public networks';

export const OVER_IPX: Readonly<Record<Exclude<Carrier, 'ip'>, string>> = {
  ipx: 'Both machines must be on one LAN, with the same IPX frame type and network number.',
  ipxwrapper: `With IPXWrapper, the firewall of each machine must let in all UDP for the game's program (${IN_WINDOWS}), and both must be on one LAN or VPN.`,
  dosbox: 'Everyone must be connected to the same IPX server; IPXNET STATUS in DOSBox shows which.',
};

/** Whether packets in this direction are known to have got past any router in front of their destination. */
export const hasArrived = (vantage: Vantage, { src, dst }: Pick<Direction, 'src' | 'dst'>): boolean =>
  vantage.isAt(dst) || (classOf(dst) === 'private' && classOf(src) === 'public');

/** What `name` must do for `ports` to reach them. Forwarding is advised only where a router may be in the way. */
export function letIn(name: string, ports: string, vantage: Vantage, path: Pick<Direction, 'src' | 'dst'>): string {
  const firewall = `${name} must let ${ports} in through their machine's firewall (${IN_WINDOWS})`;
  if (classOf(path.dst) !== 'public' || hasArrived(vantage, path)) return `${firewall}.`;
  return `${firewall}, and behind a router must forward the same to that machine. Where that cannot be done, play over a VPN.`;
}
