import type { Direction } from '../../../core/flow.js';
import { FIRST_PORT, LAST_PORT } from './ports.js';
import type { Machine, Session } from './session.js';
import { LOCAL_PLAYER, type PackedPlayer, SENDERS_ADDRESS } from './structures.js';

// Which machine is meant. It is known by its address and reply port, but only an envelope gives both.

/** A `sockaddr_ipx` in hex: family 6, network, node and socket. */
const IPX_SOCKET_ADDRESS = /^0600(.{8})(.{12}).{4}$/;

/** `playerId` is the sending player, if the message names one. */
export function senderOf(
  session: Session,
  { flow, src, srcport }: Direction,
  replyPort: number | undefined,
  playerId: number | undefined,
): Machine {
  const isUdp = flow.transport === 'udp';
  if (replyPort !== undefined) {
    const machine = session.obtainMachine(src, replyPort);
    if (isUdp) machine.seenUdpPort = srcport;
    return machine;
  }
  const ofPlayer = playerId === undefined ? undefined : session.announcedPlayer(playerId)?.machine;
  if (ofPlayer?.address === src) return ofPlayer;
  return (isUdp ? session.machineAtUdp(src, srcport) : undefined) ?? session.obtainMachine(src);
}

export function receiverOf(session: Session, { flow, dst, dstport }: Direction, sender: Machine): Machine {
  if (flow.transport !== 'tcp')
    return session.machineAtUdp(dst, dstport) ?? session.obtainMachine(dst, undefined, sender);
  const { machines, host } = session;
  const listener = machines.find(({ address, replyPort }) => address === dst && replyPort === dstport);
  if (listener) return listener;
  // An unknown port may be a forwarder's, in front of the host or outside DirectPlay's range.
  if (host?.address === dst && host !== sender) return host;
  return session.obtainMachine(dst, dstport >= FIRST_PORT && dstport <= LAST_PORT ? dstport : undefined, sender);
}

/** The machine of a player whom `sender` announces. `isOwn` says that the command is about the sender's own players. */
export function ownerOf(session: Session, player: PackedPlayer, sender: Machine, isOwn: boolean): Machine {
  const { flags, system_player, tcp_ip, tcp_port, provider_data = '' } = player;
  const ofSystemPlayer = system_player === undefined ? undefined : session.announcedPlayer(system_player)?.machine;
  if (ofSystemPlayer) return ofSystemPlayer;
  if (tcp_ip !== undefined && tcp_ip !== SENDERS_ADDRESS) return session.obtainMachine(tcp_ip, tcp_port || undefined);
  if (isOwn || flags & LOCAL_PLAYER) return sender;
  if (tcp_port) return session.obtainMachine(sender.address, tcp_port);
  const ipx = IPX_SOCKET_ADDRESS.exec(provider_data);
  return ipx ? session.obtainMachine(`${ipx[1]}.${ipx[2]}`) : sender;
}
