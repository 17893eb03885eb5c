import { BoundedMap } from '../../core/bounded-map.js';
import { STREAM_EXPERTS, TCP_EXPERTS } from '../../core/experts.js';
import { flowKey } from '../../core/flow.js';
import type { Message } from '../../core/message.js';
import type { Protocol } from '../../core/protocol.js';
import { declaredIn, declaredUnits, openIn, spotNamed } from './declared.js';
import type { Timeline } from './events/timeline.js';
import { type Group, inferStructure, type Steering } from './infer.js';
import { reaches, type Sample, Sampler, type Spot, valueAt } from './samples.js';
import { Senders } from './senders.js';
import { type Choice, describedBy, type IsNamedPort, type SeriesName, seriesOf, sideOf } from './series.js';
import { type Side, type Split, Splitter } from './sides.js';
import { type CutStream, cutStreams, StreamRun } from './stream-runs.js';

/** Payloads that the carrier's own header sets apart: one opcode, or one port, or one side of it. */
export interface Series extends Choice {
  readonly groups: readonly Group[];
  /** The name of the layout that read them. */
  readonly layout: string | undefined;
  /** For each group, where that layout's place-holders lie. */
  readonly open: readonly ReadonlyMap<string, Spot>[];
  /** Present if they were cut from a stream. */
  readonly stream: Pick<CutStream, 'rule' | 'segments' | 'skipped'> | undefined;
  /** For each group, its payloads on the timeline. */
  timed(): Sample[][];
}

export interface StudyOptions {
  /** The type field: its place, its name in a layout, or that there is none. */
  readonly type?: Spot | 'none' | { readonly name: string } | undefined;
  readonly split?: Split | undefined;
  /** By layout, the field that it switches on. */
  readonly switches?: ReadonlyMap<string, string>;
  readonly isNamedPort?: IsNamedPort;
  readonly sessionOf?: ((frame: number) => string | undefined) | undefined;
  readonly timeline?: Timeline | undefined;
}

interface Gathered {
  readonly name: SeriesName;
  readonly layout: string | undefined;
  readonly sampler: Sampler;
  readonly runs: StreamRun[];
}

const MOST_SERIES = 128;
const BLOCK_SIZE = 96;
/** Samples are at most this large in all, whatever their number. */
const MOST_BYTES_SAMPLED = 16 * 1024 * 1024;
/** Streams are held whole until their framing is known. */
const STREAM_ROOM = { bytes: 16 * 1024 * 1024, forEachSegment: 24, forEachRun: 512 };

const carrierOf = ({ direction }: Message): number => 2 * flowKey(direction.flow) + direction.index;

function belongs(sample: Sample, { selector }: Group, groups: readonly Group[]): boolean {
  if (!selector) return !groups.some((other) => other.selector && belongs(sample, other, groups));
  if ('size' in selector) return sample.size === selector.size;
  const spot = { offset: selector.offset, size: selector.width ?? 1, endian: selector.endian };
  return reaches(sample, spot) && valueAt(sample, spot) === selector.value;
}

/** Collects the payloads that `infer` studies. */
export class Study {
  payloads = 0;
  copies = 0;
  /** Payloads of series past the limit. */
  omitted = 0;
  /** Pieces of streams that came after the room for them was used up, and the time of the first. */
  readonly unheld = { count: 0, from: Number.POSITIVE_INFINITY };
  private readonly series = new Map<string, Gathered>();
  private readonly senders: Senders;
  /** By connection and direction, the run that the next piece goes on with. */
  private readonly runs = new BoundedMap<number, StreamRun | 'hole'>();
  private streamBytes = 0;

  constructor(
    protocols: readonly Protocol[],
    private readonly options: StudyOptions = {},
  ) {
    this.senders = new Senders(protocols, options.sessionOf);
  }

  /** Every message may tell a player's id, or of a hole in a stream. */
  learn(message: Message): void {
    this.senders.learn(message);
    if (message.expertOf(TCP_EXPERTS.gap) || message.expertOf(STREAM_EXPERTS.skipped))
      this.runs.set(carrierOf(message), 'hole');
  }

  /** Takes a message that is not studied, which leaves a hole if it has a piece of a stream. */
  skip(message: Message): void {
    const { payload, missing } = message;
    if ((payload || missing > 0) && this.senders.factsOf(message).isStream) this.runs.set(carrierOf(message), 'hole');
  }

  add(message: Message): void {
    const { payload, frame } = message;
    if (payload && payload.end === payload.start) return;
    if (!payload || payload.end > payload.source.bytes.length) {
      this.skip(message);
      return;
    }
    const bytes = payload.source.bytes.subarray(payload.start, payload.end);
    const facts = this.senders.factsOf(message);
    const [sender, receiver] = this.senders.endsOf(message, facts);
    const declared = declaredUnits(message, payload);
    const { isToPort, ...plain } = seriesOf(message, facts, this.options.isNamedPort ?? (() => false));
    const name = declared ? describedBy(declared.layout, plain) : plain;
    const { label } = name;
    this.payloads++;
    if (this.senders.isCopy(message, facts, bytes, `${label} ${sender} ${receiver}`)) this.copies++;
    else if (!this.series.has(label) && this.series.size === MOST_SERIES) this.omitted++;
    else {
      const gathered = this.series.get(label) ?? {
        name,
        layout: declared?.layout,
        sampler: new Sampler(BLOCK_SIZE),
        runs: [],
      };
      this.series.set(label, gathered);
      const origin = { sender, receiver, isToPort };
      if (facts.isStream && !message.current?.isFromLayoutFile) this.hold(gathered, message, bytes, origin);
      else
        for (const unit of declared?.units ?? [{ bytes }])
          this.sample(gathered, { ...origin, ...unit, size: unit.bytes.length, time: frame.time, block: 0 });
    }
  }

  conclude(): Series[] {
    return [...this.series.values()]
      .sort((a, b) => a.name.label.localeCompare(b.name.label, 'en', { numeric: true }))
      .flatMap((gathered) => (gathered.runs.length === 0 ? this.infer(gathered) : this.inferStreams(gathered)));
  }

  private sample({ name, sampler }: Gathered, sample: Sample): void {
    sampler.add(
      sample.bytes,
      sample.time,
      sample.sender,
      sample.receiver,
      MOST_BYTES_SAMPLED / this.series.size,
      sample,
    );
    this.options.timeline?.add(name.label, sample);
  }

  private hold({ runs }: Gathered, message: Message, bytes: Buffer, origin: StreamRun['origin']): void {
    const carrier = carrierOf(message);
    const known = this.runs.get(carrier);
    const goesOn = typeof known === 'object' && known.origin.sender === origin.sender;
    this.streamBytes += bytes.length + (goesOn ? STREAM_ROOM.forEachSegment : STREAM_ROOM.forEachRun);
    if (this.streamBytes > STREAM_ROOM.bytes) {
      if (this.unheld.count++ === 0) this.unheld.from = message.frame.time;
      return;
    }
    const run = goesOn
      ? known
      : new StreamRun(origin, known === undefined && message.direction.flow.opener !== undefined);
    if (!goesOn) runs.push(run);
    this.runs.set(carrier, run);
    run.add(bytes, message.frame.time);
  }

  private inferStreams(whole: Gathered): Series[] {
    return cutStreams(whole.runs).flatMap(({ rule, segments, skipped, isToPort, messages }) => {
      const name = isToPort === undefined ? whole.name : sideOf(whole.name, isToPort);
      const gathered = { ...whole, name, sampler: new Sampler(BLOCK_SIZE) };
      for (const sample of messages()) this.sample(gathered, sample);
      return this.infer(gathered, { rule, segments, skipped });
    });
  }

  private typeOf(samples: readonly Sample[], layout: string | undefined): Steering['type'] {
    const { type, switches } = this.options;
    const name =
      typeof type === 'object' && 'name' in type ? type.name : type ? undefined : switches?.get(layout ?? '');
    return name === undefined ? (type as Steering['type']) : spotNamed(samples, name);
  }

  private infer({ name, layout, sampler }: Gathered, stream?: Series['stream']): Series[] {
    const { samples, count } = sampler;
    const { split = layout ? 'none' : 'auto', timeline } = this.options;
    const { players } = this.senders;
    if (samples.length === 0) return [];
    const steering = {
      type: this.typeOf(samples, layout),
      declared: layout ? declaredIn : undefined,
      everything: samples,
    };
    const inferSide = ({ label, has }: Side): Group[] => {
      const own = samples.filter(has);
      const share = { samples: own, count: Math.round((count * own.length) / samples.length) };
      return inferStructure(label, share, (player) => players.get(player), steering);
    };
    const splitter = new Splitter(name, samples, (sender) => players.get(sender)?.filter, inferSide);
    return splitter.split(split).map(({ side: { label, filter, has }, groups }) => {
      const byGroup = (all: readonly Sample[]): Sample[][] =>
        groups.map((group) => all.filter((sample) => has(sample) && belongs(sample, group, groups)));
      const open = layout ? byGroup(samples).map(openIn) : [];
      return { label, filter, groups, layout, open, stream, timed: () => byGroup(timeline?.of(name.label) ?? []) };
    });
  }
}
