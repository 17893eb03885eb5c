import { ENGINE_EXPERTS } from '../core/experts.js';
import { isUndeclared, type Kind, type Layout, type Names, type Traits } from '../core/field.js';
import type { Protocol } from '../core/protocol.js';
import { PACKET_FIELDS } from './packet-fields.js';
import { forEachField } from './walk.js';

export interface RegisteredField {
  readonly path: string;
  /** One name can have different kinds in different messages. */
  readonly kinds: Set<Kind>;
  readonly traits: Traits;
  readonly meaning: string;
  readonly messageTypes: Set<string>;
  isList: boolean;
  /** Whether it is masked in every message that has it. */
  isSecret: boolean;
  /** Whether some message has it without saying what may be done with it. */
  isUndeclared: boolean;
  /** In bytes; infinite if unknown. */
  largestSize: number;
  /** The same for one value, which in a list is one element. */
  largestValueSize: number;
  /** Whether it is a whole number that can be negative in some message. */
  isSigned: boolean;
  /** The sibling that has this number's name, and the one that has this name's number. */
  namePath?: string;
  numberPath?: string;
  /** Every number that has a name, with that name. */
  readonly names: [number, string][];
  /** Every value, for a text field that has only a few. */
  readonly choices: Set<string>;
}

/** What `protocol` can be in a packet's record. The first that the packet has is taken. */
export const PACKET_PROTOCOLS = ['icmp', 'icmpv6', 'tcp', 'udp', 'ip', 'ipv6', 'arp', 'ipx', 'frame'];

const ENVELOPE: readonly (readonly [string, Kind, string])[] = [
  ['frame.number', 'integer', "Wireshark's number for the packet that completed the message"],
  ['frame.time_epoch', 'float', 'seconds since 1970, with nine decimals'],
  ['frame.time_relative', 'float', "seconds since the capture's first packet"],
  ['ip.src', 'ip', 'source address, IPv4 or IPv6'],
  ['ip.dst', 'ip', 'destination address, IPv4 or IPv6'],
  ['ip.addr', 'ip', 'either address'],
  ...['tcp', 'udp'].flatMap((transport) => [
    [`${transport}.srcport`, 'integer', 'source port'] as const,
    [`${transport}.dstport`, 'integer', 'destination port'] as const,
    [`${transport}.port`, 'integer', 'either port'] as const,
    [`${transport}.stream`, 'integer', 'the conversation, counted from 0'] as const,
  ]),
  ...[...PACKET_FIELDS].map(([path, { kind, meaning }]) => [path, kind, meaning] as const),
  ['protocol', 'text', 'the key of the innermost layer'],
  ['info', 'text', 'the one-line description'],
  ['expert.severity', 'text', 'note, warning or error'],
  ['expert.id', 'text', 'names the kind of remark'],
  ['expert.message', 'text', 'the remark'],
];

/** Every field that a record can have, known before any packet is read. */
export class Registry {
  private readonly protocols: ReadonlyMap<string, Protocol>;
  /** The id of every expert note that a message can have. */
  readonly expertIds: readonly string[];
  /** Walked on first use, since some layouts load a library. */
  private readonly walked = new Map<string, Map<string, RegisteredField>>();

  constructor(protocols: readonly Protocol[]) {
    this.protocols = new Map(protocols.filter((each) => each.meanings).map((each) => [each.key, each]));
    const experts = [...protocols.flatMap((each) => Object.values(each.experts ?? {})), ...ENGINE_EXPERTS];
    this.expertIds = [...new Set(experts.map(({ id }) => id))];
    const choicesByPath: Record<string, readonly string[]> = {
      protocol: [...new Set([...this.protocolKeys, ...PACKET_PROTOCOLS])],
      'expert.severity': ['note', 'warning', 'error'],
      'expert.id': this.expertIds,
    };
    for (const [path, kind, meaning] of ENVELOPE) {
      const key = path.split('.')[0] as string;
      const fields = this.walked.get(key) ?? new Map();
      this.walked.set(key, fields);
      register(
        fields,
        path,
        { kind, choices: choicesByPath[path], size: path.endsWith('port') ? 2 : undefined },
        meaning,
      );
    }
  }

  /** The keys of the protocols that make records. */
  get protocolKeys(): string[] {
    return [...this.protocols.keys()];
  }

  /** Every first part of a field name. */
  get keys(): string[] {
    return [...new Set([...ENVELOPE.map(([path]) => path.split('.')[0] as string), ...this.protocols.keys()])];
  }

  protocol(key: string): Protocol | undefined {
    return this.protocols.get(key);
  }

  fieldsOf(key: string): ReadonlyMap<string, RegisteredField> {
    let fields = this.walked.get(key);
    if (!fields) {
      fields = new Map();
      const protocol = this.protocols.get(key);
      if (!protocol) return fields;
      this.walked.set(key, fields);
      for (const layout of protocol.layouts()) walk(fields, protocol, layout, key, undefined);
      for (const { path, namePath = '' } of fields.values())
        Object.assign(fields.get(namePath) ?? {}, { numberPath: path });
    }
    return fields;
  }

  field(path: string): RegisteredField | undefined {
    return this.fieldsOf(path.includes('.') ? path.slice(0, path.indexOf('.')) : path).get(path);
  }
}

function walk(
  fields: Map<string, RegisteredField>,
  protocol: Protocol,
  layout: Layout<unknown>,
  prefix: string,
  outerType: string | undefined,
): void {
  forEachField(layout.root, (name, traits, messageType = outerType) => {
    const path = `${prefix}.${name}`;
    const meanings = protocol.meanings ?? {};
    const meaning = [path.slice(protocol.key.length + 1), name].find((key) => Object.hasOwn(meanings, key));
    const field = register(fields, path, traits, meaning ? (meanings[meaning] ?? '') : implied(name, traits));
    if (messageType) field.messageTypes.add(messageType);
    if (traits.kind === 'integer' && (traits.names || traits.nameKey))
      field.namePath = `${prefix}.${traits.nameKey ?? `${name}_name`}`;
    if (traits.members) walk(fields, protocol, traits.members, path, messageType);
  });
}

function implied(name: string, traits: Traits): string {
  if (name === 'type') return 'the kind of message';
  return traits.choices && name.endsWith('_name') ? `the name of ${name.replace(/_name$/, '')}` : '';
}

function register(
  fields: Map<string, RegisteredField>,
  path: string,
  traits: Traits,
  meaning: string,
): RegisteredField {
  const field: RegisteredField = fields.get(path) ?? {
    path,
    traits,
    meaning,
    kinds: new Set(),
    messageTypes: new Set(),
    isList: false,
    isSecret: true,
    isUndeclared: false,
    largestSize: 0,
    largestValueSize: 0,
    isSigned: false,
    names: [],
    choices: new Set(),
  };
  fields.set(path, field);
  field.kinds.add(traits.kind);
  field.isList ||= traits.isList === true;
  field.isSecret &&= traits.privacy === 'secret' || traits.privacy === 'unknown';
  field.isUndeclared ||= isUndeclared(traits.elements ?? traits);
  field.largestSize = Math.max(field.largestSize, traits.size || Number.POSITIVE_INFINITY);
  field.largestValueSize = Math.max(
    field.largestValueSize,
    (traits.elements ?? traits).size || Number.POSITIVE_INFINITY,
  );
  field.isSigned ||= traits.isSigned === true;
  for (const choice of traits.choices ?? []) field.choices.add(choice);
  addNames(field, traits.names ?? traits.flags ?? {});
  return field;
}

function addNames(field: RegisteredField, names: Names): void {
  const added = Object.entries(names);
  if (added.length === 0) return;
  const known = new Set(field.names.map(String));
  for (const [number, name] of added) if (!known.has(`${number},${name}`)) field.names.push([Number(number), name]);
}
