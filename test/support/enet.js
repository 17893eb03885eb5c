import { cat, u16be, u32be, zeros } from './wire.js';

export const datagram = (...commands) => cat(u16be(0x8001), u16be(0), commands);
export const connect = (id = 1) =>
  cat(
    u16be(0x8fff),
    u16be(0),
    0x82,
    255,
    u16be(1),
    zeros(4),
    u32be(1392),
    u32be(65536),
    u32be(1),
    zeros(20),
    u32be(id),
    zeros(4),
  );
export const ack = (seq) => cat(1, 0, u16be(seq), u16be(seq), u16be(0));
export const ping = () => cat(0x85, 255, u16be(2));
export const reliable = (seq, data) => cat(0x86, 0, u16be(seq), u16be(data.length), data);
export const unreliable = (seq, data) => cat(7, 0, u16be(0), u16be(seq), u16be(data.length), data);
export const unsequenced = (group, data) => cat(0x49, 0, u16be(0), u16be(group), u16be(data.length), data);

/** `data` in two fragments. */
export function fragments(seq, data, command = 0x88) {
  const half = data.length >> 1;
  return [data.subarray(0, half), data.subarray(half)].map((part, index) =>
    cat(
      command,
      0,
      u16be(command === 0x88 ? seq + index : 0),
      u16be(seq),
      u16be(part.length),
      [2, index, data.length, index * half].map(u32be),
      part,
    ),
  );
}
