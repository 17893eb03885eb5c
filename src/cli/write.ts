import { servicePortsOf } from '../analysis/connections.js';
import { PcapngWriter } from '../capture/pcapng-writer.js';
import { readPackets } from '../capture/read.js';
import { CaptureError } from '../core/errors.js';
import { flowKey } from '../core/flow.js';
import type { Message } from '../core/message.js';
import type { Notice } from '../core/notice.js';
import type { Packet } from '../core/packet.js';
import { counted, printable } from '../core/text.js';
import { FAMILIES, PROTOCOLS } from '../dissectors/index.js';
import { ETHERTYPE } from '../net/link.js';
import { FlowMarks, GameFlows, type Part, type Role } from '../tasks/scrub/game-flows.js';
import { stubOf } from '../tasks/scrub/stubs.js';
import { ControlPackets } from './control-packets.js';
import { FrameStore } from './frame-store.js';
import type { Input } from './input.js';
import { OutputFile } from './output-file.js';
import { heedSignalsNowAndThen } from './signals.js';
import { say } from './terminal.js';

const [COMPLETES, CARRIES, EXPLAINS, HOLDS_SECRET] = ['c', 'p', 'e', 's'];
const [CHOSEN_FLOW, SECRET_FLOW] = [1, 2];
const MOST_COMMENTS = 64;
const WHY_KEPT: Partial<Record<Role, string>> = {
  'name lookup': 'a look-up that failed, perhaps of the server',
  'address lookup': 'an address that never answered, perhaps the server',
};

/** `-w`: learns which packets tell the story of the chosen messages, then copies them in a second pass. */
export class Selection {
  private readonly flows = new GameFlows(PROTOCOLS, servicePortsOf(FAMILIES), new FrameStore());
  readonly sighted = this.flows.sighted;
  private readonly store = new FrameStore();
  private readonly marks = new FlowMarks();
  private readonly control = new ControlPackets();
  private readonly file: OutputFile;
  private readonly markedNeeds = new WeakSet<readonly number[]>();
  private readonly counts = { messages: 0, packets: 0, lookups: 0, withheld: 0 };
  private hasSecrets = false;

  constructor(
    path: string,
    input: string,
    private readonly isFiltered: boolean,
  ) {
    this.file = new OutputFile(path, [input]);
  }

  /** Every message is passed, since one that was not chosen may share a packet with one that was. */
  note(message: Message, isChosen: boolean): void {
    const { flow } = message.direction;
    const own = new Set(message.ownPackets);
    this.flows.message(message);
    if (message.holdsSecrets) {
      this.marks.add(flowKey(flow), SECRET_FLOW);
      for (const packet of own) this.mark(packet, HOLDS_SECRET);
    }
    if (!isChosen) return;
    this.counts.messages++;
    this.marks.add(flowKey(flow), CHOSEN_FLOW);
    // No `info` ever holds a secret.
    for (const packet of own)
      this.mark(packet, (packet === message.frame.number ? COMPLETES : CARRIES) + printable(message.info));
    for (const packet of message.dependencies) if (!own.has(packet)) this.mark(packet, EXPLAINS);
    if (this.markedNeeds.has(flow.dependencies)) return;
    this.markedNeeds.add(flow.dependencies);
    for (const packet of flow.dependencies) this.mark(packet, EXPLAINS);
  }

  async write(input: Input, notices: readonly Notice[]): Promise<void> {
    this.flows.finish(notices);
    const writer = new PcapngWriter(this.file.write);
    try {
      for await (const _ of readPackets(input.chunks(), (packet) => this.copy(packet, writer)))
        await heedSignalsNowAndThen();
    } catch (error) {
      // The first pass met the same damage, and reports it.
      if (!(error instanceof CaptureError)) throw error;
    }
    writer.end();
    await this.file.commit();
    const { packets, messages, lookups, withheld } = this.counts;
    const { path, isStandardOutput } = this.file;
    say(
      `wrote ${counted(packets, 'packet')} for ${counted(messages, 'message')} to ${isStandardOutput ? 'standard output' : path}`,
    );
    if (withheld > 0)
      say(
        `left out ${counted(withheld, 'packet')} of other connections that may hold secrets, so the copy may need -d to decode`,
        'note',
      );
    const advice = `before sharing them, run: playshark scrub ${path} -w safe.pcapng`;
    if (this.hasSecrets) say(`those packets may hold passwords or tokens in clear; ${advice}`, 'warning');
    if (lookups > 0)
      say(
        `${counted(lookups, 'packet')} of failed look-ups, among those, may be another program's; ${advice}`,
        'warning',
      );
  }

  private copy(packet: Packet, writer: PcapngWriter): void {
    const notes = this.store.get(packet.number).map(String);
    const isChosen = notes.some((note) => note !== HOLDS_SECRET);
    const part = this.flows.partOf(packet);
    // Another connection's password is too high a price for showing whose server this is.
    const isOthersSecret =
      this.isFiltered && notes.includes(HOLDS_SECRET) && !this.marks.has(part?.trace.flow, CHOSEN_FLOW);
    if (isOthersSecret && isChosen) this.counts.withheld++;
    if (isOthersSecret || !this.keeps(part, isChosen)) {
      const stub = this.isFiltered ? undefined : this.flows.landmarks.stubOf(packet);
      if (stub) this.put(writer, stub, ['in place of other traffic, to show what the capture could see']);
      return;
    }
    const { link } = this.flows;
    const comments = notes.flatMap((note) =>
      note[0] === COMPLETES ? note.slice(1) : note[0] === CARRIES ? `part of: ${note.slice(1)}` : [],
    );
    const lookup = part && WHY_KEPT[part.role];
    if (lookup) this.counts.lookups += comments.push(lookup);
    if (isChosen && comments.length === 0 && this.isFiltered) comments.push('needed to decode a later message');
    // Only games still use IPX and the PSP's radio. What else cannot be read may be anything, such as keystrokes on USB.
    const isUnknown = part?.role === 'unreadable' && link.type !== ETHERTYPE.ipx && link.type !== ETHERTYPE.pspRadio;
    this.put(writer, isUnknown ? stubOf(packet, link.type) : packet, comments.slice(0, MOST_COMMENTS));
    const quotesSecrets = part?.role === 'error' && this.marks.has(part.trace.flow, SECRET_FLOW);
    this.hasSecrets ||= quotesSecrets || notes.includes(HOLDS_SECRET);
  }

  private keeps(part: Part | undefined, isChosen: boolean): boolean {
    if (!part || !this.isFiltered) return isChosen || part !== undefined;
    return this.marks.has(part.trace.flow, CHOSEN_FLOW) ? this.control.keeps(this.flows.ip, part, isChosen) : isChosen;
  }

  private put(writer: PcapngWriter, packet: Packet, comments: readonly string[]): void {
    writer.packet(packet, comments);
    this.counts.packets++;
  }

  private mark(packet: number, note: string): void {
    this.store.add(packet, Buffer.from(note));
  }
}
