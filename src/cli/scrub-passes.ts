import { Analysis } from '../analysis/analysis.js';
import { servicePortsOf } from '../analysis/connections.js';
import { isFault } from '../analysis/findings.js';
import { PcapngWriter } from '../capture/pcapng-writer.js';
import { OutputError } from '../core/errors.js';
import type { Message } from '../core/message.js';
import { slicePacketParts } from '../core/message.js';
import type { Notice } from '../core/notice.js';
import { counted, grouped, listed } from '../core/text.js';
import { FAMILIES, PROTOCOLS } from '../dissectors/index.js';
import type { Listener } from '../engine/context.js';
import type { Totals } from '../engine/engine.js';
import type { RunOptions } from '../tasks/run.js';
import { Audit } from '../tasks/scrub/audit.js';
import { Editor } from '../tasks/scrub/editor.js';
import { macsOf } from '../tasks/scrub/frames.js';
import { GameFlows } from '../tasks/scrub/game-flows.js';
import { Identities } from '../tasks/scrub/identities.js';
import { ALL_KINDS, KINDS, type PersonalKind } from '../tasks/scrub/kinds.js';
import { packNote } from '../tasks/scrub/overlay.js';
import { Rewriter } from '../tasks/scrub/rewriter.js';
import type { Setup } from '../tasks/setup.js';
import { FrameStore } from './frame-store.js';
import type { OutputFile } from './output-file.js';
import { Reading } from './reading.js';

const faultsOf = (analysis: Analysis, totals: Totals): string =>
  listed(
    analysis
      .finish(totals)
      .diagnosis.findings.filter(isFault)
      .map(({ id }) => id),
    1000,
  ) || 'no fault';

/**
 * Three passes: scrub each message, write the packets again, and read the result back. Payloads that are kept take
 * one more before those, to learn the names that they may mention.
 */
export class Scrubbing {
  private readonly flows = new GameFlows(PROTOCOLS, servicePortsOf(FAMILIES), new FrameStore());
  private readonly identities: Identities;
  private readonly editor: Editor;
  private readonly notes = new FrameStore();
  private readonly rewriter: Rewriter;
  private readonly writer: PcapngWriter;
  private readonly before = { messages: 0, faults: '' };
  private notices: readonly Notice[] = [];

  constructor(
    private readonly setup: Setup,
    private readonly file: OutputFile,
    kept: ReadonlySet<PersonalKind>,
    private readonly blanksPayloads: boolean,
  ) {
    this.identities = new Identities(kept);
    this.editor = new Editor(this.identities);
    this.writer = new PcapngWriter(file.write);
    this.rewriter = new Rewriter(
      this.flows,
      this.identities,
      (frame) => this.notes.get(frame),
      (packet) => this.writer.packet(packet),
    );
  }

  async learn(path: string): Promise<Reading> {
    const { flows, identities, editor, blanksPayloads } = this;
    const analysis = new Analysis(FAMILIES);
    const edits: Listener = blanksPayloads ? this.noting : { message: (message) => editor.edit(message) };
    const reading: Reading = new Reading(
      path,
      this.setup,
      { trace: true, provenance: blanksPayloads, isRereadable: true },
      {
        ...edits,
        event: analysis.event,
        message: (message) => {
          analysis.message(message);
          flows.message(message);
          this.before.messages++;
          edits.message(message);
        },
        sighted: (sighting, packet) => {
          const { direction, link } = sighting;
          edits.sighted?.(sighting, packet);
          if (!direction || !flows.has(direction)) return;
          identities.seeAddress(direction.src);
          identities.seeAddress(direction.dst);
          if (!blanksPayloads) macsOf(link, packet.bytes, identities);
        },
      },
    );
    const { totals } = await reading.read();
    this.before.faults = faultsOf(analysis, totals);
    this.notices = totals.notices;
    identities.settleAddresses();
    return reading;
  }

  /** The passes that follow the first. */
  *passes(first: Reading): Generator<Reading> {
    if (!this.blanksPayloads) {
      this.editor.keepPayloads();
      yield first.again({ trace: true, provenance: true }, this.noting);
    }
    this.flows.finish(this.notices);
    const rewriting: RunOptions = { onPacket: this.rewriter.packet, skipsDecoding: true };
    yield first.again(rewriting, { message() {} });
  }

  /** Scrubs each message, and notes its bytes with the packets that carried them. */
  private get noting(): Listener {
    const note = (message: Message): void => {
      const { bytes, ranges } = this.editor.edit(message);
      for (let [at, end] of ranges) {
        for (const { packet, flowOffset, length } of slicePacketParts(message.packetParts ?? [], at, end)) {
          this.notes.add(packet.number, packNote({ flowOffset, bytes: bytes.subarray(at, at + length) }));
          at += length;
        }
      }
    };
    return {
      message: note,
      recordSkipped: note,
      sighted: this.flows.sighted,
      duplicate: ({ packet, flowOffset: { offset: start } = { offset: 0 }, bytes }, flowOffset) =>
        this.notes.add(
          packet.number,
          packNote({ flowOffset, bytes: Buffer.alloc(0), duplicate: { start, end: start + bytes.length } }),
        ),
    };
  }

  /** Returns how the result differs in meaning, if it does; undefined if the user interrupted. */
  async readBack(): Promise<string[] | undefined> {
    this.writer.end();
    this.file.flush();
    const [audit, analysis] = [new Audit(this.identities), new Analysis(FAMILIES)];
    const reading = new Reading(
      this.file.draft,
      this.setup,
      { onPacket: (packet) => audit.packet(packet) },
      {
        event: analysis.event,
        message(message) {
          audit.message(message);
          analysis.message(message);
        },
      },
    );
    const { totals, failure } = await reading.read();
    if (reading.input.wasInterrupted) return undefined;
    if (failure) throw new OutputError(`the result cannot be read back, so nothing was written: ${failure.message}`);
    if (audit.survivor !== undefined)
      throw new OutputError(
        `a secret would survive in frame ${audit.survivor}, so nothing was written; leave that message out with -Y and -w, and scrub the rest`,
      );
    const [{ before }, faults] = [this, faultsOf(analysis, totals)];
    return [
      totals.messages !== before.messages &&
        `the result has ${counted(totals.messages, 'message')}, where the game traffic had ${grouped(before.messages)}`,
      faults !== before.faults && `diagnose finds ${faults} in the result, where it found ${before.faults}`,
    ].filter((difference) => difference !== false);
  }

  get keptPayloads(): boolean {
    return !this.blanksPayloads && this.editor.counts.payloads > 0;
  }

  get changes(): string {
    const { identities, editor, blanksPayloads } = this;
    const { kept, blanked, blankedBytes } = this.rewriter.counts;
    const replaced = ALL_KINDS.map((kind) => {
      const count = kind === 'chat' ? identities.chatLines : identities.of(kind).size;
      return identities.kept.has(kind)
        ? `kept      ${KINDS[kind][1]}, as asked`
        : `replaced  ${counted(count, KINDS[kind][0], KINDS[kind][1])}`;
    });
    const payloads = counted(editor.counts.payloads, 'opaque game payload');
    const { unexplainedFields, unpackableBodies } = editor.counts;
    const lines = [
      ...replaced,
      blanked > 0 && `blanked   ${counted(blanked, 'packet')} of other traffic`,
      blankedBytes > 0 && `blanked   ${counted(blankedBytes, 'byte')} that no message explains`,
      unexplainedFields > 0 && `blanked   ${counted(unexplainedFields, 'value')} not known to be harmless`,
      unpackableBodies > 0 &&
        `blanked   ${counted(unpackableBodies, 'compressed body', 'compressed bodies')} with no room for the stand-ins`,
      "dropped   the file's comments, interface names and other metadata",
      editor.counts.payloads > 0 &&
        (blanksPayloads
          ? `blanked   ${payloads}; --no-blank-payloads keeps them`
          : `kept      ${payloads}, with known names and addresses replaced`),
    ];
    return `Wrote ${counted(kept, 'packet')} of game traffic to ${this.file.path}.\n${lines.map((line) => (line ? `  ${line}\n` : '')).join('')}`;
  }
}
