import { extended, type Run } from '../../../analysis/clock.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import { type Direction, type FlowEvent, type Frame, type IcmpError, reverse } from '../../../core/flow.js';
import { DEFAULT_OFFSET } from '../findings/settings.js';
import { ADHOC_SERVER, RELAY_SERVER } from '../services.js';
import { SERVICE_PORTS } from '../wire/peer-to-peer.js';
import { OPEN } from '../wire/relay-layouts.js';
import type { Player } from './entities.js';
import type { PspModel } from './model.js';
import type { Path, Paths } from './paths.js';

/** One player's tries at one TCP port of another, peer to peer, since the last that worked. */
export interface Connect {
  readonly path: Path;
  readonly src: string;
  readonly dst: string;
  readonly port: number;
  syns: Run | undefined;
  /** Whether one connection's SYN was sent again, which a system does only when it has had no answer. */
  isRepeated: boolean;
  lastStream: number | undefined;
  resets: Run | undefined;
  error: (IcmpError & { readonly frame: Frame }) | undefined;
  hasWorked: boolean;
}

interface StreamEvents {
  tried: [Connect, Frame];
  /** The first stream between two players, on either side of the relay or without it. */
  connected: [Path, Frame];
  /** A handshake has ended, peer to peer or through the relay. */
  established: [Path, Frame];
  ended: [Connect];
}

/** Follows PTP streams. A connect without the relay is a bare SYN, which no message records. */
export class Streams extends Emitter<StreamEvents> {
  private readonly connects: BoundedMap<string, Connect>;
  private readonly connected = new WeakMap<Path, Frame>();
  private readonly firstData = new WeakMap<Path, Frame>();

  constructor(
    private readonly psp: PspModel,
    private readonly paths: Paths,
  ) {
    super();
    this.connects = psp.tables.create((connect) => this.emit('ended', connect));
    psp.on('flow', (event) => event.direction.flow.transport === 'tcp' && this.event(event));
    psp.on('stream', (route, frame, { direction }) => {
      const [from, to] = psp.endsOf(route, direction);
      // Data shows that the handshake ended, even if the capture lacks the answer.
      const connect = this.connects.get(keyOf(direction.flow.opener ?? direction));
      if (connect) this.succeed(connect, frame);
      this.data(from, to, frame);
    });
    psp.on('relay', (m, socket, frame) => {
      if (!socket?.peer) return;
      const { owner, peer } = socket;
      if (m.type === 'PTP_ESTABLISHED')
        this.establish(
          socket.type === OPEN.PTP_CONNECT ? paths.between(owner, peer) : paths.between(peer, owner),
          frame,
        );
      else if (m.type === 'PTP_DATA' && m.direction === 'c2s') this.data(owner, peer, frame);
      else if (m.type === 'PTP_DATA') this.data(peer, owner, frame);
    });
  }

  /** The latest sign of a working stream between two players. */
  lastWorking(path: Path): Frame | undefined {
    return this.connected.get(path);
  }

  firstDataOn(path: Path): Frame | undefined {
    return this.firstData.get(path);
  }

  private establish(path: Path, frame: Frame): void {
    this.connect(path, frame);
    this.emit('established', path, frame);
  }

  private connect(path: Path, frame: Frame): void {
    const isFirst = !this.connected.has(path);
    this.connected.set(path, frame).set(path.back, frame);
    if (isFirst) this.emit('connected', path, frame);
  }

  private data(from: Player, to: Player, frame: Frame): void {
    if (from === to) return;
    const path = this.paths.between(from, to);
    this.connect(path, frame);
    this.paths.streamData(path, frame);
    if (!this.firstData.has(path)) this.firstData.set(path, frame);
  }

  private succeed(connect: Connect, frame: Frame): void {
    Object.assign(connect, { syns: undefined, resets: undefined, error: undefined, isRepeated: false });
    connect.hasWorked = true;
    this.connect(connect.path, frame);
  }

  private event({ kind, direction, frame, error }: FlowEvent): void {
    const { opener, stream } = direction.flow;
    const connect =
      kind === 'connect' ? this.attempt(direction) : this.connects.get(keyOf(opener ?? reverse(direction)));
    if (!connect) return;
    if (kind === 'connect') {
      connect.isRepeated ||= connect.lastStream === stream;
      connect.lastStream = stream;
      connect.syns = extended(connect.syns, frame);
      if (connect.syns.count === 1) this.emit('tried', connect, frame);
    } else if (kind === 'accept') {
      this.succeed(connect, frame);
      this.establish(connect.path, frame);
    } else if (!connect.syns || stream !== connect.lastStream) return;
    else if (kind === 'reset' && direction !== opener) connect.resets = extended(connect.resets, frame);
    else if (error) connect.error ??= { ...error, frame };
  }

  private attempt(direction: Direction): Connect | undefined {
    const { src, dst, dstport: port } = direction;
    const known = this.connects.get(keyOf(direction));
    const players = known ? undefined : this.psp.playersAt(direction);
    if (!players || !this.couldBeGames(...players, port)) return known;
    const connect: Connect = {
      path: this.paths.between(...players),
      src,
      dst,
      port,
      syns: undefined,
      isRepeated: false,
      lastStream: undefined,
      resets: undefined,
      error: undefined,
      hasWorked: false,
    };
    this.connects.set(keyOf(direction), connect);
    return connect;
  }

  /** Two players' machines have other business too. The game's ports all lie above its port offset. */
  private couldBeGames(from: Player, to: Player, port: number): boolean {
    const serverPorts = [ADHOC_SERVER.port, RELAY_SERVER.port, to.client?.connection.serverPort];
    if (SERVICE_PORTS.has(port) || serverPorts.includes(port) || this.psp.hasUsedRelay(from)) return false;
    if (from.client && (!from.client.membership || from.client.connection.serverPort === port)) return false;
    const datagramPorts = this.psp.link(from, to)?.ports ?? [];
    return port >= DEFAULT_OFFSET || datagramPorts.length === 0 || datagramPorts.some((each) => each < DEFAULT_OFFSET);
  }
}

const keyOf = ({ src, dst, dstport }: Direction): string => `${src} ${dst} ${dstport}`;
