import type { FindingKinds } from '../../../../analysis/finding-kinds.js';
import type { Findings } from '../../../../analysis/findings.js';
import { PROVED } from '../../../../analysis/to-be-sure.js';
import type { Frame } from '../../../../core/flow.js';
import { listed } from '../../../../core/text.js';
import type { Member } from '../../model/member.js';
import type { Session } from '../../wire/session.js';
import type { Lotr2Model } from './model.js';
import { LOTR2 } from './wire/lotr2.js';

export const LOTR2_FINDINGS = {
  'lotr2.bad_checksum': { rank: 'meeting', meaning: 'A machine sends messages that the game discards' },
  'lotr2.desync': { rank: 'play', meaning: "The players' state hashes differ" },
  'lotr2.join_stalled': { rank: 'play', meaning: 'A join to Lords of the Realm 2 stops at a named step' },
} as const satisfies FindingKinds;

type Lotr2Findings = Findings<keyof typeof LOTR2_FINDINGS>;

/** Hashes that are further apart are not of the same moment, even with the same tick. */
const SAME_MOMENT_SECONDS = 30;
/** What each byte of a state hash covers, by its offset. */
const HASH_PARTS: Readonly<Record<number, string>> = {
  1: 'counties',
  2: 'realms',
  3: 'armies',
  5: 'battlefield',
  6: 'battlefield',
};

interface Hash {
  readonly from: Member;
  readonly hash: string;
  readonly tick: number;
  readonly frame: Frame;
}

const byteOf = (hex: string, at: string): string => hex.slice(2 * Number(at), 2 * Number(at) + 2);

function whereTheyDiffer(a: string, b: string): string {
  const parts = Object.entries(HASH_PARTS).flatMap(([at, part]) => (byteOf(a, at) === byteOf(b, at) ? [] : part));
  return parts.length > 0 ? `, in the ${listed([...new Set(parts)])}` : '';
}

function examineHashes(model: Lotr2Model, findings: Lotr2Findings): void {
  /** For each of the two opcodes, the first hash that was sent for the latest tick. */
  const latest = new WeakMap<Session, Map<string, Hash>>();
  model.on('order', (order, { session, from, frame }) => {
    // The clock restarts with each turn, so ticks can be compared only within one.
    if (order.type === 'TURN_RESULT') latest.delete(session);
    if (order.type !== 'TURN_HASH' && order.type !== 'STATE_HASH') return;
    const byType = latest.get(session) ?? new Map<string, Hash>();
    latest.set(session, byType);
    const first = byType.get(order.type);
    const { state_hash: hash, tick } = order;
    if (first?.tick !== tick || frame.time - first.frame.time > SAME_MOMENT_SECONDS)
      byType.set(order.type, { from, hash, tick, frame });
    else if (first.hash !== hash && first.from !== from) {
      const { turnsPlayed, isSingleBattle } = model.progressOf(session);
      findings.raise({
        id: 'lotr2.desync',
        severity: 'error',
        players: [first.from, from],
        fails: [],
        because: 'their games fell out of step',
        toBeSure: PROVED,
        detail: turnsPlayed,
        message: `In ${isSingleBattle ? 'the battle' : `turn ${turnsPlayed + 1}`} the games of ${first.from.label} and ${from.label} fell out of step: their hashes differ at tick ${tick} (${first.hash} and ${hash})${whereTheyDiffer(first.hash, hash)}.`,
        advice:
          'Both players must run the same version of the game, with the same data files and no mod that the other lacks. Then reload the last saved game.',
        frames: [first.frame, frame],
      });
    }
  });
}

export function examineLotr2(model: Lotr2Model, findings: Lotr2Findings): void {
  examineHashes(model, findings);
  model.on('message', ({ message, from, frame }) => {
    const fault = message.expertOf(LOTR2.experts.bad_checksum);
    if (!fault) return;
    findings.raise({
      id: 'lotr2.bad_checksum',
      players: [from],
      mustAct: [from],
      fails: [],
      because: `the game discards messages from ${from.label}`,
      toBeSure: PROVED,
      message: `${from.label} sends frames with a bad checksum: ${fault}.`,
      advice:
        "TCP does not damage data, so that player's game is modified or is another program. Use an unmodified copy.",
      frames: [frame],
    });
  });
}
