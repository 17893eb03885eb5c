import type { Frame } from '../core/flow.js';
import type { Severity } from '../core/message.js';
import type { Notice } from '../core/notice.js';

export interface Finding {
  readonly id: string;
  severity: Severity;
  readonly message: string;
  readonly advice: string;
  frames: number[];
  readonly players: readonly string[];
  /** Whether this capture proves the cause, or only suggests it. */
  readonly certainty: 'proved' | 'suggested';
  /** What to capture to be sure. */
  readonly to_be_sure?: string;
  count: number;
}

export interface Observation {
  readonly id: string;
  readonly severity?: Severity;
  readonly players: readonly string[];
  readonly message: string;
  readonly advice: string;
  readonly frames: readonly (Frame | undefined)[];
  /** Given when the cause is only suggested. */
  readonly toBeSure?: string | undefined;
  /** Tells two findings of one id about the same players apart. */
  readonly detail?: string | number;
}

/** Causes before their consequences: what stops a login comes before what stops a lobby, and that before silence. */
const LIKELIEST_FIRST = `tcp.connection_refused tcp.connection_unanswered
  adhocctl.invalid_login adhocctl.ip_already_connected adhocctl.duplicate_mac adhocctl.wrong_state
  adhocctl.product_code_mismatch adhocctl.group_mismatch adhocctl.p2p_on_relay_only relay.mixed_with_p2p
  relay.unknown_open_type relay.port_offset_mismatch pdp.port_offset_mismatch pdp.port_zero relay.mac_first_byte
  matching.port_rewritten matching.dialect_mismatch adhocctl.shared_ip relay.opened_before_join
  relay.ptp_no_listener relay.ptp_not_accepted adhocctl.keepalive_timeout
  shadnet.login_failed shadnet.already_logged_in shadnet.registration_refused bbsc.refused
  shadnet.malformed_request shadstun.unanswered
  summon.bad_sign summon.bad_placement summon.rejected http.unauthorized summon.search_empty summon.stale_claim
  summon.sign_expired summon.claim_conflict summon.prepare_stalled shadnet.room_full shadsig.handshake_unanswered
  summon.claim_undelivered summon.guest_never_joined shadnet.dropped_in_room
  dplay.join_refused lotr2.bad_checksum lotr2.desync lotr2.join_stalled dplay.join_stalled
  relay.member_silent pdp.peer_silent matching.join_unanswered shadp2p.peer_silent http.error_status tcp.packet_loss enet.packet_loss`.split(
  /\s+/,
);

const MOST_OF_ONE_KIND = 25;
const MOST_FRAMES = 12;

const rankOf = ({ id, severity }: Finding): number =>
  (severity === 'note' ? 1000 : 0) + (LIKELIEST_FIRST.includes(id) ? LIKELIEST_FIRST.indexOf(id) : 500);

/** The findings of one capture. The same fault among the same players is one finding. */
export class Findings {
  /** By id, how many more there were than are kept. */
  readonly omitted = new Map<string, number>();
  private readonly byId = new Map<string, Map<string, Finding>>();

  raise({ id, severity = 'warning', players, message, advice, frames, toBeSure, detail = '' }: Observation): void {
    const ofThisKind = this.byId.get(id) ?? new Map<string, Finding>();
    this.byId.set(id, ofThisKind);
    const key = keyOf(players, detail);
    const numbers = frames.flatMap((frame) => frame?.number ?? []);
    const known = ofThisKind.get(key);
    if (known && (known.severity !== 'note' || severity === 'note')) {
      known.count++;
      if (known.frames.length < MOST_FRAMES) known.frames = sorted([...known.frames, ...numbers]);
    } else if (known || ofThisKind.size < MOST_OF_ONE_KIND) {
      const certainty = toBeSure ? 'suggested' : 'proved';
      ofThisKind.set(key, {
        id,
        severity,
        message,
        advice,
        frames: sorted(numbers),
        players: [...new Set(players)],
        certainty,
        ...(toBeSure && { to_be_sure: toBeSure }),
        count: 1,
      });
    } else this.omitted.set(id, (this.omitted.get(id) ?? 0) + 1);
  }

  /** Makes a finding a note, since the player got past it later. */
  resolve(id: string, player: string): void {
    for (const finding of this.byId.get(id)?.values() ?? [])
      if (finding.players[0] === player) finding.severity = 'note';
  }

  /** Whether a warning that ranks above `id` already names one of these players. */
  isExplained(id: string, players: readonly string[]): boolean {
    const causes = LIKELIEST_FIRST.slice(0, LIKELIEST_FIRST.indexOf(id)).flatMap((cause) => [
      ...(this.byId.get(cause)?.values() ?? []),
    ]);
    return causes.some(
      (cause) => cause.severity !== 'note' && players.some((player) => cause.players.includes(player)),
    );
  }

  /** What is wrong with the capture is no fault of the session, unless it left nothing to judge. */
  list(notices: readonly Notice[], hasMessages: boolean): Finding[] {
    const ofTheCapture = notices.map(({ id, severity, message, advice, frames }): Finding => {
      const sentence = `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
      return {
        id,
        severity: hasMessages ? 'note' : severity,
        message: sentence,
        advice,
        frames: [...frames],
        players: [],
        certainty: 'proved',
        count: 1,
      };
    });
    const own = [...this.byId.values()].flatMap((ofOneKind) => [...ofOneKind.values()]);
    return [...own, ...ofTheCapture].sort((a, b) => rankOf(a) - rankOf(b) || (a.frames[0] ?? 0) - (b.frames[0] ?? 0));
  }
}

const keyOf = (players: readonly string[], detail: string | number): string =>
  `${players.toSorted().join('\n')}\n${detail}`;
const sorted = (numbers: readonly number[]): number[] => [...new Set(numbers)].sort((a, b) => a - b);
