import type { Frame } from '../../../core/flow.js';
import { duration } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import type { Account } from '../model/server.js';
import type { Hunter } from '../model/summons.js';
import type { ShadnetFindings } from './kinds.js';

/** In good runs the guest is in the room within 3 s of the claim. */
const JOIN_SECONDS = 15;
const MOST_OPEN_SUMMONS = 64;

/** The steps from a claim to a join, in order, each with what to look at if nothing follows it. */
const STEPS = {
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
    advice: 'No handshake followed. Let the emulators through both firewalls, and forward their UDP ports.',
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
type SummonStep = keyof typeof STEPS;

interface Summon {
  readonly guest: Hunter;
  readonly host: Hunter;
  readonly claimed: Frame;
  step: SummonStep;
  frame: Frame;
}

/** Follows each summon across the broker, the rooms and the peers, and reports the one that never gets its guest in. */
export function examineSummonProgress(model: ShadnetModel, findings: ShadnetFindings): void {
  const open = new Map<Hunter, Summon>();
  const order = Object.keys(STEPS);
  const accountOf = ({ name, address }: Hunter): Account | undefined => model.server.account(name, address);
  const isParty = (hunter: Hunter, name: string | undefined): boolean =>
    name !== undefined && (hunter.name === name || accountOf(hunter)?.label === name);
  const involving = (name: string | undefined): Summon[] =>
    [...open.values()].filter(({ guest, host }) => isParty(guest, name) || isParty(host, name));

  function advance(summons: readonly (Summon | undefined)[], step: SummonStep, frame: Frame): void {
    for (const summon of summons)
      if (summon && order.indexOf(step) > order.indexOf(summon.step)) Object.assign(summon, { step, frame });
  }

  function conclude({ guest, host, claimed, step, frame }: Summon): void {
    open.delete(guest);
    const [guestAccount, hostAccount] = [accountOf(guest), accountOf(host)];
    // A join shows only on a connection to the shadNet server.
    if (!(guestAccount ?? hostAccount) || model.clock.since(claimed) < JOIN_SECONDS) return;
    const [guestName, hostName] = [guest.name ?? guestAccount?.name ?? guest.label, hostAccount?.name ?? host.label];
    findings.raise({
      id: 'summon.guest_never_joined',
      players: [guestName, hostName],
      message: `${hostName} summoned ${guestName}, who had joined no room ${duration(model.clock.since(claimed))} later. The last step that worked: ${STEPS[step].text}.`,
      advice: STEPS[step].advice,
      frames: [claimed, frame],
      toBeSure:
        guestAccount && hostAccount
          ? undefined
          : `Capture at ${guestAccount ? hostName : guestName} too, whose side of the summon is not in this capture.`,
    });
  }

  model.summons.on('summon', (m, hunter, { frame }) => {
    const isClaim = m.type === 'CLAIM_REPLY' && (m.claim ?? 'ACCEPTED') === 'ACCEPTED' && m.res_kind === 0;
    const other = isClaim ? m.target_user_id : m.stale ? undefined : m.host_user_id;
    if (!hunter || other === undefined) return;
    const [guest, host] = isClaim ? [model.summons.hunter(other), hunter] : [hunter, model.summons.hunter(other)];
    const isInRoom = [guest, host].some((party) =>
      [...(accountOf(party)?.room?.members.values() ?? [])].some((name) => isParty(guest, name)),
    );
    if (!open.has(guest) && !isInRoom) open.set(guest, { guest, host, claimed: frame, step: 'claimed', frame });
    if (!isClaim) advance([open.get(guest)], 'delivered', frame);
    const [oldest] = open.values();
    if (oldest && open.size > MOST_OPEN_SUMMONS) conclude(oldest);
  });
  model.server.on('reply', ({ type, error, body }, { label }, frame) => {
    if (open.size === 0) return;
    if (type === 'CREATE_ROOM' && !error) advance(involving(label), 'roomCreated', frame);
    else if (type === 'REQUEST_SIGNALING_INFOS' && body?.target_port) advance(involving(label), 'addressGiven', frame);
    else if (type === 'JOIN_ROOM' && error) advance(involving(label), 'joinRefused', frame);
  });
  model.peers.on('established', ({ from }, _, frame) => advance(involving(from.name), 'handshakeDone', frame));
  model.server.on('joined', (room, name) => {
    for (const { guest, host } of open.values()) {
      // A host's capture may not know the guest's name, so anyone who joins the host's room counts.
      const joinsHost = accountOf(host)?.room === room && !isParty(host, name) && guest.name === undefined;
      if (isParty(guest, name) || joinsHost) open.delete(guest);
    }
  });
  model.clock.atEnd(() => [...open.values()].forEach(conclude));
}
