import type { Evidence } from '../../../analysis/questions/evidence.js';
import { everyCase, Periods, periodic } from '../../../analysis/questions/measures.js';
import { type Premise, provided } from '../../../analysis/questions/premises.js';
import type { Question } from '../../../analysis/questions/question.js';
import { endpoint, type Frame } from '../../../core/flow.js';
import { counted } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import type { Endpoint } from '../model/paths.js';
import { STUN_PORT } from '../wire/ports.js';
import { relayedEnds } from '../wire/published.js';
import { PING_SIZE, SHADSTUN } from '../wire/shadstun.js';
import { CUT_SHORT, isPublic, onEmulator, PLAY_CO_OP } from './terms.js';

/** NpSignaling repeats a ping every 500 ms until it is answered. */
const LONGEST_RETRY_SECONDS = 0.6;

function watchPings(model: ShadnetModel, evidence: Evidence): void {
  model.peers.on('header', ({ length }, message) => {
    const { direction, frame, missing } = message;
    const type = message.partOf(SHADSTUN)?.type;
    const isToServer = direction.dstport === STUN_PORT && !relayedEnds.has(message);
    if (!type || (!isToServer && type !== 'PING')) return;
    const holds = length === PING_SIZE && type === 'PING';
    if (missing > 0) evidence.setAside(frame, CUT_SHORT, false);
    else if (!holds && !isToServer) evidence.setAside(frame, 'it did not go to the usual STUN port', true);
    else
      onEmulator(evidence, message).check(
        holds,
        frame,
        `one has ${counted(length, 'byte')}${type === 'PING' ? '' : ' and another command'}`,
      );
  });
}

function watchInterval(model: ShadnetModel, evidence: Evidence): void {
  const periods = new Periods(model.tables, evidence, 5);
  const clients = new WeakMap<Endpoint, { readonly seen: Evidence; readonly last: Frame }>();
  // Tools ping too, at periods of their own. The server's test probe answers handshakes, and starts none.
  const emulators = new WeakSet<Endpoint>();
  model.peers.on('signal', ({ type }, { from }) => (type === 'OFFER' || type === 'CHECK') && emulators.add(from));
  model.peers.on('game', (_, { from }) => emulators.add(from));
  const fitsOrIsEmulator = (client: Endpoint): Premise =>
    provided(
      () => emulators.has(client) || clients.get(client)?.seen.counterexamples === 0,
      'nothing shows that the client is an emulator, and not a test tool',
    );
  model.peers.on('stun', ({ type }, client, message) => {
    if (type !== 'PING') return;
    const { frame, direction } = message;
    const known = clients.get(client);
    const seen = known?.seen ?? onEmulator(evidence, message).restingOn(fitsOrIsEmulator(client));
    clients.set(client, { seen, last: frame });
    if (known && frame.time - known.last.time <= LONGEST_RETRY_SECONDS && (client.unansweredPings?.count ?? 0) > 1)
      evidence.setAside(frame, 'it closely follows an unanswered ping, as the retries of NpSignaling do', false);
    else periods.tick(`${client.address} ${client.stunServer}`, frame, { direction, evidence: seen });
  });
}

function watchReflection(model: ShadnetModel, evidence: Evidence): void {
  model.peers.on('stun', (m, { address }, { direction: { src, dst }, frame }) => {
    if (m.type !== 'REPLY') return;
    const mapped = endpoint(m.mapped_addr, m.mapped_port);
    evidence.check(
      mapped === address,
      frame,
      `a reply to ${address} gives ${mapped}`,
      // A server in a container is told a private address, even on the machine of the capture.
      provided(
        (vantage) => vantage.isAt(src) && isPublic(dst) && isPublic(m.mapped_addr),
        'a NAT may lie between the capture and the server',
      ),
    );
  });
}

export const STUN_QUESTIONS: readonly Question<ShadnetModel>[] = [
  {
    id: 'shadstun.ping',
    status: 'stated',
    claim: 'After the virtual ports, a ping has 21 bytes: command 1, an online id of 16 and a local address.',
    needs: PLAY_CO_OP,
    watch: watchPings,
    judge: everyCase(),
  },
  {
    id: 'shadstun.interval',
    status: 'stated',
    claim: 'A client pings the STUN server every 5 s.',
    needs: PLAY_CO_OP,
    watch: watchInterval,
    judge: periodic,
  },
  {
    id: 'shadstun.reflect',
    status: 'stated',
    claim: 'The reply gives the address and port that the ping came from.',
    needs: 'Record at the shadNet server while two players are online.',
    watch: watchReflection,
    judge: everyCase(),
  },
];
