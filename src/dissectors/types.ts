import type { DplayMessage } from './directplay/dplay.js';
import type { Lotr2Message } from './directplay/lotr2.js';
import type { HttpMessage } from './http/fields.js';
import type { AdhocctlMessage } from './psp/adhocctl.js';
import type { StatusMessage } from './psp/adhocstatus.js';
import type { EnetMessage } from './psp/enet-layouts.js';
import type { MatchingMessage } from './psp/matching-layouts.js';
import type { PeerMessage } from './psp/peer-to-peer.js';
import type { RelayMessage } from './psp/relay-layouts.js';
import type { BbscMessage } from './shadnet/bbsc.js';
import type { ShadnetMessage } from './shadnet/messages.js';
import type { P2pMessage } from './shadnet/shadp2p.js';
import type { SignalingMessage } from './shadnet/shadsig.js';
import type { StunMessage } from './shadnet/shadstun.js';
import type { SummonMessage } from './shadnet/summon-fields.js';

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
