// What the user tells `infer`: the type field, and notes.
import { MOST_NOTES } from '../analysis/infer/events/chat.js';
import { readNotes } from '../analysis/infer/events/notes.js';
import type { StudyOptions } from '../analysis/infer/study.js';
import { UsageError } from '../core/errors.js';
import { grouped } from '../core/text.js';
import type { Setup } from './setup.js';

export const NOTES_FILE = { noun: 'file of notes', mostBytes: 1024 * 1024 };

/** `none`, a field's name, `3` for the byte there, or `4:u16be`. */
export function typeFieldOf(text: string | undefined, setup: Setup): StudyOptions['type'] {
  if (text === undefined) return undefined;
  if (/^none$/i.test(text)) return 'none';
  const [, offset, bits = '8', endian = 'le'] =
    /^(0x[\da-f]{1,2}|\d{1,3})(?::u(8|16|24|32)(le|be)?)?$/.exec(text.toLowerCase()) ?? [];
  const size = Number(bits) / 8;
  if (offset) return { offset: Number(offset), size, ...(size > 1 && { endian: endian === 'be' ? 'be' : 'le' }) };
  if (/^[a-z_][\w.]*$/i.test(text) && setup.layoutTexts.length > 0) return { name: text.split('.').at(-1) as string };
  throw new UsageError(
    `the type field "${text}" must be an offset such as 1 or 4:u16be, a field of a layout that is given, or none`,
  );
}

export function notesOf(text: string | undefined): ReturnType<typeof readNotes> {
  const read = readNotes(text ?? '');
  const [first] = read.skipped;
  if (read.notes.length > MOST_NOTES)
    throw new UsageError(`the notes are past the limit of ${grouped(MOST_NOTES)} events`);
  if (text === undefined || read.notes.length > 0) return read;
  const cause = first ? `line ${first.line}, "${first.text}": ${first.reason}` : 'they are empty';
  throw new UsageError(`the notes have no event such as "12.5 jump"; ${cause}`);
}
