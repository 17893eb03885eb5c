import type { Run } from '../../../analysis/clock.js';
import { labelOf, type Who } from '../../../analysis/people.js';
import { PROVED } from '../../../analysis/to-be-sure.js';
import type { Undelivered, Vantage } from '../../../analysis/vantage.js';
import { classOf } from '../../../core/address-classes.js';
import { counted, duration } from '../../../core/text.js';
import type { Searcher, Target } from '../model/searches.js';
import { SEARCH_PORT } from '../wire/ports.js';
import { GAME_PORTS, hasArrived, letIn, OVER_IPX } from './advice.js';
import { type Examination, whoSearches } from './examination.js';
import { raiseFrameTypes, shareNoFrameType } from './ipx.js';

/** A host answers at once, so a machine that searches this often and this long, and does nothing else, found none. */
const PERSISTENT = { searches: 3, seconds: 5 };
const SEARCH_UDP = `UDP port ${SEARCH_PORT}`;
const HOSTING = 'Check that the host has created the game and waits in its lobby, in the same version of the game.';
const AT_THE_HOST = 'Capture at the host at the same time, to see whether the searches arrive and are answered.';

const isPersistent = ({ count, seconds }: Run): boolean =>
  count >= PERSISTENT.searches && seconds >= PERSISTENT.seconds;

const isBroadcast = ({ carrier, direction: { dst } }: Target): boolean =>
  carrier !== 'ip' || dst.endsWith('.255') || classOf(dst) === 'other';

const howOften = ({ count, seconds }: Run): string =>
  `${counted(count, 'time')}${count > 1 ? ` over ${duration(seconds)}` : ''}`;

function bounceOf({ direction: { src, dst, dstport }, carrier }: Target, vantage: Vantage): Undelivered | undefined {
  if (carrier !== 'ip') return undefined;
  return vantage.undelivered(src, dst).find(({ direction }) => direction.dstport === dstport);
}

function raiseBounce({ model, findings, steps }: Examination, who: Who, target: Target, bounce: Undelivered): void {
  const { dst, dstport } = target.direction;
  const { reason, reporter } = bounce.error;
  const port = `UDP port ${dstport}`;
  const forwarding = classOf(dst) === 'public' ? ` If ${dst} is a router, it must forward ${port} to the host.` : '';
  const [because, advice] =
    reason === 'port_closed'
      ? [
          `nothing listens on ${port} at ${dst}`,
          `Check the address, and that the host has created the game.${forwarding} On the host, dplaysvr.exe listens on that port: Windows needs "DirectPlay" under "Legacy Components", and Wine or Proton needs Microsoft's DirectPlay (winetricks directplay).`,
        ]
      : reason === 'prohibited'
        ? [
            `a firewall at ${reporter} rejects ${port}`,
            letIn('The host', port, model.context.vantage, target.direction),
          ]
        : [
            `${reporter} cannot deliver to ${dst}`,
            "Check the host's address, and that their machine is on the network.",
          ];
  findings.raise({
    id: 'dplay.search_port_closed',
    severity: 'error',
    players: [who],
    detail: dst,
    fails: [steps.of(who).at('search')],
    because,
    message: `${labelOf(who)} searched for games at ${dst} ${howOften(target.searches)}, and drew ${counted(bounce.errors.count, 'ICMP error')}: ${because}.`,
    advice,
    frames: [target.searches.first, ...bounce.errors.frames],
    toBeSure: PROVED,
  });
}

function adviceFor(target: Target, name: string, vantage: Vantage): string {
  const { carrier, direction } = target;
  if (carrier !== 'ip') return `${HOSTING} ${OVER_IPX[carrier]}`;
  if (isBroadcast(target))
    return `${HOSTING} A broadcast reaches only one network, and may leave by the wrong adapter: type the host's address into the game in its place. The host's firewall must let in ${SEARCH_UDP}.`;
  const opening = `${HOSTING} ${letIn('The host', `UDP port ${direction.dstport}`, vantage, direction)}`;
  // Behind a router, a searcher cannot tell a search that was lost from an answer that was.
  const mayMissAnswer = classOf(direction.dst) === 'public' && !hasArrived(vantage, direction);
  return mayMissAnswer
    ? `${opening} The host answers on a connection of its own, so a router in front of ${name} must forward TCP ${GAME_PORTS} too. Check the address as well.`
    : opening;
}

function raiseUnanswered({ model, findings, steps }: Examination, who: Who, target: Target): void {
  const { vantage, tunnels } = model.context;
  const { carrier, direction, searches } = target;
  const name = labelOf(who);
  const where = isBroadcast(target)
    ? { ip: 'by broadcast', ipxwrapper: 'through IPXWrapper', dosbox: 'through the IPX server', ipx: 'over IPX' }[
        carrier
      ]
    : `at ${direction.dst}, ${direction.flow.transport.toUpperCase()} port ${direction.dstport},`;
  const seen = `${name} searched for games ${where} ${howOften(searches)}, and the capture holds no offer`;
  // A broadcast reaches bystanders and its answer does not. One machine may also search on each of its adapters.
  const isAside = isBroadcast(target) && !model.roster.isEmpty;
  const common = { players: [who], frames: searches.frames, fails: isAside ? [] : [steps.of(who).at('search')] };
  const isOnLan = isBroadcast(target) && (carrier === 'ip' || carrier === 'ipxwrapper');
  const [tunnel] = isOnLan && !isAside ? tunnels.runBy(direction.src) : [];
  if (tunnel && tunnel.certainty !== 'possible') {
    const { name: vpn, adapter } = tunnel.kind;
    const cure =
      carrier === 'ip'
        ? `type the host's ${vpn} address into the game`
        : `choose ${vpn}'s adapter as the "Primary interface" in ipxconfig.exe`;
    findings.raise({
      ...common,
      id: 'dplay.search_wrong_adapter',
      severity: 'error',
      mustAct: [who],
      because: `the searches may be leaving by the wrong adapter, outside ${vpn}`,
      message: `${seen}. The searches left by the adapter that carries ${vpn}'s own traffic, so these did not go through that VPN.`,
      advice: `If the host is on ${vpn}, ${cure}, or give that adapter the lowest "Interface metric" (IPv4 properties, Advanced). If the host is on this LAN, check that the game has been created, and the host's firewall.`,
      frames: [...searches.frames, tunnel.frame],
      toBeSure: `Capture on ${adapter}, to see whether any search goes there.`,
    });
    return;
  }
  const isAtHost = !isBroadcast(target) && hasArrived(vantage, direction);
  findings.raise({
    ...common,
    id: 'dplay.search_unanswered',
    severity: isAside ? 'note' : 'error',
    ...(!isAside && { because: `${counted(searches.count, 'search', 'searches')} got no offer` }),
    message: `${seen} to it.${isAtHost ? ` The searches did reach ${direction.dst}.` : ''}${isAside ? ' It may have been answered where this capture cannot see.' : ''}`,
    advice: adviceFor(target, name, vantage),
    toBeSure: isAtHost ? "Turn the host's firewall off for one try, and capture again." : AT_THE_HOST,
  });
}

/** Whether the searcher keeps searching beside a machine that it cannot hear. */
function explainByFrameTypes(examination: Examination, who: Who, { address, offer, searches }: Searcher): boolean {
  const { nodes } = examination.model.ipx;
  const own = nodes.get(address);
  if (!own || !searches || !isPersistent(searches)) return false;
  const others = offer ? [nodes.get(offer.host.machine.address)] : nodes.values();
  const other = others.find((node) => node && shareNoFrameType(own, node));
  if (other) raiseFrameTypes(examination, own, other, [examination.steps.of(who).at(offer ? 'offer' : 'search')]);
  return other !== undefined;
}

function examineSearcher(examination: Examination, searcher: Searcher): void {
  const { model, steps } = examination;
  const { address, replyPort, offer, calledBack, accepted, searches } = searcher;
  const member = model.roster.at(address, replyPort)?.member;
  // A game may look for sessions before it hosts one.
  if (member?.isHost && !offer) return;
  const who = whoSearches(model, searcher);
  const answer = offer?.frame ?? calledBack ?? accepted;
  if (answer) steps.of(who).at('search').worked(answer, searches?.first);
  if (!member && explainByFrameTypes(examination, who, searcher)) return;
  if (offer) steps.of(who).at('offer').worked(offer.frame);
  if (offer && !member && model.context.vantage.heard(address, offer.host.machine.address, 'tcp'))
    steps.of(who).at('join').notReached('did not ask to join before the capture ended');
  if (answer || member || !searches) return;
  // A game that starts DirectPlay again may listen on another port.
  if ((model.searches.lastOfferTo.get(address)?.number ?? 0) > searches.last.number) return;

  const targets = [...searcher.targets.values()]
    .reverse()
    .sort((a, b) => Number(isBroadcast(a)) - Number(isBroadcast(b)));
  for (const target of targets) {
    const bounce = isBroadcast(target) ? undefined : bounceOf(target, model.context.vantage);
    if (bounce) raiseBounce(examination, who, target, bounce);
    else if (isPersistent(target.searches)) raiseUnanswered(examination, who, target);
    else continue;
    return;
  }
  if (model.roster.isEmpty) steps.of(who).at('search').notVisible();
}

export function examineSearches(examination: Examination): void {
  examination.model.searches.on('ended', (searcher) => examineSearcher(examination, searcher));
}
