import type { Value } from '../../../core/field.js';
import { layerKind } from '../../../core/layer-kind.js';
import { constant, messages, views } from '../../../schema/layout.js';
import { ipv4, mac, text, u8, u32 } from '../../../schema/scalars.js';
import { chat, harmless, playerName } from '../../../schema/traits.js';

export const ADHOCCTL_PORT = 27312;

const nickname = playerName(text(128));
const group = harmless(text(8));
/** A diagnosis needs the notices with which PRO and PPSSPP's built-in server stop. */
const line = {
  ...chat(text(64)),
  stockTexts: ['PROMETHEUS HUB IS SHUTTING DOWN!', 'ADHOC SERVER HUB IS SHUTTING DOWN!'],
};
/** A relay-only server puts a counter where the address would be. */
const address = views({ ip: ipv4, peer_id: u32 });
const header = <D extends 'c2s' | 's2c'>(direction: D) => ({
  opcode: u8,
  direction: constant(direction),
});

export const toServer = messages(
  header('c2s'),
  'opcode',
  {
    PING: [0, {}],
    LOGIN: [1, { mac, nickname, product_code: harmless(text(9)) }],
    CONNECT: [2, { group }],
    DISCONNECT: [3, {}],
    SCAN: [4, {}],
    CHAT: [7, { message: line }],
  },
  {},
);

export const toClient = messages(
  header('s2c'),
  'opcode',
  {
    CONNECT: [2, { nickname, mac, address }],
    DISCONNECT: [3, { address }],
    SCAN: [4, { group, mac }],
    SCAN_COMPLETE: [5, {}],
    CONNECT_BSSID: [6, { mac }],
    CHAT: [7, { message: line, nickname }],
  },
  {},
);

export type Request = Value<typeof toServer>;
export type Announcement = Value<typeof toClient>;
export type AdhocctlMessage = Request | Announcement;

export const ADHOCCTL = layerKind<AdhocctlMessage>()('adhocctl', {
  unknown_opcode: ['error', 'That side never sends this opcode, so the size of the message is unknown'],
});

/**
 * Whether an announced `ip` is a relay-only server's counter, which reads like `1.0.0.0`. A real address can end in
 * one zero, so it takes two; an id above 65,535 is therefore taken for an address.
 */
export const isRelayId = (ip: string | undefined): boolean => ip?.endsWith('.0.0') === true;
