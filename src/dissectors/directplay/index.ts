import { defineFamily } from '../../analysis/family.js';
import { DIRECTPLAY_FINDINGS } from './findings/kinds.js';
import { examineDirectPlay } from './findings/sessions.js';
import { LOTR2_MESSAGE_QUESTIONS } from './games/lotr2/questions/messages.js';
import { LOTR2_SESSION_QUESTIONS } from './games/lotr2/questions/session.js';
import { UNSETTLEABLE } from './games/lotr2/questions/untested.js';
import { lotr2 } from './games/lotr2/wire/lotr2.js';
import { DirectPlayModel } from './model/model.js';
import { DIRECTPLAY_PEER } from './services.js';
import { narrateDirectPlay } from './story.js';
import { dplay } from './wire/dplay.js';
import { ipxwrapper } from './wire/ipxwrapper.js';

export const DIRECTPLAY = defineFamily({
  key: 'directplay',
  title: 'DirectPlay and Lords of the Realm 2',
  protocols: [dplay, lotr2, ipxwrapper],
  services: [DIRECTPLAY_PEER],
  findings: DIRECTPLAY_FINDINGS,
  questions: [...LOTR2_MESSAGE_QUESTIONS, ...LOTR2_SESSION_QUESTIONS, ...UNSETTLEABLE],
  createModel: (context) => new DirectPlayModel(context),
  narrate: narrateDirectPlay,
  examine: examineDirectPlay,
});
