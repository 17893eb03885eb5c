import { layerKind } from '../../../core/layer-kind.js';
import type { Protocol } from '../../../core/protocol.js';
import { HAMACHI } from './hamachi.js';
import { IPSEC } from './ipsec.js';
import { OPENVPN } from './openvpn.js';
import { PPTP_AND_GRE } from './pptp.js';
import { RADMIN } from './radmin.js';
import { WIREGUARD } from './wireguard.js';
import { ZEROTIER } from './zerotier.js';

/** Tunnels are named from outside. They make no records. */
export const tunnel: Protocol = {
  ...layerKind<never>()('tunnel', {}),
  title: 'tunnel',
  holdsSecrets: false,
  layouts: () => [],
  tunnels: [...WIREGUARD, ...ZEROTIER, ...OPENVPN, ...IPSEC, ...PPTP_AND_GRE, ...HAMACHI, ...RADMIN],
};
