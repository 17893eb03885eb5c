import { duration } from '../../../core/text.js';
import type { Socket } from '../model/entities.js';
import type { PspModel } from '../model/model.js';
import { ADHOCCTL_PORT } from '../wire/adhocctl-layouts.js';
import { isKnownOpenType, OPEN } from '../wire/relay-layouts.js';
import type { PspFindings } from './kinds.js';

/** The relay's time-outs are 5 s. */
const TIMED_OUT_SECONDS = 4;
const PROMPT_SECONDS = 1;

function examineConnect(
  { owner, peer, peerPort = 0, opened, requested, connection }: Socket,
  waited: number,
  findings: PspFindings,
): void {
  const listener = peer?.label ?? 'the peer';
  const common = {
    players: [owner.label, listener],
    frames: [opened, requested, connection.close?.frame],
    detail: peerPort,
  };
  const attempt = `${owner.label} connected to PTP port ${peerPort} of ${listener}, and the relay gave up after ${duration(waited)}`;
  if (requested) {
    findings.raise({
      ...common,
      id: 'relay.ptp_not_accepted',
      message: `${attempt}: ${listener} was listening and was told, but never accepted.`,
      advice: `The game of ${listener} was not ready, or its emulator was paused. Have the host wait in the lobby, then join again.`,
    });
    return;
  }
  const ports = [...(peer?.listeningPorts ?? [])].filter((port) => port !== peerPort);
  const isInView = peer?.address !== undefined;
  findings.raise({
    ...common,
    id: 'relay.ptp_no_listener',
    message: `${attempt}: ${isInView ? `${listener} was not listening there${ports.length > 0 ? `, but on ${ports.join(', ')}` : ''}` : `${listener} was not listening there, or did not accept`}.`,
    advice: 'Have the host open its lobby before the guest joins, and check that both have the same port offset.',
    toBeSure: isInView
      ? undefined
      : `Capture at ${listener} or at the relay: from the connecting side, the two causes look alike.`,
  });
}

export function examineRelaySockets(model: PspModel, findings: PspFindings): void {
  model.on('socketEnded', (socket) => {
    const { type, owner, port, opened, connection, wasInGroup } = socket;
    const waited = connection.lastFromServer || connection.hasGap ? undefined : connection.closedByServerAfter(opened);
    const frames = [opened, connection.close?.frame];
    if (!isKnownOpenType(type) || (type === OPEN.PDP_UNRELIABLE && waited !== undefined && waited < PROMPT_SECONDS)) {
      findings.raise({
        id: 'relay.unknown_open_type',
        severity: 'error',
        players: [owner.label],
        message: `${owner.label} asked the relay for a socket of type ${type}${type === OPEN.PDP_UNRELIABLE ? ' (unreliable PDP), and the relay closed it at once' : ', which does not exist'}.`,
        advice: 'The client is newer than the relay. Update the relay, or turn off unreliable PDP in the client.',
        frames,
      });
    } else if (waited === undefined || waited < TIMED_OUT_SECONDS) return;
    else if (
      wasInGroup !== true &&
      waited < 2 * TIMED_OUT_SECONDS &&
      (wasInGroup === false || type !== OPEN.PTP_CONNECT)
    ) {
      findings.raise({
        id: 'relay.opened_before_join',
        players: [owner.label],
        message: `${owner.label} opened port ${port} on the relay ${wasInGroup === false ? 'before joining a group' : 'and got nothing'}, and the relay closed it after ${duration(waited)}. A strict relay serves only members of a group.`,
        advice:
          'Join the group within 5 s, or turn off strict mode on the relay. PPSSPP opens the socket again when the game next uses it.',
        frames,
        toBeSure:
          wasInGroup === false
            ? undefined
            : `Capture port ${ADHOCCTL_PORT} too, from before the login, to see whether the player was in a group.`,
      });
    } else if (type === OPEN.PTP_CONNECT) examineConnect(socket, waited, findings);
  });
}
