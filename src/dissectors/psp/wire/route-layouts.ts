import type { Value } from '../../../core/field.js';
import { layerKind } from '../../../core/layer-kind.js';
import { derived, record } from '../../../schema/layout.js';

export const BROADCAST_MAC = 'ff:ff:ff:ff:ff:ff';
/** Game mode's port, with no offset and with the default one. */
export const GAME_MODE_PORTS = [31000, 41000];

/** The two game sockets that a datagram or stream runs between, whether or not through a relay. */
export const routeFields = record({
  src_mac: derived<string>('mac'),
  src_port: derived<number>('integer'),
  dst_mac: derived<string>('mac'),
  dst_port: derived<number>('integer'),
  src_nickname: derived<string>('text', { privacy: 'name' }),
  dst_nickname: derived<string>('text', { privacy: 'name' }),
  game_mode: derived<boolean>('boolean'),
  resembles_matching: derived<boolean>('boolean'),
});
export type Route = Value<typeof routeFields>;

export const ROUTE_MEANINGS = {
  src_mac: 'the player who sent it',
  src_port: "the sender's game port, port offset included",
  dst_mac: 'the player who receives it',
  dst_port: "the receiver's game port, port offset included",
  src_nickname: "the sender's name, once a login or CONNECT has given it",
  dst_nickname: "the receiver's name",
  game_mode: "true for a datagram on game mode's port",
  resembles_matching: 'the payload is an exact HELLO, JOIN or ACCEPT, but the two ports differ, so it stays data',
  length: "the size of the game's data, in bytes",
  data: "the game's own bytes, unless they are matching",
};

export type PeerMessage = Route & { src_port: number; dst_port: number; length: number; data?: string };

export const PDP = layerKind<PeerMessage>()('pdp', {});
export const PTP = layerKind<PeerMessage>()('ptp', {});
