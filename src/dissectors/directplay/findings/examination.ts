import type { Findings } from '../../../analysis/findings.js';
import type { Who } from '../../../analysis/people.js';
import type { Steps } from '../../../analysis/steps.js';
import type { Vantage } from '../../../analysis/vantage.js';
import { type Direction, endpoint } from '../../../core/flow.js';
import type { DirectPlayModel } from '../model/model.js';
import type { Searcher } from '../model/searches.js';
import type { DirectPlayStep } from '../steps.js';
import type { DirectPlayFindingId } from './kinds.js';

export interface Examination {
  readonly model: DirectPlayModel;
  readonly findings: Findings<DirectPlayFindingId>;
  readonly steps: Steps<DirectPlayStep>;
}

/** The player that a searcher turned out to be, or else where it is. */
export function whoSearches({ roster }: DirectPlayModel, { address, replyPort, offer }: Searcher): Who {
  const member = roster.at(address, replyPort)?.member ?? offer?.to;
  return member ?? (replyPort !== undefined && roster.at(address) ? endpoint(address, replyPort) : address);
}

/** Whether the capture would hold an answer to what goes in this direction. */
export const couldHearBack = (vantage: Vantage, { src, dst, flow }: Direction): boolean =>
  vantage.couldHear(dst, src, flow.transport);
