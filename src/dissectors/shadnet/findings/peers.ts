import { counted, duration } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import type { ShadnetFindings } from './kinds.js';

const UNANSWERED_PINGS = 3;
/** Six offers take two seconds, and a healthy link needs one or two. */
const UNANSWERED_OFFERS = 6;
const SILENCE = { seconds: 5, datagrams: 10 };

export function examinePeers(model: ShadnetModel, findings: ShadnetFindings): void {
  const { peers } = model;
  peers.on('endpointEnded', ({ label, pings, replies, stunServer, framing }) => {
    if (!pings || replies || pings.count < UNANSWERED_PINGS || model.clock.since(pings.first) < 1) return;
    findings.raise({
      id: 'shadstun.unanswered',
      severity: 'error',
      players: [label],
      message: `${label} sent ${counted(pings.count, 'STUN ping')} to ${stunServer} and got no reply, so the server cannot tell other players which UDP port to use.`,
      advice: `Open that UDP port on the server's firewall and router. A server also ignores pings in the other framing: these use "${framing}", so emulator and server must come from the same fork.`,
      frames: pings.frames,
    });
  });
  peers.on('attemptsEnded', ({ from, to, back, isRelayed, fromRelay, refusedByRelay }, run, outcome) => {
    if (outcome === 'answered' || run.count < UNANSWERED_OFFERS) return;
    const isOneSided = back.lastSent === undefined && !back.attempts;
    // A server that runs only shadNet has no relay, and the emulator tries it all the same.
    const hasRelay = isRelayed && (from.registeredAt ?? refusedByRelay ?? fromRelay ?? back.fromRelay) !== undefined;
    const way = hasRelay ? "also through BBSC's relay" : `from ${from.address} to ${to.address}`;
    const ofRelay = refusedByRelay
      ? ` The relay says that ${to.label} is not registered with it.`
      : isRelayed && !hasRelay
        ? " BBSC's relay was tried too, and the capture has no answer from it."
        : '';
    findings.raise({
      id: 'shadsig.handshake_unanswered',
      severity: 'error',
      players: [from.label, to.label],
      message: `${from.label} and ${to.label} never completed a handshake: ${from.label} tried ${counted(run.count, 'time')} over ${duration(run.seconds)}, ${way}. UDP between them is not getting through.${ofRelay}`,
      advice: hasRelay
        ? `Check that ${to.label} runs BBSC's build with its relay on (SHADPS4_P2P_RELAY is not 0), uses the same server, and has no firewall that stops the emulator's UDP.`
        : "Let the emulator through each player's firewall, and forward its UDP port on each router. Behind carrier-grade NAT, use a VPN such as Tailscale.",
      frames: run.frames,
      toBeSure: isOneSided ? `Capture at ${to.label}, to see whether the offers arrive and are answered.` : undefined,
    });
  });
  peers.on('silenceEnded', ({ from, to, back, hasPlayed }, run, outcome) => {
    if (run.seconds < SILENCE.seconds || run.count < SILENCE.datagrams || !hasPlayed) return;
    findings.raise({
      id: 'shadp2p.peer_silent',
      severity: outcome === 'answered' ? 'note' : 'warning',
      players: [to.label, from.label],
      message: `${to.label} fell silent${outcome === 'answered' ? ' for a while' : ''} without leaving the room: ${from.label} sent ${counted(run.count, 'datagram')} over ${duration(run.seconds)} and got none back.`,
      advice: `The emulator of ${to.label} froze, or a router dropped the UDP mapping. Nothing times this out, so leave the room and summon again.`,
      frames: [back.lastSent, run.last],
      toBeSure: `Capture at ${to.label}, to see whether it stopped sending or its datagrams were lost.`,
    });
  });
}
