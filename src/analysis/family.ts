import type { Direction, FlowEvent, Frame } from '../core/flow.js';
import type { Message } from '../core/message.js';
import type { Protocol } from '../core/protocol.js';
import type { Attribution } from './attribution.js';
import type { Clock, Tables } from './clock.js';
import type { Connections, Service } from './connections.js';
import type { FindingKinds } from './finding-kinds.js';
import type { Findings } from './findings.js';
import type { Question } from './questions/question.js';
import type { StepKinds, Steps } from './steps.js';
import type { Story } from './story.js';
import type { Tunnels } from './tunnels.js';
import type { Vantage } from './vantage.js';

/** What every family's model is built on, for one capture. */
export interface AnalysisContext {
  readonly clock: Clock;
  readonly tables: Tables;
  readonly connections: Connections;
  readonly tunnels: Tunnels;
  readonly vantage: Vantage;
}

/** A family's players, sessions and events. Its story, findings and questions all listen to it. */
export interface FamilyModel {
  /** Gets each message whose outermost layer is one of the family's protocols. */
  message(message: Message): void;
  event?(event: FlowEvent): void;
  /** Each UDP datagram of any program, after any message that it gave. */
  packet?(direction: Direction, frame: Frame): void;
}

/** All that playshark knows of one kind of netplay. */
export interface Family<
  Model extends FamilyModel = FamilyModel,
  FindingId extends string = string,
  Protocols extends Protocol = Protocol,
  StepId extends string = string,
> {
  /** Its name in JSON. */
  readonly key: string;
  readonly title: string;
  /** With the common ones that carry them. They are tried on a flow in this order, so the surest come first. */
  readonly protocols: readonly Protocols[];
  readonly services: readonly Service[];
  /** The steps that lead to play, in order. */
  readonly steps: StepKinds<StepId>;
  /** Harmless fields that say how a session was set up, or why it was refused. `compare` shows where they differ. */
  readonly options?: readonly string[];
  readonly findings: FindingKinds<FindingId>;
  readonly questions: readonly Question<Model>[];
  createModel(context: AnalysisContext): Model;
  /** Subscribes the summary's players, sessions and timeline to the model. */
  narrate(model: Model, story: Story): void;
  /** Says whose each flow is, and which messages time a round trip. Without it, a family's traffic goes by address. */
  attribute?(model: Model, attribution: Attribution): void;
  /** Subscribes the steps and the findings to the model. */
  examine(model: Model, findings: Findings<NoInfer<FindingId>>, steps: Steps<NoInfer<StepId>>): void;
}

/** Checks that the parts fit one another: one model, and no step or finding that is not declared. */
export const defineFamily = <
  Model extends FamilyModel,
  FindingId extends string,
  Protocols extends Protocol,
  StepId extends string,
>(
  family: Family<Model, FindingId, Protocols, StepId>,
): Family<FamilyModel, string, Protocols> => family as unknown as Family<FamilyModel, string, Protocols>;
