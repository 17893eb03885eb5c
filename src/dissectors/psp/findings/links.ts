import type { Run } from '../../../analysis/clock.js';
import type { Observation } from '../../../analysis/findings.js';
import { counted, duration, listed } from '../../../core/text.js';
import type { Link } from '../model/entities.js';
import type { Datagram, PspModel } from '../model/model.js';
import { isRelayId } from '../wire/adhocctl-layouts.js';
import type { PspFindingId, PspFindings } from './kinds.js';

/** A few datagrams go astray while players open and close their sockets. */
const PERSISTENT = { count: 3, seconds: 1 };
const SILENCE = { count: 5, seconds: 2 };
const MOST_SILENCES = 1000;
const RELAY_ONLY_SECONDS = 5;

const isAtLeast = (run: Run | undefined, least: typeof PERSISTENT): run is Run =>
  run !== undefined && run.count >= least.count && run.seconds >= least.seconds;
const SAME_OFFSET = "Both must set the same port offset in the emulator's network settings; the default is 10000.";

/** The ports of two players who each send only to their own port number, and share none. */
function differingPorts(link: Link, back: Link | undefined): [number, number] | undefined {
  const theirs = back?.isPortSymmetric ? back.ports : link.to.relayPorts;
  if (!link.isPortSymmetric || theirs.size === 0 || [...link.ports].some((port) => theirs.has(port))) return undefined;
  return [Math.min(...link.ports), Math.min(...theirs)];
}

function examineLink(model: PspModel, link: Link): Observation<PspFindingId> | undefined {
  const { from, to, toRelay, fromRelay, direct } = link;
  const back = model.link(to, from);
  const [a, b] = [from.label, to.label];
  const players = [a, b];
  const sent = toRelay ?? direct;
  if (!sent || from === to) return undefined;
  if (toRelay && !direct && !fromRelay && back?.direct && !back.toRelay && !back.fromRelay) {
    return {
      id: 'relay.mixed_with_p2p',
      severity: 'error',
      players,
      message: `${a} sends through the relay, while ${b} sends straight to the peer. Neither hears the other.`,
      advice: 'Both must use the same mode: turn the relay on for both, or off for both.',
      frames: [toRelay.first, back.direct.first],
    };
  }
  const membership = to.membership && (to.membership.until ?? model.clock.now).time - to.membership.from.time;
  if (toRelay && isRelayId(to.announcedAs) && (membership ?? 0) >= RELAY_ONLY_SECONDS && !model.hasUsedRelay(to)) {
    return {
      id: 'adhocctl.p2p_on_relay_only',
      severity: 'error',
      players: [b, a],
      message: `${b} was in the group for ${duration(membership ?? 0)} without ever connecting to the relay, while ${a} sent to them through it. This server gives out no addresses, so peer to peer cannot work.`,
      advice: `${b} must turn on the relay in the emulator's network settings.`,
      frames: [to.membership?.from, ...toRelay.frames],
    };
  }
  const ports = isAtLeast(sent, PERSISTENT) && !fromRelay && !back?.fromRelay ? differingPorts(link, back) : undefined;
  if (ports && !ports.includes(0)) {
    return {
      id: toRelay ? 'relay.port_offset_mismatch' : 'pdp.port_offset_mismatch',
      severity: 'error',
      players,
      message: `${a} uses port ${ports[0]} and ${b} port ${ports[1]}. Each sends to their own number, where the other is not listening: their port offsets differ by ${Math.abs(ports[0] - ports[1])}.`,
      advice: SAME_OFFSET,
      frames: [sent.first, (back?.toRelay ?? back?.direct)?.first],
    };
  }
  // Without the opening, the two directions of a connection cannot be tied to one player.
  const isHeard = back?.fromRelay ?? back?.direct ?? back?.toRelay ?? fromRelay;
  if (isHeard || !isAtLeast(sent, SILENCE) || (toRelay && from.relayPorts.size === 0)) return undefined;
  const isMember = to.announcedAs !== undefined || direct !== undefined;
  return {
    id: toRelay ? 'relay.member_silent' : 'pdp.peer_silent',
    severity: isMember ? 'warning' : 'note',
    players,
    message: `${a} sent ${counted(sent.count, 'datagram')} to ${b} over ${duration(sent.seconds)}, on port ${listed([...link.ports])}, and never got one back.`,
    advice: toRelay
      ? `Most often the port offsets differ, or ${b} is not using the relay. ${SAME_OFFSET}`
      : `${b} must let in UDP port ${listed([...link.ports])}: forward it, or use UPnP or the relay. ${SAME_OFFSET}`,
    frames: sent.frames,
    toBeSure: `Capture at ${b}${toRelay ? ' or at the relay' : ''}, to see which ports that game uses, and whether the datagrams arrive.`,
  };
}

function examineDatagram(model: PspModel, { path, from, to, route, message }: Datagram, findings: PspFindings): void {
  const { frame, direction } = message;
  const players = [from.label, to.label];
  const member = path === 'to relay' && to.name === undefined ? from.client?.memberResembling(to.mac) : undefined;
  const meant = member && model.player(member.identity.mac);
  if (meant && meant !== to) {
    findings.raise({
      id: 'relay.mac_first_byte',
      severity: 'error',
      players: [from.label, meant.label],
      message: `${from.label} sends to ${to.mac}, but ${meant.label} is ${meant.mac}. The game alters the first byte of a MAC, and the relay, which compares all six, drops the datagrams.`,
      advice: `Update the emulator, whose newer versions restore the byte, or have ${meant.label} choose a MAC that starts with ${to.mac.slice(0, 2)}.`,
      frames: [frame],
    });
  } else if (path === 'direct' && route.dst_port === 0) {
    findings.raise({
      id: 'pdp.port_zero',
      severity: 'error',
      players,
      message: `${from.label} sends to ${to.label} on UDP port 0, which routers drop.`,
      advice: `The game's port and the port offset add up to 0. Use the relay, or another offset. ${SAME_OFFSET}`,
      frames: [frame],
    });
  } else if (path === 'direct' && isRelayId(to.announcedAs) && direction.dst === to.announcedAs) {
    findings.raise({
      id: 'adhocctl.p2p_on_relay_only',
      severity: 'error',
      players,
      message: `${from.label} sends straight to ${direction.dst}, which is only the id that a relay-only server gives to ${to.label}, not an address.`,
      advice: `${from.label} must turn on the relay in the emulator's network settings.`,
      frames: [frame],
    });
  }
}

export function examineLinks(model: PspModel, findings: PspFindings): void {
  const silences: Observation<PspFindingId>[] = [];
  model.on('datagram', (datagram) => examineDatagram(model, datagram, findings));
  model.on('linkEnded', (link) => {
    const found = examineLink(model, link);
    if (found?.id.endsWith('_silent') && silences.length < MOST_SILENCES) silences.push(found);
    else if (found) findings.raise(found);
  });
  // Every other fault also looks like silence from one side, so silence is reported only when nothing explains it.
  model.clock.atEnd(() => {
    for (const silence of silences) if (!findings.isExplained(silence.id, silence.players)) findings.raise(silence);
  });
}
