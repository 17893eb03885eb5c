import type { FailedAttempts } from '../../../analysis/connections.js';
import { PROVED } from '../../../analysis/to-be-sure.js';
import { classOf } from '../../../core/address-classes.js';
import { counted, duration } from '../../../core/text.js';
import { ADHOC_SERVER, RELAY_SERVER } from '../services.js';
import { isRelayId } from '../wire/adhocctl-layouts.js';
import { RELAY_SETTING } from './settings.js';
import type { Setup } from './setup.js';

/** Before it starts its built-in server, PPSSPP connects once to see whether one is running. */
function isProbe({ model }: Setup, { connection, kind, tries, gotThrough }: FailedAttempts): boolean {
  const { address, serverAddress } = connection;
  if (address !== serverAddress && classOf(serverAddress) !== 'loopback') return tries.count === 1 && !!gotThrough;
  const isServed = model.roster.at(address).some(({ client }) => client?.connection.lastFromServer);
  return kind === 'refused' && (isServed || gotThrough !== undefined);
}

function examineRelayFailure({ model, findings, steps }: Setup, failure: FailedAttempts): void {
  const { connection, kind, tries, answer, gotThrough } = failure;
  const { address, server, serverAddress } = connection;
  // With no player known at that address, only the port suggests a game.
  if (!model.roster.seenAt(address)) return;
  const player = model.roster.withAddress(address);
  failure.who = player;
  if (gotThrough || model.hasUsedRelay(player)) {
    failure.advice =
      "The relay worked at another time in this capture. Ask the server's operator whether it was restarted.";
    return;
  }
  const step = steps.of(player).at('open_sockets');
  const met = [...(player.membership?.met ?? [])];
  const adhoc = player.client?.connection;
  // Only beside a working adhoc server, and with no member on the relay, is it the relay that is missing.
  if (adhoc?.serverAddress !== serverAddress || !adhoc.lastFromServer || met.some((each) => model.hasUsedRelay(each))) {
    failure.fails.push(step);
    return;
  }
  failure.isExplained = true;
  const needsRelay = met.some(({ announcedAs }) => isRelayId(announcedAs));
  const fate = kind === 'refused' ? 'was refused' : 'got no answer';
  const span = tries.count > 1 ? ` in ${duration(tries.seconds)}` : '';
  findings.raise({
    id: 'relay.unavailable',
    severity: 'error',
    players: [player],
    mustAct: needsRelay ? [] : [player],
    fails: [step],
    detail: server,
    because: needsRelay
      ? 'the relay of this server is down'
      : `this server ${kind === 'refused' ? 'has' : 'seems to have'} no relay`,
    message: `${player.label} has the relay turned on, and ${fate} at ${server}, ${counted(tries.count, 'time')}${span}. The adhoc server on that machine does answer. PPSSPP does not fall back to peer to peer, so only chat works.`,
    advice: needsRelay
      ? 'This server gives out no addresses, so a game needs its relay. Tell its operator, or choose another server.'
      : `${player.label} must set ${RELAY_SETTING} to No, and restart the game. PPSSPP's built-in server has no relay.`,
    frames: [tries.first, answer, tries.last],
    toBeSure: kind === 'refused' ? PROVED : "Ask the server's operator whether it has a relay.",
  });
}

/** Says what a failed attempt to connect means to a PSP player. */
export function examineReach(setup: Setup): void {
  setup.model.connections.on('failed', (failure) => {
    const { service } = failure.connection;
    if (service === RELAY_SERVER) examineRelayFailure(setup, failure);
    else if (service === ADHOC_SERVER && isProbe(setup, failure)) failure.isExplained = true;
  });
}
