import { sha256 } from '#platform';
import { extended, type Run } from '../../../analysis/clock.js';
import type { Evidence } from '../../../analysis/questions/evidence.js';
import {
  checkLimit,
  checkTimeout,
  everyCase,
  judged,
  latestFor,
  limited,
  onlyRefutable,
  spread,
  timed,
} from '../../../analysis/questions/measures.js';
import type { Question } from '../../../analysis/questions/question.js';
import type { Frame } from '../../../core/flow.js';
import { counted, duration } from '../../../core/text.js';
import { ENET } from '../../common/enet/layouts.js';
import type { Socket } from '../model/entities.js';
import type { Datagram, PspModel } from '../model/model.js';
import { RELAY_SERVER } from '../services.js';
import { isKnownOpenType, isPdp, OPEN, RELAY, RELAY_PORT } from '../wire/relay-layouts.js';
import { BROADCAST_MAC } from '../wire/route-layouts.js';

const THROUGH_THE_RELAY =
  'Start recording before the game goes online, then play through the relay with a second player.';
const AT_THE_RELAY = 'Record at the relay while two players play';
const PUMP_SECONDS = 1 / 120;
/** Sooner than this, the relay closed for another reason than a time-out. */
const PROMPT_SECONDS = 1;

const waited = (socket: Socket, from: Frame | undefined): number | undefined => {
  const seconds = socket.connection.closedByServerAfter(from);
  return seconds !== undefined &&
    seconds > PROMPT_SECONDS &&
    !socket.connection.lastFromServer &&
    !socket.connection.hasGap
    ? seconds
    : undefined;
};

/** Pairs each datagram out of the relay with the same payload on its way in. */
function onForwarded(
  model: PspModel,
  handler: (sent: Pick<Datagram, 'route'> & { frame: Frame }, delivered: Datagram) => void,
): void {
  const inFlight = model.tables.create<string, { route: Datagram['route']; frame: Frame }>();
  model.on('datagram', (datagram) => {
    const { path, socket, to, route, message } = datagram;
    if (path === 'direct' || !socket || message.missing > 0 || !route.length) return;
    const payload = message.source.bytes.subarray(-route.length);
    // A lone byte is the same from every sender, so the sender's MAC is part of its key.
    const key = `${to.mac} ${route.dst_port} ${route.length < 8 ? route.src_mac : ''} ${sha256(payload).toString('base64')}`;
    const sent = inFlight.get(key);
    if (path === 'to relay')
      inFlight.set(key, { route: { src_mac: route.src_mac, src_port: route.src_port }, frame: message.frame });
    else if (sent) {
      inFlight.delete(key);
      handler(sent, datagram);
    }
  });
}

function watchGivingUp(model: PspModel, evidence: Evidence): void {
  const failures = model.tables.create<string, { run: Run; lastPing?: Frame }>(({ run, lastPing }) => {
    const hasStopped = lastPing !== undefined && lastPing.time - run.last.time > 15;
    if (run.count > 1 && (hasStopped || run.seconds > latestFor(15)))
      checkTimeout(evidence, run.seconds, [15], run.last);
  });
  const pings = model.tables.create<string, Frame>();
  model.on('adhocctl', ({ type }, { connection }, frame) => type === 'PING' && pings.set(connection.address, frame));
  model.connections.on('ended', ({ service, address, attempts, accepted, messages }) => {
    if (service !== RELAY_SERVER || !attempts || accepted || messages > 0) return;
    // The system repeats a SYN by itself, so only each connection's first counts as an attempt.
    failures.set(address, { run: extended(failures.get(address)?.run, attempts.first), lastPing: pings.get(address) });
  });
}

function watchPump(model: PspModel, evidence: Evidence): void {
  const senders = model.tables.create<number, { last: Frame; gaps: number; onTheBeat: number }>(
    ({ last, gaps, onTheBeat }) => {
      if (gaps >= 50)
        evidence.check(onTheBeat / gaps > 0.6, last, `only ${onTheBeat} of ${gaps} short gaps are multiples of 8.3 ms`);
    },
  );
  model.on('enet', (_, { direction, frame }) => {
    if (direction !== direction.flow.opener || direction.flow.protocol !== RELAY.key) return;
    const sender = senders.obtain(direction.flow.stream, () => ({ last: frame, gaps: 0, onTheBeat: 0 }));
    const beats = (frame.time - sender.last.time) / PUMP_SECONDS;
    sender.last = frame;
    if (beats < 0.25 || beats > 4.5) return;
    sender.gaps++;
    if (Math.abs(beats - Math.round(beats)) < 0.17) sender.onTheBeat++;
  });
}

export const RELAY_QUESTIONS: readonly Question<PspModel>[] = [
  {
    id: 'relay.opening',
    status: 'stated',
    claim: 'Each game socket is a connection of its own, whose first 24 bytes say what it is for.',
    needs: THROUGH_THE_RELAY,
    watch: (model, evidence) =>
      model.on('framed', (message, { service, isFromStart, hasGap }) => {
        if (service !== RELAY_SERVER || !isFromStart || hasGap) return;
        const m = message.fieldsOf(RELAY);
        const isUnknown = m?.type === 'OPEN' && !isKnownOpenType(m.open_type);
        const objection = isUnknown
          ? 'a connection opens with an unknown type'
          : 'a message does not parse as its connection says';
        evidence.check(m !== undefined && !isUnknown, message.frame, objection);
      }),
    judge: everyCase(),
  },
  {
    id: 'relay.unknown_type',
    status: 'stated',
    claim: 'The relay hangs up on a type that it does not know.',
    needs: 'Record a client that is newer than the relay, such as one that asks for unreliable PDP.',
    watch: (model, evidence) =>
      model.on('socketEnded', ({ type, opened, connection }) => {
        const isClosed = connection.close?.by === 'server';
        if (!isKnownOpenType(type) && (isClosed || (!connection.close && model.clock.since(opened) > latestFor(5))))
          evidence.check(isClosed, opened, 'it stayed open');
      }),
    judge: everyCase(),
  },
  {
    id: 'relay.pdp_forward',
    status: 'stated',
    claim:
      "A datagram has a 14-byte header, and comes out unchanged, with the sender's MAC and port in place of the receiver's.",
    needs: `${AT_THE_RELAY}.`,
    watch: (model, evidence) =>
      onForwarded(model, (sent, { route, message, socket }) => {
        // Two players may send the same bytes, so a different sender refutes the claim only if the player named sent nothing to this receiver.
        const isSame = sent.route.src_mac === route.src_mac && sent.route.src_port === route.src_port;
        const named = model.player(route.src_mac ?? '');
        if (isSame || !(socket && model.link(named, socket.owner)?.toRelay) || sent.route.src_mac === route.src_mac) {
          evidence.check(isSame, message.frame, 'the header names another sender');
        }
      }),
    judge: everyCase(),
  },
  {
    id: 'relay.latency',
    status: 'stated',
    claim: 'The relay adds delay.',
    needs: `${AT_THE_RELAY}.`,
    watch: (model, evidence) =>
      onForwarded(model, (sent, { message: { frame } }) => {
        evidence.measure(frame.time - sent.frame.time);
        evidence.check(true, frame);
      }),
    judge: judged('answered', (evidence) => `from in to out takes ${spread(evidence)}`),
  },
  {
    id: 'relay.no_broadcast',
    status: 'stated',
    claim: 'A client broadcasts by sending one datagram to each peer.',
    needs: 'Record a lobby of three players through the relay.',
    watch: (model, evidence) =>
      model.on('datagram', ({ path, from, to, message }) => {
        const isBroadcast = to.mac === BROADCAST_MAC;
        if (path === 'to relay' && (isBroadcast || (from.client?.members.length ?? 0) >= 2))
          evidence.check(!isBroadcast, message.frame, 'one is addressed to ff:ff:ff:ff:ff:ff');
      }),
    judge: everyCase(),
  },
  {
    id: 'relay.pdp_unreliable',
    status: 'stated',
    claim: 'A type 4 connection carries each datagram as one unsequenced ENet packet, both ways.',
    needs: 'Play through the relay over ENet, with unreliable PDP turned on.',
    columns: ['ENet command'],
    watch: (model, evidence) =>
      model.on('datagram', ({ socket, route, message }) => {
        const command = socket?.type === OPEN.PDP_UNRELIABLE ? message.partOf(ENET)?.type : undefined;
        if (!command) return;
        evidence.count(message.frame, command);
        evidence.check(
          command === 'SEND_UNSEQUENCED',
          message.frame,
          `a datagram of ${counted(route.length ?? 0, 'byte')} went as ${command}`,
        );
      }),
    judge: everyCase(),
  },
  {
    id: 'relay.pdp_max_size',
    status: 'stated',
    claim: 'No client sends a datagram of more than 10,240 bytes.',
    needs: THROUGH_THE_RELAY,
    watch: (model, evidence) =>
      model.on('relay', (m, _, frame) => m.type === 'PDP_DATA' && checkLimit(evidence, m.length, 10_240, frame)),
    judge: limited(10_240, 'byte', false),
  },
  {
    id: 'relay.ptp_handshake',
    status: 'stated',
    claim:
      "A listener is sent a 10-byte request and opens an accept connection; then each end is sent the other's address in 10 bytes.",
    needs: `${AT_THE_RELAY} a game that uses PTP.`,
    watch: (model, evidence) =>
      model.on('relay', (m, socket, frame) => {
        if (m.type !== 'PTP_ESTABLISHED' || !socket) return;
        if (socket.requested) evidence.facts.add('whole chain');
        evidence.check(
          m.src_mac === socket.peer?.mac && m.src_port === socket.peerPort,
          frame,
          'the answer names another peer than the opening',
        );
      }),
    judge: judged(({ facts }) => (facts.has('whole chain') ? 'confirmed' : 'consistent')),
  },
  {
    id: 'relay.listen_wait',
    status: 'stated',
    claim: 'A connect waits 5 s for its listener.',
    needs: 'Record at the relay while a player connects to a PTP port where nobody listens.',
    watch: (model, evidence) =>
      model.on('socketEnded', (socket) => {
        // At a client, a listener that never accepts looks the same.
        const hasNoListener =
          socket.peer?.ownAddress !== undefined && !socket.peer.listeningPorts.has(socket.peerPort ?? 0);
        if (socket.type === OPEN.PTP_CONNECT && hasNoListener && !socket.requested)
          checkTimeout(evidence, waited(socket, socket.opened), [5], socket.opened);
      }),
    judge: timed,
  },
  {
    id: 'relay.accept_wait',
    status: 'stated',
    claim: 'A connect waits 5 s for the listener to accept it.',
    needs: 'Record at the relay while a player connects to a listener that never accepts.',
    watch: (model, evidence) =>
      model.on(
        'socketEnded',
        (socket) => socket.requested && checkTimeout(evidence, waited(socket, socket.requested), [5], socket.requested),
      ),
    judge: timed,
  },
  {
    id: 'relay.ptp_max_chunk',
    status: 'stated',
    claim: 'A stream travels in chunks that give their size in 32 bits, of at most 51,200 bytes.',
    needs: 'Through the relay, play a game that sends a large file over PTP.',
    watch: (model, evidence) =>
      model.on('relay', (m, _, frame) => m.type === 'PTP_DATA' && checkLimit(evidence, m.length, 51_200, frame)),
    judge: limited(51_200, 'byte', true),
  },
  {
    id: 'relay.strict_wait',
    status: 'stated',
    claim: 'A strict relay closes a PDP connection after 5 s if its owner is in no group.',
    needs: 'On a strict relay, record a game that opens a socket before it joins a group.',
    watch: (model, evidence) =>
      model.on('socketEnded', (socket) => {
        if (isPdp(socket.type) && socket.wasInGroup === false)
          checkTimeout(evidence, waited(socket, socket.opened), [5], socket.opened);
      }),
    judge: timed,
  },
  {
    id: 'relay.give_up',
    status: 'stated',
    claim: 'PPSSPP stops trying the relay after failing to reach it for 15 s.',
    needs: `Block port ${RELAY_PORT}, go online in PPSSPP, and record for a minute.`,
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
        if (meant) evidence.check(meant === to.mac, message.frame, `${to.mac} was sent for ${meant}`);
      }),
    judge: onlyRefutable(
      () => 'no destination differs from a member in its first byte alone, but this game may never alter one',
    ),
  },
];
