import type { Attribution } from '../../analysis/attribution.js';
import { reverse } from '../../core/flow.js';
import type { Message } from '../../core/message.js';
import type { ShadnetModel } from './model/model.js';
import type { Path } from './model/paths.js';
import type { Player } from './model/players.js';
import type { Leg } from './wire/bbsc/copies.js';
import { relayedEnds } from './wire/published.js';
import { WEB } from './wire/web/web.js';

export function attributeShadnet({ server, peers, summons }: ShadnetModel, attribution: Attribution): void {
  const withServer = ({ direction }: Message, player: Player, isSent: boolean): void => {
    attribution.sentBy(isSent ? direction : reverse(direction), player);
    attribution.sentBy(isSent ? reverse(direction) : direction, 'server');
  };
  const legOf = (message: Message): Leg => relayedEnds.get(message)?.leg ?? 'direct';
  const passed = ({ from, to }: Path, message: Message): void => {
    if (legOf(message) !== 'direct') return;
    attribution.sentBy(message.direction, from.player);
    attribution.sentBy(reverse(message.direction), to.player);
  };

  server.on('accountEnded', ({ connection, player }) => attribution.sentBy(connection.client, player));
  summons.on(
    'summon',
    (_, hunter, message) => hunter && withServer(message, hunter.player, message.partOf(WEB)?.type === 'REQUEST'),
  );
  peers.on('stun', ({ type }, { player }, message) => withServer(message, player, type === 'PING'));
  peers.on('registered', ({ player }, message) => withServer(message, player, false));
  peers.on('game', (_, path, message) => passed(path, message));
  peers.on('mod', (_, path, message) => passed(path, message));
  peers.on('copy', passed);
  peers.on('relayed', ({ from, to }, leg, message) => {
    withServer(message, (leg === 'to relay' ? from : to).player, leg === 'to relay');
    if (!message.isCopy) attribution.relayed(from.player, to.player, message.frame, message.source.bytes.length);
  });
  peers.on('signal', ({ type, nonce, timestamp_us }, path, message) => {
    const { from, to } = path;
    const token = nonce ?? timestamp_us;
    passed(path, message);
    if (type === 'CHECK' || type === 'ECHO_PING')
      attribution.asked(`${from.address} ${to.address} ${token}`, message.frame);
    else if (type === 'CHECK_ACK' || type === 'ECHO_PONG')
      attribution.answered(`${to.address} ${from.address} ${token}`, message.frame, from.player, to.player);
  });
}
