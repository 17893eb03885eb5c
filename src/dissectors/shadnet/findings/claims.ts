import { captureAt, PROVED } from '../../../analysis/to-be-sure.js';
import type { Frame } from '../../../core/flow.js';
import { duration } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import { isAfter } from '../model/players.js';
import type { Hunter } from '../model/summons.js';
import { BBSCMOD } from '../wire/bbsc/mod-layouts.js';
import type { SignState } from '../wire/broker.js';
import type { Casebook, Verdict } from './casebook.js';

/** One re-send of a sign, which comes every 30 s, and a margin. */
const UNDELIVERED_SECONDS = 35;
const STALLED_SECONDS = 90;
const FORCE_DELETE =
  'A seamless server keeps a summon for 15 minutes. Use a client that deletes its sign with Force, as BBSC does, or wait, or restart the server.';

const keyOf = ({ broker, user }: Hunter): string => `${broker} ${user}`;

/** The broker only introduces the players, so a guest who got in all the same was not held up. */
const gotIn = ({ player }: Hunter, since: Frame): boolean =>
  isAfter(player.joinedAt, since) || isAfter(player.playedAt, since);

function examineState(
  model: ShadnetModel,
  book: Casebook,
  guest: Hunter,
  next: SignState | undefined,
  end: Frame,
): void {
  const { state, since, host, hasRemovedSince, lastAdvertised, map } = guest;
  if (!since || model.summons.mayHaveMissed(guest, since)) return;
  const seconds = end.time - since.time;
  const isUndelivered = state === 'CLAIMED' && seconds > UNDELIVERED_SECONDS && !hasRemovedSince;
  if (!isUndelivered && !(state === 'PREPARING' && seconds > STALLED_SECONDS)) return;
  const kept = isAfter(lastAdvertised, since) && end.time - (lastAdvertised ?? since).time <= UNDELIVERED_SECONDS;
  book.suspect(`${state} ${keyOf(guest)}`, since, (): Verdict | undefined => {
    if (gotIn(guest, since)) return undefined;
    const { label, player } = guest;
    const wentOn = isUndelivered ? next === 'DELIVERED' : next !== undefined && next !== 'CONSUMED';
    const common = {
      severity: wentOn ? 'note' : 'warning',
      mustAct: [player],
      frames: [since, end],
      toBeSure: kept ? PROVED : captureAt(label, ' with all UDP and TCP, and ask what the screen showed.'),
    } as const;
    if (!isUndelivered)
      return {
        ...common,
        id: 'summon.prepare_stalled',
        players: [player],
        fails: [book.step('summon', player)],
        because: `${label} never arrived in the host's map`,
        headline: `${label} could not be summoned: the travel to the host's map never finished.`,
        message: `${label} was told where the host stands, and in ${duration(seconds)} never advertised from that map. The server hides the sign meanwhile.`,
        advice: "Walk to the host's map, or silence the bell and ring again.",
      };
    const because = kept
      ? `${label} is in ${map ?? 'another map'}, not in the host's map`
      : `${label} stopped re-sending the sign`;
    return {
      ...common,
      id: 'summon.claim_undelivered',
      players: host ? [player, host.player] : [player],
      fails: [host ? book.step('summon', host.player, player) : book.step('summon', player)],
      because,
      message: `${host?.label ?? 'A host'} claimed the sign of ${label}, and ${duration(seconds)} later the guest had neither been handed the claim nor taken the sign down: ${because}.`,
      advice: kept
        ? "Go back to the host's map, and stay there until the summon is done."
        : 'Keep the game running, unpaused and online, and ring again.',
    };
  });
}

function examineRefusedClaim(
  model: ShadnetModel,
  book: Casebook,
  host: Hunter,
  guest: Hunter,
  isExpired: boolean,
  frame: Frame,
): void {
  const { since, host: winner, lastAdvertised } = guest;
  if (model.summons.mayHaveMissed(guest, isExpired ? lastAdvertised : since)) return;
  book.suspect(`claim ${keyOf(host)} ${guest.user} ${isExpired}`, frame, ({ frames, last }) => {
    const common = {
      severity:
        isAfter(host.player.playedAt, last) || (guest.host === host && isAfter(guest.since, last)) ? 'note' : 'warning',
      players: [host.player, guest.player],
      fails: [book.step('summon', host.player, guest.player)],
      frames: [since, ...frames],
      toBeSure: PROVED,
    } as const;
    const claimed = `${host.label} claimed the sign of ${guest.label}`;
    return isExpired
      ? {
          ...common,
          id: 'summon.sign_expired',
          mustAct: [guest.player],
          because: `the sign of ${guest.label} had expired`,
          message: `${claimed} after it had expired: a sign lasts 130 s unless the game re-sends it. The broker says yes all the same, and nothing happens.`,
          advice: 'Ring again, and keep the game unpaused.',
        }
      : {
          ...common,
          id: 'summon.claim_conflict',
          because: `${winner?.label ?? 'another host'} had claimed the sign first`,
          message: `${claimed}, which ${winner?.label ?? 'another host'} had already claimed. The broker says yes to both, and the first wins.`,
          advice:
            'Have the guest silence the bell and ring again. A password on the sign does not hide it from hosts who have none.',
        };
  });
}

/** The broker hands a claim to its guest again with every re-send of the sign. */
function examineDelivery(book: Casebook, guest: Hunter, isStale: boolean, frame: Frame): void {
  const { host, since, player } = guest;
  const { leftAt, joinedAt } = player;
  const hasLeft = isAfter(leftAt, since) && isAfter(leftAt, joinedAt);
  if (!isStale && !hasLeft) return;
  book.suspect(`delivery ${keyOf(guest)}`, frame, ({ frames, first, count }) => {
    // A seamless party leaves its room to travel, and the kept claim brings it together again.
    if (gotIn(guest, first) || (!isStale && count < 2)) return undefined;
    const common = { players: [player], mustAct: [player], advice: FORCE_DELETE, toBeSure: PROVED } as const;
    const claim = `claim of ${host?.label ?? 'a host'}`;
    return isStale
      ? {
          ...common,
          id: 'summon.stale_claim',
          fails: [book.step('put_up_sign', player)],
          because: `the server still holds the old ${claim}`,
          message: `${guest.label} rang again and was handed the old ${claim}, from a summon that had ended. No other host can find the sign.`,
          frames: [since, ...frames],
        }
      : {
          ...common,
          id: 'summon.claim_outlives_room',
          fails: [],
          because: `${guest.label} left the room and was not summoned again`,
          message: `${guest.label} left the room, and the broker went on handing over the ${claim}. No new join followed, and no other host can find the sign meanwhile.`,
          advice: `Silence the bell, and ring again. ${FORCE_DELETE}`,
          frames: [leftAt, ...frames],
        };
  });
}

function examinePlacements({ summons, channel, peers }: ShadnetModel, book: Casebook): void {
  const placing = new WeakSet<Hunter>();
  // BBSC can send the host's position by its own ways instead.
  let hasModPlacement = false;
  channel.on('said', ({ type }) => {
    hasModPlacement ||= type.endsWith('PLACEMENT');
  });
  peers.on('mod', (_, __, message) => {
    hasModPlacement ||= message.partOf(BBSCMOD)?.type?.endsWith('PLACEMENT') === true;
  });
  summons.on('summon', ({ type, placement_text, target_user_id }, host, { frame, missing }) => {
    if (host && placement_text !== undefined) placing.add(host);
    if (!host || type !== 'CLAIM' || target_user_id === undefined || missing > 0) return;
    const guest = summons.hunter(target_user_id);
    const [here, there] = [host.map, guest.map];
    if (!here || !there || here === there) return;
    book.suspect(`placement ${keyOf(host)}`, frame, ({ frames }) =>
      placing.has(host) || hasModPlacement
        ? undefined
        : {
            id: 'summon.no_placement',
            players: [host.player, guest.player],
            mustAct: [host.player],
            fails: [],
            because: `${host.label} summoned across maps without a placement`,
            message: `${host.label}, in ${here}, claimed the sign of ${guest.label}, in ${there}, and sent no placement. Nothing tells the guest where the host stands, so the guest may stay in the wrong map.`,
            advice:
              'Use the same seamless build as the guest, with its seamless mode on. Or stand in the same map before ringing.',
            frames,
            toBeSure: `Ask ${guest.label} where the summon led.`,
          },
    );
  });
}

export function examineClaims(model: ShadnetModel, book: Casebook): void {
  const { summons } = model;
  examinePlacements(model, book);
  summons.on('stateEnds', (guest, next, frame) => examineState(model, book, guest, next, frame));
  summons.on('summon', ({ claim, target_user_id = 0, delivered, stale = false }, hunter, { frame }) => {
    if (!hunter) return;
    if (claim === 'EXPIRED' || claim === 'CONFLICT')
      examineRefusedClaim(model, book, hunter, summons.hunter(target_user_id), claim === 'EXPIRED', frame);
    else if (delivered) examineDelivery(book, hunter, stale, frame);
  });
}
