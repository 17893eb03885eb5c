import { flowKey } from '../../core/flow.js';
import type { Message } from '../../core/message.js';
import { visibleBytes } from '../../core/visible-bytes.js';
import { FlowFlags } from '../game-packets/flow-flags.js';
import { FrameStore, flowOffsetSize, readFlowOffset, writeFlowOffset } from '../game-packets/frame-store.js';
import { GamePackets } from '../game-packets/game-packets.js';
import type { IndexedPacket } from '../game-packets/packet-index.js';
import type { Job } from '../reading.js';

/** An entry's first byte. A mask has a flow offset, and then a byte for each of the payload's from there. */
const [COMPLETES, MASK] = [0, 1];
const [DECODED, GUARDED] = [1, 2];
const [SHOWN, HIDDEN] = [1, 2];

/** What a packet cannot say by itself: whose it is, how many messages it completes, and which of its bytes may be shown. */
export class PacketSurvey {
  readonly game: GamePackets;
  private readonly entries: FrameStore;
  private readonly flags = new FlowFlags();
  /** A layout file can put a secret in any protocol, and one that is cut short is never read. */
  private readonly hasLayouts: boolean;

  /** `learnsMasks` needs a pass with spans and provenance. */
  constructor(
    job: Job,
    private readonly learnsMasks: boolean,
  ) {
    const { layout = [], layoutTexts = {} } = job.setup.options;
    this.game = new GamePackets(job.scratch());
    this.entries = new FrameStore(job.scratch());
    this.hasLayouts = layout.length + Object.keys(layoutTexts).length > 0;
  }

  readonly addMessage = (message: Message): void => {
    this.game.addMessage(message);
    const { bytes, start } = this.entries.add(message.frame.number, 1);
    bytes[start] = COMPLETES;
    if (this.learnsMasks) this.addMask(message);
  };

  messagesAt(frame: number): number {
    return this.entries.get(frame).filter(({ bytes, start }) => bytes[start] === COMPLETES).length;
  }

  /** 1 for each byte of a payload that must not be shown. Where secrets can be, only a message can clear a byte. */
  maskOf({ flow, flowOffset, decodedAt }: IndexedPacket, length: number): Uint8Array {
    const states = new Uint8Array(length);
    if (this.flags.has(flow, DECODED) && !this.flags.has(flow, GUARDED)) return states;
    for (const { bytes, start, end } of decodedAt === undefined ? [] : this.entries.get(decodedAt)) {
      const part = bytes[start] === MASK ? readFlowOffset(bytes, start + 1) : undefined;
      if (!part || part.space !== flowOffset?.space) continue;
      let to = part.offset - flowOffset.offset;
      for (let at = start + 1 + flowOffsetSize(part); at < end; at++, to++)
        states[to] = (states[to] ?? 0) | (bytes[at] ? HIDDEN : SHOWN);
    }
    return states.map((state) => Number(state !== SHOWN));
  }

  private addMask(message: Message): void {
    const masked = visibleBytes(message)[0]?.masked ?? new Uint8Array();
    // A tunnel for IPX carries any program's packets beside the game's.
    const isShared = message.ends.flow.transport === 'ipx';
    const isGuarded =
      this.hasLayouts || isShared || message.mayHoldSecrets || message.masksPayloads || masked.includes(1);
    const flow = flowKey(message.direction.flow);
    this.flags.add(flow, DECODED);
    if (isGuarded) this.flags.add(flow, GUARDED);
    let at = 0;
    for (const { packet, flowOffset, length } of message.packetParts ?? []) {
      const part = masked.subarray(at, at + length);
      const { bytes, start } = this.entries.add(packet.number, 1 + flowOffsetSize(flowOffset) + part.length);
      bytes[start] = MASK;
      bytes.set(part, writeFlowOffset(flowOffset, bytes, start + 1));
      at += length;
    }
  }
}
