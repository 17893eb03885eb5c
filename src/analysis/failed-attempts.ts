import { classOf } from '../core/address-classes.js';
import type { BoundedMap } from '../core/bounded-map.js';
import type { Flow, Frame } from '../core/flow.js';
import { groupBy } from '../core/group-by.js';
import { counted, listed } from '../core/text.js';
import { wordAttempts } from './attempt-wording.js';
import { Run } from './clock.js';
import type { Connection, FailedAttempts } from './connections.js';
import type { AnalysisContext } from './family.js';
import type { Findings } from './findings.js';
import { labelOf, labelsOf, type Who } from './people.js';
import type { Step, Steps } from './steps.js';
import type { Timeline } from './story.js';
import type { Attempt } from './vantage.js';

/** A system repeats an unanswered SYN after a second. */
const ANSWER_SECONDS = 1;
/** A machine that dials high ports in this many blocks of 64 is sharing files or scanning. */
const MANY_PORT_BLOCKS = 8;
const ONLY_THE_PORT = 'Only the port suggests that this was a game.';

interface Failure extends Omit<FailedAttempts, 'gotThrough'> {
  gotThrough: Frame | undefined;
  isRepeated: boolean;
}

/** Why attempts are no fault, as a sentence; or undefined if they are one. */
type Excuse = string | undefined;

const later = (one: Frame | undefined, other: Frame | undefined): Frame | undefined =>
  one && (!other || one.number > other.number) ? one : other;

/** Follows the attempts to connect to a game's services: which work, and which fail. */
export class Attempts {
  /** Whether anything connected to a game's service, or tried to. */
  hasAny = false;
  private readonly established = new WeakMap<Flow, Frame>();
  private readonly failures: BoundedMap<string, Failure>;
  /** By address and service, the last frame of a connection that worked; and by server, the first. */
  private readonly reached: BoundedMap<string, Frame>;
  private readonly answering: BoundedMap<string, Frame>;
  private readonly owners: BoundedMap<string, Who>;
  private readonly dialled: BoundedMap<string, readonly number[]>;

  constructor(
    private readonly context: AnalysisContext,
    private readonly stepsOf: (family: string | undefined) => Steps | undefined,
  ) {
    const { tables, vantage, connections } = context;
    this.failures = tables.create();
    this.reached = tables.create();
    this.answering = tables.create();
    this.owners = tables.create();
    this.dialled = tables.create();
    vantage.on('attempt', (attempt) => this.dial(attempt));
    connections.on('ended', (connection) => this.ended(connection));
  }

  /** Tells each failure once, after its family has had its say. */
  conclude(findings: Findings<'tcp.connection_refused' | 'tcp.connection_unanswered'>, story: Timeline): void {
    const { connections, vantage } = this.context;
    const judged = this.failures
      .values()
      .flatMap((failure) => (this.offer(failure) ? [{ failure, excuse: this.excuse(failure) }] : []));
    const alike = groupBy(judged, ({ failure: { connection, kind, advice }, excuse }) =>
      [connection.server, connection.transport, kind, excuse, advice].join('\n'),
    );
    for (const [detail, group] of alike) {
      const all = group.map(({ failure }) => failure) as [Failure, ...Failure[]];
      const [{ connection, kind, tries, advice }] = all;
      const excuse = group[0]?.excuse;
      const isGames = connections.isGames(connection);
      const hadWorked =
        (this.answering.get(connection.server)?.number ?? Number.POSITIVE_INFINITY) < tries.first.number;
      const wording = wordAttempts(all, vantage, hadWorked);
      const players = all.map(({ who }) => who);
      const gotThrough = all.every((each) => each.gotThrough);
      findings.raise({
        id: kind === 'refused' ? 'tcp.connection_refused' : 'tcp.connection_unanswered',
        severity: excuse ? 'note' : 'error',
        players: isGames || !excuse ? players : [],
        fails: excuse
          ? []
          : all.flatMap((each) => (each.fails.length > 0 ? each.fails : this.stepOf(each.connection, each.who))),
        ...(!gotThrough && { because: wording.because }),
        ...(!excuse && {
          headline: `${listed(labelsOf(players), 5)} could not reach ${connection.service.title}: ${wording.because}.`,
        }),
        message: [wording.message, excuse ?? (isGames ? [] : ONLY_THE_PORT)].flat().join(' '),
        advice: gotThrough ? '' : (advice ?? wording.advice),
        frames: all.slice(0, 4).flatMap((each) => [each.tries.first, each.answer, each.tries.last, each.gotThrough]),
        toBeSure: isGames ? wording.toBeSure : `Check that the game is set to use ${connection.serverAddress}.`,
        detail,
        count: all.reduce((sum, each) => sum + each.tries.count, 0),
      });
      if (isGames || !excuse) for (const failure of all) tell(failure, story);
    }
  }

  private dial({ direction: { flow, src, dstport }, wentOn }: Attempt): void {
    if (wentOn) this.established.set(flow, wentOn);
    if (dstport < 1024) return;
    const [blocks, block] = [this.dialled.get(src) ?? [], dstport >> 6];
    if (blocks.length <= MANY_PORT_BLOCKS && !blocks.includes(block)) this.dialled.set(src, blocks.concat(block));
  }

  private keyOf({ address, service }: Connection): string {
    return `${address} ${service.title}`;
  }

  private ownerKey({ address, service }: Connection): string {
    return `${address} ${this.context.connections.familyOf.get(service)}`;
  }

  private stepOf({ service }: Connection, who: Who): Step[] {
    const steps = this.stepsOf(this.context.connections.familyOf.get(service));
    return steps && service.step ? [steps.of(who).at(service.step)] : [];
  }

  private ended(connection: Connection): void {
    const { client, owner, server, attempts, close, undelivered, lastFromClient, lastFromServer } = connection;
    this.hasAny = true;
    if (owner) this.owners.set(this.ownerKey(connection), owner);
    const opened = connection.accepted ?? this.established.get(client.flow);
    const last = later(lastFromServer, lastFromClient) ?? opened;
    if (last) {
      const key = this.keyOf(connection);
      this.reached.set(key, later(last, this.reached.get(key)) ?? last);
      const first = opened ?? last;
      if (first.number < (this.answering.get(server)?.number ?? Number.POSITIVE_INFINITY))
        this.answering.set(server, first);
      const [step] = owner && opened ? this.stepOf(connection, owner) : [];
      if (step?.state !== 'worked') step?.worked(first);
      return;
    }
    if (!attempts) return;
    const refusal = close?.by === 'server' ? close.frame : undefined;
    const kind = refusal || undelivered?.error.reason === 'port_closed' ? 'refused' : 'unanswered';
    const failure = this.failures.obtain(`${connection.address} ${server} ${connection.transport} ${kind}`, () => ({
      connection,
      kind,
      tries: new Run(attempts.first),
      answer: refusal ?? undelivered?.frame,
      gotThrough: undefined,
      who: owner ?? connection.address,
      fails: [],
      isExplained: false,
      isRepeated: false,
    }));
    failure.tries.count += kind === 'refused' ? 1 : attempts.count;
    failure.tries.last = later(attempts.last, failure.tries.last) ?? attempts.last;
    failure.isRepeated ||= attempts.count > 1;
  }

  /** Lets the family have its say. Returns whether there is still something to tell. */
  private offer(failure: Failure): boolean {
    const { connections, clock } = this.context;
    const { connection, tries, answer, isRepeated } = failure;
    // One SYN with no answer is one missing packet, and the answer to a second may come after the capture's end.
    const isEvident = answer || tries.count > 2 || (isRepeated && clock.since(tries.last) >= ANSWER_SECONDS);
    // A game contacts a peer only after other traffic, so an attempt with none is another program's.
    if (!isEvident || (connection.service.use === 'peer' && !connections.isGames(connection))) return false;
    const reached = this.reached.get(this.keyOf(connection));
    if (reached && reached.number > tries.last.number && connection.service.use !== 'peer')
      failure.gotThrough = reached;
    failure.who =
      connection.owner ??
      this.owners.get(this.ownerKey(connection)) ??
      connections.names.get(connection.address) ??
      connection.address;
    if (!this.doubt(failure)) connections.fail(failure);
    return !failure.isExplained;
  }

  private excuse(failure: Failure): Excuse {
    const { connection, tries, gotThrough, fails } = failure;
    const { address, serverAddress, service, fallback } = connection;
    if (fails.length > 0) return undefined;
    if (fallback) return fallback;
    if (gotThrough) return 'They got through later.';
    if (tries.count === 1 && (address === serverAddress || classOf(serverAddress) === 'loopback'))
      return 'A program may do this once, to see whether a server is already running on its own machine.';
    const isUntraceable = !service.step && !this.context.connections.isGames(connection);
    return this.doubt(failure) ?? (isUntraceable ? ONLY_THE_PORT : undefined);
  }

  /** Why the attempts may be another program's. */
  private doubt({ connection, tries }: Failure): Excuse {
    const { connections } = this.context;
    const { address, service, transport } = connection;
    if (transport === 'udp' || connections.isKnown(address, service)) return undefined;
    if ((this.dialled.get(address)?.length ?? 0) > MANY_PORT_BLOCKS)
      return `That machine dials many unrelated ports, as BitTorrent does. ${ONLY_THE_PORT}`;
    // A game starts with its login, so only that may come from a machine of which nothing else is seen.
    const isLogin = service.use === 'login' && service.step !== undefined;
    const isLikely = connections.hasMessages
      ? (isLogin || service.use === 'peer') && connections.isGames(connection)
      : isLogin || tries.count > 1;
    return isLikely ? undefined : ONLY_THE_PORT;
  }
}

function tell({ connection: { service, server }, kind, tries, answer, who }: Failure, story: Timeline): void {
  const what = kind === 'refused' ? 'refuses' : 'does not answer';
  const times = tries.count > 1 ? `, ${counted(tries.count, 'time')}` : '';
  story.tell(answer ?? tries.first, `${service.title} at ${server} ${what} ${labelOf(who)}${times}`);
}
