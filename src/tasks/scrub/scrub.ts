import { Analysis } from '../../analysis/analysis.js';
import { isFault } from '../../analysis/findings.js';
import { PcapngWriter } from '../../capture/pcapng-writer.js';
import { OutputError } from '../../core/errors.js';
import type { Message } from '../../core/message.js';
import { FAMILIES } from '../../dissectors/index.js';
import type { Listener } from '../../engine/context.js';
import type { Totals } from '../../engine/engine.js';
import { withAnalysis } from '../analyse.js';
import { GamePackets } from '../game-packets/game-packets.js';
import { type ByteSink, type ByteSource, copyScratch, type ScratchStore, sourceOfScratch } from '../io.js';
import { type Job, type Outcome, Reading, type ReadingPlan } from '../reading.js';
import { Identities } from './identities/identities.js';
import type { PersonalKind } from './identities/kinds.js';
import { LeakCheck } from './leak-check.js';
import { MessageScrubber } from './messages/message-scrubber.js';
import { PacketScrubber } from './packets/packet-scrubber.js';
import { Patches } from './packets/patches.js';
import type { ScrubDifference, ScrubReport } from './report.js';

export interface ScrubOptions {
  /** The kinds that get no stand-ins. */
  readonly kept?: Iterable<PersonalKind> | undefined;
  /** True unless it is false. A game's own payloads may hold anything, so keep them only for someone trusted. */
  readonly blanksPayloads?: boolean | undefined;
}

export interface ScrubResult {
  /** Of reading the original. */
  readonly outcome: Outcome;
  /** Undefined if the sink was given nothing: the source was no capture, or the task was interrupted. */
  readonly report: ScrubReport | undefined;
}

/** What the copy must have in common with the original. */
interface Meaning {
  readonly messages: number;
  readonly faults: readonly string[];
}

/** Stand-ins are made for the real values, so nothing is masked while decoding. */
const UNMASKED: ReadingPlan = { showSecrets: true };
const TRACED: ReadingPlan = { ...UNMASKED, trace: true };

/**
 * Writes a copy of a capture that holds only what is known to be harmless. The sink gets its first byte only after
 * the copy has been read back and checked. Throws OutputError if it cannot be made safe.
 */
export async function scrubCapture(
  job: Job,
  source: ByteSource,
  sink: ByteSink,
  { kept, blanksPayloads = true }: ScrubOptions = {},
): Promise<ScrubResult> {
  const passes = new ScrubPasses(job, new Identities(new Set(kept)), blanksPayloads);
  const { outcome, meaning } = await passes.decode(source);
  const nothing = { outcome, report: undefined };
  if (outcome.wasRefused || outcome.wasInterrupted) return nothing;
  if (!blanksPayloads) await passes.decodeKeepingPayloads();
  const draft = job.scratch();
  if (!job.signal?.aborted) await passes.rewrite(outcome, draft);
  const copy = job.signal?.aborted ? undefined : await passes.readBack(draft);
  if (!copy) return nothing;
  await copyScratch(draft, sink);
  return { outcome, report: passes.report(differencesOf(meaning, copy)) };
}

/** One method for each pass, in their order. */
class ScrubPasses {
  private readonly game: GamePackets;
  private readonly patches: Patches;
  private readonly packets: PacketScrubber;
  private messages: MessageScrubber;
  private latest: Reading | undefined;
  private draftSize = 0;

  constructor(
    private readonly job: Job,
    private readonly identities: Identities,
    private readonly blanksPayloads: boolean,
  ) {
    this.game = new GamePackets(job.scratch());
    this.patches = new Patches(job.scratch());
    this.packets = new PacketScrubber(this.game, identities, this.patches);
    this.messages = new MessageScrubber(identities);
  }

  /** Scrubs each message, and so learns who and what the capture names. */
  async decode(source: ByteSource): Promise<{ outcome: Outcome; meaning: Meaning }> {
    const { game, identities, blanksPayloads } = this;
    const analysis = findingFaults();
    const scrubbing: Listener = blanksPayloads ? this.patching() : { message: (each) => this.messages.scrub(each) };
    const plan = { ...TRACED, provenance: blanksPayloads, isRereadable: true };
    const listener = withAnalysis(analysis, {
      ...scrubbing,
      message(message) {
        game.addMessage(message);
        scrubbing.message(message);
      },
      sighted: (sighting, packet) => {
        const { direction, link, ip } = sighting;
        scrubbing.sighted?.(sighting, packet);
        if (!direction || !game.has(direction)) return;
        if (direction.flow.transport !== 'ipx') {
          // Across a NAT, a copy has addresses of its own.
          const isCopy = sighting.copyOf !== undefined;
          identities.reserveAddress(isCopy ? ip.source : direction.src);
          identities.reserveAddress(isCopy ? ip.destination : direction.dst);
        }
        // A payload may repeat them.
        if (!blanksPayloads) this.packets.learnMacs(link, packet.bytes);
      },
    });
    this.latest = new Reading(this.job, source, plan, listener);
    const outcome = await this.latest.read();
    identities.assignAddresses();
    return { outcome, meaning: meaningOf(analysis, outcome.totals) };
  }

  /** It takes a pass of its own, since a payload may name a player before any field does. */
  async decodeKeepingPayloads(): Promise<void> {
    this.messages = new MessageScrubber(this.identities, { keepsPayloads: true });
    await this.again({ ...TRACED, provenance: true }, this.patching());
  }

  async rewrite({ totals }: Outcome, draft: ScratchStore): Promise<void> {
    this.game.finish(totals);
    const writer = new PcapngWriter((bytes) => {
      draft.append(bytes);
      this.draftSize += bytes.length;
    });
    await this.again({ onPacket: (each) => this.packets.write(each, writer), skipsDecoding: true }, { message() {} });
    writer.end();
    this.patches.finish();
  }

  /** Undefined if it was interrupted. */
  async readBack(draft: ScratchStore): Promise<Meaning | undefined> {
    const [check, analysis] = [new LeakCheck(this.identities), findingFaults()];
    const { totals, failure, wasInterrupted } = await this.again(
      { ...UNMASKED, onPacket: (packet) => check.packet(packet) },
      withAnalysis(analysis, { message: (message) => check.message(message) }),
      sourceOfScratch(draft, this.draftSize),
    );
    if (wasInterrupted) return undefined;
    if (failure) throw new OutputError(`the result cannot be read back, so nothing was written: ${failure.message}`);
    if (check.leakingFrame !== undefined)
      throw new OutputError(
        `a secret would survive in frame ${check.leakingFrame}, so nothing was written; leave that message out with -Y and -w, and scrub the rest`,
      );
    return meaningOf(analysis, totals);
  }

  report(differences: readonly ScrubDifference[]): ScrubReport {
    const { identities, blanksPayloads } = this;
    const { gamePackets, otherPackets, unclaimedPackets, unexplainedBytes } = this.packets.counts;
    const { payloads, chatLines, unknownValues, unpackableBodies } = this.messages.counts;
    return {
      packets: gamePackets,
      replaced: { ...identities.counts, chat: chatLines },
      kept: [...identities.kept],
      blanked: {
        otherPackets,
        unclaimedPackets,
        bytes: unexplainedBytes,
        values: unknownValues,
        bodies: unpackableBodies,
      },
      payloads: { count: payloads, areBlanked: blanksPayloads },
      differences,
      warnings: [
        ...(!blanksPayloads && payloads > 0 ? (['payloads_kept'] as const) : []),
        ...(identities.kept.has('secrets') ? (['secrets_kept'] as const) : []),
      ],
    };
  }

  private again(plan: ReadingPlan, listener: Listener, other?: ByteSource): Promise<Outcome> {
    this.latest = (this.latest as Reading).again(plan, listener, other);
    return this.latest.read();
  }

  /** Scrubs each message, and files its bytes under the packets that carried them. */
  private patching(): Listener {
    const { messages, patches } = this;
    const message = (message: Message): void => patches.addMessage(message, messages.scrub(message));
    return {
      message,
      recordSkipped: message,
      // As in the pass that feeds the analysis. A copy gets the bytes of its original.
      wantsEachPacketOnce: true,
      sighted: this.game.addPacket,
      duplicate: (chunk, to) => patches.addDuplicate(chunk, to),
    };
  }
}

const findingFaults = (): Analysis => new Analysis(FAMILIES, { summarises: false });

function meaningOf(analysis: Analysis, totals: Totals): Meaning {
  const { findings } = analysis.finish(totals).diagnosis;
  return { messages: totals.messages, faults: findings.filter(isFault).map(({ id }) => id) };
}

function differencesOf(original: Meaning, copy: Meaning): ScrubDifference[] {
  const differences: ScrubDifference[] = [];
  if (copy.messages !== original.messages)
    differences.push({ kind: 'messages', original: original.messages, copy: copy.messages });
  if (copy.faults.join() !== original.faults.join())
    differences.push({ kind: 'faults', original: original.faults, copy: copy.faults });
  return differences;
}
