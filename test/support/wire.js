// Builds captures from nothing, sharing no code with the product.

export const cat = (...parts) =>
  Buffer.concat(
    parts
      .flat(9)
      .map((part) =>
        typeof part === 'string' ? Buffer.from(part) : typeof part === 'number' ? Buffer.of(part) : part,
      ),
  );
export const hex = (text) => Buffer.from(text.replace(/[\s:]/g, ''), 'hex');
export const zeros = (size) => Buffer.alloc(size);
export const fixed = (text, size) => Buffer.concat([cat(text)], size);
export const address = (text) => Buffer.from(text.split('.').map(Number));

const integer = (size, order) => (value) => {
  const bytes = hex(
    BigInt.asUintN(8 * size, BigInt(value))
      .toString(16)
      .padStart(2 * size, '0'),
  );
  return order === 'be' ? bytes : bytes.reverse();
};
export const [u16, u24, u32, u64] = [2, 3, 4, 8].map((size) => integer(size, 'le'));
export const [u16be, u32be] = [2, 4].map((size) => integer(size, 'be'));
export const f32 = (value) => Buffer.from(Float32Array.of(value).buffer);

/** Seeded, so that every run sees the same bytes. */
export function randomSource(seed) {
  let state = seed >>> 0;
  const below = (limit) => {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return Math.floor((((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32) * limit);
  };
  return { below, bytes: (size) => Buffer.from(Array.from({ length: size }, () => below(256))) };
}

export const [FIN, SYN, RST, PSH, ACK] = [1, 2, 4, 8, 16];
const START_SECONDS = 1_700_000_000;

function internetChecksum(bytes) {
  let sum = 0;
  for (let at = 0; at < bytes.length; at += 2) sum += bytes[at] * 256 + (bytes[at + 1] ?? 0);
  return u16be(0xffff - (sum % 0xffff));
}

const split = (endpoint) => [endpoint.split(':')[0], Number(endpoint.split(':')[1])];

export class Wire {
  packets = [];
  time = 0;
  id = 0;

  wait(seconds) {
    this.time += seconds;
    return this;
  }

  frame(bytes) {
    this.time += 0.001;
    this.packets.push({ time: this.time, bytes });
    return this;
  }

  ip(from, to, protocol, payload, { id = ++this.id, fragment = 0 } = {}) {
    const header = cat(
      0x45,
      0,
      u16be(20 + payload.length),
      u16be(id),
      u16be(fragment),
      64,
      protocol,
      zeros(2),
      address(from),
      address(to),
    );
    internetChecksum(header).copy(header, 10);
    return this.frame(cat(2, 0, address(to), 2, 0, address(from), u16be(0x0800), header, payload));
  }

  transport(from, to, protocol, afterPorts, checksumAt) {
    const [[source, sourcePort], [destination, destinationPort]] = [split(from), split(to)];
    const bytes = cat(u16be(sourcePort), u16be(destinationPort), afterPorts);
    internetChecksum(cat(address(source), address(destination), 0, protocol, u16be(bytes.length), bytes)).copy(
      bytes,
      checksumAt,
    );
    return this.ip(source, destination, protocol, bytes);
  }

  udp(from, to, ...payload) {
    return this.transport(from, to, 17, [u16be(8 + cat(payload).length), zeros(2), payload], 6);
  }

  segment(from, to, seq, ack, flags, payload = []) {
    return this.transport(from, to, 6, [u32be(seq), u32be(ack), 0x50, flags, u16be(65535), zeros(4), payload], 16);
  }

  /** A TCP connection's two ends. */
  connect(client, server, { handshake = true, seq = 1000 } = {}) {
    const ends = { client: new End(this, client, seq), server: new End(this, server, 500_000) };
    ends.client.peer = ends.server;
    ends.server.peer = ends.client;
    if (handshake) {
      this.segment(client, server, seq - 1, 0, SYN).segment(server, client, 499_999, seq, SYN | ACK);
      ends.client.ack();
    }
    return ends;
  }

  pcap(snapLength = 262144) {
    const records = this.packets.map(({ time, bytes }) => {
      const microseconds = Math.round(time * 1e6);
      const kept = bytes.subarray(0, snapLength);
      return cat(
        u32(START_SECONDS + Math.floor(microseconds / 1e6)),
        u32(microseconds % 1e6),
        u32(kept.length),
        u32(bytes.length),
        kept,
      );
    });
    return Buffer.concat([cat(u32(0xa1b2c3d4), u16(2), u16(4), zeros(8), u32(snapLength), u32(1)), ...records]);
  }
}

const LARGEST_SEGMENT = 60_000;

class End {
  constructor(wire, endpoint, seq) {
    Object.assign(this, { wire, endpoint, seq, start: seq });
  }

  /** A segment at any offset in the stream, whatever has been sent. */
  sendAt(offset, payload, flags = PSH | ACK) {
    this.wire.segment(this.endpoint, this.peer.endpoint, this.start + offset, this.peer.seq, flags, payload);
    return this;
  }

  send(...parts) {
    const bytes = cat(parts);
    for (let at = 0; at < bytes.length; at += LARGEST_SEGMENT) {
      const piece = bytes.subarray(at, at + LARGEST_SEGMENT);
      this.sendAt(this.seq - this.start, piece).lose(piece);
    }
    return this;
  }

  /** Bytes that arrived, but that the capture missed. */
  lose(...parts) {
    this.seq += cat(parts).length;
    return this;
  }

  ack() {
    return this.sendAt(this.seq - this.start, [], ACK);
  }

  close() {
    return this.sendAt(this.seq - this.start, [], FIN | ACK).lose(0);
  }

  reset() {
    return this.sendAt(this.seq - this.start, [], RST | ACK);
  }
}
