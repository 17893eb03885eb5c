import type { Evidence } from '../../../analysis/questions/evidence.js';
import {
  checkLimit,
  checkTimeout,
  everyCase,
  everyCaseOnce,
  latestFor,
  limited,
  onlyRefutable,
  Periods,
  periodic,
  spread,
  timed,
} from '../../../analysis/questions/measures.js';
import type { Question } from '../../../analysis/questions/question.js';
import { destinationOf, endpoint, type Frame, sourceOf } from '../../../core/flow.js';
import { counted, duration, hexNumber, listed } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import type { Path } from '../model/paths.js';
import { SIGNALING_VPORT } from '../wire/framings.js';
import { SHADNET } from '../wire/messages.js';
import { STUN_PORT } from '../wire/ports.js';
import { relayedEnds } from '../wire/published.js';
import { MATCHING2, SHADSIG } from '../wire/shadsig.js';
import { PING_SIZE, SHADSTUN } from '../wire/shadstun.js';

export const PLAY_CO_OP =
  'Start recording before the emulator starts, with all UDP and TCP 31313 to 31316, then summon a friend and play for a minute.';
const BLOCK_THE_PEER = "Block UDP between two players, have one join the other's room, and record for half a minute.";
const LONG_SILENCE_SECONDS = 15;

const pathKey = ({ from, to }: Path): string => `${from.address} ${to.address}`;

function watchLifetime(model: ShadnetModel, evidence: Evidence): void {
  const sockets = model.tables.create<string, { address: string; left?: Frame | undefined }>();
  model.server.on(
    'departed',
    (_, { label }, how, frame) => how !== 'dropped' && Object.assign(sockets.get(label) ?? {}, { left: frame }),
  );
  // A new login is a new process, which may well have a new port.
  model.server.on('reply', ({ type }, { label }) => type === 'LOGIN' && sockets.delete(label));
  model.peers.on('stun', ({ type }, { label, address }, { frame }) => {
    if (type !== 'PING') return;
    const before = sockets.get(label);
    if (before?.left)
      evidence.check(
        before.address === address,
        frame,
        `${label} pinged from ${before.address}, and after leaving from ${address}`,
      );
    sockets.set(label, { address });
  });
}

function watchSilences(model: ShadnetModel, evidence: Evidence): void {
  const reoffered = new WeakSet<Path>();
  model.peers.on(
    'signal',
    ({ type }, path) => type === 'OFFER' && (path.established ? reoffered.add(path) : reoffered.delete(path)),
  );
  model.peers.on('silenceEnded', (path, _, outcome) => {
    const heard = path.back.lastSent;
    const silence = heard ? model.clock.since(heard) : 0;
    if (outcome !== 'answered' || !heard || !path.established || silence < LONG_SILENCE_SECONDS) return;
    evidence.measure(silence);
    evidence.check(!reoffered.has(path), heard, `${path.from.label} offered afresh after a silence`);
  });
}

export const SHADNET_QUESTIONS: readonly Question<ShadnetModel>[] = [
  {
    id: 'shadnet.plaintext',
    status: 'stated',
    claim: 'The commands on TCP 31313 are protobuf, in clear.',
    needs: PLAY_CO_OP,
    watch: (model, evidence) =>
      model.server.on('framed', (message) => {
        const m = message.fieldsOf(SHADNET);
        if (m?.type === 'LOGIN' && m.body?.npid) evidence.check(true, message.frame);
      }),
    judge: everyCase(({ cases }) => `${counted(cases, 'login')} can be read`),
  },
  {
    id: 'shadstun.ping',
    status: 'stated',
    claim: 'After the virtual ports, a ping has 21 bytes: command 1, an online id of 16 and a local address.',
    needs: PLAY_CO_OP,
    watch: (model, evidence) =>
      model.peers.on('header', ({ length }, message) => {
        const stun = message.partOf(SHADSTUN);
        if (message.direction.dstport !== STUN_PORT && stun?.type !== 'PING') return;
        evidence.check(
          length === PING_SIZE && stun?.type === 'PING',
          message.frame,
          `one has ${counted(length, 'byte')}${stun?.type === 'PING' ? '' : ' and another command'}`,
        );
      }),
    judge: everyCase(),
  },
  {
    id: 'shadstun.interval',
    status: 'stated',
    claim: 'A client pings the STUN server every 5 s.',
    needs: PLAY_CO_OP,
    watch(model, evidence) {
      const periods = new Periods(model.tables, evidence, 5);
      model.peers.on('stun', ({ type }, { address }, { frame }) => type === 'PING' && periods.tick(address, frame));
    },
    judge: periodic,
  },
  {
    id: 'shadstun.reflect',
    status: 'stated',
    claim: 'The reply gives the address and port that the ping came from.',
    needs: 'Record at the shadNet server while a player is online.',
    // Through a NAT the two differ by design, so only agreement is evidence.
    watch: (model, evidence) =>
      model.peers.on(
        'stun',
        (m, { address }, { frame }) =>
          m.type === 'REPLY' && endpoint(m.mapped_addr, m.mapped_port) === address && evidence.check(true, frame),
      ),
    judge: everyCase(),
  },
  {
    id: 'shadp2p.header',
    status: 'stated',
    claim: 'Every datagram starts with two big-endian virtual ports, the source first, and nothing more.',
    needs: PLAY_CO_OP,
    watch(model, evidence) {
      const seen = model.tables.create<string, true>();
      model.peers.on('header', ({ framing, src_vport, dst_vport }, { direction, frame }) => {
        const [here, there] = [`${sourceOf(direction)} ${src_vport}`, `${destinationOf(direction)} ${dst_vport}`];
        evidence.check(
          framing === 'vport',
          frame,
          `the header is the ${framing === 'ps4' ? 'later upstream' : 'six-byte'} one`,
        );
        if (dst_vport === SIGNALING_VPORT || evidence.facts.has('swapped')) return;
        seen.set(`${here} ${there}`, true);
        if (seen.get(`${there} ${here}`)) evidence.facts.add('swapped');
      });
    },
    judge: everyCaseOnce(
      ({ facts }) => facts.has('swapped'),
      ({ facts }) =>
        facts.has('swapped')
          ? 'replies swap the two ports'
          : 'port 65535 alone shows neither their order nor their byte order',
    ),
  },
  {
    id: 'shadp2p.one_socket',
    status: 'stated',
    claim: 'An emulator sends everything from one UDP socket.',
    needs: PLAY_CO_OP,
    watch(model, evidence) {
      const pingedFrom = model.tables.create<string, { src: string; srcport: number }>();
      model.peers.on(
        'stun',
        (m, _, { direction: { src, srcport } }) => m.type === 'PING' && pingedFrom.set(m.online_id, { src, srcport }),
      );
      model.peers.on('signal', ({ online_id_from = '' }, _, message) => {
        const {
          direction: { src, srcport },
          frame,
        } = message;
        const ping = pingedFrom.get(online_id_from);
        // A player may run the relay, whose port is not the emulator's.
        if (ping?.src === src && relayedEnds.get(message)?.leg !== 'from relay')
          evidence.check(
            ping.srcport === srcport,
            frame,
            `${online_id_from} pings from port ${ping.srcport} and signals from ${srcport}`,
          );
      });
    },
    judge: everyCase(),
  },
  {
    id: 'shadp2p.vports',
    status: 'stated',
    claim: 'Virtual port 65535 is only for signaling, and automatic ports start at 30000.',
    needs: PLAY_CO_OP,
    columns: ['virtual port'],
    watch: (model, evidence) =>
      model.peers.on('header', ({ dst_vport = 0 }, message) => {
        if (dst_vport !== SIGNALING_VPORT) evidence.count(message.frame, dst_vport);
        else
          evidence.check(
            message.partOf(SHADSTUN)?.type !== 'UNKNOWN',
            message.frame,
            'something else was sent on 65535',
          );
      }),
    judge: onlyRefutable(
      (evidence) =>
        `the other ports seen are ${listed(evidence.column(0)) || 'none'}; a chosen port looks like an automatic one`,
    ),
  },
  {
    id: 'shadp2p.max_payload',
    status: 'stated',
    claim: 'A payload is at most 65,503 bytes: what UDP allows, less the header.',
    needs: PLAY_CO_OP,
    watch: (model, evidence) =>
      model.peers.on('game', ({ length }, _, { frame }) => checkLimit(evidence, length, 65_503, frame)),
    judge: limited(65_503, 'byte', true),
  },
  {
    id: 'shadp2p.lifetime',
    status: 'indicated',
    claim: 'The UDP socket lasts as long as the emulator runs, not as long as a room.',
    needs: 'With SHADPS4_P2P_PORT unset, leave a room, wait ten seconds, and join another.',
    watch: watchLifetime,
    judge: everyCase(
      () => 'after leaving a room the client pings from the same port, unless SHADPS4_P2P_PORT pinned it',
    ),
  },
  {
    id: 'shadsig.layout',
    status: 'stated',
    claim: 'A signaling packet has 50 bytes, starts with SHAD and 0x21, and is an Offer, Accept, Check or CheckAck.',
    needs: PLAY_CO_OP,
    columns: ['packet type', 'bytes'],
    watch: (model, evidence) =>
      model.peers.on('header', ({ length }, message) => {
        const { packet_type, type } = message.partOf(SHADSIG) ?? {};
        if (packet_type === undefined) return;
        evidence.count(message.frame, hexNumber(packet_type), length);
        evidence.check(length === 50 && packet_type === MATCHING2 && type !== 'UNKNOWN', message.frame);
      }),
    judge: everyCase(({ rows }) => `seen: ${listed(rows.map(({ cells }) => `type ${cells[0]} of ${cells[1]} bytes`))}`),
  },
  {
    id: 'shadsig.retry',
    status: 'stated',
    claim: 'An unanswered handshake is sent again every 350 ms.',
    needs: BLOCK_THE_PEER,
    watch(model, evidence) {
      const periods = new Periods(model.tables, evidence, 0.35);
      model.peers.on('signal', ({ type, packet_type }, path, { frame }) => {
        if (packet_type === MATCHING2 && (type === 'OFFER' || type === 'CHECK')) periods.tick(pathKey(path), frame);
      });
      model.peers.on('attemptsEnded', (path) => periods.end(pathKey(path)));
    },
    judge: periodic,
  },
  {
    id: 'shadsig.dead_timeout',
    status: 'stated',
    claim: 'A handshake that gets no answer is given up after 10 s.',
    needs: BLOCK_THE_PEER,
    watch(model, evidence) {
      const inRooms = new WeakSet<Path>();
      model.peers.on('signal', ({ packet_type }, path) =>
        packet_type === MATCHING2 ? inRooms.add(path) : inRooms.delete(path),
      );
      model.peers.on('attemptsEnded', (path, run, outcome) => {
        if (!inRooms.has(path)) return;
        const end = outcome === 'parted' ? path.partedAt : model.clock.now;
        if (run.seconds > latestFor(10)) {
          evidence.measure(run.seconds);
          evidence.check(
            false,
            run.last,
            `${path.from.label} was still trying after ${duration(run.seconds)}, ${counted(run.count, 'packet')} in all`,
          );
        } else if (outcome !== 'answered' && run.count > 5 && end && end.time - run.last.time > 2)
          checkTimeout(evidence, run.seconds, [10], run.last);
      });
    },
    judge: timed,
  },
  {
    id: 'shadsig.nonce',
    status: 'stated',
    claim: "A CheckAck repeats its Check's nonce, which gives the round trip.",
    needs: PLAY_CO_OP,
    watch(model, evidence) {
      const checked = new WeakMap<Path, { packetType: number; frame: Frame }>();
      model.peers.on('signal', ({ type, packet_type, rtt, nonce }, path, { frame }) => {
        if (type === 'CHECK') checked.set(path, { packetType: packet_type, frame });
        const check = type === 'CHECK_ACK' ? checked.get(path.back) : undefined;
        // An unknown nonce may answer a CHECK that the capture missed, except in a room, whose nonce never changes.
        if (
          !check ||
          (rtt === undefined &&
            (check.packetType !== MATCHING2 || packet_type !== MATCHING2 || frame.time - check.frame.time > 1))
        )
          return;
        if (rtt !== undefined) evidence.measure(rtt);
        evidence.check(rtt !== undefined && nonce !== '0', frame, `one has nonce ${nonce}, which no Check had`);
      });
    },
    judge: everyCase((evidence) => `the round trip is ${spread(evidence)}`),
  },
  {
    id: 'shadsig.no_keepalive_timeout',
    status: 'indicated',
    claim: 'The emulator never times out a peer that is established.',
    needs: "During co-op, block one player's UDP for a minute with both still in the room, then unblock it.",
    watch: watchSilences,
    judge: onlyRefutable(
      ({ largest }) => `traffic resumed after a silence of ${duration(largest)}, which is only a lower bound`,
    ),
  },
];
