import { captureAt, PROVED } from '../../../analysis/to-be-sure.js';
import { counted, duration } from '../../../core/text.js';
import type { Player } from '../model/entities.js';
import type { Link } from '../model/link.js';
import type { Meeting } from '../model/meetings.js';
import { isRelayId } from '../wire/adhocctl-layouts.js';
import { RELAY_PORT } from '../wire/relay-layouts.js';
import { RELAY_SETTING } from './settings.js';
import type { Setup } from './setup.js';

/** How long a member may be in a group without a socket: while datagrams are sent to them, and otherwise. */
const GRACE_SECONDS = { addressed: 5, unaddressed: 8 };
const NO_ADDRESSES = 'This server gives out no addresses, so only its relay can carry a game.';

const turnOn = ({ label }: Player): string => `${label} must set ${RELAY_SETTING} to Yes, and restart the game.`;

/** Datagrams sent peer to peer prove that their sender has the relay off. */
function examineDirect(setup: Setup, { from, to, direct, addresses }: Link): void {
  const { model, findings } = setup;
  if (!direct || from === to || model.hasUsedRelay(from)) return;
  const isToId = isRelayId(to.announcedAs) && addresses?.dst === to.announcedAs;
  if (!isToId && (!model.hasUsedRelay(to) || model.link(to, from)?.direct)) return;
  const step = setup.exchangeOf(from, to);
  if (step.state === 'worked') return;
  const common = { severity: 'error', mustAct: [from], fails: [step], toBeSure: PROVED } as const;
  if (isToId) {
    findings.raise({
      ...common,
      id: 'adhocctl.p2p_on_relay_only',
      players: [from, to],
      because: `${from.label} has the relay off, on a server that needs it`,
      message: `${from.label} sends straight to ${addresses?.dst}, which is only the id of ${to.label}. ${NO_ADDRESSES}`,
      advice: turnOn(from),
      frames: direct.frames,
    });
    return;
  }
  findings.raise({
    ...common,
    id: 'relay.mixed_with_p2p',
    players: [to, from],
    because: `${to.label} has the relay on, and ${from.label} has it off`,
    message: `${to.label} sends through the relay, while ${from.label} sends straight to the peer. Neither hears the other.`,
    advice: `${turnOn(from)} All players need the same choice there.`,
    frames: [model.link(to, from)?.toRelay?.first, direct.first],
  });
}

/** A member who opens no socket has the relay off, or a game that is still in its menus. */
function examineAbsence(setup: Setup, meeting: Meeting): void {
  const { model, findings } = setup;
  const { told, member, ip, client, from } = meeting;
  if (!client.login || !client.connection.lastFromClient || model.hasTriedRelay(told) || model.link(told, member))
    return;
  const isOnRelay = model.hasUsedRelay(member);
  // Where neither opens a socket, and both are in view, the game is likelier not to have asked for one.
  if (!isOnRelay && (!isRelayId(ip) || member.client)) return;
  const sent = model.link(member, told)?.toRelay;
  const seconds = model.meetings.secondsOf(meeting);
  if (seconds < GRACE_SECONDS[sent ? 'addressed' : 'unaddressed']) return;
  const step = setup.steps.of(told).at('open_sockets');
  const adhocPort = client.connection.client.dstport;
  if (model.vantage.portFilter.mayKeepOnly(adhocPort)) {
    step.notVisible(
      `it holds nothing but port ${adhocPort}, so capture with no filter, to see whether ${told.label} uses the relay on port ${RELAY_PORT}`,
    );
    return;
  }
  const meanwhile = sent
    ? `, while ${member.label} sent them ${counted(sent.count, 'datagram')} through it`
    : isOnRelay
      ? `, while ${member.label} had one open`
      : '';
  findings.raise({
    id: isRelayId(ip) ? 'adhocctl.p2p_on_relay_only' : 'relay.mixed_with_p2p',
    players: [told, member],
    mustAct: [told],
    fails: [step],
    headline: `${told.label} never connected to the relay, and probably has it turned off.`,
    message: `${told.label} was in the group for ${duration(seconds)} and never opened a socket on the relay${meanwhile}.${isRelayId(ip) ? ` ${NO_ADDRESSES}` : ''}`,
    advice: `${turnOn(told)} If it is on already, their game had not yet left its menus.`,
    frames: [from, ...(sent?.frames ?? [])],
    toBeSure: captureAt(
      told.label,
      ` on all interfaces and with no filter, until their game looks for other players. A filter that leaves out port ${RELAY_PORT} gives this same picture.`,
    ),
  });
}

/** Finds players who have the relay off where it is needed. */
export function examineRelayMode(setup: Setup): void {
  for (const link of setup.model.links) examineDirect(setup, link);
  for (const meeting of setup.model.meetings.all) examineAbsence(setup, meeting);
}
