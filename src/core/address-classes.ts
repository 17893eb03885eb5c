/** `shared` is 100.64/10, which providers' NAT and some VPNs use. */
export type AddressClass = 'loopback' | 'private' | 'shared' | 'link-local' | 'public';

const RANGES: readonly (readonly [AddressClass, RegExp])[] = [
  ['loopback', /^(127\.|::1$)/],
  ['private', /^(10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.|f[cd]..:)/],
  ['shared', /^100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\./],
  ['link-local', /^(169\.254\.|fe80:)/],
];

export const classOf = (address: string): AddressClass =>
  RANGES.find(([, range]) => range.test(address))?.[0] ?? 'public';
