import type { Message } from '../../../core/message.js';
import { labelOf, type Note } from './notes.js';

export const MOST_NOTES = 10_000;
/** A server hands a line on to every player, and a game may send it three times. */
const REPEAT_SECONDS = 1;

/** The capture's own chat lines, as notes. */
export class ChatNotes {
  readonly notes: Note[] = [];

  /** Whether this traced message is chat, which would otherwise match its own lines. */
  add(message: Message): boolean {
    const { time } = message.frame;
    const said = message.layers
      .flatMap(({ spans }) => spans)
      .find(({ traits }) => traits.privacy === 'chat' && traits.kind === 'text');
    if (typeof said?.value !== 'string') return false;
    if (message.masksPayloads && !message.options.showSecrets) return true;
    const label = labelOf(said.value);
    const isRepeat = this.notes.slice(-8).some((note) => note.label === label && time - note.time < REPEAT_SECONDS);
    if (label && !isRepeat && this.notes.length < MOST_NOTES) this.notes.push({ time, label });
    return true;
  }
}
