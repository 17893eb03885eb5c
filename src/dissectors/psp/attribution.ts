import type { Attribution } from '../../analysis/attribution.js';
import { type Direction, reverse } from '../../core/flow.js';
import type { Player } from './model/entities.js';
import type { PspModel } from './model/model.js';

export function attributePsp(psp: PspModel, attribution: Attribution): void {
  const between = (direction: Direction, [from, to]: readonly [Player, Player]): void => {
    attribution.sentBy(direction, from);
    attribution.sentBy(reverse(direction), to);
  };
  psp.on('clientEnded', ({ player, connection }) => player && attribution.sentBy(connection.client, player));
  psp.on('stream', (route, _, { direction }) => between(direction, psp.endsOf(route, direction)));
  psp.on('datagram', ({ path, isEcho, from, to, route, message: { direction, frame } }) => {
    if (path === 'direct') return between(direction, [from, to]);
    if (path === 'to relay') attribution.sentBy(direction, from);
    else attribution.sentBy(reverse(direction), to);
    if (!isEcho) attribution.relayed(from, to, frame, route.length ?? 0);
  });
  psp.on('enet', (enet, { direction, frame }) => {
    const { flow, index } = direction;
    attribution.isReliable(direction);
    // An acknowledgement repeats the time of the datagram that it answers, so a resend does not confuse it.
    if (enet.type === 'ACKNOWLEDGE') {
      const token = `${flow.stream} ${1 - index} ${enet.channel} ${enet.ack_seq} ${enet.ack_time}`;
      attribution.answered(token, frame, direction, reverse(direction));
    } else if (enet.sent_time !== undefined)
      attribution.asked(`${flow.stream} ${index} ${enet.channel} ${enet.seq} ${enet.sent_time}`, frame);
  });
}
