/** What the report embeds for its message list. The page's script reads nothing else. */

export interface PageNode {
  readonly text: string;
  readonly value?: string;
  /** The index of a dump, and the range in it. */
  readonly bytes?: readonly [dump: number, start: number, end: number];
  readonly severity?: string;
  readonly children?: readonly PageNode[];
}

export interface PageDump {
  readonly title: string;
  /** Two characters a byte; `**` for a masked one. */
  readonly hex: string;
}

export interface PageMessage {
  readonly frame: number;
  readonly time: number;
  readonly from: string;
  readonly to: string;
  readonly protocol: string;
  readonly info: string;
  readonly severity?: string | undefined;
  readonly tree: readonly PageNode[];
  readonly dumps: readonly PageDump[];
}
