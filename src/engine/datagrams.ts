import { type BufferOwner, CHUNK_OVERHEAD } from '../core/budget.js';
import { type Datagram, type Flow, type Frame, packetsOf } from '../core/flow.js';
import type { DatagramDecoder } from '../core/protocol.js';
import type { DatagramSink } from '../net/listener.js';
import type { Claim, DatagramProtocol } from './catalog.js';
import type { Context } from './context.js';
import { watchDatagrams } from './secret-watch.js';
import { TUNNEL_PAYLOADS_TRIED } from './tunnels.js';
import { Unclaimed } from './unclaimed.js';

const MOST_HELD = 8;
const NONE: readonly Datagram[] = [];
const IGNORES_ALL: DatagramDecoder = { receive() {} };

/** Decides a UDP flow's protocol: a `-d` rule, then its content, then an announcement. Its port only makes a probe less strict. */
export class DatagramDispatcher implements DatagramSink, BufferOwner {
  readonly isClosed = false;
  private session: DatagramDecoder | undefined = undefined;
  private held = NONE;
  private passedOver = 0;
  private firstFrame: Frame | undefined = undefined;
  private lastFrame: Frame | undefined = undefined;
  private readonly owner: Claim<DatagramProtocol> | undefined;
  /** The protocol that some datagram has resembled. */
  private lookalike: DatagramProtocol | undefined = undefined;
  private watch: ((datagram: Datagram) => void) | undefined = undefined;

  constructor(
    private readonly context: Context,
    private readonly flow: Flow,
  ) {
    this.owner = context.catalog.byPort(flow, context.catalog.datagrams, 'datagram');
  }

  receive(datagram: Datagram): void {
    this.lastFrame = datagram.frame;
    if (!this.session) this.identify(datagram);
    this.watch?.(datagram);
    this.session?.receive(datagram);
  }

  finish(): void {
    // Another flow may have announced this one since its last datagram.
    const last = this.held.at(-1);
    if (last) this.claimIfAnnounced(last);
    this.flush();
    if (this.lastFrame) this.session?.end?.(this.lastFrame);
    const { flow, lookalike, owner, firstFrame } = this;
    const { srcport, dstport } = flow.directions[0];
    const hint = owner ?? (lookalike && { protocol: lookalike, serverPort: Math.min(srcport, dstport) });
    if (!this.session && hint && firstFrame) this.context.shared(Unclaimed).add(flow, hint, firstFrame);
  }

  flush(): void {
    this.keep(NONE);
  }

  private identify(datagram: Datagram): void {
    const { context, flow, held, owner } = this;
    this.firstFrame ??= datagram.frame;
    const { catalog } = context;
    const forced = catalog.forced(flow, catalog.datagrams);
    if (forced) {
      this.watch = watchDatagrams(context, flow, forced.protocol);
      this.claim(forced.protocol, forced.serverPort, NONE);
      return;
    }
    let isUndecided = false;
    for (const protocol of owner ? new Set([owner.protocol, ...catalog.datagrams]) : catalog.datagrams) {
      const isOwner = protocol === owner?.protocol;
      const verdict = protocol.datagram.probe?.(datagram, isOwner, held, context);
      if (verdict === 'yes') {
        if (datagram.flowOffset && held.length > 0)
          flow.dependencies = [...held, datagram].flatMap(({ packet }) => packetsOf(packet));
        this.claim(protocol, isOwner ? owner.serverPort : undefined, held);
        return;
      }
      isUndecided ||= verdict === 'more';
      if (verdict === 'more' && held.length > 0) this.lookalike = protocol;
    }
    if (this.claimIfAnnounced(datagram)) return;
    if (++this.passedOver <= TUNNEL_PAYLOADS_TRIED && context.tunnels.addDatagram(datagram, this.passedOver === 1))
      this.session = IGNORES_ALL;
    this.keep(
      isUndecided && !this.session
        ? [...held.slice(1 - MOST_HELD), { ...datagram, bytes: Buffer.from(datagram.bytes) }]
        : NONE,
    );
  }

  private claimIfAnnounced(datagram: Datagram): boolean {
    const { context } = this;
    const announced = context.catalog.datagrams.find((each) => each.datagram.isAnnounced?.(datagram, context));
    if (announced) this.claim(announced, undefined, this.held);
    return announced !== undefined;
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
