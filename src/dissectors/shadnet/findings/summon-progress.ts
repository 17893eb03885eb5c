import { captureAt } from '../../../analysis/to-be-sure.js';
import type { Frame } from '../../../core/flow.js';
import { duration } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import { isAfter, type Player } from '../model/players.js';
import type { Hunter } from '../model/summons.js';
import { LIFETIME_SECONDS } from '../wire/broker.js';
import type { Casebook, Verdict } from './casebook.js';

const MOST_OPEN_SUMMONS = 64;
/** In good runs the guest is in the room within 3 s of the claim. */
const JOIN_SECONDS = 15;

/** The stages from a claim to a join, in order, each with what to look at if nothing follows it. */
const STAGES = {
  claimed: {
    text: 'the host claimed the sign',
    advice:
      "The host's game must now make a room and reach the guest. Check that both emulators are logged in to shadNet, with matchmaking on.",
  },
  delivered: {
    text: 'the broker handed the claim to the guest',
    advice:
      "The guest knows of the summon. Check that the host's emulator is logged in to shadNet, and that UDP can pass between the players.",
  },
  roomCreated: {
    text: 'the host created a room',
    advice: 'The host must now reach the guest over UDP. Check that STUN works for both, and their firewalls.',
  },
  addressGiven: {
    text: "the server gave out the peer's address",
    advice: 'No handshake followed. Let shadPS4 through both firewalls, and capture all UDP at a player.',
  },
  handshakeDone: {
    text: 'the peers shook hands',
    advice:
      'They can reach each other, so the game itself declined. Check that both have the same game version and mods.',
  },
  joinRefused: {
    text: 'the guest asked to join the room, and was refused',
    advice: 'The room was full or gone by then. Have the host ring again.',
  },
} as const;
type Stage = keyof typeof STAGES;

const ORDER = Object.keys(STAGES);

interface Summon {
  readonly guest: Hunter;
  readonly host: Hunter;
  readonly claimed: Frame;
  stage: Stage;
  frame: Frame;
  hasJoined: boolean;
}

function neverJoined({ server, clock }: ShadnetModel, book: Casebook, summon: Summon): Verdict | undefined {
  const { guest, host, claimed, stage, frame, hasJoined } = summon;
  if (hasJoined || isAfter(guest.player.joinedAt, claimed) || isAfter(guest.player.playedAt, claimed)) return undefined;
  // A join shows only on a whole connection to the shadNet server, and only while that is open.
  const [atGuest = 0, atHost = 0] = [guest, host].map(({ player }) => {
    const account = server.accountOf(player);
    return account?.isWhole ? (account.connection.close?.frame ?? clock.now).time - claimed.time : 0;
  });
  const seconds = Math.max(atGuest, atHost);
  if (seconds < JOIN_SECONDS) return undefined;
  return {
    id: 'summon.guest_never_joined',
    players: [guest.player, host.player],
    fails: [book.step('join_room', guest.player)],
    because: `the summon by ${host.label} stopped after ${STAGES[stage].text}`,
    message: `${host.label} summoned ${guest.label}, who had joined no room ${duration(seconds)} later. The last step that worked: ${STAGES[stage].text}.`,
    advice: STAGES[stage].advice,
    frames: [claimed, frame],
    toBeSure:
      atGuest && atHost
        ? "Look at both emulators' logs for that moment."
        : captureAt(atGuest ? host.label : guest.label, ' too, whose side of the summon is not in this capture.'),
  };
}

/** Follows each summon across the broker, the rooms and the peers, and reports the one that never gets its guest in. */
export function examineSummonProgress(model: ShadnetModel, book: Casebook): void {
  const { summons, server, peers } = model;
  const latest = new Map<Hunter, Summon>();

  function advance(player: Player, stage: Stage, frame: Frame): void {
    for (const summon of latest.values()) {
      const isParty = summon.guest.player === player.self || summon.host.player === player.self;
      if (isParty && ORDER.indexOf(stage) > ORDER.indexOf(summon.stage)) Object.assign(summon, { stage, frame });
    }
  }

  summons.on('summon', (m, hunter, { frame }) => {
    const isClaim = m.type === 'CLAIM_REPLY' && (m.claim ?? 'ACCEPTED') === 'ACCEPTED' && m.res_kind === 0;
    const other = isClaim ? m.target_user_id : m.stale ? undefined : m.host_user_id;
    if (!hunter || other === undefined) return;
    const [guest, host] = isClaim ? [summons.hunter(other), hunter] : [hunter, summons.hunter(other)];
    const known = latest.get(guest);
    // A claim is repeated, and delivered again, for as long as the broker keeps it.
    const isNew = known?.host !== host || (known.hasJoined && m.claim === 'ACCEPTED');
    if (isNew && !isAfter(guest.player.joinedAt, guest.player.leftAt)) {
      const summon: Summon = { guest, host, claimed: frame, stage: 'claimed', frame, hasJoined: false };
      latest.set(guest, summon);
      book.suspect(`summon ${guest.broker} ${guest.user}`, frame, () => neverJoined(model, book, summon));
    }
    if (!isClaim) advance(guest.player, 'delivered', frame);
    if (latest.size <= MOST_OPEN_SUMMONS) return;
    const all = [...latest.values()];
    const over = all.find(({ hasJoined, claimed }) => hasJoined || model.clock.since(claimed) > LIFETIME_SECONDS.usual);
    if (!over) model.tables.capped('summons under way at once', MOST_OPEN_SUMMONS);
    latest.delete((over ?? (all[0] as Summon)).guest);
  });
  server.on('reply', ({ type, error, body }, { player }, frame) => {
    if (type === 'CREATE_ROOM' && !error) advance(player, 'roomCreated', frame);
    else if (type === 'REQUEST_SIGNALING_INFOS' && body?.target_port) advance(player, 'addressGiven', frame);
    else if (type === 'JOIN_ROOM' && error) advance(player, 'joinRefused', frame);
  });
  peers.on('established', ({ from }, _, frame) => advance(from.player, 'handshakeDone', frame));
  server.on('joined', ({ owner }, player) => {
    for (const summon of latest.values()) {
      const [guest, host] = [summon.guest.player, summon.host.player];
      // A host's capture may not know the guest's name, so anyone who joins the host's room counts.
      summon.hasJoined ||= guest === player || (guest.name === undefined && owner === host && player !== host);
    }
  });
}
