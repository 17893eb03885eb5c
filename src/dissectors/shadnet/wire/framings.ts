import type { Fields, Value } from '../../../core/field.js';
import { layerKind } from '../../../core/layer-kind.js';
import { int32At } from '../../../core/words.js';
import { bits, computed, constant, derived, record, when } from '../../../schema/layout.js';
import { bytes, u8, u16be } from '../../../schema/scalars.js';
import { explained, harmless, measured } from '../../../schema/traits.js';

export type Framing = 'vport' | 'ps4' | 'vport6';

export const SIGNALING_VPORT = 0xffff;
const [DATAGRAM, STREAM] = [3, 7];
const [ENCRYPTED, SIGNED] = [1, 2];
const [SHORT_PORTS, HAS_DIGEST] = [0x40, 0x20];

const ending = {
  length: measured(
    computed('integer', (_, cursor) => cursor.remaining),
    'bytes',
  ),
  src_online_id: derived<string>('text', { privacy: 'name' }),
  dst_online_id: derived<string>('text', { privacy: 'name' }),
  copy_of: derived<number>('integer'),
};

const isStream = (fields: Fields): boolean => Number(fields.kind) >= STREAM;
const protection = (kind: number): number => kind - (kind >= STREAM ? STREAM : DATAGRAM);
const hasFlag = (fields: Fields, flag: number): boolean => (Number(fields.flags) & flag) !== 0;
const describeKind = (kind: number): string =>
  [
    kind >= STREAM ? 'stream' : 'datagram',
    protection(kind) & ENCRYPTED && 'encrypted',
    protection(kind) & SIGNED && 'signed',
  ]
    .filter(Boolean)
    .join(', ');

export const HEADERS = {
  vport: record({ framing: constant('vport'), src_vport: u16be, dst_vport: u16be, ...ending }),
  ps4: record({
    framing: constant('ps4'),
    _marker: u8,
    control: bits(u8, {
      flags: [0xf0, { inPlace: true, flags: { 0x80: 'ALWAYS_SET', 0x40: 'SHORT_PORTS', 0x20: 'DIGEST' } }],
      kind: [0x0f, { explain: describeKind }],
    }),
    long: when((fields) => !isStream(fields) && !hasFlag(fields, SHORT_PORTS), { src_vport: u16be, dst_vport: u16be }),
    short: when((fields) => !isStream(fields) && hasFlag(fields, SHORT_PORTS), { src_vport: u8, dst_vport: u8 }),
    digested: when((fields) => hasFlag(fields, HAS_DIGEST), { digest: harmless(bytes(4)) }),
    encrypted: when((fields) => protection(Number(fields.kind)) & ENCRYPTED, { iv: harmless(bytes(4)) }),
    signed: when((fields) => protection(Number(fields.kind)) & SIGNED, { signature: harmless(bytes(4)) }),
    ...ending,
  }),
  /** shadPS4's pull request 4852. The ports are the other way round. */
  vport6: record({
    framing: constant('vport6'),
    dst_vport: u16be,
    src_vport: u16be,
    flags: explained(u16be, { 1: 'datagram', 2: 'stream' }),
    ...ending,
  }),
};

export type P2pHeader = Value<(typeof HEADERS)[Framing]>;

export type P2pMessage = P2pHeader & { data?: string };

export const SHADP2P = layerKind<P2pMessage>()('shadp2p', {
  framing_unsure: ['note', 'The datagram fits two framings, and no signaling has shown which is in use'],
});

export const isEncrypted = (header: P2pHeader): boolean =>
  'kind' in header && (protection(header.kind) & ENCRYPTED) !== 0;

export const fitsPs4 = (packet: Buffer): boolean => {
  const control = packet[1] ?? 0;
  return packet[0] === 0xff && (control & 0x90) === 0x80 && (control & 15) >= DATAGRAM && (control & 15) <= STREAM + 3;
};

export const fitsVport6 = (packet: Buffer): boolean => packet[4] === 0 && (packet[5] === 1 || packet[5] === 2);

export const SIGNALING_HEADER_SIZE: Readonly<Record<Framing, number>> = { vport: 4, ps4: 6, vport6: 6 };

/** Signaling and STUN show their framing: no four-byte payload of theirs starts `00 01`. */
export function signalingFraming(packet: Buffer): Framing | undefined {
  if (packet.length < 6 || packet[0] !== 0xff) return undefined;
  if (packet[1] === 0x83 && int32At(packet, 2) === -1) return 'ps4';
  if (int32At(packet, 0) !== -1) return undefined;
  return fitsVport6(packet) ? 'vport6' : 'vport';
}
