import { Analysis } from '../analysis/analysis.js';
import { PcapngWriter } from '../capture/pcapng-writer.js';
import { OutputError, UsageError } from '../core/errors.js';
import type { Message } from '../core/message.js';
import { slicePieces } from '../core/message.js';
import { nearest } from '../core/suggest.js';
import { counted, grouped, listed } from '../core/text.js';
import { PROTOCOLS } from '../dissectors/index.js';
import type { Totals } from '../engine/engine.js';
import { Audit } from '../scrub/audit.js';
import { Editor } from '../scrub/editor.js';
import { macsOf } from '../scrub/frames.js';
import { GameFlows } from '../scrub/game-flows.js';
import { Identities } from '../scrub/identities.js';
import { KINDS, type PersonalKind } from '../scrub/kinds.js';
import { packNote } from '../scrub/overlay.js';
import { Rewriter } from '../scrub/rewriter.js';
import { Setup } from '../setup.js';
import { isFault } from '../views/diagnosis.js';
import { EXIT } from './exit.js';
import { FrameStore } from './frame-store.js';
import { chooseInput } from './input.js';
import type { CaptureOptions } from './options.js';
import { OutputFile } from './output-file.js';
import { Reading } from './reading.js';
import { Output, say } from './terminal.js';

export interface ScrubOptions extends CaptureOptions {
  readonly write: string;
  readonly keep?: string[];
  readonly blankPayloads?: boolean;
}

const ALL_KINDS = Object.keys(KINDS) as PersonalKind[];

function kindNamed(word: string): PersonalKind {
  const kind = ALL_KINDS.find((each) => [word, `${word}s`].includes(each));
  if (kind) return kind;
  const suggestion = nearest(word, ALL_KINDS);
  throw new UsageError(
    `--keep: there is no kind "${word}"; ${suggestion ? `did you mean ${suggestion}?` : `there are ${listed(ALL_KINDS)}`}`,
  );
}

const faultsOf = (analysis: Analysis, totals: Totals): string =>
  listed(
    analysis
      .finish(totals)
      .diagnosis.findings.filter(isFault)
      .map(({ id }) => id),
    1000,
  ) || 'no fault';

/** Four passes: learn who is named, scrub each message, write the packets again, and read the result back. */
class Scrubbing {
  private readonly flows = new GameFlows(PROTOCOLS.flatMap(({ stream }) => stream?.ports ?? []));
  private readonly identities: Identities;
  private readonly editor: Editor;
  private readonly notes = new FrameStore();
  private readonly rewriter: Rewriter;
  private readonly writer: PcapngWriter;
  private readonly before = { messages: 0, faults: '' };

  constructor(
    private readonly setup: Setup,
    private readonly file: OutputFile,
    kept: ReadonlySet<PersonalKind>,
    private readonly blanksPayloads: boolean,
  ) {
    this.identities = new Identities(kept);
    this.editor = new Editor(this.identities, blanksPayloads);
    this.writer = new PcapngWriter(file.write);
    this.rewriter = new Rewriter(
      this.flows,
      this.identities,
      (frame) => this.notes.get(frame),
      (packet) => this.writer.packet(packet),
    );
  }

  async learn(path: string): Promise<Reading> {
    const { flows, identities, editor } = this;
    const analysis = new Analysis();
    const reading: Reading = new Reading(
      path,
      this.setup,
      { trace: true, isRereadable: true },
      {
        event: analysis.event,
        message(message) {
          analysis.message(message);
          if (flows.admit(message)) editor.edit(message);
        },
        transported(direction) {
          if (!flows.has(direction)) return;
          for (const address of [direction.src, direction.dst]) identities.standIn('ips', address);
          macsOf(reading.engine.headers, identities);
        },
      },
    );
    this.before.faults = faultsOf(analysis, (await reading.read()).totals);
    editor.stopLearning();
    return reading;
  }

  editing(first: Reading): Reading {
    const note = (message: Message): boolean => {
      if (!this.flows.admit(message)) return false;
      const { bytes, ranges } = this.editor.edit(message);
      for (let [at, end] of ranges) {
        for (const { packet, place, length } of slicePieces(message.pieces ?? [], at, end)) {
          this.notes.add(packet.number, packNote({ place, bytes: bytes.subarray(at, at + length) }));
          at += length;
        }
      }
      return true;
    };
    return first.again(
      { trace: true, provenance: true },
      {
        message: (message) => note(message) && this.before.messages++,
        absorbed: note,
        alias: ({ packet, place: { offset: start } = { offset: 0 }, bytes }, place) =>
          this.notes.add(
            packet.number,
            packNote({ place, bytes: Buffer.alloc(0), alias: { start, end: start + bytes.length } }),
          ),
      },
    );
  }

  rewriting(first: Reading): Reading {
    const { rewriter } = this;
    const reading: Reading = first.again(
      { provenance: true, onPacket: (packet) => rewriter.begin(packet) },
      {
        message() {},
        carries: (place) => rewriter.carries(place),
        transported: (direction, _, length) => rewriter.transported(reading.engine.headers, direction, length),
      },
    );
    return reading;
  }

  /** Returns how the result differs in meaning, if it does; undefined if the user interrupted. */
  async readBack(): Promise<string[] | undefined> {
    this.rewriter.begin();
    this.writer.end();
    this.file.flush();
    const [audit, analysis] = [new Audit(this.identities), new Analysis()];
    const reading = new Reading(
      this.file.draft,
      this.setup,
      { trace: true, onPacket: (packet) => audit.packet(packet) },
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

  get changes(): string {
    const { identities, editor, blanksPayloads } = this;
    const { kept, blanked, blankedBytes } = this.rewriter.counts;
    const replaced = ALL_KINDS.map((kind) => {
      const count = kind === 'chat' ? identities.chatLines : identities.of(kind).size;
      return identities.kept.has(kind)
        ? `kept      ${KINDS[kind][1]}, as asked`
        : `replaced  ${counted(count, KINDS[kind][0], KINDS[kind][1])}`;
    });
    const payloads = counted(editor.opaquePayloads, 'opaque game payload');
    const lines = [
      ...replaced,
      blanked > 0 && `blanked   ${counted(blanked, 'packet')} of other traffic, copies or joined fragments`,
      blankedBytes > 0 && `blanked   ${counted(blankedBytes, 'byte')} that no message explains`,
      editor.blankedBodies > 0 &&
        `blanked   ${counted(editor.blankedBodies, 'compressed body', 'compressed bodies')} with no room for the stand-ins`,
      "dropped   the file's comments, interface names and other metadata",
      editor.opaquePayloads > 0 &&
        (blanksPayloads
          ? `blanked   ${payloads}`
          : `kept      ${payloads}, with known names and addresses replaced; --blank-payloads zeroes them`),
    ];
    return `Wrote ${counted(kept, 'packet')} of game traffic to ${this.file.path}.\n${lines.map((line) => (line ? `  ${line}\n` : '')).join('')}`;
  }
}

export async function scrub(file: string | undefined, options: ScrubOptions): Promise<number> {
  const kept = new Set(
    options.keep?.flatMap((list) => list.split(',')).map((word) => kindNamed(word.trim().toLowerCase())),
  );
  if (options.showSecrets)
    throw new UsageError('scrub prints no secret; to leave them in the file, use --keep secrets');
  const setup = await Setup.from({ ...options, showSecrets: true });
  const path = chooseInput(file, options.readFile);
  const output = new OutputFile(options.write, [path, ...(options.layout ?? [])]);
  const scrubbing = new Scrubbing(setup, output, kept, options.blankPayloads === true);
  const first = await scrubbing.learn(path);
  if (first.wasRefused || first.input.wasInterrupted) return first.conclude();
  for (const pass of ['editing', 'rewriting'] as const) {
    const reading = scrubbing[pass](first);
    await reading.read();
    if (reading.input.wasInterrupted) return EXIT.interrupted;
  }
  const differences = await scrubbing.readBack();
  if (!differences) return EXIT.interrupted;
  await output.commit();
  if (options.write === '-') process.stderr.write(scrubbing.changes);
  else {
    const terminal = new Output();
    terminal.write(scrubbing.changes);
    await terminal.drain();
  }
  for (const difference of differences) say(difference, 'warning');
  if (kept.has('secrets')) say('the result still holds its passwords and tokens', 'warning');
  return first.conclude();
}
