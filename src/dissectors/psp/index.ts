import { defineFamily } from '../../analysis/family.js';
import { enet } from '../common/enet/enet.js';
import { HTTP } from '../common/http/fields.js';
import { httpFor } from '../common/http/http.js';
import { attributePsp } from './attribution.js';
import { examineSetup } from './findings/examine-setup.js';
import { PSP_FINDINGS } from './findings/kinds.js';
import { examinePlay } from './findings/play.js';
import { PLAY_FINDINGS } from './findings/play-kinds.js';
import { PspModel } from './model/model.js';
import { PSP_OPTIONS } from './options.js';
import { narratePlay } from './play-story.js';
import { ADHOCCTL_QUESTIONS } from './questions/adhocctl.js';
import { MATCHING_QUESTIONS } from './questions/matching.js';
import { RELAY_QUESTIONS } from './questions/relay.js';
import { SONY_QUESTIONS } from './questions/sony.js';
import { UNSETTLEABLE, UNTESTED } from './questions/untested.js';
import { ADHOC_SERVER, RELAY_SERVER } from './services.js';
import { PSP_STEPS } from './steps.js';
import { narratePsp } from './story.js';
import { adhocctl } from './wire/adhocctl.js';
import { adhocstatus } from './wire/adhocstatus.js';
import { matching } from './wire/matching.js';
import { pdp, ptp } from './wire/peer-to-peer.js';
import { relay } from './wire/relay.js';
import { STATUS_PAGES } from './wire/status-pages.js';

export const PSP = defineFamily({
  key: 'psp',
  title: 'PSP ad hoc',
  protocols: [httpFor(HTTP, STATUS_PAGES), adhocstatus, adhocctl, relay, enet, pdp, ptp, matching],
  services: [ADHOC_SERVER, RELAY_SERVER],
  steps: PSP_STEPS,
  options: PSP_OPTIONS,
  findings: { ...PSP_FINDINGS, ...PLAY_FINDINGS },
  questions: [
    ...SONY_QUESTIONS,
    ...MATCHING_QUESTIONS,
    ...ADHOCCTL_QUESTIONS,
    ...RELAY_QUESTIONS,
    ...UNTESTED,
    ...UNSETTLEABLE,
  ],
  createModel: (context) => new PspModel(context),
  narrate(model, story) {
    narratePsp(model, story);
    narratePlay(model, story);
  },
  attribute: attributePsp,
  examine(model, findings, steps) {
    examineSetup(model, findings, steps);
    examinePlay(model, findings, steps);
  },
});
