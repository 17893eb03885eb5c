// What the page and its worker say to each other.
import type { MessageSource } from '../../output/view/source.js';
import type { View } from '../../output/view/view.js';
import type { Progress } from '../../tasks/io.js';

/** Not the original's name, which may be a player's. */
export const COPY_NAME = 'scrubbed.pcapng';

export interface Scrubbed {
  readonly copy: Blob;
  /** What was changed, in the command's words. */
  readonly changes: readonly string[];
  readonly warnings: readonly string[];
  /** The diagnosis of the copy. */
  readonly markdown: string;
  /** The ids of the faults that it finds. */
  readonly faults: readonly string[];
}

/** The questions of `MessageSource` are about the captures of the last `open`. */
export interface Calls extends MessageSource {
  open(files: readonly File[]): Promise<View>;
  scrub(files: readonly File[]): Promise<Scrubbed>;
  /** Ends the filters and searches that are under way. */
  stopQueries(): Promise<void>;
}

export interface Call {
  readonly id: number;
  readonly name: keyof Calls;
  readonly parameters: readonly unknown[];
}

export type Reply =
  | { readonly id: number; readonly result: unknown }
  | { readonly id: number; readonly failure: string }
  | { readonly progress: Progress };
