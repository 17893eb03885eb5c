import type { EnetMessage } from './common/enet/layouts.js';
import type { HttpMessage } from './common/http/fields.js';
import type { Lotr2Message } from './directplay/games/lotr2/wire/lotr2.js';
import type { DplayMessage } from './directplay/wire/dplay.js';
import type { AdhocctlMessage } from './psp/wire/adhocctl-layouts.js';
import type { StatusMessage } from './psp/wire/adhocstatus.js';
import type { MatchingMessage } from './psp/wire/matching-layouts.js';
import type { RelayMessage } from './psp/wire/relay-layouts.js';
import type { PeerMessage } from './psp/wire/route-layouts.js';
import type { BbscMessage } from './shadnet/wire/bbsc.js';
import type { ShadnetMessage } from './shadnet/wire/messages.js';
import type { P2pMessage } from './shadnet/wire/shadp2p.js';
import type { SignalingMessage } from './shadnet/wire/shadsig.js';
import type { StunMessage } from './shadnet/wire/shadstun.js';
import type { SummonMessage } from './shadnet/wire/summon-fields.js';

/** The fields of each protocol's layer, by its key, when the layer was read whole. */
export interface Layers {
  dplay: DplayMessage;
  lotr2: Lotr2Message;
  adhocctl: AdhocctlMessage;
  relay: RelayMessage;
  enet: EnetMessage;
  pdp: PeerMessage;
  ptp: PeerMessage;
  matching: MatchingMessage;
  adhocstatus: StatusMessage;
  shadnet: ShadnetMessage;
  shadp2p: P2pMessage;
  shadstun: StunMessage;
  shadsig: SignalingMessage;
  http: HttpMessage;
  summon: SummonMessage;
  bbsc: BbscMessage;
  data: { length: number; data: string };
}
