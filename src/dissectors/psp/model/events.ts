import type { Connection } from '../../../analysis/connections.js';
import type { FlowEvent, Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { EnetMessage } from '../../common/enet/layouts.js';
import type { AdhocctlMessage, Request } from '../wire/adhocctl-layouts.js';
import type { StatusMessage } from '../wire/adhocstatus.js';
import type { MatchingMessage } from '../wire/matching-layouts.js';
import type { SessionUpdate } from '../wire/published.js';
import type { RelayMessage } from '../wire/relay-layouts.js';
import type { PeerMessage } from '../wire/route-layouts.js';
import type { Client, Membership, Player, Socket } from './entities.js';
import type { Link, Path } from './link.js';

/** A PDP datagram, through the relay or peer to peer. Through the relay, a server's capture has each twice. */
export interface Datagram {
  readonly path: Path;
  /** The relay's copy of a datagram that the capture also shows on its way in. */
  readonly isEcho: boolean;
  readonly from: Player;
  readonly to: Player;
  readonly link: Link;
  readonly route: Partial<PeerMessage>;
  readonly matching: MatchingMessage | undefined;
  readonly socket: Socket | undefined;
  readonly message: Message;
}

export interface MacReuse {
  readonly login: Request & { type: 'LOGIN' };
  readonly frame: Frame;
  readonly client: Client;
  readonly older: Client;
}

export interface PspEvents {
  /** The server tells a client of a member, and at which address or relay id. */
  announced: [Player, string, Client, Frame];
  /** The client is as the message has left it; the update says what changed. */
  adhocctl: [AdhocctlMessage, Client, Frame, SessionUpdate];
  /** A login has the MAC of an earlier one, whose connection is still open. */
  macReused: [MacReuse];
  /** Every message on a connection to the adhoc server or the relay, malformed ones too. */
  framed: [Message, Connection];
  left: [Client, Membership];
  /** The server tells a client that a member has gone. */
  memberGone: [Player, Client, Frame];
  flow: [FlowEvent];
  relay: [RelayMessage, Socket | undefined, Frame, Connection];
  datagram: [Datagram];
  stream: [PeerMessage, Frame, Message];
  enet: [EnetMessage, Message];
  status: [StatusMessage, Message];
  clientEnded: [Client];
  socketEnded: [Socket];
  linkEnded: [Link];
}
