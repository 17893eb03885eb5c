import type { Message } from '../../../core/message.js';
import { IPXWRAPPER } from '../wire/ipxwrapper.js';
import { DPLAY } from '../wire/layers.js';

/** What carries DirectPlay. Its TCP and UDP ports play a part only with `ip`. */
export type Carrier = 'ip' | 'ipxwrapper' | 'dosbox' | 'ipx';

export function carrierOf({ layers, direction }: Message): Carrier {
  const outermost = layers[0]?.key;
  if (outermost === DPLAY.key) return 'ip';
  if (outermost === IPXWRAPPER.key) return 'ipxwrapper';
  return direction.flow.transport === 'ipx' ? 'ipx' : 'dosbox';
}
