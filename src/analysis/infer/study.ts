import { BoundedMap } from '../../core/bounded-map.js';
import { destinationOf, sourceOf } from '../../core/flow.js';
import type { Message } from '../../core/message.js';
import type { PayloadFacts } from '../../core/payload-facts.js';
import type { Protocol } from '../../core/protocol.js';
import { type Group, inferStructure } from './infer.js';
import { Sampler } from './samples.js';

/** Payloads that the carrier's own header sets apart: one opcode, or one port. */
export interface Series {
  readonly label: string;
  /** The display filter that picks them. */
  readonly filter: string;
  readonly groups: readonly Group[];
}

const MOST_SERIES = 128;
const BLOCK_SIZE = 96;
/** Samples are at most this large in all, whatever their number. */
const MOST_BYTES_SAMPLED = 16 * 1024 * 1024;
const MOST_IDS = 64;
/** The same bytes again this soon are a resend. */
const REPEATS = { within: 4, seconds: 0.25 };

function seriesOf({ builtIn }: Message, seriesFields: readonly string[] = []): { label: string; filter: string } {
  const { key = '', fields = {} } = builtIn ?? {};
  const index = seriesFields.findIndex((each) => fields[each] !== undefined);
  const name = seriesFields[index];
  if (!name) return { label: key, filter: key };
  const absent = seriesFields.slice(0, index).map((each) => ` && !${key}.${each}`);
  return {
    label: `${key} ${name.replace(/^(dst|src)_/, '')} ${fields[name]}`,
    filter: `${key}.${name} == ${JSON.stringify(fields[name])}${absent.join('')}`,
  };
}

interface Player {
  readonly numbers: Map<number, string>;
  mac?: string;
}

/** Collects the payloads that `infer` studies, and what the rest of the capture says of their senders. */
export class Study {
  payloads = 0;
  copies = 0;
  /** Payloads of series past the limit. */
  omitted = 0;
  private readonly series = new Map<string, { filter: string; sampler: Sampler }>();
  private readonly players = new BoundedMap<string, Player>();
  private readonly lastSent = new BoundedMap<string, { hash: number; time: number }[]>();
  private readonly sentToServer = new BoundedMap<string, true>();

  private readonly protocols: ReadonlyMap<string, Protocol>;

  constructor(protocols: readonly Protocol[]) {
    this.protocols = new Map(protocols.map((protocol) => [protocol.key, protocol]));
  }

  /** Every message may tell a player's id. */
  learn(message: Message): void {
    const byLayer = this.factsOf(message);
    for (const { of, id, meaning } of byLayer.flatMap(({ ids = [] }) => ids)) {
      const end = byLayer.find((facts) => facts[of])?.[of];
      this.note(end ?? (of === 'sender' ? sourceOf : destinationOf)(message.ends), id, meaning);
    }
  }

  add(message: Message): void {
    const { payload, frame } = message;
    if (!payload || payload.end > payload.source.bytes.length || payload.end === payload.start) return;
    const bytes = payload.source.bytes.subarray(payload.start, payload.end);
    const byLayer = this.factsOf(message);
    const facts: PayloadFacts = Object.assign({}, ...byLayer);
    const [sender, receiver] = this.endsOf(message, facts);
    const { label, filter } = seriesOf(message, byLayer.at(-1)?.seriesFields);
    this.payloads++;
    if (this.isCopy(message, facts, bytes, `${label} ${sender} ${receiver}`)) this.copies++;
    else if (!this.series.has(label) && this.series.size === MOST_SERIES) this.omitted++;
    else {
      if (!this.series.has(label)) this.series.set(label, { filter, sampler: new Sampler(BLOCK_SIZE) });
      this.series.get(label)?.sampler.add(bytes, frame.time, sender, receiver, MOST_BYTES_SAMPLED / this.series.size);
    }
  }

  conclude(): Series[] {
    return [...this.series]
      .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
      .map(([label, { filter, sampler }]) => ({
        label,
        filter,
        groups: inferStructure(label, sampler, (player) => this.players.get(player)),
      }));
  }

  /** One entry for each built-in layer, the innermost last. */
  private factsOf(message: Message): PayloadFacts[] {
    return message.layers
      .filter(({ isFromLayoutFile }) => !isFromLayoutFile)
      .map(({ key }) => this.protocols.get(key)?.payloadFacts?.(message) ?? {});
  }

  private endsOf({ ends }: Message, { sender, receiver, senderMac, receiverMac }: PayloadFacts): [string, string] {
    for (const mac of [senderMac, receiverMac]) if (mac) this.player(mac).mac = mac;
    return [senderMac ?? sender ?? sourceOf(ends), receiverMac ?? receiver ?? destinationOf(ends)];
  }

  private isCopy(message: Message, { isCopy, hop }: PayloadFacts, bytes: Buffer, stream: string): boolean {
    if (message.isCopy) return true;
    if (isCopy !== undefined) return isCopy;
    if (hop === 'to server') this.sentToServer.set(stream, true);
    else if (hop === 'from server' && this.sentToServer.get(stream)) return true;
    const sent = {
      hash: bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), bytes.length),
      time: message.frame.time,
    };
    const recent = this.lastSent.get(stream) ?? [];
    if (recent.some(({ hash, time }) => hash === sent.hash && sent.time - time < REPEATS.seconds)) return true;
    this.lastSent.set(stream, [...recent.slice(1 - REPEATS.within), sent]);
    return false;
  }

  private player(key: string): Player {
    return this.players.obtain(key, () => ({ numbers: new Map() }));
  }

  private note(key: string, id: unknown, meaning: string): void {
    const { numbers } = this.player(key);
    if (typeof id === 'number' && id !== 0 && numbers.size < MOST_IDS) numbers.set(id, meaning);
  }
}
