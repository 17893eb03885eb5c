import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Cursor } from '../../../core/cursor.js';
import type { Flow } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { DissectionContext, Protocol } from '../../../core/protocol.js';
import type { Passenger } from '../../common/ipx/packet.js';
import { Decoders } from './decoder.js';
import { holdsSystemMessage, startsWithPlay, wholeEnvelopeSize } from './envelope.js';
import type { GameCatalog } from './games.js';
import { ENVELOPE_SIZE } from './structures.js';

/** The signature, the command and the version. A game of another kind may well start a packet with "play". */
const SYSTEM_HEADER = 8;
/** Microsoft's provider reserves this much for a header, which nobody has seen. */
const PROVIDER_HEADER = ENVELOPE_SIZE;

const isSystemMessage = (bytes: Buffer, at: number): boolean =>
  startsWithPlay(bytes, at, bytes.length) && holdsSystemMessage(bytes.subarray(at, at + SYSTEM_HEADER));

/** The size of the provider's header, if a system message shows it. */
const headerSizeAt = (bytes: Buffer, at: number): number | undefined =>
  isSystemMessage(bytes, at) ? 0 : isSystemMessage(bytes, at + PROVIDER_HEADER) ? PROVIDER_HEADER : undefined;

/** What is known of DirectPlay between IPX addresses, whichever carriers and legs its packets take. */
class OverIpx {
  private readonly byFlow = new WeakMap<Flow, Decoders>();
  /** For each machine that has sent a provider's header, the packets that show it. */
  private readonly sendsHeader: BoundedMap<string, readonly number[]>;

  constructor(private readonly context: DissectionContext) {
    this.sendsHeader = context.table();
  }

  decode(games: GameCatalog, message: Message, cursor: Cursor): boolean {
    const { ends } = message;
    const { bytes, source, at, end } = cursor;
    const decoders = this.byFlow.get(ends.flow) ?? new Decoders(this.context, games, ends.flow);
    this.byFlow.set(ends.flow, decoders);
    const decoder = decoders.of(ends);
    const shown = headerSizeAt(bytes, at);
    if (shown) this.sendsHeader.obtain(ends.src, () => message.ownPackets);
    const proof = shown === undefined ? this.sendsHeader.get(ends.src) : undefined;
    const start = at + (shown ?? (proof ? PROVIDER_HEADER : 0));
    if (shown === undefined) {
      const isCut = bytes.length < Math.min(end, start + SYSTEM_HEADER);
      const isOtherPlay = !isCut && startsWithPlay(bytes, start, bytes.length);
      if (start > bytes.length || isOtherPlay || !decoder.recognises(message.cursorOver(source, start, end)))
        return false;
      message.dependOn(proof);
    }
    if (start > at && wholeEnvelopeSize(bytes, at) === undefined) {
      message.mask('_provider_header', source, at, start);
      cursor.take(PROVIDER_HEADER);
    }
    message.remark("DirectPlay in IPX is read as IPXWrapper's source has it; it has not been seen on the wire");
    decoder.datagram(message, cursor);
    return true;
  }
}

export const directPlayInIpx = (games: GameCatalog, dplay: Protocol): Passenger => ({
  protocol: dplay,
  isEvident: (bytes, at) => headerSizeAt(bytes, at) !== undefined,
  resembles: holdsSystemMessage,
  createDecoder: (context) => (message, cursor) => context.shared(OverIpx).decode(games, message, cursor),
});
