import type { Story } from '../../analysis/story.js';
import { destinationOf, sourceOf } from '../../core/flow.js';
import { counted, duration, spoken } from '../../core/text.js';
import type { ShadnetModel } from './model/model.js';
import type { Endpoint } from './model/peers.js';
import { BBSCRELAY } from './wire/bbsc/relay.js';
import { ROUTINE_ERROR } from './wire/errors.js';
import { foundGuests, relayedEnds } from './wire/published.js';
import { describeSigns } from './wire/summon-describe.js';
import { SUMMON } from './wire/summon-fields.js';

const POLLED = { recurring: true, routine: true };

function narrateRooms({ server }: ShadnetModel, story: Story): void {
  server.on('reply', ({ type, error, error_name, body }, account, frame) => {
    const { label, userId, game, connection, requestedSlots } = account;
    if (error)
      story.tell(frame, `the server refuses ${spoken(type)} to ${label}: ${error_name}`, {
        routine: error_name === ROUTINE_ERROR,
      });
    else if (type === 'LOGIN') {
      story.player(label, { id: userId, game, address: connection.address });
      story.worked('shadNet: logging in', frame);
      story.tell(frame, `${label} logs in`);
    } else if (type === 'CREATE') story.tell(frame, `${label} registers an account`);
    else if (type === 'SEARCH_ROOM') story.tell(frame, `${label} searches for rooms`, POLLED);
    else if (type === 'JOIN_ROOM') story.worked('shadNet: joining a room', frame);
    else if (type === 'CREATE_ROOM') {
      story.worked('shadNet: creating a room', frame);
      story.tell(frame, `${label} creates room ${body?.room_id}${requestedSlots ? `, for ${requestedSlots}` : ''}`);
    }
  });
  server.on('joined', (room, name, frame) => {
    const player = story.player(name, {});
    story.enter(player, `${room.server} ${room.id}`, { kind: 'room', name: `room ${room.id}`, game: player.game });
    if (room.members.size > 1 || room.owner !== name) story.tell(frame, `${name} joins room ${room.id}`);
  });
  server.on('departed', ({ id }, name, how, frame) =>
    story.tell(
      frame,
      `${name} ${{ left: 'leaves', kicked: 'is kicked from', dropped: 'drops out of' }[how]} room ${id}`,
    ),
  );
}

function narratePeers({ peers }: ShadnetModel, story: Story): void {
  peers.on('stun', (m, { label, name, replies }, { frame, direction }) => {
    if (m.type === 'PING' && name && !replies) story.player(name, { address: direction.src });
    if (m.type !== 'REPLY') return;
    story.worked('shadPS4: learning the public address (STUN)', frame);
    story.tell(frame, `${label} is reachable at ${m.mapped_addr}:${m.mapped_port}`, POLLED);
  });
  peers.on('signal', ({ type }, { from, to, established, attempts }, message) => {
    const { frame, direction } = message;
    if (from.name && !established && !attempts && !relayedEnds.has(message))
      story.player(from.name, { address: direction.src });
    if (type === 'OFFER' && (attempts?.count ?? 0) >= 3)
      story.tell(frame, `${from.label} keeps offering a handshake to ${to.label}`, { recurring: true });
  });
  peers.on('established', ({ from, to }, rtt, frame) => {
    story.worked('shadPS4: the handshake between peers', frame);
    story.tell(
      frame,
      `${from.label} and ${to.label} shake hands${rtt === undefined ? '' : `, round trip ${duration(rtt)}`}`,
    );
  });
  peers.on('game', (_, { from, back }, { frame }) => {
    if (back.lastSent) story.worked('shadPS4: game traffic between peers', frame);
    story.tell(frame, `${from.label} sends game data`, POLLED);
  });
}

function narrateRelay({ peers }: ShadnetModel, story: Story): void {
  const locate = ({ name }: Endpoint, address: string | undefined): void => {
    if (name) story.player(name, {}).address ??= address;
  };
  peers.on('registered', (client, { frame, direction }) => {
    locate(client, direction.dst);
    story.worked('BBSC: registering with the relay', frame);
    story.tell(frame, `${client.label} registers with BBSC's relay at ${sourceOf(direction)}`, POLLED);
  });
  peers.on('relayed', ({ from, to, toRelay, fromRelay }, leg, message) => {
    const { frame, direction } = message;
    const isDelivered = leg === 'from relay';
    if ((isDelivered ? fromRelay : toRelay)?.count !== 1) return;
    const [client, address] = isDelivered ? [to, direction.dst] : [from, direction.src];
    locate(client, address);
    // That a datagram is addressed to a player does not show that the player is there.
    if (!isDelivered) {
      story.tell(frame, `${from.label} sends to ${to.label} through BBSC's relay at ${destinationOf(direction)}`);
      return;
    }
    const relay = message.fieldsOf(BBSCRELAY);
    const mapped = relay?.type === 'DELIVER' && relay.mapped_port ? relay.mapped_addr : undefined;
    locate(from, mapped);
    story.worked('BBSC: relaying between peers', frame);
    story.tell(frame, `${from.label} is relayed to ${to.label} by BBSC's relay at ${sourceOf(direction)}`);
  });
  peers.on('refusedByRelay', ({ from, to }, { frame }) =>
    story.tell(frame, `BBSC's relay tells ${from.label} that ${to.label} is not registered`, { recurring: true }),
  );
  peers.on('copy', ({ from }, { frame }) =>
    story.tell(frame, `a datagram of ${from.label} is seen again on another path, and counts once`, POLLED),
  );
}

function narrateMod({ peers, channel }: ShadnetModel, story: Story): void {
  peers.on('mod', (_, { from }, { frame }) => story.tell(frame, `${from.label} sends BBSC's packets over UDP`, POLLED));
  channel.on('said', (m, { owner, address }, { frame }) => {
    const who = owner ?? address;
    if (m.direction === 's2c') story.worked('BBSC: reaching the channel', frame);
    if (m.type === 'PEER_COUNT')
      story.tell(frame, `${who} is on BBSC's channel, with ${counted(m.peer_count, 'other player')}`);
    else if (m.type !== 'EMPTY')
      story.tell(
        frame,
        `${who} ${m.direction === 'c2s' ? 'sends' : 'receives'} BBSC's packets over the channel`,
        POLLED,
      );
  });
}

function narrateSummons({ summons }: ShadnetModel, story: Story): void {
  summons.on('http', ({ service, api, status, path, method }, { frame, info, direction, protocol }) => {
    if (status === undefined || status < 200 || protocol === SUMMON.key) return;
    if (status < 300)
      story.worked(
        service === 'bbsc'
          ? 'account service'
          : service === 'fromsoft'
            ? "FromSoftware's online API"
            : 'shadNet: the WebAPI',
        frame,
      );
    if (service === 'bbsc') story.tell(frame, info);
    else
      story.tell(frame, `${direction.dst} calls ${api ?? `${method} ${path}`}: ${status}`, {
        recurring: true,
        routine: status < 400,
      });
  });
  summons.on('summon', (m, hunter, message) => {
    if (!hunter) return;
    const { frame, info } = message;
    const { label, user, address } = hunter;
    if (m.type === 'ADVERTISE' || m.type === 'SEARCH')
      story.player(hunter.name ?? label, {
        id: story.has(label) ? undefined : `${user}`,
        address,
        game: 'Bloodborne',
      });
    if (m.state === 'ADVERTISED') story.worked('summon: putting up a sign', frame);
    if (m.count) story.worked('summon: finding a sign', frame);
    if (m.claim === 'ACCEPTED') story.worked('summon: claiming a sign', frame);
    if (m.delivered) story.worked('summon: delivering the claim to the guest', frame);
    if (m.type === 'ADVERTISE' || m.type === 'SEARCH') story.tell(frame, info, { recurring: true });
    else if (m.type === 'SEARCH_REPLY') {
      const names = m.res_kind ? undefined : foundGuests.get(message);
      const text = `${label} ${names ? `finds ${describeSigns(names)}` : info}`;
      story.tell(frame, text, { recurring: true, routine: m.count === 0 });
    } else if (m.type === 'CLAIM_REPLY') story.tell(frame, `${label} claims: ${info}${m.state ? ` (${m.state})` : ''}`);
    else if (m.type?.endsWith('_REPLY') && m.state !== 'ADVERTISED')
      story.tell(frame, `${info}${m.state ? ` (${m.state})` : ''}`);
  });
}

export function narrateShadnet(model: ShadnetModel, story: Story): void {
  for (const narrate of [narrateRooms, narratePeers, narrateRelay, narrateMod, narrateSummons]) narrate(model, story);
}
