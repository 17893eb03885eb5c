// The `buffer` package, with the few calls that decoding makes for every packet made quick.
import { Buffer } from 'buffer';

/** The package sets each new array's prototype, which took a quarter of a capture's time. Node uses a subclass too. */
class QuickBuffer extends Uint8Array {}
Object.defineProperties(QuickBuffer.prototype, Object.getOwnPropertyDescriptors(Buffer.prototype));
Buffer.prototype = QuickBuffer.prototype;

const { from, alloc } = Buffer;
const clamped = (index, length) => Math.trunc(index < 0 ? Math.max(0, length + index) : Math.min(index, length));
const double = new DataView(new ArrayBuffer(8));
const doubleBytes = new Uint8Array(double.buffer);

Object.assign(Buffer, {
  from: (value, ...rest) => (value instanceof Uint8Array ? new QuickBuffer(value) : from(value, ...rest)),
  alloc: (size, ...fill) => (fill.length === 0 ? new QuickBuffer(size) : alloc(size, ...fill)),
  allocUnsafe: (size) => new QuickBuffer(size),
});

function subarray(start = 0, end = this.length) {
  const first = clamped(start, this.length);
  return new QuickBuffer(this.buffer, this.byteOffset + first, Math.max(0, clamped(end, this.length) - first));
}

Object.assign(Buffer.prototype, {
  subarray,
  slice: subarray,
  readDoubleLE(at = 0) {
    double.setUint32(0, this.readUInt32LE(at), true);
    double.setUint32(4, this.readUInt32LE(at + 4), true);
    return double.getFloat64(0, true);
  },
  writeDoubleLE(value, at = 0) {
    double.setFloat64(0, value, true);
    this.set(doubleBytes, at);
    return at + 8;
  },
});

export { Buffer };
