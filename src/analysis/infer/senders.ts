import { BoundedMap } from '../../core/bounded-map.js';
import { destinationOf, sourceOf } from '../../core/flow.js';
import type { Message } from '../../core/message.js';
import type { PayloadFacts } from '../../core/payload-facts.js';
import type { Protocol } from '../../core/protocol.js';
import type { KnownIds } from './ids.js';

const MOST_IDS = 64;
/** The same bytes again this soon are a resend. */
const REPEATS = { within: 4, seconds: 0.25 };

interface Player extends KnownIds {
  readonly numbers: Map<number, string>;
  mac?: string;
  /** The display filter for what they send, where their address is one that a filter can name. */
  filter?: string | undefined;
}

/** Who sent each payload, what the rest of the capture says of them, and which payloads only repeat another. */
export class Senders {
  readonly players = new BoundedMap<string, Player>();
  private readonly lastSent = new BoundedMap<string, { hash: number; time: number }[]>();
  private readonly sentToServer = new BoundedMap<string, true>();
  private readonly protocols: ReadonlyMap<string, Protocol>;

  /** `sessionOf` tells unrelated captures apart, since one address is another player in each. */
  constructor(
    protocols: readonly Protocol[],
    private readonly sessionOf?: (frame: number) => string | undefined,
  ) {
    this.protocols = new Map(protocols.map((protocol) => [protocol.key, protocol]));
  }

  learn(message: Message): void {
    const byLayer = this.byLayer(message);
    for (const { of, id, meaning } of byLayer.flatMap(({ ids = [] }) => ids)) {
      const end =
        byLayer.find((facts) => facts[of])?.[of] ?? (of === 'sender' ? sourceOf : destinationOf)(message.ends);
      const { numbers } = this.player(end + this.suffixOf(message));
      if (typeof id === 'number' && id !== 0 && numbers.size < MOST_IDS) numbers.set(id, meaning);
    }
  }

  factsOf(message: Message): PayloadFacts {
    const byLayer = this.byLayer(message);
    const { seriesFields, isStream } = byLayer.at(-1) ?? {};
    return Object.assign({}, ...byLayer, { seriesFields, isStream });
  }

  endsOf(message: Message, { sender, receiver, senderMac, receiverMac }: PayloadFacts): [string, string] {
    const { ends, direction, layers } = message;
    const suffix = this.suffixOf(message);
    for (const mac of [senderMac, receiverMac]) if (mac) this.player(mac + suffix).mac = mac;
    const from = (senderMac ?? sender ?? sourceOf(ends)) + suffix;
    const { transport } = direction.flow;
    const named = senderMac && layers.find(({ fields }) => fields.src_mac === senderMac);
    this.player(from).filter ??= named
      ? `${named.key}.src_mac == ${senderMac}`
      : ends === direction && transport !== 'ipx' && !sender
        ? `ip.src == ${direction.src} && ${transport}.srcport == ${direction.srcport}`
        : undefined;
    return [from, (receiverMac ?? receiver ?? destinationOf(ends)) + suffix];
  }

  isCopy(message: Message, { isCopy, hop, isStream }: PayloadFacts, bytes: Buffer, stream: string): boolean {
    if (message.isCopy) return true;
    if (isCopy !== undefined) return isCopy;
    if (hop === 'to server') this.sentToServer.set(stream, true);
    else if (hop === 'from server' && this.sentToServer.get(stream)) return true;
    // A stream repeats nothing, and would lose its place without these bytes.
    if (isStream) return false;
    const sent = {
      hash: bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), bytes.length),
      time: message.frame.time,
    };
    const recent = this.lastSent.get(stream) ?? [];
    if (recent.some(({ hash, time }) => hash === sent.hash && sent.time - time < REPEATS.seconds)) return true;
    this.lastSent.set(stream, [...recent.slice(1 - REPEATS.within), sent]);
    return false;
  }

  private suffixOf({ frame }: Message): string {
    return this.sessionOf ? ` in ${this.sessionOf(frame.number)}` : '';
  }

  /** One entry for each built-in layer, the innermost last. */
  private byLayer(message: Message): PayloadFacts[] {
    return message.layers
      .filter(({ isFromLayoutFile }) => !isFromLayoutFile)
      .map(({ key }) => this.protocols.get(key)?.payloadFacts?.(message) ?? {});
  }

  private player(key: string): Player {
    return this.players.obtain(key, () => ({ numbers: new Map() }));
  }
}
