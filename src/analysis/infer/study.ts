import { BoundedMap } from '../../core/bounded-map.js';
import { destinationOf, sourceOf } from '../../core/flow.js';
import type { Message } from '../../core/message.js';
import type { Protocol } from '../../core/protocol.js';
import { partOf } from '../layers.js';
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

/** For each protocol, the field that tells its kinds of payload apart. */
const SERIES_FIELDS: Readonly<Record<string, readonly string[]>> = {
  lotr2: ['opcode'],
  shadp2p: ['dst_vport'],
  pdp: ['dst_port'],
  relay: ['dst_port', 'src_port'],
  matching: ['type'],
  shadnet: ['type'],
  dplay: ['type'],
};

function seriesOf({ builtIn }: Message): { label: string; filter: string } {
  const { key = '', fields = {} } = builtIn ?? {};
  const name =
    key === 'relay' && fields.type !== 'PDP_DATA'
      ? 'type'
      : SERIES_FIELDS[key]?.find((each) => fields[each] !== undefined);
  if (!name) return { label: key, filter: key };
  const others = key === 'relay' && name === 'src_port' ? ' && !relay.dst_port' : '';
  return {
    label: `${key} ${name.replace(/^(dst|src)_/, '')} ${fields[name]}`,
    filter: `${key}.${name} == ${JSON.stringify(fields[name])}${others}`,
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
  private readonly sentToRelay = new BoundedMap<string, true>();

  constructor(readonly protocols: readonly Protocol[] = []) {}

  /** Every message may tell a player's id. */
  learn(message: Message): void {
    const signal = partOf(message, 'shadsig');
    if (signal && 'from_member_id' in signal && 'to_member_id' in signal) {
      this.note(sourceOf(message.direction), signal.from_member_id, 'member id');
      this.note(destinationOf(message.direction), signal.to_member_id, 'member id');
    }
  }

  add(message: Message): void {
    const { payload, frame } = message;
    if (!payload || payload.end > payload.source.bytes.length || payload.end === payload.start) return;
    const bytes = payload.source.bytes.subarray(payload.start, payload.end);
    const [sender, receiver] = this.endsOf(message);
    const { label, filter } = seriesOf(message);
    this.payloads++;
    if (this.isCopy(message, bytes, `${label} ${sender} ${receiver}`)) this.copies++;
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

  private endsOf(message: Message): [string, string] {
    const [source, destination] = [sourceOf(message.direction), destinationOf(message.direction)];
    const route = partOf(message, 'relay') ?? partOf(message, 'pdp') ?? partOf(message, 'ptp');
    for (const mac of [route?.src_mac, route?.dst_mac]) if (mac) this.player(mac).mac = mac;
    const dplay = message.layer('dplay')?.fields;
    if (dplay) this.note(source, dplay.from_player, 'DirectPlay id');
    return [route?.src_mac ?? source, route?.dst_mac ?? destination];
  }

  private isCopy(message: Message, bytes: Buffer, stream: string): boolean {
    const lotr2 = partOf(message, 'lotr2');
    if (lotr2) return lotr2.first_copy_frame !== undefined;
    // A capture at the relay has each datagram on its way in and on its way out.
    const direction = partOf(message, 'relay')?.direction;
    if (direction === 'c2s') this.sentToRelay.set(stream, true);
    else if (direction === 's2c' && this.sentToRelay.get(stream)) return true;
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
