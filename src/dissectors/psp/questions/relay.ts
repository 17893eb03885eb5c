import type { Connection } from '../../../analysis/connections.js';
import type { Evidence } from '../../../analysis/questions/evidence.js';
import {
  answered,
  everyCase,
  judged,
  latestFor,
  limited,
  onlyRefutable,
  spread,
  timed,
} from '../../../analysis/questions/measures.js';
import type { Question } from '../../../analysis/questions/question.js';
import { counted, duration } from '../../../core/text.js';
import { ENET } from '../../common/enet/layouts.js';
import type { PspModel } from '../model/model.js';
import { RELAY_SERVER } from '../services.js';
import { isKnownOpenType, OPEN, RELAY } from '../wire/relay-layouts.js';
import { checkClosed, NO_DROPS, wholeUntil } from './closes.js';
import { watchBroadcasts, watchForwarding, watchLatency } from './forwarding.js';
import {
  PPSSPP,
  PUMP_SECONDS,
  watchAcceptWait,
  watchGivingUp,
  watchListenWait,
  watchPump,
  watchStrictWait,
} from './relay-timers.js';

const THROUGH_THE_RELAY =
  'Start recording before the game goes online, then play through the relay with a second player.';
const AT_THE_RELAY = 'Record at the relay while two players play';
/** ENet sends a larger datagram in fragments, at its default MTU. */
const LARGEST_UNFRAGMENTED = 1350;

/** Checks the lengths that headers give, also those too large for the decoder to follow. */
const watchLengths =
  (type: 'PDP_DATA' | 'PTP_DATA', limit: number) =>
  (model: PspModel, evidence: Evidence): void => {
    const senders = model.tables.create<string | undefined, true>();
    model.on('framed', (message, { isFromStart, hasGap }) => {
      const [m, { frame }] = [message.partOf(RELAY), message];
      if (m?.type !== type || !('length' in m) || m.length === undefined) return;
      if (m.direction === 'c2s') senders.set(m.src_mac, true);
      // It was counted on its way in.
      else if (m.src_mac && senders.get(m.src_mac) && m.length <= limit) return;
      if (m.length > limit && (!isFromStart || (hasGap && message.missing === 0)))
        evidence.setAside(frame, 'the start of the message was guessed', true);
      else evidence.check(m.length <= limit, frame).measure(m.length);
    });
  };

export const RELAY_QUESTIONS: readonly Question<PspModel>[] = [
  {
    id: 'relay.opening',
    status: 'stated',
    claim: 'Each game socket is a connection of its own, whose first 24 bytes say what it is for.',
    needs: THROUGH_THE_RELAY,
    watch(model, evidence) {
      const opened = new WeakSet<Connection>();
      model.on('framed', (message, connection) => {
        if (connection.service !== RELAY_SERVER || !connection.isFromStart || connection.hasGap) return;
        const [m, { direction, frame }] = [message.fieldsOf(RELAY), message];
        if (opened.has(connection)) evidence.facts.add('used');
        else if (message.partOf(RELAY)?.type === 'OPEN') opened.add(connection);
        else return evidence.setAside(frame, 'no opening was seen', direction.index === connection.clientIndex);
        const isUnknown = m?.type === 'OPEN' && !isKnownOpenType(m.open_type);
        const objection = isUnknown
          ? 'a connection opens with an unknown type'
          : 'a message does not parse as its connection says';
        evidence.check(m !== undefined && !isUnknown, frame, objection, wholeUntil(connection, direction, frame));
      });
    },
    judge: judged(({ facts }) => (facts.has('used') ? 'confirmed' : 'consistent')),
  },
  {
    id: 'relay.unknown_type',
    status: 'stated',
    claim: 'The relay hangs up on a type that it does not know.',
    needs: 'Record a client that is newer than the relay, such as one that asks for unreliable PDP.',
    watch: (model, evidence) =>
      model.on('socketEnded', ({ type, opened, connection }) => {
        if (!isKnownOpenType(type)) checkClosed(model, evidence, connection, opened, latestFor(5), 'it stayed open');
      }),
    judge: everyCase(),
  },
  {
    id: 'relay.pdp_forward',
    status: 'stated',
    claim:
      "A datagram has a 14-byte header, and comes out unchanged, with the sender's MAC and port in place of the receiver's.",
    needs: `${AT_THE_RELAY}.`,
    watch: watchForwarding,
    judge: judged(({ facts }) => (facts.has('content') ? 'confirmed' : 'consistent')),
  },
  {
    id: 'relay.latency',
    status: 'stated',
    claim: 'The relay adds delay.',
    needs: `${AT_THE_RELAY}.`,
    watch: watchLatency,
    judge: answered(
      (evidence) =>
        `from in to out takes ${spread(evidence)}, counting the way from the capture point to the relay and back`,
    ),
  },
  {
    id: 'relay.no_broadcast',
    status: 'stated',
    claim: 'A client broadcasts by sending one datagram to each peer.',
    needs: 'Record a lobby of three players through the relay.',
    watch: watchBroadcasts,
    judge: everyCase(
      ({ cases }) => `${counted(cases, 'payload')} went to several peers together, and none to the broadcast MAC`,
    ),
  },
  {
    id: 'relay.pdp_unreliable',
    status: 'stated',
    claim: 'A type 4 connection carries each datagram as one unsequenced ENet packet, both ways.',
    needs: 'Play through the relay over ENet, with unreliable PDP turned on.',
    columns: ['ENet command'],
    watch: (model, evidence) =>
      model.on('datagram', ({ socket, route: { length = 0 }, message, path }) => {
        const command = socket?.type === OPEN.PDP_UNRELIABLE ? message.partOf(ENET)?.type : undefined;
        if (!command) return;
        evidence.facts.add(path);
        evidence
          .check(
            command === 'SEND_UNSEQUENCED',
            message.frame,
            `a datagram of ${counted(length, 'byte')} went as ${command}`,
          )
          .count(message.frame, command)
          .measure(length);
      }),
    judge: judged(
      ({ facts, largest }) =>
        facts.has('to relay') && facts.has('from relay') && largest > LARGEST_UNFRAGMENTED ? 'confirmed' : 'consistent',
      ({ largest }) => `so for datagrams of up to ${counted(largest, 'byte')}`,
    ),
  },
  {
    id: 'relay.pdp_max_size',
    status: 'stated',
    claim: 'No client sends a datagram of more than 10,240 bytes.',
    needs: THROUGH_THE_RELAY,
    watch: watchLengths('PDP_DATA', 10_240),
    judge: limited(10_240, 'byte', false),
  },
  {
    id: 'relay.ptp_handshake',
    status: 'stated',
    claim:
      "A listener is sent a 10-byte request and opens an accept connection; then each end is sent the other's address in 10 bytes.",
    needs: `${AT_THE_RELAY} a game that uses PTP.`,
    watch(model, evidence) {
      const steps = model.tables.create<string, Set<'accepted' | 'connector told' | 'listener told'>>();
      model.on('relay', (m, socket, frame, connection) => {
        if (!socket || connection.hasGap) return;
        const { type, identity, port, peerMac, peerPort, requested } = socket;
        const connector = type === OPEN.PTP_ACCEPT ? `${peerMac} ${peerPort}` : `${identity.mac} ${port}`;
        if (m.type === 'OPEN' && type === OPEN.PTP_CONNECT) steps.set(connector, new Set());
        if (m.type === 'OPEN' && type === OPEN.PTP_ACCEPT) steps.get(connector)?.add('accepted');
        if (m.type !== 'PTP_ESTABLISHED') return;
        const seen = steps.get(connector);
        if (seen?.has('accepted') && (type === OPEN.PTP_ACCEPT || requested))
          seen.add(type === OPEN.PTP_ACCEPT ? 'listener told' : 'connector told');
        if (seen?.size === 3) evidence.facts.add('whole chain');
        evidence.check(
          m.src_mac === peerMac && m.src_port === peerPort,
          frame,
          'the answer names another peer than the opening',
          NO_DROPS,
        );
      });
    },
    judge: judged(({ facts }) => (facts.has('whole chain') ? 'confirmed' : 'consistent')),
  },
  {
    id: 'relay.listen_wait',
    status: 'stated',
    claim: 'A connect waits 5 s for its listener.',
    needs: 'Record at the relay while a player connects to a PTP port where nobody listens.',
    watch: watchListenWait,
    judge: timed,
  },
  {
    id: 'relay.accept_wait',
    status: 'stated',
    claim: 'A connect waits 5 s for the listener to accept it.',
    needs: 'Record at the relay while a player connects to a listener that never accepts.',
    watch: watchAcceptWait,
    judge: timed,
  },
  {
    id: 'relay.ptp_max_chunk',
    status: 'stated',
    claim: 'A stream travels in chunks that give their size in 32 bits, of at most 51,200 bytes.',
    needs: 'Through the relay, play a game that sends a large file over PTP.',
    watch: watchLengths('PTP_DATA', 51_200),
    judge: limited(51_200, 'byte', true),
  },
  {
    id: 'relay.strict_wait',
    status: 'stated',
    claim: 'A strict relay closes a PDP connection after 5 s if its owner is in no group.',
    needs: 'On a strict relay, record a game that opens a socket before it joins a group.',
    watch: watchStrictWait,
    judge: timed,
  },
  {
    id: 'relay.give_up',
    status: 'stated',
    claim: 'PPSSPP stops trying the relay after failing to reach it for 15 s.',
    needs:
      'Start recording, go online in PPSSPP with the relay on and a server that has none, and wait in a lobby for a minute.',
    about: [PPSSPP],
    watch: watchGivingUp,
    judge: timed,
  },
  {
    id: 'relay.enet_pump',
    status: 'stated',
    claim: 'A client services ENet about 120 times a second.',
    needs: "Record at a player's machine during busy play through the relay over ENet.",
    watch: watchPump,
    judge: everyCase(
      ({ cases }) =>
        `the send times of ${counted(cases, 'connection')} cluster at multiples of ${duration(PUMP_SECONDS)}`,
    ),
  },
  {
    id: 'relay.mac_fixup',
    status: 'stated',
    claim: "The client restores a MAC's first byte, which some games alter, before it sends.",
    needs: 'Record from before the login, in a game that is known to alter MACs.',
    watch: (model, evidence) =>
      model.on('datagram', ({ path, from, to, message }) => {
        const meant = path === 'to relay' ? from.client?.memberResembling(to.mac)?.identity.mac : undefined;
        const isMember = from.client?.members.some(({ identity }) => identity.mac === to.mac) === true;
        if (meant) evidence.check(isMember, message.frame, `${to.mac} was sent for ${meant}`, NO_DROPS);
      }),
    judge: onlyRefutable(
      () => 'no destination differs from a member in its first byte alone, but this game may never alter one',
    ),
  },
];
