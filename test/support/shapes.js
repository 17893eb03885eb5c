// Constructed payloads of known structure, in the styles of common network code, and a score for what `infer` makes of them.
import { crc32, deflateRawSync } from 'node:zlib';
import { cat, f32, fixed, randomSource, u16, u16be, u24, u32, u32be, u64 } from './wire.js';

const f64 = (value) => Buffer.from(Float64Array.of(value).buffer);
const f32be = (value) => f32(value).reverse();
const i16 = (value) => u16(Math.round(value) & 0xffff);
const i32be = (value) => u32be(Math.round(value) >>> 0);
const varint = (value) => (value < 128 ? cat(value) : cat(128 | (value & 127), varint(value >>> 7)));
const half = (value) => {
  const bits = f32(value).readUInt32LE();
  return u16(((bits >>> 16) & 0x8000) | (Math.max(0, ((bits >>> 23) & 255) - 112) << 10) | ((bits >>> 13) & 1023));
};
const PHRASES = [
  'hi',
  'ready',
  'cover me',
  'need a healer',
  'boss at the bridge',
  'one more round',
  'lag',
  'sorry all',
];

/**
 * Each shape gives one payload's fields as [kind, bytes]. `other` is a number, bits or noise, of which nothing may be claimed;
 * `type` may split the payloads; what follows `tail` has no fixed place, and is not scored.
 */
// biome-ignore format: one line for each shape's fields
export const SHAPES = {
  'acknowledged, with loss': ({ me, peer, random }) => [['other', u32(0x51c0ffee)], ['counter', u16(me.seq)], ['counter', u16(peer.delivered)], ['other', u32(~(random.below(4) ? 0 : 1 << random.below(32)) >>> 0)], ['float', f32(me.x)], ['float', f32(me.y)]],
  'voice': ({ me, random }) => [['other', cat(0x80, 0x6f)], ['counter', u16be(me.seq)], ['timestamp', u32be(me.epoch + 2400 * me.sent)], ['id', u32be(me.id)], ['other', random.bytes(30 + random.below(25))]],
  'three-byte sequence': ({ me, clock }) => [['other', cat(0x84)], ['counter', u24(me.seq)], ['timestamp', u64(me.epoch + clock(1e6))], ['float', f32be(me.x)], ['float', f32be(me.heading)]],
  'half floats': ({ me }) => [['counter', cat(me.seq & 255)], ['other', cat(9)], ['other', half(me.x)], ['other', half(me.y)], ['other', half(me.heading)], ['other', cat(me.health)]],
  'short coordinates': ({ me, clock }) => [['timestamp', u32(me.epoch + clock(1000))], ['other', i16(me.x * 8)], ['other', i16(me.y * 8)], ['other', i16(me.height * 8)], ['other', cat((me.heading * 40) & 255)], ['other', cat(me.buttons)]],
  'big-endian fixed point': ({ me }) => [['counter', u32be(me.seq)], ['other', i32be(me.x * 1024)], ['other', i32be(me.y * 1024)], ['other', i32be(me.height * 1024)]],
  'controller input': ({ me, random }) => [['counter', u32(me.seq)], ['id', cat(me.slot)], ['other', cat(0)], ['other', u16(me.buttons)], ['other', cat(126 + random.below(5))], ['other', cat(128 + Math.round(100 * Math.sin(me.heading)))]],
  'doubles': ({ me, clock }) => [['timestamp', u32(me.epoch + clock(1000))], ['id', u32(me.id)], ['float', f64(me.x)], ['float', f64(me.y)], ['float', f32(me.heading)]],
  'padded name': ({ me }) => [['counter', u16(me.seq)], ['other', u16(me.health)], ['text', fixed(me.name, 16)], ['float', f32(me.x)]],
  'wide chat': ({ me, phrase }) => [['id', u32(me.id)], ['length', u16(2 * phrase.length + 2)], ['text', Buffer.from(`${phrase}\0`, 'utf16le')]],
  'key and value text': ({ me }) => [['text', cat(`pos x=${me.x.toFixed(2)} y=${me.y.toFixed(2)} hp=${me.health}\n`)]],
  'counted text, then more': ({ me, phrase }) => [['counter', u16be(me.seq)], ['length', cat(phrase.length)], ['text', cat(phrase)], ['tail', cat(0, f32(me.x), fixed(me.name, me.name.length))]],
  'repeated records': ({ me, random, count = 1 + random.below(6) }) => [['counter', u16(me.seq)], ['length', u16(count)], ['tail', cat(Array.from({ length: count }, () => cat(random.below(9), i16(me.x), i16(me.y))))]],
  'units in turn': ({ me, unit = me.units[me.sent % 5] }) => [['counter', u16(me.seq)], ['other', u16(unit.slot)], ['float', f32(unit.x)], ['float', f32(unit.y)]],
  'mask of changed fields': ({ me, random, mask = random.below(16) }) => [['counter', u16(me.seq)], ['other', cat(mask)], ['tail', cat([f32(me.x), f32(me.y), i16(me.heading * 99), cat(me.health)].filter((_, bit) => mask & (1 << bit)))]],
  'varints': ({ me, clock }) => [['counter', varint(300 + me.seq)], ['timestamp', varint(2 ** 22 + me.epoch + clock(1000))], ['float', f32(me.x)], ['other', cat(me.buttons)]],
  'XOR with a fixed key': ({ me }) => [['other', cat(0x5c, 0x01)], ['counter', u16(me.seq)], ['other', cat(i32be(me.x * 256), i32be(me.y * 256), me.health).map((byte, at) => byte ^ (0xa7 + 29 * at))]],
  'compressed': ({ me, phrase, clear = cat(`${me.name} at ${me.x},${me.y} says ${phrase}`) }) => [['counter', u32(me.seq)], ['other', u16(clear.length)], ['other', deflateRawSync(clear)]],
  'seeded CRC': ({ me, body = [['counter', u32(me.seq)], ['float', f32(me.x)], ['float', f32(me.y)]] }) => [...body, ['checksum', u32(crc32(cat('key', body.map(([, bytes]) => bytes))))]],
  'types of three sizes': ({ me, random, phrase, type = [1, 1, 1, 7, 3][random.below(5)] }) => [['type', cat(type)], ['other', cat(0)], ['counter', u16(me.seq)], ...{ 1: [['float', f32(me.x)], ['float', f32(me.y)]], 7: [['other', u16(me.health)]], 3: [['text', fixed(phrase, 24)]] }[type]],
  'types of one size': ({ me, random, type = 4 + random.below(2) }) => [['counter', u16(me.seq)], ['type', cat(type)], ['other', cat(0)], ...(type === 4 ? [['float', f32(me.x)], ['float', f32(me.y)]] : [['other', u32(me.health)], ['other', u32(3)]])],
};

function walker(random, slot) {
  const between = (least, most) => least + ((most - least) * random.below(1e6)) / 1e6;
  const seq = random.below(5000);
  return {
    slot,
    seq,
    delivered: seq,
    sent: 0,
    id: random.below(2 ** 32),
    epoch: random.below(9e6),
    name: ['Isolde', 'Percival', 'Gawain'][slot % 3],
    x: between(-900, 900),
    y: between(-900, 900),
    height: between(5, 90),
    heading: between(0, 6),
    speed: 5,
    health: 100,
    buttons: 0,
    walk() {
      if (random.below(30) === 0) this.speed = [0, 3, 5, 9][random.below(4)];
      if (random.below(8) === 0) this.buttons ^= 1 << random.below(5);
      if (random.below(15) === 0) this.health = this.health < 20 ? 100 : this.health - 1 - random.below(12);
      this.heading = (this.heading + between(-0.3, 0.3) + 6.28) % 6.28;
      this.x += (this.speed * Math.cos(this.heading)) / 20;
      this.y += (this.speed * Math.sin(this.heading)) / 20;
      this.height += this.speed * between(-0.02, 0.02);
    },
  };
}

/** Two players who send 20 payloads a second each, of which one in 25 is lost. */
export function exchange(shape, seed, count = 200) {
  const random = randomSource(seed);
  const players = [1, 2].map((slot) => ({
    ...walker(random, slot),
    units: [11, 12, 13, 14, 15].map((each) => walker(random, each)),
  }));
  return Array.from({ length: count }, (_, index) => {
    const [me, peer] = [players[index % 2], players[1 - (index % 2)]];
    const time = index / 40 + random.below(5) / 1000;
    for (const each of [me, ...me.units]) each.walk();
    me.seq++;
    me.sent++;
    const fields = shape({
      me,
      peer,
      random,
      phrase: PHRASES[random.below(PHRASES.length)],
      clock: (rate) => Math.round(time * rate),
    });
    if (random.below(25) === 0) return [];
    me.delivered = me.seq;
    const bytes = cat(fields.map(([, part]) => part));
    return {
      bytes,
      size: bytes.length,
      time: time + random.below(3) / 1000,
      sender: me.name,
      receiver: peer.name,
      block: 0,
      fields,
    };
  }).flat();
}

const CLAIMS = ['counter', 'timestamp', 'length', 'checksum', 'float', 'text', 'id'];

/** Compares each group with the true fields of its longest payload. Every mistake is named. */
export function judge(groups, samples) {
  const result = { claims: 0, real: 0, found: 0, wrong: [], missed: [], falseType: false };
  for (const { selector, fields, count, largest } of groups) {
    const { fields: truth } = samples.find(
      ({ bytes, size }) =>
        size === largest && (selector?.offset === undefined || bytes[selector.offset] === selector.value),
    );
    const kinds = truth.flatMap(([kind, bytes]) => Array(bytes.length).fill(kind));
    const share = count / samples.length;
    if (selector?.offset !== undefined && kinds[selector.offset] !== 'type') result.falseType = true;
    const claims = fields.filter(({ kind, offset }) => CLAIMS.includes(kind) && kinds.at(offset) !== 'tail');
    for (const { kind, offset, size, evidence } of claims) {
      result.claims += share;
      if (kinds.at(offset) !== kind) result.wrong.push({ share, what: `${kind} ${offset}+${size}: ${evidence}` });
    }
    let at = 0;
    for (const [kind, bytes] of truth) {
      const isFound = claims.some((claim) => claim.kind === kind && (claim.offset + largest) % largest === at);
      if (CLAIMS.includes(kind)) {
        result.real += share;
        if (isFound) result.found += share;
        else result.missed.push(`${kind} at ${at}`);
      }
      at += bytes.length;
    }
  }
  return result;
}
