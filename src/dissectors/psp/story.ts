import type { Story, StorySession } from '../../analysis/story.js';
import type { Client, Player } from './model/entities.js';
import type { PspModel } from './model/model.js';
import { OPEN } from './wire/relay-layouts.js';

/** A server's capture shows one line of chat once on its way in, and again for each member. */
const ECHO = { echoesFor: 2 };
const STREAMED = { recurring: true, routine: true };
const MOST_GROUPS = 32;

type Group = Pick<StorySession, 'kind' | 'name' | 'game'>;

export function narratePsp(psp: PspModel, story: Story): void {
  // Players are listed last, when it is known who is who and which names need telling apart.
  const groupsOf = psp.tables.create<Player, { player: Player; groups: Map<string, Group> }>(({ player, groups }) => {
    const { key, label, id, address, product } = player.self;
    const listed = story.player(String(key), { name: label, id, address, game: product });
    for (const [groupKey, group] of groups) story.enter(listed, groupKey, group);
  });
  const meet = (player: Player): Map<string, Group> =>
    groupsOf.obtain(player, () => ({ player, groups: new Map() })).groups;
  const enter = (member: Player, { connection, player, membership }: Client): void => {
    const groups = meet(member);
    if (!membership) return;
    // A server may take several product codes for one game, so those who meet share the key of the first to come.
    const known = [player ?? member, ...membership.met]
      .flatMap((other) => [...meet(other)])
      .findLast(([key, { name }]) => name === membership.group && key.startsWith(`${connection.server} `));
    const key = known?.[0] ?? `${connection.server} ${player?.product} ${membership.group}`;
    if (groups.size >= MOST_GROUPS && !groups.has(key))
      psp.tables.capped("names of one player's sessions", MOST_GROUPS);
    else groups.set(key, known?.[1] ?? { kind: 'group', name: membership.group, game: player?.product });
  };

  psp.on('announced', (member, _, client, frame) => {
    enter(member, client);
    if (!member.client) story.tell(frame, `${member.label} is in the group`, ECHO);
  });
  psp.on('left', (client) => client.player && enter(client.player, client));

  psp.on('adhocctl', (m, client, frame) => {
    const { label, player } = client;
    if (m.direction === 'c2s') {
      if (m.type === 'LOGIN') {
        if (player) meet(player);
        story.tell(
          frame,
          `${label} ${client.login?.fault ? 'sends an invalid login' : 'logs in'} to play ${m.product_code}`,
        );
      } else if (m.type === 'CONNECT') story.tell(frame, `${label} joins group "${m.group}"`);
      else if (m.type === 'SCAN') story.tell(frame, `${label} scans for groups`, STREAMED);
      else if (m.type === 'CHAT') story.tell(frame, `${label}: ${m.message}`, ECHO);
      return;
    }
    if (m.type === 'CONNECT_BSSID' && player) enter(player, client);
    else if (m.type === 'CHAT') {
      story.tell(frame, `${m.nickname || 'the server'}: ${m.message}`, ECHO);
    }
  });

  psp.on('relay', (m, socket, frame) => {
    if (!socket) return;
    const { owner, port, peer, peerPort, type } = socket;
    if (m.type === 'OPEN') meet(owner);
    if (m.type === 'OPEN' && !peer)
      story.tell(frame, `${owner.label} opens ${type === OPEN.PTP_LISTEN ? 'PTP' : 'PDP'} port ${port} on the relay`, {
        routine: true,
      });
    else if (m.type === 'OPEN' && type === OPEN.PTP_CONNECT)
      story.tell(frame, `${owner.label} tries to connect to PTP port ${peerPort} of ${peer?.label}`);
  });
  psp.on('status', (_, { frame, info }) => story.tell(frame, info));

  psp.on('datagram', ({ path, isEcho, from, to, link, route, matching, message: { frame } }) => {
    if (from !== to && (link.toRelay?.count ?? 0) + (link.fromRelay?.count ?? 0) + (link.direct?.count ?? 0) === 1)
      for (const player of [from, to]) meet(player);
    if (isEcho || from === to) return;
    if (!matching)
      story.tell(
        frame,
        `${from.label} sends game data to port ${route.dst_port ?? route.src_port}${path === 'direct' ? '' : ' through the relay'}`,
        STREAMED,
      );
  });
}
