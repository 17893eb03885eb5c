import { groupBy } from '../../core/group-by.js';
import type { Sample } from './samples.js';
import { type Framing, type FramingRule, findFraming, type Run, sizeAt } from './stream-framing.js';

type Origin = Pick<Sample, 'sender' | 'receiver' | 'isToPort'>;

/** One direction of a connection, up to a hole. Its framing can be known only once enough of it has come. */
export class StreamRun implements Run {
  readonly ends: number[] = [];
  readonly times: number[] = [];
  private held = Buffer.alloc(0);

  constructor(
    readonly origin: Origin,
    readonly isOpened: boolean,
  ) {}

  get bytes(): Buffer {
    return this.held.subarray(0, this.ends.at(-1) ?? 0);
  }

  add(segment: Buffer, time: number): void {
    const size = this.ends.at(-1) ?? 0;
    if (size + segment.length > this.held.length)
      this.held = Buffer.concat([this.held], Math.ceil(1.5 * (size + segment.length)));
    this.ends.push(size + segment.copy(this.held, size));
    this.times.push(time);
  }
}

/** Runs that are framed alike, and the messages in them. */
export interface CutStream {
  /** Without one, each segment stands for a message. */
  readonly rule: FramingRule | undefined;
  /** Set when the two directions are framed differently. */
  readonly isToPort: boolean | undefined;
  readonly segments: number;
  /** Bytes that belong to no whole message, as at a hole or at either end of the capture. */
  readonly skipped: number;
  /** In the order in which they were completed. */
  messages(): Generator<Sample>;
}

/** How a byte stream was cut into the messages of its groups. */
export interface StreamReport {
  readonly name: string;
  /** Null if none was found, and each segment stands for a message. */
  readonly framing: FramingRule | null;
  readonly segments: number;
  readonly messages: number;
  /** Bytes that belong to no whole message. */
  readonly skipped: number;
}

const MESSAGES_TO_BE_SURE = 4;
/** A rule that leaves more of the bytes out is wrong for them. */
const MOST_SKIPPED = 0.3;

/** Whether messages follow one another from here, as they do where the framing was found. */
function startsMessages({ rule, landmark }: Framing, bytes: Buffer, start: number): boolean {
  if ('delimiter' in rule) return bytes[start - 1] === rule.delimiter;
  let at = start;
  for (let count = 0; count < MESSAGES_TO_BE_SURE; count++) {
    const size = sizeAt(rule, bytes, at);
    if (at + size > bytes.length) return count > 1 || (count > 0 && at === bytes.length);
    if (size === 0 || landmark?.values.has(bytes[at + landmark.offset] as number) === false) return false;
    at += size;
  }
  return true;
}

/** Each message's start and end, in turn. */
function cutsOf(framing: Framing | undefined, { bytes, ends, isOpened }: Run): number[] {
  if (!framing) return ends.flatMap((end, index) => [ends[index - 1] ?? 0, end]);
  const cuts: number[] = [];
  let isInStep = isOpened;
  for (let at = 0; at < bytes.length; ) {
    const size = sizeAt(framing.rule, bytes, at);
    const { landmark } = framing;
    const isUsual = landmark?.values.has(bytes[at + landmark.offset] as number) !== false;
    // A rare kind of message is believed if usual ones follow it.
    isInStep = isInStep
      ? size > 0 && (isUsual || at + size === bytes.length || startsMessages(framing, bytes, at + size))
      : startsMessages(framing, bytes, at);
    if (isInStep && at + size > bytes.length) break;
    if (isInStep) cuts.push(at, at + size);
    at += isInStep ? size : 1;
  }
  return cuts;
}

const sum = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b, 0);

function cut(runs: readonly StreamRun[], framing: Framing | undefined, isToPort?: boolean): CutStream {
  const cuts = runs.map((run) => cutsOf(framing, run));
  const kept = sum(cuts.map((own) => own.reduce((total, at, index) => total + (index % 2 ? at : -at), 0)));
  function* messages(): Generator<Sample> {
    const all = runs.flatMap((run, index) => {
      const own = cuts[index] as number[];
      let segment = 0;
      return Array.from({ length: own.length / 2 }, (_, message) => {
        const [start, end] = [own[2 * message] as number, own[2 * message + 1] as number];
        while ((run.ends[segment] as number) < end) segment++;
        return { run, start, end, time: run.times[segment] as number };
      });
    });
    for (const { run, start, end, time } of all.sort((a, b) => a.time - b.time))
      yield { ...run.origin, bytes: run.bytes.subarray(start, end), size: end - start, time, block: 0 };
  }
  const segments = sum(runs.map(({ ends }) => ends.length));
  return { rule: framing?.rule, isToPort, segments, skipped: sizeOf(runs) - kept, messages };
}

const sizeOf = (runs: readonly Run[]): number => sum(runs.map(({ bytes }) => bytes.length));

/** The longest run, or many short connections end to end. */
function framingOf(runs: readonly StreamRun[]): Framing | undefined {
  const opened = runs.filter(({ isOpened }) => isOpened).slice(0, 256);
  const longest = runs.reduce((a, b) => (b.bytes.length > a.bytes.length ? b : a));
  const first = opened.find(({ bytes }) => bytes.length >= Math.min(1024, longest.bytes.length)) ?? longest;
  const found = findFraming(first);
  if (found || opened.length < 2 || first.bytes.length > 1024) return found;
  const joined = new StreamRun(longest.origin, true);
  for (const { bytes, ends } of opened)
    for (const [index, end] of ends.entries()) joined.add(bytes.subarray(ends[index - 1] ?? 0, end), 0);
  return findFraming(joined);
}

/** Cuts the runs of one port into messages: as one stream, or as one for each direction if their framings differ. */
export function cutStreams(runs: readonly StreamRun[]): CutStream[] {
  const sides = [...groupBy(runs, ({ origin }) => origin.isToPort)].sort((a, b) => sizeOf(b[1]) - sizeOf(a[1]));
  const found = sides.map(([, own]) => framingOf(own));
  const fitting = sides.map(([, own], index) => {
    // The other direction has other types of message, and so other landmarks.
    const borrowed = found.flatMap((each) =>
      each ? [each, ...(own.every(({ isOpened }) => isOpened) ? [{ rule: each.rule }] : [])] : [],
    );
    const isExact = (framing: Framing): boolean =>
      cut(own, framing).skipped <= (framing.landmark ? MOST_SKIPPED * sizeOf(own) : 0);
    const mine = found[index];
    return mine && cut(own, mine).skipped <= MOST_SKIPPED * sizeOf(own) ? mine : borrowed.find(isExact);
  });
  const streams = sides.map(([isToPort, own], index) => cut(own, fitting[index], isToPort));
  if (new Set(streams.map(({ rule }) => JSON.stringify(rule))).size > 1) return streams;
  const messages = function* (): Generator<Sample> {
    yield* streams.flatMap((stream) => [...stream.messages()]).sort((a, b) => a.time - b.time);
  };
  const [segments, skipped] = [sum(streams.map((each) => each.segments)), sum(streams.map((each) => each.skipped))];
  return [{ rule: streams[0]?.rule, isToPort: undefined, segments, skipped, messages }];
}
