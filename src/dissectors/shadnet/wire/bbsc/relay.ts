import type { Cursor } from '../../../../core/cursor.js';
import type { Value } from '../../../../core/field.js';
import { type Datagram, destinationOf, endpoint, sourceOf } from '../../../../core/flow.js';
import { layerKind } from '../../../../core/layer-kind.js';
import type { Message } from '../../../../core/message.js';
import type { DatagramDecoder, DissectionContext, Protocol, Verdict } from '../../../../core/protocol.js';
import { hexNumber } from '../../../../core/text.js';
import { messages } from '../../../../schema/layout.js';
import { ipv4, remaining, text, u8, u16be } from '../../../../schema/scalars.js';
import { harmless, playerName } from '../../../../schema/traits.js';
import { gameBytes } from '../../../common/game-bytes.js';
import { PeerDatagrams } from '../p2p-datagram.js';
import { type Ends, Peers } from '../peers.js';
import { RELAY_PORT } from '../ports.js';
import { relayedEnds } from '../published.js';
import { Copies } from './copies.js';
import { expectMagic, startsWith } from './magic.js';
import { UNSEEN } from './mod.js';

const MAGIC = 'BBR1';
export const isRelayDatagram = (bytes: Buffer): boolean => startsWith(MAGIC, bytes, 0);

const onlineId = playerName(text(16));
const sender = { online_id_from: onlineId, mapped_addr: ipv4, mapped_port: u16be };
const [SEND, DELIVER] = [3, 4];

const layout = messages(
  { _magic: harmless(text(4)), packet_type: u8 },
  'packet_type',
  {
    REGISTER: [1, { online_id: onlineId }],
    REGISTER_ACK: [2, {}],
    SEND: [SEND, { online_id_to: onlineId, ...sender }],
    DELIVER: [DELIVER, sender],
    NOT_REGISTERED: [5, { online_id_to: onlineId }],
  },
  { data: gameBytes(remaining()) },
);

export type RelayMessage = Value<typeof layout>;
type Carrying = Extract<RelayMessage, { type: 'SEND' | 'DELIVER' }>;

export const BBSCRELAY = layerKind<RelayMessage>()('bbscrelay', {});

/** Decodes the relay's datagrams, and the players' datagrams inside them. */
export class RelayDatagrams {
  private readonly peers: Peers;
  private readonly copies: Copies;
  private readonly datagrams: PeerDatagrams;

  constructor(context: DissectionContext) {
    this.peers = context.shared(Peers);
    this.copies = context.shared(Copies);
    this.datagrams = context.shared(PeerDatagrams);
  }

  readonly decode = (message: Message, cursor: Cursor): void => {
    message.begin(BBSCRELAY);
    message.remark(UNSEEN);
    expectMagic(MAGIC, message, cursor);
    const m = message.read(cursor, layout);
    this.copies.isRelayInUse = true;
    if (m.type === 'SEND' || m.type === 'DELIVER') {
      const ends = this.endsOf(message, m);
      relayedEnds.set(message, ends);
      this.datagrams.decode(message, cursor, ends, true);
      return;
    }
    message.noteTrailingBytes(cursor);
    if (m.type === 'REGISTER') {
      this.peers.learnRelayClient(message, sourceOf(message.direction), m.online_id);
      message.info = `${m.online_id || 'a nameless client'} registers with the relay`;
    } else if (m.type === 'UNKNOWN') message.info = `packet type ${hexNumber(m.packet_type)}`;
    else {
      const client = destinationOf(message.direction);
      const name = this.peers.at(client)?.name ?? 'the client';
      this.peers.dependOn(message, client);
      message.info =
        m.type === 'REGISTER_ACK'
          ? `${name} is registered`
          : `the relay cannot pass the datagrams of ${name} to ${m.online_id_to}, who is not registered`;
    }
  };

  /** The relay's client is one end. The other is known only by name. */
  private endsOf(message: Message, m: Carrying): Ends {
    const { peers } = this;
    const { direction } = message;
    if (m.mapped_port !== 0) peers.learn(message, endpoint(m.mapped_addr, m.mapped_port), m.online_id_from);
    if (m.type === 'DELIVER') {
      const destination = destinationOf(direction);
      peers.dependOn(message, destination);
      return { leg: 'from relay', source: peers.addressOf(message, m.online_id_from), destination };
    }
    peers.learnRelayClient(message, sourceOf(direction), m.online_id_from);
    return { leg: 'to relay', source: sourceOf(direction), destination: peers.addressOf(message, m.online_id_to) };
  }
}

/** The port is STUN's and TURN's too, so it is no hint. There, the magic is enough; elsewhere the size must fit. */
function probe({ bytes, missing, direction }: Datagram): Verdict {
  if (!isRelayDatagram(bytes)) return 'no';
  if (direction.dstport === RELAY_PORT || direction.srcport === RELAY_PORT) return 'yes';
  const type = bytes[MAGIC.length] ?? 0;
  const extra = bytes.length + missing - (layout.sizeOf(type) ?? Number.POSITIVE_INFINITY);
  return (type === SEND || type === DELIVER ? extra > 0 : extra === 0) ? 'yes' : 'no';
}

export const bbscrelay = {
  ...BBSCRELAY,
  title: 'BBSC UDP relay',
  holdsSecrets: false,
  layouts: () => [layout],
  meanings: {
    packet_type: 'selects the message',
    online_id: 'the player who registers from this endpoint',
    online_id_from: "the sender's name",
    online_id_to: 'the player whom the datagram is for',
    mapped_addr: "the sender's reflected address, or 0.0.0.0",
    mapped_port: "the sender's reflected UDP port, or 0",
    data: 'the body of a message of unknown type',
  },
  datagram: {
    probe,
    connect(_, context): DatagramDecoder {
      const { decode } = context.shared(RelayDatagrams);
      return { receive: (datagram) => context.emit(datagram.direction, datagram, decode) };
    },
  },
} satisfies Protocol;
