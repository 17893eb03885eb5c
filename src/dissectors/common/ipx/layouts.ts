import type { Field, Value } from '../../../core/field.js';
import { FRAME_TYPES, type FrameType } from '../../../core/ipx.js';
import { layerKind } from '../../../core/layer-kind.js';
import { derived, record } from '../../../schema/layout.js';
import { bytes, mac, remaining, u8, u16be, u32be } from '../../../schema/scalars.js';
import { hex, measured, unknown } from '../../../schema/traits.js';

const headerWith = (node: Field<string>) =>
  record({
    _checksum: u16be,
    length: measured(u16be, 'bytes'),
    hops: u8,
    packet_type: u8,
    dst_network: hex(u32be),
    dst_node: node,
    dst_socket: u16be,
    src_network: hex(u32be),
    src_node: node,
    src_socket: u16be,
  });

export const nativeHeader = headerWith(mac);
/** A node that DOSBox's server gives out is the client's public IPv4 address and UDP port. */
export const dosboxHeader = headerWith({ ...mac, privacy: 'address' });

const TYPES = ['DATA', 'REGISTER', 'REGISTERED'] as const;
export type IpxType = (typeof TYPES)[number];

export const contextFields = record({
  type: derived<IpxType>('text', { choices: TYPES }),
  frame_type: derived<FrameType>('text', { choices: FRAME_TYPES }),
});
export const maskedData = record({ data: unknown(bytes(remaining())) });

export type IpxPacket = Value<typeof nativeHeader> & { type: IpxType; frame_type?: FrameType; data?: string };

export const IPX = layerKind<IpxPacket>()('ipx', {
  bad_length: ['warning', 'The length in the header is not that of the packet'],
});

export const MEANINGS = {
  type: "DATA, or a registration with DOSBox's server and its answer",
  frame_type: 'how native IPX sits in its Ethernet frame; machines that differ in it cannot hear each other',
  length: 'the whole packet, with this header',
  hops: 'the routers passed',
  packet_type: "the sender's choice; 4 is usual",
  dst_network: 'the IPX network addressed',
  dst_node: "the node addressed: a MAC, or under DOSBox a client's IPv4 address and UDP port; all ff is everyone",
  dst_socket: 'the IPX socket addressed',
  src_network: "the sender's IPX network",
  src_node: "the sender's node",
  src_socket: "the sender's IPX socket",
  data: "a game's own bytes",
};
