import { counted, duration } from '../core/text.js';
import type { Connection } from './connections.js';
import type { Findings } from './findings.js';
import type { Model } from './model.js';
import type { Story } from './story.js';

const SERVICES: Readonly<Record<string, string>> = {
  adhocctl: 'the adhoc server',
  relay: 'the relay',
  shadnet: 'the shadNet server',
  summon: 'the summon broker',
  bbsc: 'the account service',
  dplay: 'DirectPlay',
};
const LASTING_SERVICES = ['adhocctl', 'relay', 'shadnet', 'dplay'];
/** A system repeats an unanswered SYN after a second. */
const UNANSWERED_SECONDS = 2;
const LOSS = { fewestResends: 5, leastShare: 0.02 };

const serviceOf = ({ service }: Connection): string => SERVICES[service] ?? 'the server';

export function tellConnections(model: Model, story: Story): void {
  model.connections.on('closed', (connection, { by, isReset, frame }) => {
    const { owner = connection.address, service, messages, accepted } = connection;
    const [verb, what] = [isReset ? 'resets' : 'closes', service === 'relay' ? 'a socket' : 'the connection'];
    if (!model.connections.isGames(connection)) return;
    if (messages === 0 && !accepted && by === 'server')
      story.tell(frame, `${serviceOf(connection)} at ${connection.server} refuses ${owner}`);
    else if (!LASTING_SERVICES.includes(service)) return;
    else if (by === 'server')
      story.tell(
        frame,
        `${service === 'dplay' ? connection.server : serviceOf(connection)} ${verb} ${what} of ${owner}`,
        { routine: service === 'relay' && messages > 1 },
      );
    else
      story.tell(
        frame,
        `${owner} ${verb} ${what} to ${service === 'dplay' ? connection.server : serviceOf(connection)}`,
        { routine: service === 'relay' },
      );
  });
}

export function examineConnections(model: Model, findings: Findings): void {
  const reached = model.clock.table<string, number>();
  const names = model.clock.table<string, string>();
  const keyOf = ({ address, server, transport }: Connection): string => `${address} ${server} ${transport}`;
  model.connections.on('talked', (connection) => reached.set(keyOf(connection), model.clock.now.number));
  model.psp.on(
    'adhocctl',
    (m, { connection }) => m.type === 'LOGIN' && m.nickname && names.set(connection.address, m.nickname),
  );

  model.connections.on('ended', (connection) => {
    const { address, server, serverPort, attempts, accepted, close, messages, resends, transport } = connection;
    const who = connection.owner ?? names.get(address) ?? address;
    const [service, port] = [serviceOf(connection), `${transport.toUpperCase()} port ${serverPort}`];
    const isGames = model.connections.isGames(connection);
    if (messages > 0 && resends && resends.count >= LOSS.fewestResends && resends.count >= LOSS.leastShare * messages) {
      findings.raise({
        id: transport === 'tcp' ? 'tcp.packet_loss' : 'enet.packet_loss',
        players: [who],
        message: `Packets are being lost between ${who} and ${service}: ${counted(resends.count, 'packet')} had to be sent again, for ${counted(messages, 'message')}. Each loss holds up all that follows it.`,
        advice: 'Use a cable in place of Wi-Fi, and stop other uploads. If every player sees it, look at the server.',
        frames: resends.frames,
      });
    }
    if (!attempts || accepted || messages > 0) return;
    const gotThroughLater = (reached.get(keyOf(connection)) ?? 0) > attempts.last.number;
    // Many programs use DirectPlay's port, and it is never the first that a game tries.
    if (!isGames && connection.service === 'dplay') return;
    const common = {
      severity: gotThroughLater || !isGames ? 'note' : 'error',
      players: isGames ? [who] : [],
      detail: server,
    } as const;
    const doubt = isGames ? '' : ' Only the port suggests that this was a game; if it was, this is why it failed.';
    if (close?.by === 'server') {
      findings.raise({
        ...common,
        id: 'tcp.connection_refused',
        message: `${server} refused the connection of ${who} to ${service}: the machine is there, but nothing listens on ${port}.${doubt}`,
        advice: `Check the address and the port, that the server is running, and that its router forwards ${port} to it.`,
        frames: [attempts.first, close.frame],
        ...(!isGames && { toBeSure: 'Check that the game is set to use this address.' }),
      });
    } else if (attempts.count > 1 || model.clock.since(attempts.first) >= UNANSWERED_SECONDS) {
      findings.raise({
        ...common,
        id: 'tcp.connection_unanswered',
        message: `${server} never answered ${who}, who tried to reach ${service} ${counted(attempts.count, 'time')}${attempts.count > 1 ? ` over ${duration(attempts.seconds)}` : ''}.${doubt}`,
        advice: `Check the address, that the server is up, and that no firewall on the way drops ${port}.`,
        frames: attempts.frames,
        toBeSure: 'Capture at the server: if the attempts arrive there, its own firewall drops them.',
      });
    }
  });
}
