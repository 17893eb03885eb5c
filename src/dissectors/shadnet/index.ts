import { defineFamily } from '../../analysis/family.js';
import { SHADNET_FINDINGS } from './findings/kinds.js';
import { examinePeers } from './findings/peers.js';
import { examineServer } from './findings/server.js';
import { examineSummonProgress } from './findings/summon-progress.js';
import { examineSummons } from './findings/summons.js';
import { ShadnetModel } from './model/model.js';
import { BLOODBORNE_QUESTIONS } from './questions/bloodborne.js';
import { SHADNET_QUESTIONS } from './questions/shadnet.js';
import { SUMMON_QUESTIONS } from './questions/summon.js';
import { UNSETTLEABLE, UNTESTED } from './questions/untested.js';
import { ACCOUNT_SERVICE, BBSC_CHANNEL, SHADNET_SERVER, SUMMON_BROKER, WEB_SERVICE } from './services.js';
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

export const SHADNET = defineFamily({
  key: 'shadnet',
  title: 'shadNet and shadPS4',
  protocols: [shadnet, shadp2p, shadstun, shadsig, http, summon, bbsc, bbscmod, bbscrelay],
  services: [SHADNET_SERVER, SUMMON_BROKER, ACCOUNT_SERVICE, BBSC_CHANNEL, WEB_SERVICE],
  findings: SHADNET_FINDINGS,
  questions: [...SHADNET_QUESTIONS, ...BLOODBORNE_QUESTIONS, ...SUMMON_QUESTIONS, ...UNTESTED, ...UNSETTLEABLE],
  createModel: (context) => new ShadnetModel(context),
  narrate: narrateShadnet,
  examine(model, findings) {
    for (const examine of [examineServer, examinePeers, examineSummons, examineSummonProgress])
      examine(model, findings);
  },
});
