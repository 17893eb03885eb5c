import type { Cursor } from '../../../core/cursor.js';
import type { Datagram, Direction, Frame } from '../../../core/flow.js';
import type { LayerKind } from '../../../core/layer-kind.js';
import type { Message } from '../../../core/message.js';
import type { NoticeKind } from '../../../core/notice.js';
import type { PayloadFacts } from '../../../core/payload-facts.js';
import { bySegment, type DissectionContext, type Protocol, type Verdict } from '../../../core/protocol.js';
import { counted } from '../../../core/text.js';
import { derived, record } from '../../../schema/layout.js';
import { gameData } from '../../common/game-bytes.js';
import { Groups, type Peers } from './groups.js';
import { MatchingPorts } from './matching.js';
import { ACCEPT, DIALECTS, type Dialect, type Fit, fit, HELLO, JOIN } from './matching-layouts.js';
import { Routes } from './route.js';
import { PDP, PTP, ROUTE_MEANINGS, type Route, routeFields } from './route-layouts.js';

const layouts = [routeFields, record({ length: derived('integer', { unit: 'bytes' }) }), gameData];

/** What two players' machines may also say to each other: logins, DNS, DHCP, NTP, file sharing and discovery. */
export const SERVICE_PORTS = new Set([
  21, 22, 23, 53, 67, 68, 123, 135, 137, 138, 139, 443, 445, 1716, 1900, 3389, 3702, 5353, 5355, 27036, 41641, 51820,
]);

function areInOneGroup({ src, dst, srcport, dstport }: Direction, frame: Frame, context: DissectionContext): boolean {
  return (
    context.shared(Groups).peers(src, dst, frame.time) !== undefined &&
    !SERVICE_PORTS.has(srcport) &&
    !SERVICE_PORTS.has(dstport)
  );
}

const areSamePair = (one: Peers, other: Peers): boolean =>
  [one.src_mac, one.dst_mac].every((mac) => mac === other.src_mac || mac === other.dst_mac);

/** A flow between two game sockets. There is no header: the payload is the game's. */
class PeerFlow {
  private readonly routes: Routes;
  private readonly groups: Groups;
  /** By direction. A flow keeps its players after they have left the group. */
  private readonly lastKnown: (Peers | undefined)[] = [];

  constructor(context: DissectionContext) {
    this.routes = context.shared(Routes);
    this.groups = context.shared(Groups);
  }

  readonly datagram = (message: Message, cursor: Cursor): void =>
    this.routes.datagram(message, cursor, this.begin(PDP, message, cursor));
  readonly segment = (message: Message, cursor: Cursor): void =>
    this.routes.stream(message, cursor, this.begin(PTP, message, cursor));

  private begin(kind: LayerKind, message: Message, cursor: Cursor): Route {
    const { src, dst, srcport, dstport, index } = message.direction;
    const peers = this.groups.peers(src, dst, message.frame.time) ?? this.lastKnown[index];
    // One player's session names both ends, so a selection need not keep the other's.
    if (peers && message.packetParts && !this.lastKnown.some((known) => known && areSamePair(known, peers)))
      message.direction.flow.dependencies = peers.session.requiredPackets;
    this.lastKnown[index] = peers;
    const route = message.begin(kind);
    if (peers?.src_mac) route.src_mac = peers.src_mac;
    route.src_port = srcport;
    if (peers?.dst_mac) route.dst_mac = peers.dst_mac;
    route.dst_port = dstport;
    route.length = cursor.remaining;
    return route;
  }
}

const opensMatching = ({ bytes, missing }: Datagram): boolean =>
  DIALECTS.some((dialect) => fit(dialect, bytes, 0, bytes.length + missing) === 'opens');

const HELLOS_TO_BE_SURE = 3;
const SONY_INTERVALS = { shortest: 1000, longest: 60_000_000 };

const hasSonyIntervals = (bytes: Buffer): boolean =>
  bytes.length >= 12 &&
  [4, 8].every(
    (at) => bytes.readUInt32BE(at) >= SONY_INTERVALS.shortest && bytes.readUInt32BE(at) <= SONY_INTERVALS.longest,
  );

/**
 * With no adhoc server in the capture, only matching can show that a flow is a game's. A type and a length start many
 * protocols' datagrams, so it takes a lobby's behaviour too: a host that keeps advertising, or a JOIN that is accepted.
 */
function probe(datagram: Datagram, _: boolean, earlier: readonly Datagram[]): Verdict {
  const { srcport, dstport } = datagram.direction;
  if (srcport !== dstport || SERVICE_PORTS.has(dstport)) return 'no';
  const fitOf = (dialect: Dialect, { bytes, missing }: Datagram): Fit => fit(dialect, bytes, 0, bytes.length + missing);
  const dialect = DIALECTS.find((each) => fitOf(each, datagram) === 'opens');
  if (!dialect) return earlier.length > 0 && DIALECTS.some((each) => fitOf(each, datagram) === 'fits') ? 'more' : 'no';
  const opcodeOf = ({ bytes }: Datagram): number | undefined => bytes[dialect === 'sony' ? 1 : 0];
  const opcode = opcodeOf(datagram);
  if (dialect === 'sony' && opcode === HELLO && hasSonyIntervals(datagram.bytes)) return 'yes';
  const openings = earlier.filter((each) => fitOf(dialect, each) === 'opens');
  const isAccepted =
    opcode === ACCEPT && openings.some((each) => each.direction !== datagram.direction && opcodeOf(each) === JOIN);
  if (opcode !== HELLO) return isAccepted ? 'yes' : 'more';
  const repeats = openings.filter((each) => each.direction === datagram.direction && each.bytes.equals(datagram.bytes));
  return datagram.bytes.length > 5 && repeats.length + 1 >= HELLOS_TO_BE_SURE ? 'yes' : 'more';
}

/** Whether a flow is on a port that another flow has shown to be a lobby's. */
function isMatching(datagram: Datagram, context: DissectionContext): boolean {
  const { srcport, dstport } = datagram.direction;
  if (SERVICE_PORTS.has(dstport)) return false;
  const ports = context.shared(MatchingPorts);
  if (srcport === dstport) return ports.has(dstport);
  return (ports.has(dstport) || ports.has(srcport)) && opensMatching(datagram);
}

const macsOf = (route: Route | undefined): PayloadFacts => ({
  senderMac: route?.src_mac,
  senderPort: route?.src_port,
  receiverPort: route?.dst_port,
  receiverMac: route?.dst_mac,
});

const RADIO_ETHERTYPE = 0x88c8;
const RADIO_FRAMES: NoticeKind = {
  id: 'undecodable.psp_radio',
  severity: 'warning',
  describe: (count) =>
    `${counted(count, 'raw PSP radio frame')} (EtherType 0x${RADIO_ETHERTYPE.toString(16)}) cannot be decoded: real consoles encrypt ad hoc traffic on the air`,
  advice: 'Capture PPSSPP, or a PSP running the aemu plugin, whose traffic is plain IP.',
};

export const pdp = {
  ...PDP,
  title: 'PSP datagram, peer to peer',
  holdsSecrets: false,
  layouts: () => layouts,
  meanings: ROUTE_MEANINGS,
  payloadFacts: (message) => ({ seriesFields: ['dst_port'], ...macsOf(message.partOf(PDP)) }),
  undecodableEtherTypes: new Map([[RADIO_ETHERTYPE, RADIO_FRAMES]]),
  datagram: {
    probe,
    isAnnounced: (datagram, context) =>
      areInOneGroup(datagram.direction, datagram.frame, context) || isMatching(datagram, context),
    connect(_, context) {
      const flow = new PeerFlow(context);
      return { receive: (datagram) => context.emit(datagram.direction, datagram, flow.datagram) };
    },
  },
} satisfies Protocol;

/** The stream has no messages, so each segment that adds bytes is a record. */
export const ptp = {
  ...PTP,
  title: 'PSP stream, peer to peer',
  holdsSecrets: false,
  layouts: () => layouts,
  meanings: ROUTE_MEANINGS,
  payloadFacts: (message) => ({ isStream: true, ...macsOf(message.partOf(PTP)) }),
  stream: {
    isAnnounced: areInOneGroup,
    ...bySegment((context) => new PeerFlow(context).segment),
  },
} satisfies Protocol;
