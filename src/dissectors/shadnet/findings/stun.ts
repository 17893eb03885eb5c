import type { Run } from '../../../analysis/clock.js';
import { captureAt } from '../../../analysis/to-be-sure.js';
import { groupBy } from '../../../core/group-by.js';
import { counted, duration, listed } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import { type Endpoint, socketOf } from '../model/paths.js';
import { isAfter } from '../model/players.js';
import type { Casebook, Verdict } from './casebook.js';

/** Pings come in pairs every 5 s, so fewer or shorter than this may be ordinary loss. */
const UNANSWERED = { pings: 3, seconds: 2 };
const STOPPED = { pings: 4, seconds: 14 };
/** Only an emulator that has had no reply pings every 500 ms. */
const HURRIED = { pings: 8, secondsEach: 0.7 };
/** An emulator that is given no port for a peer asks again and again. */
const PORTLESS = { answers: 3, seconds: 2 };
const MOST_CLIENTS = 32;

interface Unheard {
  readonly client: Endpoint;
  readonly pings: Run;
}

function isUnheard({ vantage }: ShadnetModel, { client, pings }: Unheard): boolean {
  const { replies, stunServer, socket } = client;
  const least = replies ? STOPPED : UNANSWERED;
  if (pings.count < least.pings || pings.seconds < least.seconds) return false;
  if (replies || (pings.count >= HURRIED.pings && pings.seconds / pings.count < HURRIED.secondsEach)) return true;
  const server = socketOf(stunServer);
  return vantage.couldHear(server.ip, socket.ip, 'udp', server.port);
}

function remedy(
  { vantage }: ShadnetModel,
  { stunServer, framing, socket, player }: Endpoint,
  servedFraming: string | undefined,
): string {
  const { ip, port } = socketOf(stunServer);
  const sameFork = `The emulator and the server must come from the same fork: these pings are in the "${framing}" framing`;
  if (servedFraming && servedFraming !== framing)
    return `${sameFork}, and the server answers those in "${servedFraming}".`;
  if (servedFraming || player.self.mapped?.port)
    return "The server's UDP port is open. Let the emulator's UDP through the firewall on the player's machine and router.";
  if (
    vantage
      .undelivered(socket.ip, ip)
      .some(({ error, direction }) => error.reason === 'port_closed' && direction.dstport === port)
  )
    return `Nothing listens on UDP port ${port} at ${ip}. The server's operator must start its STUN service, or forward that port to it.`;
  const where = vantage.isAt(ip)
    ? "in the firewall of the server's machine, which the pings do reach"
    : "in the server's firewall, and forward it on the server's router";
  return `The server's operator must open UDP port ${port} ${where}. ${sameFork}, and a server ignores any other.`;
}

/** `all` pinged one server, and either none of them ever had a reply or all did. */
function verdictOn(
  model: ShadnetModel,
  book: Casebook,
  all: readonly Unheard[],
  servedFraming: string | undefined,
): Verdict {
  const { client, pings } = all[0] as Unheard;
  const { stunServer, replies } = client;
  const players = all.map((each) => each.client.player.self);
  const stuck = all.filter((each) => !isAfter(each.client.player.self.linkedAt, each.pings.first));
  const count = all.reduce((sum, each) => sum + each.pings.count, 0);
  const names = listed([...new Set(players.map(({ label }) => label))]);
  const sent = `${names} sent ${counted(count, 'STUN ping')} to ${stunServer} over ${duration(pings.seconds)}`;
  const common = { players, count, detail: stunServer, frames: [replies?.last, ...pings.frames] };
  const toBeSure = model.vantage.isAt(socketOf(stunServer).ip)
    ? "Look in the server's log for these pings."
    : 'Capture at the server, to see whether the pings arrive and are answered.';
  if (replies)
    return {
      ...common,
      id: 'shadstun.stopped',
      fails: stuck
        .filter(({ client }) => !client.player.self.playedAt)
        .map(({ client }) => book.step('stun', client.player)),
      because: 'the server stopped answering STUN',
      headline: `The server at ${stunServer} stopped answering the STUN pings of ${names}.`,
      message: `STUN worked, and then stopped: ${sent} with no reply. If the server has restarted, it can no longer tell other players which UDP port to use.`,
      advice:
        "The port was open, so there is nothing to forward. Check that the player is still online, and ask the server's operator whether it crashed or was restarted.",
      toBeSure,
    };
  // A player whom the server announces with a port is one whose pings do arrive.
  const unknown = stuck.filter(({ client }) => !client.player.self.mapped?.port);
  return {
    ...common,
    id: 'shadstun.unanswered',
    severity: unknown.length > 0 ? 'error' : stuck.length > 0 ? 'warning' : 'note',
    fails: unknown.map(({ client }) => book.step('stun', client.player)),
    because: `the pings to ${stunServer} got no reply`,
    message: `${sent} and got no reply${unknown.length > 0 ? ', so the server cannot tell other players which UDP port to use.' : stuck.length > 0 ? '. The server knows the UDP port, so it is the replies that are lost.' : '. They reached another player all the same.'}`,
    advice: remedy(model, client, servedFraming),
    toBeSure,
  };
}

function examinePings(model: ShadnetModel, book: Casebook): void {
  const servers = model.tables.create<string, { framing: string | undefined; readonly unheard: Unheard[] }>();
  model.peers.on('endpointEnded', (client) => {
    const { stunServer, replies, framing, unansweredPings: pings } = client;
    const server = servers.obtain(stunServer, () => ({ framing: undefined, unheard: [] }));
    if (replies) server.framing = framing;
    if (!pings || !isUnheard(model, { client, pings })) return;
    if (server.unheard.length === MOST_CLIENTS)
      return model.tables.capped('unanswered STUN clients of one server', MOST_CLIENTS);
    server.unheard.push({ client, pings });
    for (const [kind, all] of groupBy(
      server.unheard,
      (each) => `${Boolean(each.client.replies)} ${each.client.framing}`,
    ))
      book.suspect(`stun ${stunServer} ${kind}`, pings.first, () => verdictOn(model, book, all, server.framing));
  });
}

function examinePortless(model: ShadnetModel, book: Casebook): void {
  model.server.on('announced', (player, { ip, port }, frame) => {
    if (port) return;
    book.suspect(`portless ${player.serial}`, frame, (run) => {
      const { mapped, linkedAt, label } = player.self;
      if (run.count < PORTLESS.answers || run.seconds < PORTLESS.seconds || mapped?.port || linkedAt) return undefined;
      return {
        id: 'shadstun.port_unknown',
        severity: 'error',
        players: [player],
        fails: [book.step('stun', player)],
        because: 'the server has had no STUN ping from that emulator',
        message: `The server gave out the address of ${label}, ${ip}, ${counted(run.count, 'time')} without a UDP port. It has had no STUN ping from that emulator, so nobody can send to it.`,
        advice: `${label} must let the emulator send UDP through the firewall, and use a build of the server's fork. If it happens to everyone, the server's operator must open the UDP port after the server's own, usually 31314.`,
        frames: run.frames,
        toBeSure: captureAt(label, ', to see whether the pings are sent.'),
      };
    });
  });
}

export function examineStun(model: ShadnetModel, book: Casebook): void {
  examinePings(model, book);
  examinePortless(model, book);
}
