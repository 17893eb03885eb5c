import ipaddr from 'ipaddr.js';

const ADDRESS_CHARACTERS = /^[\da-f:.]{2,45}$/i;

/** Only in its usual spelling: the library would also take `1`, `0x7f.1` and octal. */
export function isIpAddress(text: string): boolean {
  if (!ADDRESS_CHARACTERS.test(text)) return false;
  const lastColon = text.lastIndexOf(':');
  if (text.includes('.') && !ipaddr.IPv4.isValidFourPartDecimal(text.slice(lastColon + 1))) return false;
  return lastColon < 0 ? text.includes('.') : ipaddr.IPv6.isValid(text);
}
