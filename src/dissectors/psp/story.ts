import type { Story, StoryPlayer } from '../../analysis/story.js';
import type { Player } from './model/entities.js';
import type { PspModel } from './model/model.js';
import { isRelayId } from './wire/adhocctl-layouts.js';
import { OPEN } from './wire/relay-layouts.js';

/** A server's capture shows one line of chat once on its way in, and again for each member. */
const ECHO = { echoesFor: 2 };
const STREAMED = { recurring: true, routine: true };

export function narratePsp(psp: PspModel, story: Story): void {
  const meet = ({ mac, isMacKnown, label, address, announcedAs, product }: Player): StoryPlayer =>
    story.player(mac, {
      name: label,
      id: isMacKnown ? mac : undefined,
      address: address ?? (isRelayId(announcedAs) ? undefined : announcedAs),
      game: product,
    });

  psp.on('adhocctl', (m, client, frame, { removed }) => {
    const { label, membership, connection, player } = client;
    const enter = (member: StoryPlayer, group: string): void =>
      story.enter(member, `${connection.server} ${player?.product} ${group}`, {
        kind: 'group',
        name: group,
        game: player?.product,
      });
    if (m.direction === 'c2s') {
      if (m.type === 'LOGIN') {
        story.player(m.mac, {
          name: m.nickname || m.mac,
          id: m.mac,
          address: connection.address,
          game: m.product_code,
        });
        story.tell(frame, `${m.nickname || m.mac} logs in to play ${m.product_code}`);
      } else if (m.type === 'CONNECT') {
        if (player) enter(meet(player), m.group);
        story.tell(frame, `${label} joins group "${m.group}"`);
      } else if (m.type === 'DISCONNECT') story.tell(frame, `${label} leaves the group`, ECHO);
      else if (m.type === 'SCAN') story.tell(frame, `${label} scans for groups`, STREAMED);
      else if (m.type === 'CHAT') story.tell(frame, `${label}: ${m.message}`, ECHO);
      return;
    }
    if (connection.lastFromClient) story.worked('PSP: logging in to the adhoc server', frame);
    if (m.type === 'CONNECT_BSSID') story.worked('PSP: joining a group', frame);
    else if (m.type === 'CONNECT') {
      const other = psp.player(m.mac);
      story.worked('PSP: seeing another member', frame);
      if (membership) enter(meet(other), membership.group);
      if (!other.client) story.tell(frame, `${meet(other).name} is in the group`, ECHO);
    } else if (m.type === 'DISCONNECT') {
      const gone = removed && psp.player(removed.identity.mac);
      if (gone && !gone.client) story.tell(frame, `${gone.label} leaves the group`, ECHO);
    } else if (m.type === 'CHAT') {
      story.worked('PSP: chat', frame);
      story.tell(frame, `${m.nickname || 'the server'}: ${m.message}`, ECHO);
    }
  });

  psp.on('relay', (m, socket, frame) => {
    if (!socket) return;
    const { owner, port, peer, peerPort, type } = socket;
    if (m.type === 'OPEN' && !peer)
      story.tell(
        frame,
        `${meet(owner).name} opens ${type === OPEN.PTP_LISTEN ? 'PTP' : 'PDP'} port ${port} on the relay`,
        {
          routine: true,
        },
      );
    else if (m.type === 'OPEN' && type === OPEN.PTP_CONNECT)
      story.tell(frame, `${owner.label} connects to PTP port ${peerPort} of ${peer?.label}`);
    else if (m.type === 'PTP_ESTABLISHED') story.worked('PSP: a stream through the relay', frame);
  });
  psp.on('stream', (_, frame) => story.worked('PSP: a stream, peer to peer', frame));
  psp.on('status', (_, { frame, info }) => story.tell(frame, info));

  psp.on('datagram', ({ path, isEcho, from, to, route, matching, message: { frame } }) => {
    const link = psp.link(from, to);
    if (path === 'from relay') story.worked('PSP: datagrams through the relay', frame);
    else if (path === 'direct' && psp.link(to, from)?.direct)
      story.worked('PSP: datagrams both ways, peer to peer', frame);
    if (link && (link.toRelay?.count ?? 0) + (link.fromRelay?.count ?? 0) + (link.direct?.count ?? 0) === 1)
      for (const player of [from, to]) meet(player);
    if (isEcho) return;
    const [sender, receiver] = [from.label, to.label];
    if (!matching)
      story.tell(
        frame,
        `${sender} sends game data to port ${route.dst_port ?? route.src_port}${path === 'direct' ? '' : ' through the relay'}`,
        STREAMED,
      );
    else if (matching.type === 'HELLO')
      story.tell(frame, `${sender} advertises a lobby on port ${route.dst_port ?? route.src_port}`, {
        recurring: true,
      });
    else if (matching.type === 'JOIN') story.tell(frame, `${sender} asks to join the lobby of ${receiver}`);
    else if (matching.type === 'CANCEL') story.tell(frame, `${sender} cancels with ${receiver}`);
    else if (matching.type === 'BYE') story.tell(frame, `${sender} leaves the lobby`, { ...ECHO, routine: true });
    else if (matching.type === 'ACCEPT') {
      story.worked('PSP: being accepted into a lobby', frame);
      story.tell(frame, `${sender} accepts ${receiver}`);
    }
  });
}
