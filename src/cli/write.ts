import { PcapngWriter } from '../capture/pcapng-writer.js';
import { readPackets } from '../capture/read.js';
import { CaptureError } from '../core/errors.js';
import type { Message } from '../core/message.js';
import type { Packet } from '../core/packet.js';
import { counted, printable } from '../core/text.js';
import { FrameStore } from './frame-store.js';
import type { Input } from './input.js';
import { OutputFile } from './output-file.js';
import { say } from './terminal.js';

const [COMPLETES, CARRIES, EXPLAINS, HOLDS_SECRET] = ['c', 'p', 'e', 's'];
const MOST_COMMENTS = 64;

/** `-w`: notes which packets the chosen messages need, then copies them in a second pass. */
export class Selection {
  private readonly store = new FrameStore();
  private readonly file: OutputFile;
  private readonly markedNeeds = new WeakSet<readonly number[]>();
  private messages = 0;

  constructor(path: string, input: string) {
    this.file = new OutputFile(path, [input]);
  }

  /** Every message is passed, since one that was not chosen may share a packet with one that was. */
  note(message: Message, isChosen: boolean): void {
    const own = new Set(message.ownPackets);
    if (message.holdsSecrets) for (const packet of own) this.mark(packet, HOLDS_SECRET);
    if (!isChosen) return;
    this.messages++;
    // No `info` ever holds a secret.
    for (const packet of own)
      this.mark(packet, (packet === message.frame.number ? COMPLETES : CARRIES) + printable(message.info));
    for (const packet of message.needs) if (!own.has(packet)) this.mark(packet, EXPLAINS);
    const { flow } = message.direction;
    if (this.markedNeeds.has(flow.needs)) return;
    this.markedNeeds.add(flow.needs);
    for (const packet of flow.needs) this.mark(packet, EXPLAINS);
  }

  async write(input: Input): Promise<void> {
    const writer = new PcapngWriter(this.file.write);
    let [packets, hasSecrets] = [0, false];
    const copy = (packet: Packet): void => {
      const notes = this.store.get(packet.number).map(String);
      if (notes.every((note) => note === HOLDS_SECRET)) return;
      const comments = notes.flatMap((note) =>
        note[0] === COMPLETES ? note.slice(1) : note[0] === CARRIES ? `part of: ${note.slice(1)}` : [],
      );
      writer.packet(
        packet,
        comments.length > 0 ? comments.slice(0, MOST_COMMENTS) : ['needed to decode a later message'],
      );
      packets++;
      hasSecrets ||= notes.includes(HOLDS_SECRET);
    };
    try {
      for await (const _ of readPackets(input.chunks(), copy));
    } catch (error) {
      // The first pass met the same damage, and reports it.
      if (!(error instanceof CaptureError)) throw error;
    }
    writer.end();
    await this.file.commit();
    say(
      `wrote ${counted(packets, 'packet')} for ${counted(this.messages, 'message')} to ${this.file.path === '-' ? 'standard output' : this.file.path}`,
    );
    if (hasSecrets)
      say(
        `those packets hold passwords or tokens in clear; before sharing them, run: playshark scrub ${this.file.path} -w safe.pcapng`,
        'warning',
      );
  }

  private mark(packet: number, note: string): void {
    this.store.add(packet, Buffer.from(note));
  }
}
