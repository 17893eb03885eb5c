import type { Summary } from '../../analysis/analysis.js';
import type { Attribution, Sender } from '../../analysis/attribution.js';
import type { Model } from '../../analysis/model.js';
import { endOf, type Owner, Owners, otherEnd } from '../../analysis/owners.js';
import { AckTimer } from '../../analysis/stats/ack-timer.js';
import { headlineOf } from '../../analysis/stats/headline.js';
import { rounded } from '../../analysis/stats/outflow.js';
import { RELAYED, type Stats } from '../../analysis/stats/result.js';
import { Tally } from '../../analysis/stats/tally.js';
import { BoundedMap } from '../../core/bounded-map.js';
import { type Flow, type Frame, flowKey, transportOfKey } from '../../core/flow.js';
import type { Listener } from '../../engine/context.js';
import { FlowFlags } from '../game-packets/flow-flags.js';
import type { ScratchStore } from '../io.js';
import { ENTRY, type Entry, Ledger } from './ledger.js';

const [GAVE_MESSAGE, IS_RELIABLE] = [1, 2];
/** Tokens come round again, so an answer this late is another question's. */
const LONGEST_ROUND_TRIP_SECONDS = 10;
/** Within this, a repeated question is one that was sent in several copies. */
const COPY_SECONDS = 0.002;

const flowOf = (end: number): number => end >> 1;

/** Measures a capture beside its analysis, in the same pass. */
export class Meter {
  private readonly owners: Owners;
  private readonly ledger: Ledger;
  private readonly flags = new FlowFlags();
  private readonly timers = new WeakMap<Flow, readonly [AckTimer, AckTimer]>();
  private readonly questions = new BoundedMap<string, { readonly frame: Frame; isRepeated: boolean }>();

  constructor(
    private readonly model: Model,
    scratch: ScratchStore,
  ) {
    this.ledger = new Ledger(scratch);
    this.owners = new Owners(model, (family) => this.measuring(family));
  }

  readonly listener: Listener = {
    message: ({ direction }) => this.flags.add(flowKey(direction.flow), GAVE_MESSAGE),
    event: ({ kind, direction, frame }) => {
      if (kind === 'resend') this.ledger.add(ENTRY.resend, endOf(direction), otherEnd(endOf(direction)), frame, 0);
    },
    sighted: ({ direction, length, segment, frame }) => {
      if (!direction || length === undefined) return;
      const { flow, index } = direction;
      const end = endOf(direction);
      this.owners.meet(direction);
      if (length > 0 || !segment) this.ledger.add(ENTRY.packet, end, otherEnd(end), frame, length);
      if (!segment) return;
      if (!this.timers.has(flow)) this.timers.set(flow, [new AckTimer(), new AckTimer()]);
      const timers = this.timers.get(flow) as readonly [AckTimer, AckTimer];
      timers[index].send(segment, length, frame);
      const answer = timers[index === 0 ? 1 : 0].acknowledge(segment, frame);
      if (answer)
        this.ledger.add(
          answer.isPrompt ? ENTRY.promptAnswer : ENTRY.heldAnswer,
          otherEnd(end),
          end,
          frame,
          answer.seconds,
        );
    },
  };

  /** For a caller who will not `finish`: later players are not kept. */
  abandon(): void {
    this.owners.keepToKnownAddresses();
  }

  /** After the analysis has finished. */
  finish({ capture: { duration }, players: known, omitted }: Summary, view: string): Stats {
    const { owners, model } = this;
    const listed = owners.finish(known);
    /** For each player with flows of their own, whether one of those ends on the capturing machine. */
    const isLocal = new Map<Owner, boolean>();
    const seen = new FlowFlags();
    this.replay(({ kind, from: end, frame }) => {
      if (kind !== ENTRY.packet || seen.has(flowOf(end), 1)) return;
      seen.add(flowOf(end), 1);
      for (const each of [end, otherEnd(end)]) {
        const owner = owners.at(each, frame);
        isLocal.set(owner, isLocal.get(owner) || model.vantage.isAt(owners.addressOf(each) ?? ''));
      }
    });
    const tally = new Tally(duration, (player) => isLocal.has(player));
    this.replay((entry) => this.count(entry, tally));
    const players = listed
      .map((player) => owners.ownerFor(player))
      .map((owner) => tally.playerStats(owner, isLocal.get(owner) === true))
      .sort((a, b) => (b.rtt_ms ?? -1) - (a.rtt_ms ?? -1));
    const paths = tally.pathStats();
    return {
      headline: headlineOf(players, paths),
      view,
      duration: rounded(duration),
      players,
      paths,
      omitted: { players: omitted.players, paths: tally.pathsOmitted },
    };
  }

  /** Leaves out other programs' flows. */
  private replay(take: (entry: Entry) => void): void {
    this.ledger.replay((entry) => (entry.from < 0 || this.flags.has(flowOf(entry.from), GAVE_MESSAGE)) && take(entry));
  }

  private count(entry: Entry, tally: Tally): void {
    const { kind, frame, amount } = entry;
    const [from, to] = [this.ownerOf(entry.from, frame), this.ownerOf(entry.to, frame)];
    if (!from || !to) return;
    const flow = entry.from < 0 ? undefined : flowOf(entry.from);
    const way = flow === undefined ? undefined : transportOfKey(flow);
    if (kind === ENTRY.packet || kind === ENTRY.relayed)
      tally.packet(from, to, way ?? RELAYED, entry, amount, way === 'tcp' || this.flags.has(flow, IS_RELIABLE));
    else if (kind === ENTRY.resend) tally.resend(from, to, way ?? RELAYED, entry);
    else tally.roundTrip(from, to, way, entry, amount, kind === ENTRY.promptAnswer);
  }

  private ownerOf(sender: number, frame: number): Owner | undefined {
    return sender < 0 ? this.owners.ofParty(-sender - 1) : this.owners.at(sender, frame);
  }

  private measuring(family: string): Omit<Attribution, 'sentBy'> {
    const { ledger, questions, flags } = this;
    const numberOf = (sender: Sender): number =>
      'flow' in sender ? endOf(sender) : -this.owners.numberOf(family, sender) - 1;
    return {
      relayed: (from, to, frame, bytes) => ledger.add(ENTRY.relayed, numberOf(from), numberOf(to), frame, bytes),
      isReliable: ({ flow }) => flags.add(flowKey(flow), IS_RELIABLE),
      asked(token, frame) {
        const earlier = questions.get(`${family} ${token}`);
        const since = earlier ? frame.time - earlier.frame.time : Number.POSITIVE_INFINITY;
        // Its answer would not show which of the two it is for.
        if (since > COPY_SECONDS)
          questions.set(`${family} ${token}`, { frame, isRepeated: since < LONGEST_ROUND_TRIP_SECONDS });
      },
      answered(token, frame, by, to) {
        const question = questions.get(`${family} ${token}`);
        if (!question) return;
        questions.delete(`${family} ${token}`);
        const seconds = frame.time - question.frame.time;
        if (!question.isRepeated && seconds >= 0 && seconds < LONGEST_ROUND_TRIP_SECONDS)
          ledger.add(ENTRY.promptAnswer, numberOf(to), numberOf(by), frame, seconds);
      },
    };
  }
}
