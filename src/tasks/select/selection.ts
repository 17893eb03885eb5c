import { PcapngWriter } from '../../capture/pcapng-writer.js';
import { flowKey } from '../../core/flow.js';
import type { Message } from '../../core/message.js';
import type { Packet } from '../../core/packet.js';
import { printable } from '../../core/text.js';
import { ENCRYPTED_WIFI, UNSUPPORTED_LINK } from '../../net/link.js';
import { FlowFlags } from '../game-packets/flow-flags.js';
import { FrameStore } from '../game-packets/frame-store.js';
import { type GamePacket, GamePackets, type Role } from '../game-packets/game-packets.js';
import { placeholderOf } from '../game-packets/placeholders.js';
import type { ByteSink } from '../io.js';
import type { Job, Outcome, Reading, ReadingPlan } from '../reading.js';
import { ControlPackets } from './control-packets.js';

/** What was written. */
export interface SelectionReport {
  readonly messages: number;
  readonly packets: number;
  /** Among those, the packets of failed DNS and ARP look-ups, which may be another program's. */
  readonly lookupPackets: number;
  /** Packets that decoding needs, left out because they may hold another connection's secrets. */
  readonly withheldPackets: number;
  /** Whether the copy may hold passwords or tokens in clear. */
  readonly mayHoldSecrets: boolean;
}

/** What a packet is to a message. The first two marks are followed by its `info`. */
const [COMPLETES, CARRIES, IS_NEEDED, HOLDS_SECRET] = [0, 1, 2, 3];
const [CHOSEN_FLOW, SECRET_FLOW] = [1, 2];
const MOST_COMMENTS = 64;
const GRE_HEADER = 4;
const LOOKUP_COMMENTS: Partial<Record<Role, string>> = {
  'name lookup': 'a look-up that failed, perhaps of the server',
  'address lookup': 'an address that never answered, perhaps the server',
};

/** `-w`: learns in one pass which packets tell the story of the chosen messages, and copies them in a second. */
export class Selection {
  /** For the first pass, whose listener must also call `addMessage` and `addPacket`. */
  readonly plan: ReadingPlan = { provenance: true, isRereadable: true };
  readonly addPacket: GamePackets['addPacket'];
  private readonly game: GamePackets;
  private readonly marks: FrameStore;
  private readonly flags = new FlowFlags();
  private readonly control = new ControlPackets();
  private readonly markedDependencies = new WeakSet<readonly number[]>();
  private readonly report = { messages: 0, packets: 0, lookupPackets: 0, withheldPackets: 0, mayHoldSecrets: false };

  /** `isFiltered`: whether any message may go unchosen. */
  constructor(
    private readonly job: Job,
    private readonly isFiltered: boolean,
  ) {
    this.game = new GamePackets(job.scratch());
    this.marks = new FrameStore(job.scratch());
    this.addPacket = this.game.addPacket;
  }

  /** Takes every message, since one that was not chosen may share a packet with one that was. */
  addMessage(message: Message, isChosen: boolean): void {
    if (message.isPacket) {
      if (isChosen && this.isFiltered) this.choosePacket(message);
      return;
    }
    const { flow } = message.direction;
    const own = new Set(message.ownPackets);
    this.game.addMessage(message);
    if (message.holdsSecrets) {
      this.flags.add(flowKey(flow), SECRET_FLOW);
      for (const frame of own) this.mark(frame, HOLDS_SECRET);
    }
    if (!isChosen) return;
    this.report.messages++;
    this.flags.add(flowKey(flow), CHOSEN_FLOW);
    // No `info` ever holds a secret.
    for (const frame of own)
      this.mark(frame, frame === message.frame.number ? COMPLETES : CARRIES, printable(message.info));
    for (const frame of message.dependencies) if (!own.has(frame)) this.mark(frame, IS_NEEDED);
    if (this.markedDependencies.has(flow.dependencies)) return;
    this.markedDependencies.add(flow.dependencies);
    for (const frame of flow.dependencies) this.mark(frame, IS_NEEDED);
  }

  /** The second pass. Undefined if there is no capture, or if the job was aborted: discard what the sink has then. */
  async write(first: Reading, outcome: Outcome, sink: ByteSink): Promise<SelectionReport | undefined> {
    if (!hasResult(this.job, outcome)) return undefined;
    this.game.finish(outcome.totals);
    const writer = new PcapngWriter((bytes) => sink.write(bytes));
    const onPacket = (packet: Packet): void => this.copy(packet, writer);
    await first.again({ onPacket, skipsDecoding: true, keepPace: () => sink.drain?.() }, { message() {} }).read();
    if (this.job.signal?.aborted) return undefined;
    writer.end();
    await sink.drain?.();
    return this.report;
  }

  private choosePacket({ frame, info, holdsSecrets }: Message): void {
    this.mark(frame.number, COMPLETES, printable(info));
    this.report.mayHoldSecrets ||= holdsSecrets;
  }

  private copy(packet: Packet, writer: PcapngWriter): void {
    const { game, report, isFiltered } = this;
    const comments: string[] = [];
    let [isChosen, holdsSecret] = [false, false];
    for (const { bytes, start, end } of this.marks.get(packet.number)) {
      const mark = bytes[start];
      if (mark === HOLDS_SECRET) holdsSecret = true;
      else isChosen = true;
      if (mark === COMPLETES || mark === CARRIES)
        comments.push((mark === CARRIES ? 'part of: ' : '') + bytes.toString('utf8', start + 1, end));
    }
    const found = game.classify(packet);
    const flow = found?.indexed.flow;
    // Another connection's password is too high a price for showing whose server this is.
    const isOthersSecret = isFiltered && holdsSecret && !this.flags.has(flow, CHOSEN_FLOW);
    if (isOthersSecret && isChosen) report.withheldPackets++;
    if (isOthersSecret || !this.keeps(found, isChosen)) {
      const placeholder = isFiltered ? undefined : game.placeholders.for(packet);
      if (placeholder) this.put(writer, placeholder, ['in place of other traffic, to show what the capture could see']);
      return;
    }
    const lookup = found && LOOKUP_COMMENTS[found.role];
    if (lookup) {
      comments.push(lookup);
      report.lookupPackets++;
    }
    if (isChosen && comments.length === 0 && isFiltered) comments.push('needed to decode a later message');
    // Such a frame may be anything, even keystrokes on USB. The other unreadable types are used only by games.
    const { type } = game.link;
    const isAnything = found?.role === 'unreadable' && (type === UNSUPPORTED_LINK || type === ENCRYPTED_WIFI);
    // What follows GRE's header is the user's other traffic, in clear.
    const isCut = found?.role === 'tunnel' && flow === undefined;
    const copy = isCut ? { ...packet, bytes: packet.bytes.subarray(0, game.ip.start + GRE_HEADER) } : packet;
    this.put(writer, isAnything ? placeholderOf(packet, type) : copy, comments.slice(0, MOST_COMMENTS));
    report.mayHoldSecrets ||= holdsSecret || (found?.role === 'error' && this.flags.has(flow, SECRET_FLOW));
  }

  private keeps(found: GamePacket | undefined, isChosen: boolean): boolean {
    // Packets are copied as they are, so a payload that may be any program's must stay out.
    if (!found || found.role === 'unclaimed') return isChosen;
    if (!this.isFiltered) return true;
    const isChosenFlow = this.flags.has(found.indexed.flow, CHOSEN_FLOW);
    return isChosenFlow ? this.control.keeps(this.game.ip, found, isChosen) : isChosen;
  }

  private put(writer: PcapngWriter, packet: Packet, comments: readonly string[]): void {
    writer.packet(packet, comments);
    this.report.packets++;
  }

  private mark(frame: number, mark: number, info = ''): void {
    const { bytes, start } = this.marks.add(frame, 1 + Buffer.byteLength(info));
    bytes[start] = mark;
    bytes.write(info, start + 1);
  }
}

/** A live capture always ends with its user's interrupt, so that alone is no reason to give up. */
const hasResult = ({ signal }: Job, { wasRefused, wasInterrupted, totals }: Outcome): boolean =>
  !wasRefused && !signal?.aborted && (!wasInterrupted || totals.packets > 0);
