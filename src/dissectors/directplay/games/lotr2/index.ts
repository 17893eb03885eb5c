import { defineGame } from '../../game.js';
import { examineLotr2, LOTR2_FINDINGS } from './findings.js';
import { Lotr2Model } from './model.js';
import { MESSAGE_QUESTIONS } from './questions/messages.js';
import { SESSION_QUESTIONS } from './questions/session.js';
import { UNSETTLEABLE } from './questions/untested.js';
import { narrateLotr2 } from './story.js';
import { IDENTITY } from './wire/identity.js';
import { Lotr2Decoder, looksLikeMessage, lotr2 } from './wire/lotr2.js';

export const LORDS_OF_THE_REALM_2 = defineGame({
  ...IDENTITY,
  protocol: lotr2,
  createDecoder: () => new Lotr2Decoder(),
  looksLikeMessage,
  findings: LOTR2_FINDINGS,
  joinStalled: 'lotr2.join_stalled',
  options: ['lotr2.install_check', 'lotr2.slow_link', 'lotr2.game_type', 'lotr2.options.time_limit'],
  questions: [...MESSAGE_QUESTIONS, ...SESSION_QUESTIONS, ...UNSETTLEABLE],
  createModel: (directPlay) => new Lotr2Model(directPlay),
  narrate: narrateLotr2,
  examine: examineLotr2,
});
