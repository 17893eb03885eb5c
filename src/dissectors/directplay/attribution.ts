import type { Attribution } from '../../analysis/attribution.js';
import { classOf } from '../../core/address-classes.js';
import { reverse } from '../../core/flow.js';
import type { Message } from '../../core/message.js';
import { IPX } from '../common/ipx/layouts.js';
import type { DirectPlayModel } from './model/model.js';

const DOSBOX_PORT = 213;

const addressIn = (node = ''): string =>
  node
    .split(':', 4)
    .map((byte) => Number.parseInt(byte, 16))
    .join('.');

/** Whether a packet is on its way to DOSBox's server, if anything shows. A client's node spells its address. */
function goesToServer(message: Message): boolean | undefined {
  const { src, dst, srcport, dstport } = message.direction;
  const ipx = message.partOf(IPX);
  const signs = [
    [dstport === DOSBOX_PORT, srcport === DOSBOX_PORT],
    [addressIn(ipx?.src_node) === src, addressIn(ipx?.dst_node) === dst],
    [classOf(src) === 'private', classOf(dst) === 'private'],
  ];
  return signs.find(([isSent, isReceived]) => isSent !== isReceived)?.[0];
}

export function attributeDirectPlay(model: DirectPlayModel, attribution: Attribution): void {
  model.on('message', ({ dplay, message, frame, from, to }) => {
    const { direction, layers } = message;
    if (layers[0]?.key === IPX.key && direction.flow.transport === 'udp') {
      const isSent = goesToServer(message);
      if (isSent !== undefined) {
        attribution.sentBy(direction, isSent ? from : 'server');
        attribution.sentBy(reverse(direction), isSent ? 'server' : to);
      }
      attribution.relayed(from, to, frame, message.source.bytes.length);
    } else {
      attribution.sentBy(direction, from);
      attribution.sentBy(reverse(direction), to);
    }
    if (dplay.type === 'PING') attribution.asked(`${from.number} ${to.number} ${dplay.tick_count}`, frame);
    else if (dplay.type === 'PING_REPLY')
      attribution.answered(`${to.number} ${from.number} ${dplay.tick_count}`, frame, from, to);
  });
}
