import fc from 'fast-check';
import ipaddr from 'ipaddr.js';
import { expect, test } from 'vitest';
import { AddressStandIns } from '../src/tasks/scrub/identities/addresses.js';

function standIns(...addresses) {
  const table = new AddressStandIns(() => '5053001001');
  for (const address of addresses) table.reserve(address);
  return addresses.map((address) => table.of(address));
}
const rangeOf = (text) => ipaddr.parse(text).range();
const bytesOf = (text) => Buffer.from(ipaddr.parse(text).toByteArray());
const shares = (a, b, bits) => ipaddr.parse(a).match(ipaddr.parse(b), bits);

test.each([
  ['10.0.0.5', 'private'],
  ['172.20.144.1', 'private'],
  ['192.168.178.23', 'private'],
  ['169.254.7.9', 'linkLocal'],
  ['100.64.3.2', 'carrierGradeNat'],
  ['100.127.30.2', 'carrierGradeNat'],
  ['8.8.4.4', 'unicast'],
  ['100.20.3.2', 'unicast'],
  ['203.0.113.77', 'unicast'],
  ['2a02:8108:1:20::5', 'unicast'],
  ['2001:0DB8::77aa', 'unicast'],
  ['fd12:3456:789a::1', 'uniqueLocal'],
  ['fe80::1c2d:3e4f:5a6b:7c8d', 'linkLocal'],
  ['ff02::1:ff6b:7c8d', 'multicast'],
])('the stand-in of %s is another %s address, as long', (address, range) => {
  for (let round = 0; round < 50; round++) {
    const [standIn] = standIns(address);
    expect([rangeOf(standIn), standIn.length]).toEqual([range, address.length]);
    expect(bytesOf(standIn)).not.toEqual(bytesOf(address));
  }
});

test('addresses that name no machine stay, and so do the endings of broadcasts and networks', () => {
  const impersonal = ['0.0.0.0', '127.0.0.2', '3.0.0.0', '239.255.255.250', '255.255.255.255', '::', '::1', 'ff02::1'];
  expect(standIns(...impersonal)).toEqual(impersonal);
  const [host, broadcast, zero, vpn] = standIns('192.168.1.7', '192.168.1.255', '81.2.69.0', '26.14.3.9');
  expect(broadcast).toBe(host.replace(/\d+$/, '255'));
  expect([zero, vpn]).toEqual([expect.stringMatching(/[1-9]\d\.0$/), expect.stringMatching(/^26\./)]);
});

test('two addresses share a subnet just when their stand-ins do, and never a stand-in', () => {
  const octet = fc.constantFrom(0, 1, 2, 9, 10, 64, 99, 100, 168, 254, 255);
  const address = fc.tuple(fc.constantFrom(5, 10, 81, 82, 150), octet, octet, octet.filter(Boolean));
  fc.assert(
    fc.property(fc.array(address, { minLength: 2, maxLength: 12 }), (list) => {
      const originals = list.map((octets) => octets.join('.'));
      const replaced = standIns(...originals);
      const subnets = (all) => all.flatMap((a) => all.flatMap((b) => [8, 16, 24, 32].map((n) => shares(a, b, n))));
      expect(subnets(replaced)).toEqual(subnets(originals));
      expect(replaced.map((each) => each.length)).toEqual(originals.map((each) => each.length));
    }),
    { seed: 4 },
  );
  const [a, b, c] = standIns('2a02:1:2:3::a', '2a02:1:2:3::b', '2a02:1:2:4::a');
  expect([shares(a, b, 64), a === b, shares(a, c, 64), shares(a, c, 48)]).toEqual([true, false, false, true]);
});

test('an IPv4 address inside an IPv6 address has the stand-in that it has alone', () => {
  const inside = [
    ['64:ff9b::cb00:714d', 12],
    ['::ffff:203.0.113.77', 12],
    ['::ffff:cb00:714d', 12],
    ['2607:7700:0:1a::cb00:714d', 12],
    ['fe80::5efe:cb00:714d', 12],
    ['2002:cb00:714d::1', 2],
  ];
  const [alone, teredo, ...others] = standIns(
    '203.0.113.77',
    '2001:0:4136:e378:8000:63bf:34ff:8eb2',
    ...inside.map(([address]) => address),
  );
  for (const [index, [address, at]] of inside.entries()) {
    expect(bytesOf(others[index]).subarray(at, at + 4)).toEqual(bytesOf(alone));
    expect([rangeOf(others[index]), others[index].length]).toEqual([rangeOf(address), address.length]);
  }
  expect(
    bytesOf(teredo)
      .subarray(12)
      .map((byte) => ~byte),
  ).toEqual(bytesOf(alone));
});

test('a MAC inside an IPv6 address is replaced, and every spelling of an address gets one stand-in', () => {
  const [fitting, short] = standIns('fe80::211:22ff:fe33:4455', 'fe80::211:2ff:fe33:55');
  expect(fitting).toBe('fe80::250:53ff:fe00:1001');
  expect(short).toMatch(/^fe80::(?!211:)\w{3}:(?!2ff)\w{3}:(?!fe33)\w{4}:(?!55)\w\w$/);
  const [brief, full] = standIns('2001:db8::7', '2001:0db8:0000:0000:0000:0000:0000:0007');
  expect([bytesOf(full), full.length]).toEqual([bytesOf(brief), 39]);
});
