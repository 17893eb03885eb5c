// What packages written for Node take for granted. It stands in for their globals, and for `util`, `fs` and `os`.
export { Buffer } from './browser-buffer.js';

export const process = { env: {}, argv: [], nextTick: (work) => Promise.resolve().then(work) };
export const inherits = (child, parent) => Object.setPrototypeOf(child.prototype, parent.prototype);
export const format = (...parts) => parts.join(' ');
