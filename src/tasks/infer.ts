import { ChatNotes } from '../analysis/infer/events/chat.js';
import { type EventResult, matchEvents } from '../analysis/infer/events/matches.js';
import type { Note, SkippedLine } from '../analysis/infer/events/notes.js';
import { type Signal, signalsOf } from '../analysis/infer/events/signals.js';
import { Timeline } from '../analysis/infer/events/timeline.js';
import type { Group } from '../analysis/infer/infer.js';
import { SPLITS, type Split } from '../analysis/infer/sides.js';
import type { StreamReport } from '../analysis/infer/stream-runs.js';
import { type Series, Study } from '../analysis/infer/study.js';
import { UsageError } from '../core/errors.js';
import type { Message } from '../core/message.js';
import { listed } from '../core/text.js';
import { PROTOCOLS } from '../dissectors/index.js';
import { layoutDraft } from '../output/text/layout-draft.js';
import { GivenLayout } from '../output/text/layout-refinement.js';
import { notesOf, typeFieldOf } from './infer-input.js';
import type { ByteSource } from './io.js';
import { type Job, type Outcome, Reading } from './reading.js';
import { arrange, type NamedSource } from './several/arrange.js';

export interface InferChoice {
  /** A display filter, as with `-Y`. */
  readonly filter?: string | undefined;
  /** As `--type-field`: `1`, `4:u16be`, a layout's field, or `none`. */
  readonly typeField?: string | undefined;
  readonly split?: Split | undefined;
  /** The text of a file of notes, as `--events` reads it. */
  readonly notes?: string | undefined;
  /** Take the capture's own chat lines for notes. */
  readonly chatEvents?: boolean | undefined;
}

export interface Inference {
  readonly groups: readonly Group[];
  readonly streams: readonly StreamReport[];
  /** With notes or chat: what goes with each kind of event. */
  readonly events?: readonly EventResult[];
  /** The lines of the notes that gave no event. */
  readonly skippedLines: readonly SkippedLine[];
  readonly payloads: number;
  /** Of the payloads, those that repeat an earlier one, and count once. */
  readonly copies: number;
  /** Payloads on more ports or opcodes than are studied at once, or past the room for streams. */
  readonly omitted: number;
  /** Messages that passed the filter. */
  readonly chosen: number;
  /** Payloads that were not read, since they may hold secrets. */
  readonly masked: number;
  /** The time from which there was no room to compare payloads with events. */
  readonly eventsEnd?: number;
  /** The text of a layout file for these groups, with the layouts that were given. */
  draftLayout(): Promise<string>;
}

/** A note may be this much earlier or later than the deed. */
const NOTE_SLACK_SECONDS = 5;

/** Only the time in which payloads were seen can show what goes with a note. */
function eventsIn(
  series: readonly Series[],
  notes: readonly Note[],
  end: number,
): { events: EventResult[]; outside: SkippedLine[] } {
  const timed = series.flatMap((each) =>
    each.timed().map((payloads, index) => ({
      group: each.groups[index] as Group,
      payloads: payloads.filter(({ time }) => time < end),
    })),
  );
  const times = timed.flatMap(({ payloads }) => [payloads[0]?.time ?? [], payloads.at(-1)?.time ?? []].flat());
  const [first, last] = [Math.min(...times), Math.max(...times)];
  if (times.length === 0) return { events: [], outside: [] };
  const isInside = ({ time }: Note): boolean => time >= first - NOTE_SLACK_SECONDS && time <= last + NOTE_SLACK_SECONDS;
  const reason = `the payloads run from ${first.toFixed(1)} to ${last.toFixed(1)} s, counted from the capture's first packet`;
  function* signals(): Generator<Signal> {
    for (const { group, payloads } of timed) yield* signalsOf(group, payloads);
  }
  return {
    events: matchEvents(notes.filter(isInside), signals(), last - first),
    outside: notes.flatMap((note) =>
      isInside(note) || !note.line ? [] : { line: note.line, text: `${note.time} ${note.label}`, reason },
    ),
  };
}

function streamsOf(series: readonly Series[]): StreamReport[] {
  return [...new Set(series.flatMap(({ stream }) => stream ?? []))].map((stream) => {
    const own = series.filter((each) => each.stream === stream);
    const messages = own.flatMap(({ groups }) => groups).reduce((sum, { count }) => sum + count, 0);
    const { rule = null, segments, skipped } = stream;
    return { name: listed(own.map(({ label }) => label)), framing: rule, segments, messages, skipped };
  });
}

interface Pool {
  readonly source: ByteSource;
  /** What several files were taken for. */
  readonly account?: string;
  /** Present if they are of unrelated sessions. */
  readonly sessionOf?: (frame: number) => string | undefined;
}

async function poolOf(job: Job, sources: readonly NamedSource[]): Promise<Pool> {
  if (sources.length === 1) return { source: (sources[0] as NamedSource).source };
  const { whole: source, captures, account } = await arrange(job, sources);
  if (captures.length === 1) return { source, account };
  const sessions = new Map(captures.flatMap(({ names }) => names.map((name) => [name, names[0]])));
  return { source, account, sessionOf: (frame) => sessions.get(source.originOf(frame)?.file ?? '') };
}

/** The likely structure of the payloads of the messages that pass a display filter. */
export async function inferCapture(
  job: Job,
  sources: readonly NamedSource[],
  choice: InferChoice,
  label?: string,
): Promise<{ outcome: Outcome; inference: Inference; account: string | undefined }> {
  const { setup } = job;
  const { decodeAs = [], showSecrets } = setup.options;
  const filter = choice.filter === undefined ? undefined : await setup.filter(choice.filter, label);
  const type = typeFieldOf(choice.typeField, setup);
  if (choice.split && !SPLITS.includes(choice.split)) throw new UsageError(`split must be one of ${SPLITS.join(', ')}`);
  const { notes, skipped } = notesOf(choice.notes);
  const given = setup.layoutTexts.flatMap(GivenLayout.allIn);
  const { source, account, sessionOf } = await poolOf(job, sources);
  if (sessionOf && notes.length > 0)
    throw new UsageError(
      'these captures are of separate sessions, and notes count from the start of one; name only that one',
    );
  const chat = choice.chatEvents ? new ChatNotes() : undefined;
  const timeline = chat || notes.length > 0 ? new Timeline() : undefined;
  const study = new Study(PROTOCOLS, {
    type,
    split: choice.split,
    switches: new Map(given.flatMap(({ name, switchField }) => (switchField ? [[name, switchField]] : []))),
    isNamedPort: (transport, port) =>
      decodeAs.some((rule) => rule.transport === transport && port >= rule.firstPort && port <= rule.lastPort),
    sessionOf,
    timeline,
  });
  const counts = { chosen: 0, masked: 0 };
  function message(message: Message): void {
    study.learn(message);
    const isChosen = !chat?.add(message) && (filter?.matches(message) ?? true);
    const isMasked = (message.masksPayloads || message.payloadHoldsSecrets) && !showSecrets;
    if (isChosen) counts.chosen++;
    if (isChosen && isMasked) counts.masked++;
    if (isChosen && !isMasked) study.add(message);
    else study.skip(message);
  }
  const outcome = await new Reading(job, source, { trace: given.length > 0 || chat !== undefined }, { message }).read();
  const series = study.conclude();
  const groups = series.flatMap((each) => each.groups);
  if (
    typeof type === 'object' &&
    'name' in type &&
    groups.length > 0 &&
    !groups.some(({ selector, fields }) => selector && fields.some(({ name }) => name === type.name))
  )
    throw new UsageError(
      `no layout read a number "${type.name}" at one place in these payloads, so it cannot be the type field`,
    );
  const end = Math.min(timeline?.fullAt ?? 0, study.unheld.from);
  const { events, outside = [] } = timeline ? eventsIn(series, [...notes, ...(chat?.notes ?? [])], end) : {};
  const inference = {
    groups,
    streams: streamsOf(series),
    ...(events && { events }),
    ...(events && Number.isFinite(end) && { eventsEnd: end }),
    skippedLines: [...skipped, ...outside].sort((a, b) => a.line - b.line),
    payloads: study.payloads,
    copies: study.copies,
    omitted: study.omitted + study.unheld.count,
    ...counts,
    draftLayout: async () => layoutDraft(series, given, choice.filter, (name) => setup.registry.keys.includes(name)),
  };
  return { outcome, inference, account };
}
