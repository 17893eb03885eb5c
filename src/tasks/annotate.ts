import { Analysis } from '../analysis/analysis.js';
import type { Finding } from '../analysis/findings.js';
import { CommentedCopy } from '../capture/commented-copy.js';
import { readPackets } from '../capture/read.js';
import { CaptureError } from '../core/errors.js';
import type { Message } from '../core/message.js';
import type { Notice } from '../core/notice.js';
import type { Packet } from '../core/packet.js';
import { FAMILIES } from '../dissectors/index.js';
import type { TreeSources } from '../output/messages/tree.js';
import { type Annotation, commentsOf, usersPartOf } from '../output/wireshark/comments.js';
import { findingRow, messageRow, TreeRows } from '../output/wireshark/rows.js';
import { chosenPackets } from './focus/chosen-packets.js';
import { FrameStore } from './game-packets/frame-store.js';
import { HeldSource } from './held-source.js';
import type { ByteSink, ByteSource } from './io.js';
import { type Job, type Outcome, Reading, unfocused } from './reading.js';

/** What was written. */
export interface AnnotationReport {
  readonly packets: number;
  readonly messages: number;
  readonly findings: number;
  /** Messages that were too large for their packet's comments, and so have no tree there. */
  readonly messagesWithoutTree: number;
}

export interface Annotated {
  readonly outcome: Outcome;
  readonly notices: readonly Notice[];
  /** Undefined if the source was no capture or the job was aborted. What the sink was given is then no result. */
  readonly report: AnnotationReport | undefined;
}

/** A larger message is not worth the memory: its bytes in hex and its values would hardly fit in one block. */
const LARGEST_MESSAGE_WITH_TREE = 2 * 1024 * 1024;

const withConsequences = (findings: readonly Finding[]): Finding[] =>
  findings.flatMap((finding) => [finding, ...withConsequences(finding.consequences ?? [])]);

/** A pass of its own, since an analysis hears only once of what the capture holds twice. */
async function examine(
  job: Job,
  source: ByteSource,
): Promise<{ first: Reading; outcome: Outcome; findings: Finding[]; notices: Notice[] }> {
  const analysis = new Analysis(FAMILIES);
  const first = new Reading(job, source, {}, analysis);
  const outcome = await first.read();
  const { diagnosis, notices } = analysis.finish(outcome.totals);
  return { first, outcome, findings: withConsequences(diagnosis.findings), notices };
}

const annotationOf = (message: Message, sources: TreeSources): Annotation => ({
  line: message.info,
  row: messageRow(message),
  tree: message.source.bytes.length > LARGEST_MESSAGE_WITH_TREE ? null : new TreeRows(message, sources).text,
});

/** The last pass, which needs a file's blocks and not only its packets. Returns the number of packets. */
async function copyAll(
  job: Job,
  source: ByteSource,
  copy: CommentedCopy,
  sink: ByteSink,
  first: Outcome,
): Promise<number> {
  let [packets, bytesRead] = [0, 0];
  const report = (isDone: boolean): unknown =>
    job.onProgress?.({ pass: 3, bytesRead, totalBytes: source.size, isDone });
  async function* chunks(): AsyncGenerator<Buffer> {
    for await (const chunk of source.chunks()) {
      bytesRead += chunk.length;
      yield chunk;
    }
  }
  function onPacket(packet: Packet): void {
    packets++;
    copy.addPacket(packet);
  }
  try {
    await report(false);
    for await (const _ of readPackets(chunks(), onPacket, copy.addBlock)) {
      if (job.signal?.aborted) break;
      await sink.drain?.();
      await report(false);
    }
  } catch (error) {
    // The first pass has told of the same damage.
    const isKnown = first.failure !== undefined || first.wasInterrupted;
    if (!(error instanceof CaptureError && isKnown)) throw error;
  } finally {
    await report(true);
  }
  return packets;
}

/**
 * Copies a capture as pcapng, with each message's tree and each finding in its packet's comments. A message can be
 * decoded long after its packet, so the trees wait in a scratch store for a last pass.
 */
export async function annotateCapture(job: Job, source: ByteSource, sink: ByteSink): Promise<Annotated> {
  if (job.setup.isFocused) return annotateChosen(job, source, sink);
  const held = new HeldSource(source, () => job.scratch());
  const { first, outcome, findings, notices } = await examine(job, held);
  const nothing = { outcome, notices, report: undefined };
  if (outcome.wasRefused || job.signal?.aborted || (outcome.wasInterrupted && outcome.totals.packets === 0))
    return nothing;

  const store = new FrameStore(job.scratch());
  function put(frame: number, annotation: Annotation): void {
    const json = JSON.stringify(annotation);
    const { bytes, start } = store.add(frame, Buffer.byteLength(json));
    bytes.write(json, start);
  }
  const sources: TreeSources = { registry: job.setup.registry, nameOf: (mac) => second.engine.nameOf(mac) };
  const second: Reading = first.again(
    { trace: true },
    { message: (message) => put(message.frame.number, annotationOf(message, sources)) },
  );
  const { totals } = await second.read();
  if (job.signal?.aborted) return nothing;
  for (const finding of findings) {
    const line = `${finding.severity} ${finding.id}: ${finding.message}`;
    for (const frame of new Set(finding.frames.length > 0 ? finding.frames : [totals.first?.number ?? 1]))
      put(frame, { line, row: findingRow(finding), tree: '' });
  }

  let messagesWithoutTree = 0;
  function add({ number }: Packet, room: number): string[] {
    const annotations = store
      .get(number)
      .map(({ bytes, start, end }) => JSON.parse(bytes.toString('utf8', start, end)));
    const { comments, cut } = commentsOf(annotations, room);
    messagesWithoutTree += cut;
    return comments;
  }
  const copy = new CommentedCopy((bytes) => sink.write(bytes), { keep: usersPartOf, add });
  const packets = await copyAll(job, held, copy, sink, outcome);
  if (job.signal?.aborted) return nothing;
  copy.end();
  await sink.drain?.();
  const { messages } = totals;
  return { outcome, notices, report: { packets, messages, findings: findings.length, messagesWithoutTree } };
}

/** The file's other packets and blocks tell of other players, so only a copy of the chosen ones is annotated. */
async function annotateChosen(job: Job, source: ByteSource, sink: ByteSink): Promise<Annotated> {
  const { outcome, chosen } = await chosenPackets(job, source);
  const { notices } = outcome.totals;
  if (outcome.wasRefused || job.signal?.aborted) return { outcome, notices, report: undefined };
  const annotated = await annotateCapture(unfocused(job), chosen, sink);
  return { ...annotated, outcome, notices: [...annotated.notices, ...notices] };
}
