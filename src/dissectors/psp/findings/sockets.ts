import { duration } from '../../../core/text.js';
import type { PspModel } from '../model/model.js';
import { ADHOCCTL_PORT } from '../wire/adhocctl-layouts.js';
import { isKnownOpenType, OPEN } from '../wire/relay-layouts.js';
import type { PspFindings } from './kinds.js';

/** The relay's time-outs are 5 s. */
const TIMED_OUT_SECONDS = 4;
const PROMPT_SECONDS = 1;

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
    }
  });
}
