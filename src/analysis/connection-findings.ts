import { counted, duration } from '../core/text.js';
import type { Connection } from './connections.js';
import type { AnalysisContext } from './family.js';
import type { FindingKinds } from './finding-kinds.js';
import type { Findings } from './findings.js';
import { labelOf } from './people.js';
import type { Timeline } from './story.js';

export const CONNECTION_FINDINGS = {
  'tcp.connection_refused': { rank: 'connection', meaning: 'The server refuses the connection' },
  'tcp.connection_unanswered': { rank: 'connection', meaning: 'The server never answers' },
  'tcp.packet_loss': { rank: 'loss', meaning: 'TCP data had to be sent again' },
  'enet.packet_loss': { rank: 'loss', meaning: 'ENet data had to be sent again' },
} as const satisfies FindingKinds;

/** A system repeats an unanswered SYN after a second. */
const UNANSWERED_SECONDS = 2;
const LOSS = { fewestResends: 5, leastShare: 0.02 };

export function narrateConnections(
  model: Pick<AnalysisContext, 'connections' | 'tables' | 'clock'>,
  story: Timeline,
): void {
  model.connections.on('closed', (connection, { by, isReset, frame }) => {
    const { service, messages, accepted } = connection;
    const owner = labelOf(connection.owner ?? connection.address);
    const [verb, what] = [isReset ? 'resets' : 'closes', service.use === 'socket' ? 'a socket' : 'the connection'];
    if (!model.connections.isGames(connection)) return;
    if (messages === 0 && !accepted && by === 'server')
      story.tell(frame, `${connection.service.title} at ${connection.server} refuses ${owner}`);
    else if (service.use === 'request') return;
    else if (by === 'server')
      story.tell(
        frame,
        `${service.use === 'peer' ? connection.server : connection.service.title} ${verb} ${what} of ${owner}`,
        { routine: service.use === 'socket' && messages > 1 },
      );
    else
      story.tell(
        frame,
        `${owner} ${verb} ${what} to ${service.use === 'peer' ? connection.server : connection.service.title}`,
        { routine: service.use === 'socket' },
      );
  });
}

export function examineConnections(
  model: Pick<AnalysisContext, 'connections' | 'tables' | 'clock'>,
  findings: Findings<keyof typeof CONNECTION_FINDINGS>,
): void {
  const reached = model.tables.create<string, number>();
  const keyOf = ({ address, server, transport }: Connection): string => `${address} ${server} ${transport}`;
  model.connections.on('talked', (connection) => reached.set(keyOf(connection), model.clock.now.number));

  model.connections.on('ended', (connection) => {
    const { address, server, serverPort, attempts, accepted, close, messages, resends, transport } = connection;
    const who = labelOf(connection.owner ?? model.connections.names.get(address) ?? address);
    const [service, port] = [connection.service.title, `${transport.toUpperCase()} port ${serverPort}`];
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
    // A game contacts a peer only after other traffic, so an attempt with none is another program's.
    if (!isGames && connection.service.use === 'peer') return;
    const common = {
      severity: gotThroughLater || !isGames || connection.fallback ? 'note' : 'error',
      players: isGames ? [who] : [],
      detail: server,
    } as const;
    const aside = isGames
      ? connection.fallback
      : 'Only the port suggests that this was a game; if it was, this is why it failed.';
    const ending = aside ? ` ${aside}` : '';
    if (close?.by === 'server') {
      findings.raise({
        ...common,
        id: 'tcp.connection_refused',
        message: `${server} refused the connection of ${who} to ${service}: the machine is there, but nothing listens on ${port}.${ending}`,
        advice: `Check the address and the port, that the server is running, and that its router forwards ${port} to it.`,
        frames: [attempts.first, close.frame],
        ...(!isGames && { toBeSure: 'Check that the game is set to use this address.' }),
      });
    } else if (attempts.count > 1 || model.clock.since(attempts.first) >= UNANSWERED_SECONDS) {
      findings.raise({
        ...common,
        id: 'tcp.connection_unanswered',
        message: `${server} never answered ${who}, who tried to reach ${service} ${counted(attempts.count, 'time')}${attempts.count > 1 ? ` over ${duration(attempts.seconds)}` : ''}.${ending}`,
        advice: `Check the address, that the server is up, and that no firewall on the way drops ${port}.`,
        frames: attempts.frames,
        toBeSure: 'Capture at the server: if the attempts arrive there, its own firewall drops them.',
      });
    }
  });
}
