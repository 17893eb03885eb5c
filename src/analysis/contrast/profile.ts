import { BoundedMap } from '../../core/bounded-map.js';
import { type Direction, destinationOf, type Frame, flowKey, sourceOf } from '../../core/flow.js';
import { groupBy } from '../../core/group-by.js';
import type { Message } from '../../core/message.js';
import type { Model } from '../model.js';

const MOST_KINDS = 512;
const MOST_VALUES = 16;
const MOST_GAPS = 256;
/** From here up, systems hand out ports by chance. */
const FIRST_DYNAMIC_PORT = 32768;
/** Steps come early, so only so many frames have their times kept. */
const MOST_TIMED_FRAMES = 20_000;

/** The messages of one type on one route. A route names roles, never players or addresses. */
export class Kind {
  count = 0;
  /** Of the game's own bytes. The rest of a message varies with names. */
  sizes: { smallest: number; largest: number } | undefined = undefined;
  /** Seconds between one sender's first messages on one flow. */
  readonly gaps: number[] = [];
  private readonly lastSent = new Map<number, number>();

  constructor(
    readonly protocol: string,
    readonly type: string,
    readonly route: string,
    readonly frame: number,
  ) {}

  add({ payload, missing, frame, ends }: Message): void {
    this.count++;
    if (payload && missing === 0) {
      const size = payload.end - payload.start;
      this.sizes ??= { smallest: size, largest: size };
      this.sizes.smallest = Math.min(this.sizes.smallest, size);
      this.sizes.largest = Math.max(this.sizes.largest, size);
    }
    if (this.gaps.length >= MOST_GAPS || this.lastSent.size >= MOST_GAPS) return;
    const sender = 2 * flowKey(ends.flow) + ends.index;
    const last = this.lastSent.get(sender);
    if (last !== undefined) this.gaps.push(Math.max(0, frame.time - last));
    this.lastSent.set(sender, frame.time);
  }
}

/** By subject, the values that were seen, each with its first frame. */
export class Observed extends Map<string, Map<string, number>> {
  note(subject: string, value: unknown, { number }: Frame): void {
    if (value === undefined || typeof value === 'object') return;
    let values = this.get(subject);
    if (!values) {
      values = new Map();
      this.set(subject, values);
    }
    if (values.size < MOST_VALUES && !values.has(String(value))) values.set(String(value), number);
  }
}

const valueAt = (fields: unknown, path: readonly string[]): unknown => {
  let value = fields;
  for (const name of path) value = (value as Record<string, unknown> | undefined)?.[name];
  return value;
};

/** What one session looked like, in terms that another session shares. It hears each message after the model. */
export class Profile {
  readonly kinds = new Map<string, Kind>();
  readonly ports = new Observed();
  readonly options = new Observed();
  readonly times = new Map<number, number>();
  private readonly services = new BoundedMap<string, string>(() => {});
  /** By direction and type, since working out a route costs more than decoding its message. */
  private recent = new WeakMap<Direction, Map<string, Kind>>();
  private readonly optionsOf: ReadonlyMap<string, readonly { name: string; path: string[] }[]>;

  constructor(model: Model) {
    model.connections.on('talked', ({ server, service }) => {
      if (service.use === 'peer' || this.services.get(server) === service.title) return;
      this.services.set(server, service.title);
      this.recent = new WeakMap();
    });
    const names = model.families.flatMap(({ options = [] }) => options);
    this.optionsOf = groupBy(
      names.map((name) => ({ name, path: name.split('.').slice(1) })),
      ({ name }) => name.slice(0, name.indexOf('.')),
    );
  }

  readonly message = (message: Message): void => {
    const { builtIn, frame, direction } = message;
    if (this.times.size < MOST_TIMED_FRAMES) this.times.set(frame.number, frame.time);
    if (!builtIn || message.isCopy) return;
    for (const { key, fields, isComplete } of message.layers) {
      const options = isComplete && this.optionsOf.get(key);
      if (options) for (const { name, path } of options) this.options.note(name, valueAt(fields, path), frame);
    }
    if (message.isChatter) return;
    const type = String(builtIn.fields.type ?? '');
    const known = this.recent.get(direction)?.get(type);
    if (known?.protocol === builtIn.key) {
      known.add(message);
      return;
    }
    const route = this.routeOf(direction, message.layers[0]?.key ?? '', frame);
    const key = `${builtIn.key} ${type} ${route}`;
    if (!this.kinds.has(key) && this.kinds.size < MOST_KINDS)
      this.kinds.set(key, new Kind(builtIn.key, type, route, frame.number));
    const kind = this.kinds.get(key);
    if (!kind) return;
    kind.add(message);
    this.recent.set(direction, (this.recent.get(direction) ?? new Map<string, Kind>()).set(type, kind));
  };

  /** Whether some kinds were left out, so that the lack of one shows nothing. */
  get isFull(): boolean {
    return this.kinds.size >= MOST_KINDS;
  }

  /** Also notes the port that was listening, since a caller's own port is chance. */
  private routeOf(direction: Direction, protocol: string, frame: Frame): string {
    const { transport, opener } = direction.flow;
    const label = transport.toUpperCase();
    const to = this.services.get(destinationOf(direction));
    const from = this.services.get(sourceOf(direction));
    if (to ?? from) {
      this.ports.note(`${label} port of ${to ?? from}`, to ? direction.dstport : direction.srcport, frame);
      return to ? `to ${to}` : `from ${from}`;
    }
    const called = transport === 'tcp' ? opener : direction;
    if (called && (transport === 'tcp' || called.dstport < FIRST_DYNAMIC_PORT || called.dstport === called.srcport))
      this.ports.note(`${label} ports of ${protocol}`, called.dstport, frame);
    return `over ${label}`;
  }
}
