import { labelOf } from '../../analysis/people.js';
import type { Story } from '../../analysis/story.js';
import { destinationOf, sourceOf } from '../../core/flow.js';
import { counted, duration, spoken } from '../../core/text.js';
import type { ShadnetModel } from './model/model.js';
import type { Player } from './model/players.js';
import type { Room } from './model/server.js';
import { ROUTINE_ERROR } from './wire/errors.js';
import { summonContexts } from './wire/published.js';
import { describeSigns, describeSummon, guestsOf } from './wire/summon-describe.js';
import { SUMMON } from './wire/summon-fields.js';

const MOST_ROOMS = 32;
const POLLED = { recurring: true, routine: true };

/** Who is who can change until the capture ends, so the players are listed then. */
function narratePlayers({ tables, server, peers, summons }: ShadnetModel, story: Story): void {
  const met = tables.create<Player, { readonly player: Player; readonly rooms: Set<Room> }>(({ player, rooms }) => {
    const { serial, label, name, id, brokerUser, address, mapped, game, isPresent } = player.self;
    if (!isPresent || (name === undefined && brokerUser === undefined)) return;
    const known = { name: label, id: id ?? brokerUser?.toString(), address: address ?? mapped?.ip, game };
    const listed = story.player(`${serial}`, known);
    for (const room of rooms)
      story.enter(listed, `${room.server} ${room.id}`, { kind: 'room', name: `room ${room.id}`, game });
  });
  const meet = (player: Player): Set<Room> => met.obtain(player, () => ({ player, rooms: new Set() })).rooms;
  server.on('reply', ({ type, error }, { player }) => type === 'LOGIN' && !error && meet(player));
  server.on('joined', (room, player) => {
    const rooms = meet(player);
    if (rooms.size < MOST_ROOMS) rooms.add(room);
    else if (!rooms.has(room)) tables.capped("names of one player's sessions", MOST_ROOMS);
  });
  peers.on('endpointEnded', ({ player }) => meet(player));
  peers.on('stun', (_, { player }) => meet(player));
  summons.on('summon', (_, hunter) => hunter && meet(hunter.player));
}

function narrateRooms({ server }: ShadnetModel, story: Story): void {
  server.on('reply', ({ type, error, error_name, body }, account, frame) => {
    const { label } = account;
    const requestedSlots = account.requestedRoom?.max_slots;
    if (error)
      story.tell(frame, `the server refuses ${spoken(type)} to ${label}: ${error_name}`, {
        routine: error_name === ROUTINE_ERROR,
      });
    else if (type === 'LOGIN') story.tell(frame, `${label} logs in`);
    else if (type === 'CREATE') story.tell(frame, `${label} registers an account`);
    else if (type === 'SEARCH_ROOM') story.tell(frame, `${label} searches for rooms`, POLLED);
    else if (type === 'CREATE_ROOM') {
      const room = body?.room_id === undefined ? 'a room' : `room ${body.room_id}`;
      story.tell(frame, `${label} creates ${room}${requestedSlots ? `, for ${requestedSlots}` : ''}`);
    }
  });
  server.on('joined', (room, player, frame) => {
    if (room.members.size > 1 || room.owner !== player) story.tell(frame, `${player.label} joins room ${room.id}`);
  });
  server.on('departed', ({ id, kicker }, { label }, how, frame) => {
    const verb = { left: 'leaves', gone: 'is gone from', kicked: 'is kicked from', dropped: 'drops out of' }[how];
    story.tell(frame, `${label} ${verb} room ${id}${how === 'kicked' && kicker ? ` by ${kicker.label}` : ''}`);
  });
}

function narratePeers({ peers }: ShadnetModel, story: Story): void {
  peers.on('stun', (m, { label }, { frame }) => {
    if (m.type !== 'REPLY') return;
    story.tell(frame, `the server sees ${label} at ${m.mapped_addr}:${m.mapped_port}`, POLLED);
  });
  peers.on('signal', ({ type }, { from, to, attempts }, { frame }) => {
    if (type === 'OFFER' && (attempts?.count ?? 0) >= 3)
      story.tell(frame, `${from.label} keeps offering a handshake to ${to.label}`, { recurring: true });
  });
  peers.on('established', ({ from, to }, rtt, frame) => {
    story.tell(
      frame,
      `${from.label} and ${to.label} shake hands${rtt === undefined ? '' : `, round trip ${duration(rtt)}`}`,
    );
  });
  peers.on('game', (_, { from }, { frame }) => {
    story.tell(frame, `${from.label} sends game data`, POLLED);
  });
}

function narrateRelay({ peers }: ShadnetModel, story: Story): void {
  peers.on('registered', (client, { frame, direction }) => {
    story.tell(frame, `${client.label} registers with BBSC's relay at ${sourceOf(direction)}`, POLLED);
  });
  peers.on('relayed', ({ from, to, toRelay, fromRelay }, leg, message) => {
    const { frame, direction } = message;
    const isDelivered = leg === 'from relay';
    if ((isDelivered ? fromRelay : toRelay)?.count !== 1) return;
    story.tell(
      frame,
      isDelivered
        ? `${from.label} is relayed to ${to.label} by BBSC's relay at ${sourceOf(direction)}`
        : `${from.label} sends to ${to.label} through BBSC's relay at ${destinationOf(direction)}`,
    );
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
    const who = labelOf(owner ?? address);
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
    if (service === 'bbsc') story.tell(frame, info);
    else
      story.tell(frame, `${direction.dst} calls ${api ?? `${method} ${path}`}: ${status}`, {
        recurring: true,
        routine: status < 400,
      });
  });
  summons.on('summon', (m, hunter, message) => {
    const known = summonContexts.get(message);
    if (!hunter || !known) return;
    const [{ frame }, { label }] = [message, hunter];
    // The dissector knows a host only by its number.
    const labelOf = (user: number): string => summons.hunter(user).label;
    const info = describeSummon(m, known, labelOf);
    if (m.type === 'ADVERTISE' || m.type === 'SEARCH') story.tell(frame, info, { recurring: true });
    else if (m.type === 'SEARCH_REPLY') {
      const names = m.res_kind ? undefined : guestsOf(m, known, labelOf);
      const text = `${label} ${names ? `finds ${describeSigns(names)}` : info}`;
      story.tell(frame, text, { recurring: true, routine: m.count === 0 });
    } else if (m.type === 'CLAIM_REPLY') story.tell(frame, `${label} claims: ${info}${m.state ? ` (${m.state})` : ''}`);
    else if (m.type?.endsWith('_REPLY') && m.state !== 'ADVERTISED')
      story.tell(frame, `${info}${m.state ? ` (${m.state})` : ''}`);
  });
}

export function narrateShadnet(model: ShadnetModel, story: Story): void {
  for (const narrate of [narratePlayers, narrateRooms, narratePeers, narrateRelay, narrateMod, narrateSummons])
    narrate(model, story);
}
