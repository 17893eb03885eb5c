import { CHUNK_OVERHEAD, type Holder } from '../core/budget.js';
import type { Datagram, Flow, Frame } from '../core/flow.js';
import type { DatagramSession } from '../core/protocol.js';
import type { DatagramSink } from '../net/network.js';
import type { DatagramProtocol } from './catalog.js';
import type { Context } from './context.js';

const MOST_HELD = 8;
const NONE: readonly Datagram[] = [];

/** Decides a UDP flow's protocol: the user's word, then its port, then its content, then an announcement. */
export class DatagramDispatcher implements DatagramSink, Holder {
  readonly isClosed = false;
  private session: DatagramSession | undefined = undefined;
  private held = NONE;
  private lastFrame: Frame | undefined = undefined;

  constructor(
    private readonly context: Context,
    private readonly flow: Flow,
  ) {}

  receive(datagram: Datagram): void {
    this.lastFrame = datagram.frame;
    if (!this.session) this.identify(datagram);
    this.session?.receive(datagram);
  }

  finish(): void {
    this.shed();
    if (this.lastFrame) this.session?.end?.(this.lastFrame);
  }

  shed(): void {
    this.keep(NONE);
  }

  private identify(datagram: Datagram): void {
    const { context, flow, held } = this;
    const { catalog } = context;
    const forced = catalog.forced(flow, catalog.datagrams);
    if (forced) {
      this.claim(forced.protocol, forced.serverPort, NONE);
      return;
    }
    const owner = catalog.byPort(flow, catalog.datagrams, 'datagram');
    let isUndecided = false;
    for (const protocol of owner ? new Set([owner.protocol, ...catalog.datagrams]) : catalog.datagrams) {
      const isOwner = protocol === owner?.protocol;
      const verdict = protocol.datagram.probe?.(datagram, isOwner, held, context);
      if (verdict === 'yes') {
        this.claim(protocol, isOwner ? owner.serverPort : undefined, held);
        return;
      }
      isUndecided ||= verdict === 'more';
    }
    const announced = catalog.datagrams.find((protocol) => protocol.datagram.isAnnounced?.(datagram, context));
    if (announced) this.claim(announced, undefined, held);
    else
      this.keep(
        isUndecided ? [...held.slice(1 - MOST_HELD), { ...datagram, bytes: Buffer.from(datagram.bytes) }] : NONE,
      );
  }

  private keep(held: readonly Datagram[]): void {
    if (held === this.held) return;
    this.held = held;
    this.context.budget.hold(
      this,
      held.reduce((sum, { bytes }) => sum + bytes.length + CHUNK_OVERHEAD, 0),
    );
  }

  private claim(protocol: DatagramProtocol, serverPort: number | undefined, earlier: readonly Datagram[]): void {
    this.flow.protocol = protocol.key;
    this.session = protocol.datagram.connect(this.flow, this.context, serverPort);
    this.keep(NONE);
    for (const datagram of earlier) this.session.receive(datagram);
  }
}
