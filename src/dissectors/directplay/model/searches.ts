import { extended, type Run, type Tables } from '../../../analysis/clock.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import type { Direction, Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { SENDERS_ADDRESS } from '../wire/structures.js';
import { type Carrier, carrierOf } from './carrier.js';
import type { Member } from './member.js';

const MOST_TARGETS = 8;
/** The token of a message that comes straight from another machine, and was not passed on inside the host. */
const FROM_ANOTHER_MACHINE = 0xfab;

/** The searches that one machine sent to one address. */
export interface Target {
  /** Of the packets. Through a DOSBox server, that is not between the IPX addresses. */
  readonly direction: Direction;
  readonly carrier: Carrier;
  readonly searches: Run;
}

/** A machine that looks for sessions. A search belongs to no session, so it is known only by where it listens. */
export class Searcher {
  readonly targets = new Map<string, Target>();
  searches: Run | undefined = undefined;
  /** The first session that it was offered, and its own place in that. */
  offer: { readonly host: Member; readonly to: Member; readonly frame: Frame } | undefined = undefined;
  /** Where a host first began to connect back, and where the searcher first accepted that. */
  calledBack: Frame | undefined = undefined;
  accepted: Frame | undefined = undefined;

  constructor(
    readonly address: string,
    /** Over IPX it has none. */
    readonly replyPort: number | undefined,
  ) {}
}

interface Envelope {
  readonly token?: number;
  readonly reply_ip?: string;
  readonly reply_port?: number;
}

export class Searches extends Emitter<{ ended: [Searcher] }> {
  /** The latest offer to each address. */
  readonly lastOfferTo: BoundedMap<string, Frame>;

  private readonly searchers: BoundedMap<string, Searcher>;

  constructor(private readonly tables: Tables) {
    super();
    this.lastOfferTo = tables.create();
    this.searchers = tables.create((searcher) => this.emit('ended', searcher));
  }

  at(address: string, replyPort: number | undefined): Searcher | undefined {
    return this.searchers.get(`${address} ${replyPort}`);
  }

  search(message: Message, { token = FROM_ANOTHER_MACHINE, reply_ip = SENDERS_ADDRESS, reply_port }: Envelope): void {
    if (token !== FROM_ANOTHER_MACHINE) return;
    const { ends, direction, frame } = message;
    const carrier = carrierOf(message);
    const searcher =
      carrier === 'ip'
        ? this.obtain(reply_ip === SENDERS_ADDRESS ? ends.src : reply_ip, reply_port)
        : this.obtain(ends.src, undefined);
    searcher.searches = extended(searcher.searches, frame);
    const known = searcher.targets.get(ends.dst);
    const searches = extended(known?.searches, frame);
    if (known) return;
    if (searcher.targets.size === MOST_TARGETS) this.tables.capped('addresses that one machine searches', MOST_TARGETS);
    // The address that was tried last is the one to advise on.
    for (const oldest of [...searcher.targets.keys()].slice(0, 1 - MOST_TARGETS)) searcher.targets.delete(oldest);
    searcher.targets.set(ends.dst, { direction, carrier, searches });
  }

  offer(message: Message, host: Member, to: Member): void {
    const { ends, frame } = message;
    const port = ends.flow.transport === 'tcp' ? ends.dstport : undefined;
    const searcher = this.obtain(ends.dst, carrierOf(message) === 'ip' ? (port ?? to.machine.replyPort) : undefined);
    searcher.offer ??= { host, to, frame };

    this.lastOfferTo.set(ends.dst, frame);
  }

  private obtain(address: string, replyPort: number | undefined): Searcher {
    return this.searchers.obtain(`${address} ${replyPort}`, () => new Searcher(address, replyPort));
  }
}
