import type { Evidence } from '../../../analysis/questions/evidence.js';
import { checkLimit, judged, limited, onlyRefutable } from '../../../analysis/questions/measures.js';
import { provided } from '../../../analysis/questions/premises.js';
import type { Question } from '../../../analysis/questions/question.js';
import type { Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { listed } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import type { Endpoint } from '../model/paths.js';
import type { Account } from '../model/server.js';
import { BLOODBORNE_VPORTS, isRunOfRecords } from '../wire/bloodborne.js';
import { SIGNALING_VPORT } from '../wire/framings.js';
import { STUN_PORT } from '../wire/ports.js';
import { relayedEnds } from '../wire/published.js';
import { PING_SIZE, SHADSTUN } from '../wire/shadstun.js';
import { beforeAnyNat, CUT_SHORT, EMULATORS, onEmulator, PLAY_CO_OP } from './terms.js';

const LARGEST_PAYLOAD = 65_503;
const AUTOMATIC_VPORTS = { first: 30_000, last: 30_063 };

const swapped = (vport: number): number => ((vport & 0xff) << 8) | (vport >> 8);
const isExpected = (vport: number): boolean =>
  BLOODBORNE_VPORTS.includes(vport) || (vport >= AUTOMATIC_VPORTS.first && vport <= AUTOMATIC_VPORTS.last);
const holdsRecords = ({ payload, missing }: Message): boolean =>
  payload !== undefined &&
  missing === 0 &&
  isRunOfRecords(payload.source.bytes.subarray(0, payload.end), payload.start);

/**
 * Any two bytes read as a port, and replies swap them in either order. Only a number that is known from elsewhere
 * shows the byte order, and nothing on the wire shows which of the two ports is the sender's.
 */
function watchHeader(model: ShadnetModel, evidence: Evidence): void {
  model.peers.on('header', ({ framing, src_vport = 0, dst_vport = 0 }, message) => {
    const { frame } = message;
    const seen = onEmulator(evidence, message);
    if (framing !== 'vport') return void seen.check(false, frame);
    if (dst_vport === SIGNALING_VPORT) return;
    const asRead = [src_vport, dst_vport].find(isExpected);
    const reversed = [src_vport, dst_vport].map(swapped).find(isExpected);
    if (reversed === undefined && asRead !== undefined) seen.check(true, frame).count(frame, asRead);
    else if (reversed === undefined) seen.setAside(frame, 'neither port is a known one, in either byte order', false);
    else if (asRead === undefined && BLOODBORNE_VPORTS.includes(reversed) && holdsRecords(message))
      seen.check(false, frame, `Bloodborne's records travel on its port ${reversed}, written little-endian`);
    else seen.setAside(frame, 'a port is a known one if read little-endian, but a game may choose any', true);
  });
}

/** A restarted emulator has a new port too, so another port counts only if the pings then go on from the old one. */
function watchOneSocket(model: ShadnetModel, evidence: Evidence): void {
  const pings = model.tables.create<string, { readonly port: number; nextPort?: number }>();
  model.peers.on('stun', (m, _, { direction: { src, srcport } }) => {
    if (m.type !== 'PING') return;
    const key = `${m.online_id} ${src}`;
    const last = pings.get(key);
    if (last) last.nextPort = srcport;
    pings.set(key, { port: srcport });
  });
  const compare = (kind: string, name: string | undefined, message: Message): void => {
    const { direction, frame } = message;
    const ping = pings.get(`${name} ${direction.src}`);
    // A player may run the relay, whose port is not the emulator's.
    if (!ping || relayedEnds.get(message)?.leg === 'from relay') return;
    const seen = onEmulator(evidence, message);
    if (ping.port === direction.srcport) seen.check(true, frame).count(frame, kind);
    else
      seen.check(
        false,
        frame,
        `${name} pings from port ${ping.port} and sends ${kind} from ${direction.srcport}`,
        beforeAnyNat(direction.src),
        provided(() => ping.nextPort === ping.port, 'the emulator may have been restarted'),
      );
  };
  model.peers.on('signal', ({ online_id_from }, { from }, message) =>
    compare('signaling', online_id_from ?? from.name, message),
  );
  model.peers.on('game', (_, { from }, message) => compare('game data', from.name, message));
}

function watchSignalingPort(model: ShadnetModel, evidence: Evidence): void {
  model.peers.on('header', ({ dst_vport, length }, message) => {
    const { direction, frame, missing } = message;
    if (dst_vport === undefined) return;
    if (dst_vport !== SIGNALING_VPORT) return void evidence.count(frame, dst_vport);
    if (missing > 0) return evidence.setAside(frame, CUT_SHORT, false);
    const type = message.partOf(SHADSTUN)?.type;
    // The decoder takes whatever starts with 1 for a ping.
    const isOther = type === 'UNKNOWN' || (type === 'PING' && length !== PING_SIZE);
    if (isOther && [direction.srcport, direction.dstport].includes(STUN_PORT))
      evidence.setAside(frame, 'it is a malformed packet of the STUN exchange', false);
    else onEmulator(evidence, message).check(!isOther, frame, 'something else was sent on 65535');
  });
}

function watchLifetime(model: ShadnetModel, evidence: Evidence): void {
  const sockets = model.tables.create<string, { client: Endpoint; left?: Frame; account?: Account | undefined }>();
  const accounts = model.tables.create<string, Account>();
  model.server.on('framed', (_, account) => accounts.set(account.label, account));
  model.server.on(
    'departed',
    (_, { label }, how, left) =>
      how !== 'dropped' && Object.assign(sockets.get(label) ?? {}, { left, account: accounts.get(label) }),
  );
  // A new login is a new process, which may well have a new port.
  model.server.on('reply', ({ type }, { label }) => type === 'LOGIN' && sockets.delete(label));
  model.peers.on('stun', ({ type }, client, message) => {
    if (type !== 'PING') return;
    const { label, address, socket } = client;
    const before = sockets.get(label);
    sockets.set(label, { client });
    if (!before?.left) return;
    onEmulator(evidence, message).check(
      before.client.address === address,
      message.frame,
      `${label} pinged from ${before.client.address}, and after leaving from ${address}`,
      beforeAnyNat(socket.ip),
      provided(() => before.client.socket.ip === socket.ip, "the player's address changed"),
      provided(
        () => (before.account?.connection.lastFromClient?.number ?? 0) > message.frame.number,
        'the emulator may have been restarted',
      ),
    );
  });
}

export const TRANSPORT_QUESTIONS: readonly Question<ShadnetModel>[] = [
  {
    id: 'shadp2p.header',
    status: 'stated',
    claim: 'Every datagram starts with two big-endian virtual ports, the source first, and nothing more.',
    about: [EMULATORS.vport],
    needs: PLAY_CO_OP,
    columns: ['known port'],
    watch: watchHeader,
    judge: onlyRefutable(
      (evidence) =>
        `read big-endian, the ports include the expected ${listed(evidence.column(0))}; which port is the source does not show`,
    ),
  },
  {
    id: 'shadp2p.one_socket',
    status: 'stated',
    claim: 'An emulator sends everything from one UDP socket.',
    needs: PLAY_CO_OP,
    columns: ["sent from the pings' port"],
    watch: watchOneSocket,
    judge: judged(
      (evidence) => (evidence.column(0).length === 2 ? 'confirmed' : 'consistent'),
      (evidence) => `the pings share their port with ${listed(evidence.column(0))}`,
    ),
  },
  {
    id: 'shadp2p.vports',
    status: 'stated',
    claim: 'Virtual port 65535 is only for signaling, and automatic ports start at 30000.',
    needs: PLAY_CO_OP,
    columns: ['virtual port'],
    watch: watchSignalingPort,
    judge: onlyRefutable(
      (evidence) =>
        `the other ports seen, read big-endian, are ${listed(evidence.column(0)) || 'none'}; a chosen port looks like an automatic one`,
    ),
  },
  {
    id: 'shadp2p.max_payload',
    status: 'stated',
    claim: 'A payload is at most 65,503 bytes: what UDP allows, less the header.',
    about: [EMULATORS.vport],
    needs: PLAY_CO_OP,
    watch: (model, evidence) =>
      model.peers.on('game', ({ length }, _, message) =>
        message.missing > 0
          ? evidence.setAside(message.frame, CUT_SHORT, false)
          : checkLimit(onEmulator(evidence, message), length, LARGEST_PAYLOAD, message.frame),
      ),
    judge: limited(LARGEST_PAYLOAD, 'byte', true),
  },
  {
    id: 'shadp2p.lifetime',
    status: 'indicated',
    claim: 'The UDP socket lasts as long as the emulator runs, not as long as a room.',
    needs:
      "With SHADPS4_P2P_PORT unset, record at a player's machine: leave a room, wait ten seconds, and join another.",
    watch: watchLifetime,
    judge: onlyRefutable(
      () => 'after leaving a room the client pings from the same port, as a new socket on a fixed port also would',
    ),
  },
];
