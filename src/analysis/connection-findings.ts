import { counted } from '../core/text.js';
import { deathOf } from './connection-death.js';
import type { AnalysisContext } from './family.js';
import type { FindingKinds } from './finding-kinds.js';
import type { Findings } from './findings.js';
import { labelOf } from './people.js';
import type { Timeline } from './story.js';
import { PROVED } from './to-be-sure.js';

export const CONNECTION_FINDINGS = {
  'tcp.connection_refused': { rank: 'connection', meaning: 'The server refuses the connection' },
  'tcp.connection_unanswered': { rank: 'connection', meaning: 'The server never answers' },
  'tcp.packet_loss': { rank: 'loss', meaning: 'TCP data had to be sent again' },
  'enet.packet_loss': { rank: 'loss', meaning: 'ENet data had to be sent again' },
} as const satisfies FindingKinds;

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
    // Failed attempts are told at the end, with their count. A client that hangs up having said nothing was probing.
    if (service.use === 'request' || (messages === 0 && (!accepted || by === 'client'))) return;
    if (by === 'server')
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

export function examineLoss(model: AnalysisContext, findings: Findings<keyof typeof CONNECTION_FINDINGS>): void {
  const { connections, vantage } = model;
  connections.on('ended', (connection) => {
    const { address, client, messages, resends, transport, lastFromClient, lastFromServer, service } = connection;
    if (messages === 0 || !resends) return;
    // The resends of a connection that dies are no loss along the way, and one direction holds only half the messages.
    const count = resends.count - (deathOf(client, vantage)?.resends.count ?? 0);
    const share = count / (lastFromClient && lastFromServer ? messages : 2 * messages);
    if (count < LOSS.fewestResends || share < LOSS.leastShare) return;
    const who = connection.owner ?? connections.names.get(address) ?? address;
    const isPeer = service.use === 'peer';
    const between = `between ${labelOf(who)} and ${isPeer ? connection.serverAddress : service.title}`;
    findings.raise({
      id: transport === 'tcp' ? 'tcp.packet_loss' : 'enet.packet_loss',
      players: [who],
      fails: [],
      because: `packets were lost ${between}`,
      message: `Packets are being lost ${between}: ${counted(count, 'packet')} had to be sent again, for ${counted(messages, 'message')}. Each loss holds up all that follows it.`,
      advice: `Use a cable in place of Wi-Fi, and stop other uploads.${isPeer ? '' : ' If every player sees it, look at the server.'}`,
      frames: resends.frames,
      toBeSure: PROVED,
    });
  });
}
