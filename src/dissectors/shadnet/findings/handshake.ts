import type { Run } from '../../../analysis/clock.js';
import { captureAt, PROVED } from '../../../analysis/to-be-sure.js';
import { classOf, isAnnouncedPrivately, isBehindCarrierNat } from '../../../core/address-classes.js';
import { counted, duration } from '../../../core/text.js';
import type { Link } from '../model/links.js';
import type { ShadnetModel } from '../model/model.js';
import { type Path, socketOf } from '../model/paths.js';
import { isAfter, type Player } from '../model/players.js';
import type { Casebook, Verdict } from './casebook.js';

/** A healthy link needs one or two offers, and BBSC turns to its relay after 2 s. Keep-alives come far slower. */
const UNANSWERED = { attempts: 6, seconds: 3, secondsEach: 2 };
/** Both emulators offer a handshake as soon as they share a room. */
const QUIET_ROOM_SECONDS = 10;
/** That version's players talk through ICE, which is not decoded. */
const ICE_VERSION = 2;
const FIREWALLS = 'Let shadPS4 send and receive UDP in the firewall on both machines, for public networks too.';
const VPN =
  'put the server and all players on one VPN, such as Tailscale or ZeroTier, and give the emulators its address there';

type Cause = Pick<Verdict, 'id' | 'because' | 'advice' | 'mustAct' | 'toBeSure'> & { readonly explanation: string };

const isPublic = (ip: string | undefined): boolean => ip !== undefined && classOf(ip) === 'public';

function privateAddress(player: Player, other: Player): Cause | undefined {
  const ip = player.mapped?.ip;
  const outside = [...[...other.servers].map((server) => socketOf(server).ip), other.mapped?.ip ?? ''];
  if (!ip || !outside.some((seenAt) => isAnnouncedPrivately(ip, seenAt))) return undefined;
  const isEveryone = other.mapped?.ip === ip;
  // Two who share the server's network can reach each other there.
  if (!isEveryone && other.mapped && !isPublic(other.mapped.ip)) return undefined;
  return {
    id: 'shadsig.private_address',
    ...(!isEveryone && { mustAct: [player] }),
    because: `the server announces ${player.label} at ${ip}, a private address`,
    explanation: `The server announces ${isEveryone ? 'both' : player.label} at ${ip}, a private address, which cannot be reached from the internet. It passes on whatever address it sees a player come from.`,
    advice: isEveryone
      ? "A container's network or a proxy hides the players' addresses from the server. Its operator must run it on the machine's own network (in Docker, --network host)."
      : `${player.label} shares a machine, a network or a VPN with the server, and must give the emulator the server's public address instead; the router needs NAT loopback for that. Or ${VPN}.`,
    toBeSure: `Check that ${other.label} has no VPN or other route to ${ip}.`,
  };
}

function oneRouter(player: Player, other: Player): Cause | undefined {
  const ip = player.mapped?.ip;
  if (!isPublic(ip) || other.mapped?.ip !== ip || player.local?.ip === ip) return undefined;
  return {
    id: 'shadsig.no_nat_loopback',
    because: `they share one public address, ${ip}, and their router does not loop UDP back`,
    explanation: `Both are at the same public address, ${ip}, so they are behind one router. Each sends to that address, which works only if the router loops it back inside.`,
    advice: `Turn on NAT loopback (also called hairpin NAT or NAT reflection) on that router. If it has no such setting, put one player on another connection, such as a phone's hotspot, or ${VPN}.`,
    toBeSure: captureAt(other.label, ' too: if no offer arrives there, the router drops them.'),
  };
}

function carrierNat(player: Player): Cause | undefined {
  const { local, mapped, label } = player;
  if (!local || !mapped || !isBehindCarrierNat(local.ip, mapped.ip)) return undefined;
  return {
    id: 'shadsig.carrier_nat',
    mustAct: [player],
    because: `${label} seems to be behind the internet provider's NAT`,
    explanation: `${label} has the address ${local.ip}, and the server sees ${mapped.ip}. That is how carrier-grade NAT looks: the provider shares one public address among its customers.`,
    advice: `Forwarding a port will not help ${label}. Ask the provider for a public IPv4 address, use another connection, or ${VPN}.`,
    toBeSure: `Try once with ${label} on another connection.`,
  };
}

/** The direction whose datagrams were captured at their receiver, so that the way there is open. */
const arrivingOf = ({ vantage }: ShadnetModel, path: Path): Path | undefined =>
  [path, path.back].find(
    ({ lastSent, from, to }) => lastSent && vantage.isAt(to.socket.ip) && !vantage.isAt(from.socket.ip),
  );

function blockedPath({ vantage }: ShadnetModel, path: Path, arrived: Path | undefined): Cause {
  const { from, to, back, isRelayed, fromRelay, refusedByRelay } = path;
  const common = {
    id: 'shadsig.handshake_unanswered',
    toBeSure: captureAt(
      vantage.isAt(to.socket.ip) ? from.label : to.label,
      ' too, to see which way the datagrams are lost.',
    ),
  } as const;
  // A server that runs only shadNet has no relay, and the emulator tries it all the same.
  if (isRelayed && (from.registeredAt ?? refusedByRelay ?? fromRelay ?? back.fromRelay))
    return {
      ...common,
      mustAct: [to.player],
      because: `${to.label} answers neither directly nor through BBSC's relay`,
      explanation: refusedByRelay
        ? `BBSC's relay says that ${to.label} is not registered with it.`
        : "BBSC's relay did not help.",
      advice: `Check that ${to.label} runs BBSC's build with its relay on (SHADPS4_P2P_RELAY is not 0), uses the same server, and has no firewall that stops the emulator's UDP.`,
    };
  const ofRelay = isRelayed ? " BBSC's relay was tried too, and the capture has no answer from it." : '';
  if (arrived && !arrived.back.hasAnswered && vantage.seesSentBy(arrived.to.socket.ip, 'udp'))
    return {
      ...common,
      mustAct: [arrived.to.player],
      because: `the offers reach the machine of ${arrived.to.label}, but the emulator there does not answer them`,
      explanation: `The offers of ${arrived.from.label} do reach the machine of ${arrived.to.label}, and the emulator there answers none.${ofRelay}`,
      advice: `Let shadPS4 receive UDP in the firewall on the machine of ${arrived.to.label}, for public networks too. The router there needs no change.`,
      toBeSure: 'Try once with that firewall off.',
    };
  const unheard = { ...common, because: 'their handshake got no answer' };
  if ([from, to].every(({ player, socket }) => socket.port && !isPublic(player.self.mapped?.ip ?? socket.ip)))
    return {
      ...unheard,
      explanation: `UDP between them is not getting through.${ofRelay}`,
      advice: `${FIREWALLS} They are on one network or VPN, so there is no port to forward.`,
    };
  // Where one side's datagrams arrive and are answered, it is the other side that hears nothing.
  const deaf = arrived?.from.player.self;
  const ports = (deaf ? [deaf] : [to.player.self, from.player.self]).flatMap(({ label, local, mapped }) => {
    const port = local?.port ?? mapped?.port;
    return port ? `${port} for ${label}` : [];
  });
  return {
    ...unheard,
    ...(deaf && { mustAct: [deaf] }),
    explanation: `${deaf ? `What ${deaf.label} sends arrives, but the answers do not get back.` : 'UDP between them is not getting through.'}${ofRelay}`,
    advice: `${deaf ? `${deaf.label} must let shadPS4 through the firewall,` : `${FIREWALLS} Then one player should`} set SHADPS4_P2P_PORT so that the emulator keeps one UDP port${ports.length > 0 ? ` (this time ${ports.join(' and ')})` : ''}, and forward that port on the router to the machine. If that cannot be done, ${VPN}.`,
  };
}

function unanswered(model: ShadnetModel, book: Casebook, path: Path, run: Run): Verdict | undefined {
  const { link, refusedByRelay } = path;
  // They got through by another endpoint, or later, or the sender went on to game data.
  if (isAfter(link.handshakes?.last, run.first) || isAfter(path.game?.last, run.last)) return undefined;
  const [from, to] = [path.from.player.self, path.to.player.self];
  const arrived = arrivingOf(model, path);
  // An address cannot be to blame once something has come from it.
  const isAddressCleared = arrived || path.hasAnswered || path.back.hasAnswered || refusedByRelay;
  const byAddress = isAddressCleared
    ? undefined
    : (privateAddress(to, from) ??
      privateAddress(from, to) ??
      carrierNat(from) ??
      carrierNat(to) ??
      oneRouter(from, to));
  const { explanation, ...cause } = byAddress ?? blockedPath(model, path, arrived);
  return {
    ...cause,
    severity: 'error',
    players: [from, to],
    fails: [book.step('handshake', from, to)],
    count: run.count,
    message: `${from.label} offered ${to.label} a handshake ${counted(run.count, 'time')} over ${duration(run.seconds)}, at ${path.to.address}, and it never completed. ${explanation}`,
    frames: run.frames,
  };
}

/** Two players share a room, and nothing between them is in the capture. */
function quietRoom(model: ShadnetModel, book: Casebook, { players, stay }: Link): Verdict | undefined {
  const { server, vantage, clock } = model;
  const own = players.map(({ self }) => self).filter((player) => server.accountOf(player));
  const player = own.find(({ address }) => address && vantage.isAt(address)) ?? own[0];
  const account = player && server.accountOf(player);
  if (!stay || !account || account.greeting?.version === ICE_VERSION) return undefined;
  const other = (players[0].self === player ? players[1] : players[0]).self;
  const { address, serverAddress } = account.connection;
  const step = book.step('handshake', player, other);
  const isAtPlayer = vantage.isAt(address);
  if (!isAtPlayer && (own.length > 1 || vantage.isAt(serverAddress))) {
    step.notVisible("their UDP does not pass the server, so capture on a player's machine");
    return undefined;
  }
  const seconds = (stay.until ?? clock.now).time - stay.from.time;
  // In a star, only the hub shakes hands with everyone.
  if (seconds < QUIET_ROOM_SECONDS || player.linkedAt || !other.mapped?.port) return undefined;
  const isFault =
    isAtPlayer &&
    stay.room.hasSignaling !== false &&
    vantage.couldHear(address, other.mapped.ip, 'udp', other.mapped.port) &&
    !vantage.heard(address, other.mapped.ip, 'udp');
  const shared = `${player.label} and ${other.label} shared room ${stay.room.id} for ${duration(seconds)}`;
  return {
    id: 'shadsig.no_peer_traffic',
    severity: isFault ? 'warning' : 'note',
    players: [player, other],
    ...(isFault && { mustAct: [player] }),
    fails: [step],
    because: `the emulator of ${player.label} sent no handshake`,
    message: isFault
      ? `${shared}, and no handshake or other UDP passed between them, although the emulator should offer one at once.`
      : `${shared}, and the capture has no handshake or other UDP between them. It may have been made at the server or with a filter, or the room may not use one.`,
    advice: isFault
      ? "Use a build of shadPS4 that has peer-to-peer networking, from the server's fork, and let it send UDP through the firewall."
      : "Capture on a player's machine, with all UDP.",
    frames: [stay.from],
    toBeSure: `Capture on every adapter of ${player.label}, with no filter: a filter on the server's address or ports hides the other players.`,
  };
}

export function examineHandshakes(model: ShadnetModel, book: Casebook): void {
  const { peers } = model;
  peers.on('attemptsEnded', (path, run, outcome) => {
    if (outcome === 'answered' || run.count < UNANSWERED.attempts || run.seconds < UNANSWERED.seconds) return;
    if (run.seconds / run.count > UNANSWERED.secondsEach) return;
    book.suspect(`handshake ${path.link.key}`, run.first, () => unanswered(model, book, path, run));
  });
  peers.links.on('ended', (link) => {
    const { stay, sides, relayedAt, play, players, key } = link;
    if (stay && !sides.some(({ lastSent }) => lastSent))
      book.suspect(`quiet ${key}`, stay.from, () => quietRoom(model, book, link));
    if (!relayedAt || !play) return;
    book.suspect(`relay ${key}`, relayedAt, ({ frames }) => ({
      id: 'bbscrelay.in_use',
      severity: 'note',
      players,
      fails: [],
      message: `The datagrams of ${players[0].label} and ${players[1].label} went through BBSC's relay, which the emulator uses when the direct way gives no answer.`,
      advice:
        "Nothing, unless it lags. For a direct way, fix one emulator's UDP port with SHADPS4_P2P_PORT, and forward it on that router.",
      frames,
      toBeSure: PROVED,
    }));
  });
}
