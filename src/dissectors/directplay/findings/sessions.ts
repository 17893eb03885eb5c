import type { Frame } from '../../../core/flow.js';
import { duration, hexNumber, listed } from '../../../core/text.js';
import { LOTR2 } from '../games/lotr2/wire/lotr2.js';
import { type Game, JOIN_STEPS, type JoinStep } from '../model/game.js';
import type { DirectPlayModel } from '../model/model.js';
import type { DirectPlayFindings } from './kinds.js';

/** A join takes milliseconds. */
const STALLED_SECONDS = 3;
const SESSION_FULL = 0x8877014a;
const HASH_PARTS: Readonly<Record<number, string>> = {
  1: 'counties',
  2: 'realms',
  3: 'armies',
  5: 'battlefield',
  6: 'battlefield',
};

const WHAT_DID_NOT_FOLLOW: Partial<Record<JoinStep, string>> = {
  'id requested': 'asked the host for a player id, and got no answer',
  'id granted': 'was granted a player id, and never asked to join',
  'join requested': 'asked to join, and the host never sent the list of players',
  'player list': 'got the list of players, and never created its own',
  'player created': 'created its player, and never entered the lobby',
  'first frame': 'sent JOIN, and the host never sent WELCOME',
};

const byteOf = (hex: string, at: string): string => hex.slice(2 * Number(at), 2 * Number(at) + 2);

interface Hash {
  readonly label: string;
  readonly hash: string;
  readonly frame: Frame;
}

function examineHashes(model: DirectPlayModel, findings: DirectPlayFindings): void {
  const latest = new WeakMap<Game, Map<string, { tick: number; first: Hash }>>();
  model.on('order', (order, game, { label }, frame) => {
    // The clock restarts with each turn, so a tick names a moment only within one.
    if (order.type === 'TURN_RESULT') latest.delete(game);
    if (order.type !== 'TURN_HASH' && order.type !== 'STATE_HASH') return;
    const byType = latest.get(game) ?? new Map<string, { tick: number; first: Hash }>();
    latest.set(game, byType);
    const { tick, first } = byType.get(order.type) ?? {};
    const hash = order.state_hash;
    if (!first || tick !== order.tick || frame.time - first.frame.time > STALLED_SECONDS * 10)
      byType.set(order.type, { tick: order.tick, first: { label, hash, frame } });
    else if (first.hash !== hash && first.label !== label) {
      const parts = Object.entries(HASH_PARTS).filter(([at]) => byteOf(first.hash, at) !== byteOf(hash, at));
      findings.raise({
        id: 'lotr2.desync',
        severity: 'error',
        players: [first.label, label],
        detail: game.turns,
        message: `In turn ${game.turns + 1} the games of ${first.label} and ${label} fell out of step: their hashes differ at tick ${tick} (${first.hash} and ${hash})${parts.length > 0 ? `, in the ${listed([...new Set(parts.map(([, part]) => part))])}` : ''}.`,
        advice:
          'Both players must run the same version of the game, with the same data files and no mod that the other lacks. Then reload the last saved game.',
        frames: [first.frame, frame],
      });
    }
  });
}

export function examineDirectPlay(model: DirectPlayModel, findings: DirectPlayFindings): void {
  examineHashes(model, findings);
  const refused = new WeakSet<object>();
  model.on('message', (m, game, message) => {
    const { frame, direction } = message;
    const [sender, receiver] = [game.machine(direction.src), game.machine(direction.dst)];
    const badChecksum = message.expertOf(LOTR2.experts.bad_checksum);
    if (badChecksum) {
      findings.raise({
        id: 'lotr2.bad_checksum',
        players: [sender.label],
        message: `${sender.label} sends frames with a bad checksum: ${badChecksum}.`,
        advice:
          "TCP does not damage data, so that player's game is modified or is another program. Use an unmodified copy.",
        frames: [frame],
      });
    }
    const result = m.type === 'REQUEST_PLAYER_REPLY' || m.type === 'ADD_FORWARD_REPLY' ? m.result : 0;
    if (result === 0 && message.builtIn?.fields.type !== 'JOIN_REFUSED') return;
    refused.add(receiver);
    findings.raise({
      id: 'dplay.join_refused',
      severity: 'error',
      players: [receiver.label, sender.label],
      message: `${sender.label} refused to let ${receiver.label} join ${game.label}${result === SESSION_FULL ? ': the session is full or closed' : result ? `, with error ${hexNumber(result, 8)}` : ''}.`,
      advice:
        'Join before the host starts the game, while there is a free seat, and with the same version and password.',
      frames: [frame],
    });
  });

  model.on('ended', (game) => {
    for (const machine of game.hasGap ? [] : game.machines.values()) {
      const { steps, label } = machine;
      const last = JOIN_STEPS.findLast((step) => steps.has(step));
      const isDone = steps.has(game.isLotr2 ? 'welcomed' : 'player created');
      const [frame, what] = [last && steps.get(last), last && WHAT_DID_NOT_FOLLOW[last]];
      if (
        !steps.has('id requested') ||
        machine.address === game.host ||
        isDone ||
        refused.has(machine) ||
        !frame ||
        !what ||
        model.clock.since(frame) < STALLED_SECONDS
      )
        continue;
      const host = game.machine(game.host ?? 'the host').label;
      findings.raise({
        id: game.isLotr2 ? 'lotr2.join_stalled' : 'dplay.join_stalled',
        severity: 'error',
        players: [label, host],
        message: `The join of ${label} to ${game.label} stalled: it ${what}, in the ${duration(model.clock.since(frame))} that followed.`,
        advice:
          'The host answers over a connection of its own to the joiner, so both machines must let in TCP and UDP 2300 to 2400, and 47624. Behind a router, forward them on both sides or use a VPN.',
        frames: [steps.get('id requested'), frame],
        toBeSure: 'Capture on both machines at once, to see which message leaves one and never reaches the other.',
      });
    }
  });
}
