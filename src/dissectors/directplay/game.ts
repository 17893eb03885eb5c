import type { FindingKinds } from '../../analysis/finding-kinds.js';
import type { Findings } from '../../analysis/findings.js';
import type { Question } from '../../analysis/questions/question.js';
import type { Story } from '../../analysis/story.js';
import type { Protocol } from '../../core/protocol.js';
import type { DirectPlayModel } from './model/model.js';
import type { GameDissector } from './wire/games.js';

/** All that playshark knows of one game that plays over DirectPlay. */
export interface Game<Model = unknown, FindingId extends string = string, P extends Protocol = Protocol>
  extends GameDissector<P> {
  readonly findings: FindingKinds<FindingId>;
  /** For a game whose join goes on after DirectPlay's: the finding for a join that stops. Its model reports the steps. */
  readonly joinStalled?: NoInfer<FindingId>;
  /** Its additions to the family's `options`. */
  readonly options?: readonly string[];
  readonly questions: readonly Question<Model>[];
  /** Its own state for one capture, which it keeps by listening to DirectPlay's model. */
  createModel(directPlay: DirectPlayModel): Model;
  /** Subscribes the summary's timeline to the model. */
  narrate(model: Model, story: Story): void;
  /** Subscribes the findings to the model. */
  examine(model: Model, findings: Findings<NoInfer<FindingId>>): void;
}

/** Checks that the parts fit one another: one model, and no finding that is not declared. */
export const defineGame = <Model, FindingId extends string, P extends Protocol>(
  game: Game<Model, FindingId, P>,
): Game<unknown, string, P> => game as unknown as Game<unknown, string, P>;
