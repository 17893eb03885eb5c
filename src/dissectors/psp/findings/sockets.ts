import { PROVED } from '../../../analysis/to-be-sure.js';
import { duration } from '../../../core/text.js';
import type { Socket } from '../model/entities.js';
import type { Link } from '../model/link.js';
import { ADHOCCTL_PORT } from '../wire/adhocctl-layouts.js';
import { isKnownOpenType, OPEN } from '../wire/relay-layouts.js';
import { MAC_SETTING } from './settings.js';
import type { Setup } from './setup.js';

/** The relay's time-outs are 5 s. */
const TIMED_OUT_SECONDS = 4;
const PROMPT_SECONDS = 1;

function examineSocket({ model, findings, steps }: Setup, socket: Socket): void {
  const { type, owner, port, opened, connection, wasInGroup } = socket;
  const { close, lastFromServer, hasGap } = connection;
  const waited = lastFromServer || hasGap ? undefined : connection.closedByServerAfter(opened);
  const common = { players: [owner], mustAct: [owner], frames: [opened, close?.frame] };
  if (!isKnownOpenType(type) || (type === OPEN.PDP_UNRELIABLE && waited !== undefined && waited < PROMPT_SECONDS)) {
    findings.raise({
      ...common,
      id: 'relay.unknown_open_type',
      severity: 'error',
      fails: [steps.of(owner).at('open_sockets')],
      because: 'the relay does not know the type of socket',
      message: `${owner.label} asked the relay for a socket of type ${type}${type === OPEN.PDP_UNRELIABLE ? ' (unreliable PDP), and the relay closed it at once' : ', which does not exist'}.`,
      advice: 'The client is newer than the relay. Update the relay, or turn off unreliable PDP in the client.',
      toBeSure:
        waited === undefined ? "Capture the relay's answer too: one that knows the type keeps the connection." : PROVED,
    });
    return;
  }
  if (waited === undefined || waited < TIMED_OUT_SECONDS || waited >= 2 * TIMED_OUT_SECONDS) return;
  if (wasInGroup || (wasInGroup === undefined && type === OPEN.PTP_CONNECT)) return;
  // A relay that stops closes every socket, whatever its age.
  if (wasInGroup === undefined && Math.abs(waited - 5) > 0.2) return;
  const isServedLater = model.links.some(
    ({ from, to, fromRelay }) =>
      (from === owner || to === owner) && (fromRelay?.last.number ?? 0) > (close?.frame.number ?? 0),
  );
  findings.raise({
    ...common,
    id: 'relay.opened_before_join',
    fails: isServedLater ? [] : [steps.of(owner).at('open_sockets')],
    because: `the relay closed a socket that ${owner.label} opened ${wasInGroup === false ? 'before joining a group' : 'and never served it'}`,
    message: `${owner.label} opened port ${port} on the relay ${wasInGroup === false ? 'before joining a group' : 'and got nothing'}, and the relay closed it after ${duration(waited)}. A strict relay serves only members of a group.`,
    advice:
      'Join the group within 5 s, or turn off strict mode on the relay. PPSSPP opens the socket again when the game next uses it.',
    toBeSure:
      wasInGroup === false
        ? PROVED
        : `Capture port ${ADHOCCTL_PORT} too, from before the login, to see whether the player was in a group.`,
  });
}

/** Some games alter the first byte of a MAC. Clients compare the other five, but the relay compares all six. */
function examineDestination(setup: Setup, { from, to, toRelay }: Link): void {
  if (!toRelay || to.name !== undefined) return;
  const met = [...(from.membership?.met ?? [])];
  const meant = met.find((member) => member !== to && member.mac.slice(2) === to.mac.slice(2));
  if (!meant) return;
  setup.findings.raise({
    id: 'relay.mac_first_byte',
    severity: 'error',
    players: [from, meant],
    mustAct: [meant],
    fails: [setup.exchangeOf(from, meant)],
    because: `the game alters the first byte of the MAC of ${meant.label}`,
    message: `${from.label} sends to ${to.mac}, but ${meant.label} is ${meant.mac}. The game alters the first byte of a MAC, and the relay, which compares all six, drops the datagrams.`,
    advice: `${meant.label} must choose a ${MAC_SETTING} that starts with ${to.mac.slice(0, 2)}; or ${from.label} must update the emulator, whose newer versions restore the byte.`,
    frames: toRelay.frames,
    toBeSure: PROVED,
  });
}

export function examineRelaySockets(setup: Setup): void {
  setup.model.on('socketEnded', (socket) => examineSocket(setup, socket));
  setup.model.on('linkEnded', (link) => examineDestination(setup, link));
}
