import { duration, listed } from '../../core/text.js';
import type { Recording } from './pieces.js';
import type { Survey } from './survey.js';
import type { Views } from './views.js';

/** What one of several files was taken for. */
export interface FileRow {
  readonly name: string;
  /** A view may be in pieces too, and its files are then views. */
  readonly read_as: 'piece' | 'view' | 'separate' | 'duplicate' | 'empty';
  /** Files with the same number, counted from 1, were read together. */
  readonly capture?: number;
  /** Of a view: the seconds by which its clock is ahead of the one that the result uses. */
  readonly clock_offset?: number;
  readonly same_as?: string;
}

const namesOf = ({ pieces }: Recording): string[] => pieces.map(({ name }) => name);

export function rowsOf(
  files: readonly Survey[],
  sessions: readonly Views[],
  originalOf: (file: Survey) => Survey,
): FileRow[] {
  const read = sessions.flatMap(({ recordings, offsets }, index) =>
    recordings.flatMap(({ pieces }, view) =>
      pieces.map((file): [Survey, FileRow] => [
        file,
        recordings.length > 1
          ? { name: file.name, read_as: 'view', capture: index + 1, clock_offset: offsets[view] }
          : { name: file.name, read_as: pieces.length > 1 ? 'piece' : 'separate', capture: index + 1 },
      ]),
    ),
  );
  const rows = new Map(read);
  return files.map((file) => {
    const { name, packets } = file;
    if (packets === 0) return { name, read_as: 'empty' };
    return rows.get(file) ?? { name, read_as: 'duplicate', same_as: originalOf(file).name };
  });
}

function* recordingSentences(recording: Recording): Generator<string> {
  if (recording.pieces.length > 1)
    yield `${listed(namesOf(recording))} are pieces of one capture, read as one in that order.`;
  if (recording.afterHoles.length > 0)
    yield `Traffic is missing before ${listed(recording.afterHoles.map(({ name }) => name))}: a piece may have been left out.`;
}

function* viewSentences({ recordings, offsets }: Views): Generator<string> {
  if (recordings.length < 2) return;
  const names = recordings.map((each) => namesOf(each)[0] as string);
  yield `${listed(names)} are views of one session, joined on the clock of ${names[0]}.`;
  for (const [index, offset] of offsets.entries())
    if (Math.abs(offset) >= 0.001)
      yield `That of ${names[index]} is ${duration(Math.abs(offset))} ${offset > 0 ? 'ahead' : 'behind'}.`;
}

function separateSentence(sessions: readonly Views[]): string {
  const firsts = listed(sessions.map(({ recordings }) => recordings[0]?.pieces[0]?.name as string));
  const parts = sessions.flatMap(({ partlyPaired }) =>
    partlyPaired.map(({ name, upToFrame }) => `${name} up to frame ${upToFrame}`),
  );
  return parts.length === 0
    ? `${firsts} share no traffic, and are taken for separate sessions.`
    : `${firsts} are read as separate sessions, but may be of one: shared traffic was looked for only in ${listed(parts)}. Cut out the time in question with editcap, and try again.`;
}

export function accountOf(files: readonly FileRow[], sessions: readonly Views[]): string {
  const empty = files.filter(({ read_as }) => read_as === 'empty').map(({ name }) => name);
  return [
    ...sessions.flatMap((views) => [
      ...views.recordings.flatMap((each) => [...recordingSentences(each)]),
      ...viewSentences(views),
    ]),
    sessions.length > 1 && separateSentence(sessions),
    ...files.map(({ name, same_as }) =>
      same_as === name
        ? `${name} was named again, and counts once.`
        : same_as && `${name} holds the same packets as ${same_as}, and counts once.`,
    ),
    empty.length > 0 && `There is no packet in ${listed(empty)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
