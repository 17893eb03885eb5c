import { defineFamily } from '../../analysis/family.js';
import { attributeShadnet } from './attribution.js';
import { Casebook } from './findings/casebook.js';
import { examineClaims } from './findings/claims.js';
import { examineHandshakes } from './findings/handshake.js';
import { SHADNET_FINDINGS } from './findings/kinds.js';
import { examineLogins } from './findings/login.js';
import { examinePlay } from './findings/play.js';
import { examineRooms } from './findings/rooms.js';
import { examineSearches } from './findings/searches.js';
import { examineStun } from './findings/stun.js';
import { examineSummonProgress } from './findings/summon-progress.js';
import { examineWeb } from './findings/web.js';
import { ShadnetModel } from './model/model.js';
import { SHADNET_OPTIONS } from './options.js';
import { BLOODBORNE_QUESTIONS } from './questions/bloodborne.js';
import { SERVER_QUESTIONS } from './questions/server.js';
import { SIGNALING_QUESTIONS } from './questions/signaling.js';
import { STUN_QUESTIONS } from './questions/stun.js';
import { SUMMON_QUESTIONS } from './questions/summon.js';
import { TRANSPORT_QUESTIONS } from './questions/transport.js';
import { UNSETTLEABLE, UNTESTED } from './questions/untested.js';
import { ACCOUNT_SERVICE, BBSC_CHANNEL, SHADNET_SERVER, SUMMON_BROKER, WEB_SERVICE } from './services.js';
import { followSteps, SHADNET_STEPS } from './steps.js';
import { narrateShadnet } from './story.js';
import { bbscmod } from './wire/bbsc/channel.js';
import { bbscrelay } from './wire/bbsc/relay.js';
import { bbsc } from './wire/bbsc.js';
import { shadnet } from './wire/shadnet.js';
import { shadp2p } from './wire/shadp2p.js';
import { shadsig } from './wire/shadsig.js';
import { shadstun } from './wire/shadstun.js';
import { summon } from './wire/summon.js';
import { http } from './wire/web/web.js';

const EXAMINERS = [
  examineLogins,
  examineRooms,
  examineStun,
  examineSearches,
  examineClaims,
  examineSummonProgress,
  examineWeb,
  examineHandshakes,
  examinePlay,
];

export const SHADNET = defineFamily({
  key: 'shadnet',
  title: 'shadNet and shadPS4',
  protocols: [shadnet, shadp2p, shadstun, shadsig, http, summon, bbsc, bbscmod, bbscrelay],
  services: [SHADNET_SERVER, SUMMON_BROKER, ACCOUNT_SERVICE, BBSC_CHANNEL, WEB_SERVICE],
  steps: SHADNET_STEPS,
  options: SHADNET_OPTIONS,
  findings: SHADNET_FINDINGS,
  questions: [
    ...SERVER_QUESTIONS,
    ...STUN_QUESTIONS,
    ...TRANSPORT_QUESTIONS,
    ...SIGNALING_QUESTIONS,
    ...BLOODBORNE_QUESTIONS,
    ...SUMMON_QUESTIONS,
    ...UNTESTED,
    ...UNSETTLEABLE,
  ],
  createModel: (context) => new ShadnetModel(context),
  narrate: narrateShadnet,
  attribute: attributeShadnet,
  examine(model, findings, steps) {
    const book = new Casebook(model.tables, findings, steps);
    followSteps(model, steps);
    for (const examine of EXAMINERS) examine(model, book);
  },
});
