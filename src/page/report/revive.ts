// Makes of what a report embeds the registry and the messages that the command's filter compiler expects.
import type { Fields } from '../../core/field.js';
import type { Direction } from '../../core/flow.js';
import type { LayerKind } from '../../core/layer-kind.js';
import { Message, type Span } from '../../core/message.js';
import type { Embedded, EmbeddedField, EmbeddedMessage } from '../../output/view/embedded.js';
import { type RegisteredField, Registry } from '../../schema/registry.js';

/** What is embedded is masked already. */
const AS_EMBEDDED = { showSecrets: true, trace: false, provenance: false, secretFree: new Set<string>() };
const MASK_BYTE = '2a';

const reviveField = ({ kinds, choices, ...rest }: EmbeddedField): RegisteredField =>
  ({
    largestSize: Number.POSITIVE_INFINITY,
    names: [],
    ...rest,
    kinds: new Set(kinds),
    choices: new Set(choices),
  }) as RegisteredField;

export class EmbeddedRegistry extends Registry {
  private readonly byKey: ReadonlyMap<string, ReadonlyMap<string, RegisteredField>>;

  constructor(fields: Embedded['fields']) {
    super([]);
    this.byKey = new Map(
      Object.entries(fields).map(([key, own]) => [key, new Map(own.map((each) => [each.path, reviveField(each)]))]),
    );
  }

  override get keys(): string[] {
    return [...this.byKey.keys()];
  }

  override fieldsOf(key: string): ReadonlyMap<string, RegisteredField> {
    return this.byKey.get(key) ?? new Map();
  }
}

/** Undefined for a connection event, which has no fields. */
export function reviveMessage({ filterable, dumps }: EmbeddedMessage): Message | undefined {
  if (!filterable) return undefined;
  const { record, layers, payload } = filterable;
  const { frame, ip, tcp, udp, info, expert } = record;
  const [seconds = 0, nanoseconds = 0] = frame.time_epoch.split('.').map(Number);
  const flow = { transport: tcp ? 'tcp' : udp ? 'udp' : 'ipx', stream: (tcp ?? udp)?.stream };
  const sources = dumps.map(({ hex }) => ({ bytes: Buffer.from(hex.replaceAll('**', MASK_BYTE), 'hex') }));
  const sourceAt = (index: number): Message['source'] => sources[index] as Message['source'];
  const message = new Message(
    { number: frame.number, seconds, nanoseconds, time: frame.time_relative },
    { ...ip, ...(tcp ?? udp), flow } as unknown as Direction,
    sourceAt(0),
    0,
    AS_EMBEDDED,
  );
  message.layers = layers.map(([key, start]) => ({
    kind: { key } as LayerKind,
    key,
    fields: record[key] as Fields,
    isComplete: true,
    spans: [{ source: message.source, start, end: start } as Span],
    notes: undefined,
  }));
  if (payload) message.markPayload(sourceAt(payload[0]), payload[1], payload[2]);
  return Object.assign(message, { info, expert });
}
