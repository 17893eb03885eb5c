import { computed, list, record, region, struct, when } from '../../../schema/layout.js';
import { bytes, remaining, u8, u16be } from '../../../schema/scalars.js';
import { explained, harmless, hex, measured } from '../../../schema/traits.js';

/** Room traffic, and the summon negotiation before it. */
export const BLOODBORNE_VPORTS: readonly number[] = [30, 40];

const RELIABLE_STREAM = 1;
const RELIABLE_HEADER = 6;
const CONTROLS = { 0x01: 'connect', 0x03: 'data', 0x30: 'acknowledgement', 0x33: 'data and acknowledgement' };

/** From two projects' notes on the 1.09 executable. */
export const bloodborneRecords = record({
  bloodborne: struct({
    evidence: harmless(computed('text', () => 'published layout, not yet seen on the wire')),
    records: list(
      'to-end',
      struct({
        stream: u8,
        size: measured(u16be, 'bytes'),
        body: region('size', {
          reliable: when((fields) => fields.stream === RELIABLE_STREAM, {
            seq: u16be,
            ack: u16be,
            control: explained(hex(u8), CONTROLS),
            _marker: hex(u8),
          }),
          data: { ...bytes(remaining()), privacy: 'payload' },
        }),
      }),
    ),
  }),
});

/** Whether records account for every byte from `start` on. */
export function isRunOfRecords(packet: Buffer, start: number): boolean {
  let at = start;
  while (at + 3 <= packet.length) {
    const [stream, size] = [packet.readUInt8(at), packet.readUInt16BE(at + 1)];
    if (stream > 3 || size === 0) return false;
    if (stream === RELIABLE_STREAM && (size < RELIABLE_HEADER || packet[at + 8] !== 0xff)) return false;
    at += 3 + size;
  }
  return at > start && at === packet.length;
}
