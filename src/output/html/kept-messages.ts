import { REDACTED } from '../../core/field.js';
import type { FlowEvent } from '../../core/flow.js';
import type { Message } from '../../core/message.js';
import { counted, grouped, listed } from '../../core/text.js';
import { visibleBytes } from '../../core/visible-bytes.js';
import { undecodedPayload } from '../../schema/packet-fields.js';
import { toRecord } from '../messages/json.js';
import type { TreeSources } from '../messages/tree.js';
import type { Filterable } from '../view/embedded.js';
import { detailOf, MOST_DUMPED_BYTES, rowOf, rowOfEvent } from '../view/rows.js';

/** For the frames that the page links to, and again for all the others. */
const ROOM = { messages: 3000, bytes: 3 * 1024 * 1024 };
const MOST_OF_ONE_FRAME = 16;
const MOST_KINDS = 1000;
/** An acknowledgement counts as this many messages when one kind must give way. */
const WEIGHT_OF_CHATTER = 8;
const LONGEST_VALUE = 2 * MOST_DUMPED_BYTES;

interface Entry {
  readonly frame: number;
  readonly order: number;
  readonly json: string;
  readonly size: number;
  readonly isCut: boolean;
}

/** The messages of one kind that are kept, which are its earliest. */
interface Shelf {
  readonly name: string;
  readonly weight: number;
  readonly entries: Entry[];
  bytes: number;
  omitted: number;
}

const shelfFor = (name: string, weight = 1): Shelf => ({ name, weight, entries: [], bytes: 0, omitted: 0 });

/** JSON that cannot end the script element that it is in. */
export const scriptJson = (value: unknown, replacer?: (key: string, value: unknown) => unknown): string =>
  JSON.stringify(value, replacer).replaceAll('<', '\\u003c');

function filterableOf(message: Message): Filterable {
  const { layers, source, payload } = message;
  const dump = payload ? visibleBytes(message).findIndex((view) => view.source === payload.source) : -1;
  const isUndecoded = dump >= 0 && (undecodedPayload(message) ?? REDACTED) !== REDACTED;
  return {
    record: toRecord(message),
    layers: layers.map(({ key, spans }) => {
      const own = spans.filter((span) => span.source === source);
      return [key, own.reduce((least, { start }) => Math.min(least, start), own[0]?.start ?? 0)];
    }),
    payload: payload && isUndecoded ? [dump, payload.start, payload.end] : undefined,
  };
}

/** The messages that a report holds. When the room is spent, the commonest kind gives way, as ticks and pings do. */
export class KeptMessages {
  private readonly cited = shelfFor('cited');
  private readonly citedOfFrame = new Map<number, number>();
  private readonly shelves = new Map<string, Shelf>();
  private readonly held = { messages: 0, bytes: 0 };
  private order = 0;

  constructor(
    private readonly sources: TreeSources,
    private readonly citedFrames: ReadonlySet<number>,
  ) {}

  /** In the order of their frames. */
  get json(): string[] {
    return this.entries.sort((a, b) => a.frame - b.frame || a.order - b.order).map(({ json }) => json);
  }

  get leftOut(): string | undefined {
    const thinned = [...this.shelves.values()].filter(({ omitted }) => omitted > 0);
    const names = new Set(thinned.sort((a, b) => b.omitted - a.omitted).map(({ name }) => name));
    const omitted = thinned.reduce((sum, shelf) => sum + shelf.omitted, 0);
    const cut = this.entries.filter(({ isCut }) => isCut).length;
    const sentences = [
      omitted > 0 &&
        `Left out: ${counted(omitted, 'message')}, the later ones of the commonest kinds (${listed([...names], 4)}).`,
      cut > 0 && `Filters see only the first ${grouped(MOST_DUMPED_BYTES)} bytes of ${counted(cut, 'long message')}.`,
    ];
    return sentences.filter(Boolean).join(' ') || undefined;
  }

  readonly message = (message: Message): void => {
    const isCited = this.admitsAsCited(message.frame.number);
    const shelf = isCited ? this.cited : this.shelfOf(message);
    if (shelf.omitted > 0) {
      shelf.omitted++;
      return;
    }
    const entry = this.entryOf(message);
    this.put(shelf, entry);
    if (isCited) return;
    this.held.messages++;
    this.held.bytes += entry.size;
    while (this.held.messages > ROOM.messages || this.held.bytes > ROOM.bytes) this.giveWay();
  };

  readonly event = (event: FlowEvent): void => {
    const frame = event.frame.number;
    if (!this.admitsAsCited(frame)) return;
    const json = scriptJson({ ...rowOfEvent(event), tree: [], dumps: [] });
    this.put(this.cited, { frame, order: this.order++, json, size: json.length, isCut: false });
  };

  private get entries(): Entry[] {
    return [this.cited, ...this.shelves.values()].flatMap(({ entries }) => entries);
  }

  private admitsAsCited(frame: number): boolean {
    const { cited } = this;
    if (!this.citedFrames.has(frame) || cited.entries.length >= ROOM.messages || cited.bytes >= ROOM.bytes)
      return false;
    const earlier = this.citedOfFrame.get(frame) ?? 0;
    this.citedOfFrame.set(frame, earlier + 1);
    return earlier < MOST_OF_ONE_FRAME;
  }

  private shelfOf({ protocol, current, expert, isChatter }: Message): Shelf {
    const name = `${protocol} ${current?.fields.type ?? 'payload'}`;
    const kind = expert ? `${name} with a note` : name;
    const key = this.shelves.size < MOST_KINDS || this.shelves.has(kind) ? kind : 'others';
    if (!this.shelves.has(key)) this.shelves.set(key, shelfFor(key, isChatter ? WEIGHT_OF_CHATTER : 1));
    return this.shelves.get(key) as Shelf;
  }

  private entryOf(message: Message): Entry {
    const shown = scriptJson({ ...rowOf(message), ...detailOf(message, this.sources) });
    const filterable = scriptJson(filterableOf(message), (_, value) =>
      typeof value === 'string' ? value.slice(0, LONGEST_VALUE) : value,
    );
    return {
      frame: message.frame.number,
      order: this.order++,
      json: `${shown.slice(0, -1)},"filterable":${filterable}}`,
      size: Math.max(shown.length, filterable.length),
      isCut: message.source.bytes.length > MOST_DUMPED_BYTES,
    };
  }

  private put(shelf: Shelf, entry: Entry): void {
    shelf.entries.push(entry);
    shelf.bytes += entry.size;
  }

  private giveWay(): void {
    const lacksBytes = this.held.bytes > ROOM.bytes;
    const load = ({ weight, bytes, entries }: Shelf): number => weight * (lacksBytes ? bytes : entries.length);
    const fullest = [...this.shelves.values()].reduce((one, other) => (load(other) > load(one) ? other : one));
    const { size } = fullest.entries.pop() as Entry;
    fullest.bytes -= size;
    fullest.omitted++;
    this.held.messages--;
    this.held.bytes -= size;
  }
}
