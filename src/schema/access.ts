import type { Fields, Kind } from '../core/field.js';
import { epochTime, relativeTime } from '../core/flow.js';
import type { Message } from '../core/message.js';
import { didYouMean } from '../core/suggest.js';
import { PACKET_FIELDS, undecodedPayload } from './packet-fields.js';
import type { RegisteredField, Registry } from './registry.js';
import { nearestToTsharks } from './tshark-names.js';

/** A field's value in a message: undefined if absent, and an array if it occurs in a list. */
export type Accessor = (message: Message) => unknown;

/** A name that filters and `-e` accept, resolved against the registry. */
export interface Reference {
  readonly path: string;
  readonly get: Accessor;
  readonly kinds: ReadonlySet<Kind>;
  /** Undefined for a whole protocol, and for a path into a JSON body. */
  readonly field: RegisteredField | undefined;
  readonly isProtocol: boolean;
}

/** An envelope field of a packet's own record, which has only its headers. */
function fromHeaders(path: string): Accessor {
  const [key, name] = path.split('.');
  const ends = key === 'ip' ? ['ip.src', 'ip.dst'] : [`${key}.srcport`, `${key}.dstport`];
  if (name === undefined) return ({ frame }) => (frame.headers?.[ends[0] as string] === undefined ? undefined : true);
  if (name !== 'addr' && name !== 'port') return ({ frame }) => frame.headers?.[path];
  return ({ frame }) => ends.flatMap((end) => frame.headers?.[end] ?? []);
}

/** The headers that only a field of their own shows to be there. */
const PRESENT_WITH = new Map([
  ['eth', 'eth.src'],
  ['ipv6', 'ipv6.hlim'],
  ['icmp', 'icmp.type'],
  ['icmpv6', 'icmpv6.type'],
]);

export const needsHeaders = (path: string): boolean => PACKET_FIELDS.has(path) || PRESENT_WITH.has(path);

const transportAccessors = (transport: string): [string, Accessor][] => {
  const on =
    (get: Accessor): Accessor =>
    (message) =>
      message.direction.flow.transport === transport ? get(message) : undefined;
  return [
    [transport, on(() => true)],
    [`${transport}.srcport`, on(({ direction }) => direction.srcport)],
    [`${transport}.dstport`, on(({ direction }) => direction.dstport)],
    [`${transport}.port`, on(({ direction }) => [direction.srcport, direction.dstport])],
    [`${transport}.stream`, on(({ direction }) => direction.flow.stream)],
  ];
};

const overIp =
  (get: Accessor): Accessor =>
  (message) =>
    message.direction.flow.transport === 'ipx' ? undefined : get(message);

const ENVELOPE = new Map<string, Accessor>([
  ['frame', () => true],
  ['frame.number', ({ frame }) => frame.number],
  ['frame.time_epoch', ({ frame }) => epochTime(frame)],
  ['frame.time_relative', ({ frame }) => relativeTime(frame)],
  ['ip', overIp(() => true)],
  ['ip.src', overIp(({ direction }) => direction.src)],
  ['ip.dst', overIp(({ direction }) => direction.dst)],
  ['ip.addr', overIp(({ direction }) => [direction.src, direction.dst])],
  ...transportAccessors('tcp'),
  ...transportAccessors('udp'),
  ['protocol', ({ protocol }) => protocol],
  ['info', ({ info }) => info],
  ['expert', ({ expert }) => expert],
  ['expert.severity', ({ expert }) => expert?.map(({ severity }) => severity)],
  ['expert.id', ({ expert }) => expert?.map(({ id }) => id)],
  ['expert.message', ({ expert }) => expert?.map(({ message }) => message)],
]);

/** Wireshark's names for the same things. */
const ALIASES = new Map([
  ['_ws.col.info', 'info'],
  ['_ws.col.protocol', 'protocol'],
  ['_ws.col.source', 'ip.src'],
  ['_ws.col.destination', 'ip.dst'],
  ['_ws.expert', 'expert'],
  ['tcp.analysis', 'tcp.analysis.flags'],
  ['_ws.expert.message', 'expert.message'],
  ...['src', 'dst', 'addr'].map((name) => [`ipv6.${name}`, `ip.${name}`] as const),
]);

function descend(value: unknown, names: readonly string[], from: number): unknown {
  let current = value;
  for (let index = from; index < names.length; index++) {
    if (typeof current !== 'object' || current === null) return undefined;
    const name = names[index] as string;
    if (Array.isArray(current) && !/^\d+$/.test(name))
      return current.flatMap((element) => descend(element, names, index) ?? []);
    current = Object.hasOwn(current, name) ? (current as Fields)[name] : undefined;
  }
  return current ?? undefined;
}

function accessor(path: string): Accessor {
  const [key = '', ...names] = path.split('.');
  const sign = PRESENT_WITH.get(path);
  if (sign) return ({ frame }) => (frame.headers?.[sign] === undefined ? undefined : true);
  if (PACKET_FIELDS.has(path)) return PACKET_FIELDS.get(path)?.get ?? (({ frame }) => frame.headers?.[path]);
  if (path === 'data.data') return undecodedPayload;
  const ofMessage = ENVELOPE.get(path) ?? ((message) => descend(message.layer(key)?.fields, names, 0));
  if (key !== 'ip' && key !== 'tcp' && key !== 'udp') return ofMessage;
  const ofPacket = fromHeaders(path);
  return (message) => (message.isPacket ? ofPacket(message) : ofMessage(message));
}

/** Every occurrence, as a list. */
export const occurrences = (value: unknown): readonly unknown[] =>
  value === undefined ? [] : Array.isArray(value) ? value : [value];

/** Resolves a name, or says why it cannot be. */
export function resolveField(name: string, registry: Registry): Reference | string {
  const aliased = ALIASES.get(name.toLowerCase()) ?? name;
  const path = aliased.startsWith('http.headers.') ? aliased.toLowerCase() : aliased;
  const key = path.split('.', 1)[0] as string;
  const field = registry.field(path);
  if (field) return { path, get: accessor(path), kinds: field.kinds, field, isProtocol: false };
  if (path === key && registry.keys.includes(key))
    return { path, get: accessor(path), kinds: new Set(['object']), field, isProtocol: true };
  const fields = [...registry.fieldsOf(key).values()];
  if (
    fields.some((each) => each.kinds.has('json') && path.startsWith(`${each.path}.`)) &&
    !path.split('.').includes('')
  ) {
    return { path, get: accessor(path), kinds: new Set(['json']), field, isProtocol: false };
  }
  const nearest = nearestToTsharks(name);
  if (nearest) return `tshark's field "${name}" is not supported; the nearest is ${nearest}`;
  if (fields.length > 0) {
    const suggestion = didYouMean(
      path,
      fields.map((each) => each.path),
    );
    return `there is no field "${name}"${suggestion || `; playshark fields ${key} lists them`}`;
  }
  const everyName = [...registry.keys, ...registry.keys.flatMap((each) => [...registry.fieldsOf(each).keys()])];
  const suggestion =
    didYouMean(
      path,
      everyName.filter((each) => each.includes('.') === path.includes('.')),
    ) || didYouMean(path, everyName);
  return `there is no protocol or field "${name}"${suggestion || '; playshark fields lists them'}`;
}
