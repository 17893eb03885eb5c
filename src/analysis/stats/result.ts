import type { FileFrame } from '../../core/file-frame.js';
import type { Transport } from '../../core/flow.js';

/** A time in which someone sent nothing. */
export interface Silence {
  /** Seconds since the capture's first packet. */
  readonly start: number;
  readonly seconds: number;
  /** The last packet before it and the first after it. If it never ended, the last that was sent to them. */
  readonly frames: readonly number[];
  readonly has_ended: boolean;
  /** Of several files: the frames, each with its file. */
  readonly evidence?: readonly FileFrame[];
}

/** What players and paths have in common. Null is a figure that the capture cannot give. */
export interface Figures {
  /** The median round trip from the capture point. For a path, to its `to`. */
  readonly rtt_ms: number | null;
  readonly rtt_min_ms: number | null;
  readonly rtt_p95_ms: number | null;
  readonly rtt_samples: number;
  /** Null without TCP or ENet. A player's are those in both directions. */
  readonly resends: number | null;
  /** In seconds. */
  readonly longest_silence: number | null;
  readonly silences: readonly Silence[];
}

export interface Series {
  /** The seconds that each value covers. The first begins at the capture's first packet. */
  readonly interval: number;
  readonly bytes_sent: readonly number[];
  readonly bytes_received: readonly number[];
  /** The highest in the interval. */
  readonly rtt_ms: readonly (number | null)[];
  readonly resends: readonly number[];
}

export interface PlayerStats extends Figures {
  readonly name: string;
  readonly family: string;
  readonly address: string | null;
  /** The capture was made on this player's machine, so a round trip to them crosses no network. */
  readonly is_at_capture_point: boolean;
  readonly packets_sent: number | null;
  readonly packets_received: number | null;
  readonly bytes_sent: number | null;
  readonly bytes_received: number | null;
  /** Bytes a second, from the first such packet to the last. */
  readonly send_rate: number | null;
  readonly receive_rate: number | null;
  /** Null if the capture holds none of their packets. */
  readonly series: Series | null;
}

/** Datagrams that a server passes on, in any family. */
export const RELAYED = 'relay';

/** One direction between two players, or between a player and a server. */
export interface PathStats extends Figures {
  readonly from: string;
  readonly to: string;
  /** The address of an end that is a game's server. */
  readonly from_server?: string;
  readonly to_server?: string;
  /** A `relay` path is the datagrams inside the players' connections to a relay, which have paths of their own. */
  readonly transport: Transport | typeof RELAYED;
  readonly packets: number;
  readonly bytes: number;
  readonly rate: number | null;
}

export interface Stats {
  readonly headline: string;
  /** Where the capture was made. */
  readonly view: string;
  readonly duration: number;
  /** The longest round trip first. */
  readonly players: readonly PlayerStats[];
  readonly paths: readonly PathStats[];
  /** How many more there were than are listed. */
  readonly omitted: { readonly players: number; readonly paths: number };
}
