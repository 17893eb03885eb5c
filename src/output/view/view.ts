// A result as the viewer shows it. It is plain data, so it can be embedded as JSON or posted from a worker.
import type { Stats } from '../../analysis/stats/result.js';
import type { StepState } from '../../analysis/steps.js';
import type { Severity } from '../../core/message.js';
import type { Table } from '../table.js';

export interface FrameLink {
  readonly label: string;
  /** The words before it, where it begins the frames of one of several files. */
  readonly lead?: string;
  /** Absent for a frame that the list of messages lacks, such as a second view's. */
  readonly frame?: number | undefined;
}

export interface Paragraph {
  readonly text: string;
  readonly links?: readonly FrameLink[];
  readonly tone?: 'strong' | 'faint';
}

export type Block = Paragraph | (Table & { readonly title: string });

export interface ViewStep {
  readonly title: string;
  readonly state: StepState;
  readonly mark: string;
  readonly who: string;
  readonly links: readonly FrameLink[];
}

export interface ViewFinding {
  readonly id: string;
  readonly severity: Severity;
  readonly message: string;
  readonly advice: string;
  readonly whoMustAct: string;
  readonly remarks: readonly Paragraph[];
  readonly frames: readonly number[];
}

/** The diagnosis of one session. */
export interface Answer {
  /** Its files and its headline, where there are several sessions. */
  readonly heading: string | undefined;
  readonly steps: readonly ViewStep[];
  readonly findings: readonly ViewFinding[];
  readonly vantage: string;
}

export interface ViewPlayer {
  readonly name: string;
  readonly details: readonly string[];
  /** A display filter for their messages, if the capture has any that are known to be theirs. */
  readonly filter: string | undefined;
}

export interface ViewEvent {
  readonly time: number;
  readonly frame: number;
  readonly text: string;
  readonly remark: string;
}

export interface TrafficBar {
  readonly firstFrame: number | undefined;
  readonly counts: Readonly<Record<string, number>>;
}

export interface Traffic {
  /** The seconds that one bar covers. */
  readonly interval: number;
  readonly bars: readonly TrafficBar[];
}

export interface ViewVerdict {
  readonly id: string;
  readonly verdict: string;
  readonly claim: string;
  readonly notes: readonly Paragraph[];
}

export interface View {
  readonly title: string;
  /** How many packets and messages, and when. */
  readonly capture: string;
  /** What the files were taken for. */
  readonly readAs: string | undefined;
  /** Why the capture could not be read to its end. */
  readonly damage: string | undefined;
  readonly outcome: string;
  readonly headline: string;
  readonly answers: readonly Answer[];
  /** Of two captures, from `comparisonBlocks`. */
  readonly comparison?: readonly Block[];
  readonly players: readonly ViewPlayer[];
  readonly sessions: readonly Block[];
  /** Null stands where events were left out. */
  readonly timeline: readonly (ViewEvent | null)[];
  readonly eventsLeftOut: number;
  readonly counts: readonly Block[];
  readonly protocols: readonly { readonly protocol: string; readonly messages: number }[];
  /** By protocol, in degrees. */
  readonly hues: Readonly<Record<string, number>>;
  /** By a row's `from` or `to`, who is there. */
  readonly names: Readonly<Record<string, { readonly name: string; readonly address: string }>>;
  /** The frames that the diagram shows before a span is opened. */
  readonly landmarks: readonly number[];
  readonly traffic: Traffic;
  readonly stats?: Pick<Stats, 'headline' | 'players'> | undefined;
  readonly verdicts: readonly ViewVerdict[];
  readonly caveat: string;
  /** What the list of messages lacks. */
  readonly leftOut?: string | undefined;
  /** What is masked here, and what is not. */
  readonly privacy: string;
}
