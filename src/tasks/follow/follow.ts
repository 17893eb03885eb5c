import { EndNames } from '../../analysis/end-names.js';
import type { FollowedStream } from '../../analysis/followed.js';
import { UsageError } from '../../core/errors.js';
import { groupBy } from '../../core/group-by.js';
import { counted } from '../../core/text.js';
import { FAMILIES, PROTOCOLS } from '../../dissectors/index.js';
import { type Palette, PLAIN } from '../../output/palette.js';
import { conversationHeading, gapText, pieceText, streamLine } from '../../output/text/follow.js';
import { fitted } from '../../output/width.js';
import type { ByteSink, ByteSource, ScratchStore } from '../io.js';
import { type Job, type Outcome, Reading } from '../reading.js';
import { Shelves } from './shelves.js';
import { Streams } from './streams.js';

const MOST_STREAMS_OFFERED = 20;

export interface FollowChoice {
  /** A display filter, as with `-Y`. */
  readonly filter?: string | undefined;
  /** `hex` unless given. `raw` takes one stream. */
  readonly format?: 'hex' | 'text' | 'raw' | undefined;
  /** Only the stream of this number. */
  readonly stream?: number | undefined;
  /** Whole messages, with their own headers, in place of the game's bytes. */
  readonly messages?: boolean | undefined;
}

export interface FollowReport {
  /** Those that were written. */
  readonly streams: readonly FollowedStream[];
  /** Messages that passed the filter. */
  readonly chosen: number;
  /** Payloads that repeat another, and were left out. */
  readonly copies: number;
  /** Payloads of streams past the limit. */
  readonly omitted: number;
}

function refusal(problem: string, streams: readonly FollowedStream[]): UsageError {
  const more = streams.length - MOST_STREAMS_OFFERED;
  const lines = streams.slice(0, MOST_STREAMS_OFFERED).map(streamLine);
  return new UsageError([problem, ...lines, ...(more > 0 ? [`  and ${more} more`] : [])].join('\n'));
}

/** Writes the payloads of the messages that pass a filter, one conversation after another. */
export async function followCapture(
  job: Job,
  source: ByteSource,
  sink: ByteSink,
  choice: FollowChoice,
  palette: Palette = PLAIN,
): Promise<{ outcome: Outcome; report: FollowReport }> {
  const { format = 'hex' } = choice;
  if (!['hex', 'text', 'raw'].includes(format)) throw new UsageError('format: choose from hex, text and raw');
  const filter = choice.filter === undefined ? undefined : await job.setup.filter(choice.filter);
  let scratch: ScratchStore | undefined;
  const shelves = new Shelves(() => (scratch ??= job.scratch()));
  const encoded = (text: string): Buffer => Buffer.from(fitted(text, palette.columns));
  const isWanted = ({ number }: FollowedStream): boolean => number === (choice.stream ?? number);
  const names = new EndNames(FAMILIES);
  const sorter = new Streams(
    PROTOCOLS,
    { ofMac: (mac) => engine.nameOf(mac), ofSender: (direction) => names.senderOf(direction) },
    choice.messages === true,
    {
      payload(stream, piece) {
        if (!isWanted(stream)) return;
        shelves.add(
          stream.conversation,
          format === 'raw' ? piece.bytes : encoded(pieceText(stream, piece, format, palette)),
        );
      },
      gap(stream, reason) {
        if (isWanted(stream) && format !== 'raw')
          shelves.add(stream.conversation, encoded(gapText(stream, reason, palette)));
      },
    },
  );
  let chosen = 0;
  const reading = new Reading(
    job,
    source,
    { trace: true },
    {
      wantsEachPacketOnce: true,
      event: sorter.event,
      message(message) {
        names.learn(message);
        const isChosen = !filter || filter.matches(message);
        if (isChosen) chosen++;
        sorter.add(message, isChosen);
      },
    },
  );
  const { engine } = reading;
  const outcome = await reading.read();
  const all = sorter.finish();
  const streams = job.signal?.aborted ? [] : all.filter(isWanted);
  const report = { streams, chosen, copies: sorter.copies, omitted: sorter.omitted };
  if (job.signal?.aborted) return { outcome, report };
  if (all.length > 0 && streams.length === 0) throw refusal(`there is no stream ${choice.stream}; there are:`, all);
  if (format === 'raw' && streams.length > 1)
    throw refusal(`raw bytes cannot tell ${counted(streams.length, 'stream')} apart; choose one with --stream N:`, all);
  let separator = '';
  for (const [conversation, directions] of groupBy(streams, (stream) => stream.conversation)) {
    if (format !== 'raw') sink.write(encoded(separator + conversationHeading(directions, palette)));
    separator = '\n';
    for (const bytes of shelves.read(conversation)) {
      sink.write(bytes);
      await sink.drain?.();
    }
  }
  return { outcome, report };
}
