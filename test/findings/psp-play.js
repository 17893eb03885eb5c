import { runOn } from '../support/directplay-faults.js';
import { ANN, BOB, sony } from '../support/psp.js';
import { ACCEPT, CANCEL, CAT, death, JOIN, relayedSession, Session } from '../support/psp-play.js';
import { zeros } from '../support/wire.js';

const asked = () => new Session().idle(1).send(BOB, ANN, JOIN);
const refused = () => asked().send(ANN, BOB, CANCEL);

function largeDatagrams(areBobsWhole) {
  const session = new Session().play();
  for (let count = 0; count < 5; count++) session.fragmented(ANN, BOB, true).fragmented(BOB, ANN, areBobsWhole).run(1);
  return session;
}

function serverStopsAnswering(resends) {
  const session = new Session([ANN, BOB], { inView: [ANN] }).play();
  const { client } = session.connections.get(ANN);
  session.connections.clear();
  const offset = client.seq - client.start;
  for (let count = 0; count <= resends; count++) client.sendAt(offset, [0]) && session.run(2);
  return session;
}

function relayClosedBy(end) {
  const { session, socket } = relayedSession();
  socket[end].close().peer.close();
  return session.idle(5, { senders: [ANN], lobby: false });
}

const pausing = (seconds) =>
  new Session()
    .play()
    .run(seconds, { senders: [ANN] })
    .run(3)
    .run(seconds, { senders: [ANN] })
    .run(1);

function bobGoes(secondsAfterPlay) {
  const session = new Session([ANN, BOB], { inView: [ANN] }).run(4, { lobby: false });
  const alone = { senders: [ANN], lobby: false, data: false };
  return session.run(secondsAfterPlay, alone).gone(BOB).run(5, alone);
}

function hostReportsBob(saysGoodbye) {
  const session = new Session([ANN, BOB, CAT], { inView: [CAT] }).play();
  if (saysGoodbye) session.send(BOB, CAT, CANCEL);
  return session.send(ANN, CAT, death(BOB)).run(5, { senders: [ANN, CAT] });
}

export default {
  'matching.player_out': {
    raises: () => hostReportsBob(false),
    as: ['note', 'suggested', 'Bob'],
    says: /Ann told Cat that Bob was out of the lobby/,
    nearMiss: () => hostReportsBob(true),
  },
  'adhocctl.traffic_stopped': {
    raises: () => runOn(new Session([ANN, BOB], { inView: [ANN] }).play().wire, 60),
    as: ['warning', 'suggested', 'Ann', 'Bob'],
    says: /stopped in the middle of play.*the capture ran on/,
    nearMiss: () => runOn(new Session().play().leave(BOB).leave(ANN).wire, 60),
  },
  'adhocctl.gone_in_play': {
    raises: () => bobGoes(0),
    as: ['note', 'suggested', 'Bob'],
    says: /a leave and a crash look the same/,
    nearMiss: () => bobGoes(6),
  },
  'matching.dialect_mismatch': {
    raises: () => new Session().idle(1, { senders: [ANN] }).send(BOB, ANN, sony(1, zeros(24))),
    as: ['error', 'proved', 'Bob', 'Ann'],
    says: /Bob speaks Sony's dialect/,
    nearMiss: 'captures/psp-sony-matching-constructed',
  },
  'matching.join_ignored': {
    raises: 'recordings/ppsspp/fault-rejoin-ignored',
    as: ['warning', 'suggested', 'Bob', 'Alice'],
    says: /Alice refused the first JOIN of Bob, and never answered the next/,
    nearMiss: () => refused().idle(2).send(BOB, ANN, JOIN).send(ANN, BOB, ACCEPT).idle(5),
  },
  'matching.join_refused': {
    raises: () => refused().idle(6),
    as: ['warning', 'proved', 'Bob', 'Ann'],
    says: /Ann refused the JOIN of Bob. The lobby was full/,
    nearMiss: () => refused().idle(1),
  },
  'matching.join_unanswered': {
    raises: 'recordings/ppsspp/fault-firewall',
    as: ['warning', 'suggested', 'Bob', 'Alice'],
    says: /Bob sent JOIN to Alice, on UDP port 10001, and never got/,
    nearMiss: () => asked().idle(1),
  },
  'matching.player_removed': {
    raises: 'recordings/ppsspp/kick',
    as: ['note', 'proved', 'Bob', 'Alice'],
    says: /Alice removed Bob from the lobby, and stayed/,
    nearMiss: 'recordings/ppsspp/fault-guest-killed',
  },
  'ptp.connect_refused': {
    raises: 'cases/diagnosis/ptp-connect-refused',
    as: ['error', 'suggested', 'Tobiah', 'Marisol'],
    says: /TCP port 10002 of Marisol 5 times/,
    nearMiss() {
      const session = new Session().play();
      for (let port = 50_000; port < 50_003; port++) {
        const { client, server } = session.wire.connect(`${BOB.ip}:${port}`, `${ANN.ip}:14000`, { handshake: false });
        client.sendAt(-1, [], 2);
        server.reset();
        session.run(1);
      }
      session.wire.connect(`${BOB.ip}:50003`, `${ANN.ip}:14000`);
      return session.run(3);
    },
  },
  'ptp.connect_unanswered': {
    raises: 'recordings/ppsspp/fault-tcp-blocked',
    as: ['error', 'suggested', 'Bob', 'Alice'],
    says: /TCP port 14000 of Alice 5 times/,
    nearMiss() {
      const session = new Session().play();
      for (let count = 0; count < 4; count++) session.run(1).wire.segment(`${BOB.ip}:50000`, `${ANN.ip}:7680`, 1, 0, 2);
      return session;
    },
  },
  'relay.ptp_no_listener': {
    raises: 'recordings/psp/fault-ptp-no-listener',
    as: ['warning', 'proved', 'ゆきんこ★', 'Marlowe'],
    says: /listen/,
    nearMiss: 'recordings/psp/fault-ptp-not-accepted',
  },
  'relay.ptp_not_accepted': {
    raises: 'recordings/psp/fault-ptp-not-accepted',
    as: ['warning', 'proved', 'ゆきんこ★', 'Marlowe'],
    says: /accept/,
    nearMiss: 'recordings/psp/fault-ptp-no-listener',
  },
  'relay.ptp_listener_idle': {
    raises: 'cases/diagnosis/ptp-never-connects',
    as: ['note', 'suggested', 'Marisol'],
    says: /Marisol listened on PTP port \d+ .* nobody connected/,
    nearMiss: 'recordings/ppsspp/relay-server',
  },
  'adhocctl.player_vanished': {
    raises: 'recordings/ppsspp/fault-guest-killed',
    as: ['warning', 'proved', 'Bob'],
    says: /The emulator of Bob stopped during play.* Alice and Carol played on/,
    nearMiss: () =>
      new Session()
        .play()
        .leave(BOB)
        .idle(1, { senders: [ANN] }),
  },
  'adhocctl.dropped_by_server': {
    raises: 'cases/diagnosis/kicked-player-view',
    as: ['warning', 'suggested', 'ゆきんこ★'],
    says: /closed the connection of ゆきんこ★, who was playing/,
    nearMiss: 'recordings/ppsspp/host-quits',
  },
  'adhocctl.server_lost': {
    raises: () => serverStopsAnswering(4),
    as: ['warning', 'suggested', 'Ann'],
    says: /Nothing more came from the adhoc server.* Bob could still be heard/,
    nearMiss: () => serverStopsAnswering(1),
  },
  'adhocctl.server_shutdown': {
    raises: 'recordings/ppsspp/host-quits',
    as: ['note', 'proved', 'Bob', 'Alice'],
    says: /shutting down. It runs on the machine of Alice/,
    nearMiss: 'recordings/ppsspp/fault-host-killed',
  },
  'relay.dropped_in_play': {
    raises: () => relayClosedBy('server'),
    as: ['warning', 'suggested', 'Ann'],
    says: /The relay at .* closed the connection of Ann, who was playing/,
    nearMiss: () => relayClosedBy('client'),
  },
  'pdp.contact_lost': {
    raises: 'recordings/ppsspp/fault-guest-unplugged',
    as: ['warning', 'suggested', 'Bob', 'Carol'],
    says: /Bob had been playing.* The adhoc server dropped them/,
    nearMiss: () => new Session().play().run(3, { senders: [ANN] }),
  },
  'pdp.fragments_lost': {
    raises: () => largeDatagrams(false),
    as: ['warning', 'suggested', 'Bob', 'Ann'],
    says: /5 large datagrams from Bob to Ann, of 5, never became whole/,
    nearMiss: () => largeDatagrams(true),
  },
  'pdp.long_pause': {
    raises: () => pausing(3),
    as: ['warning', 'suggested', 'Bob', 'Ann'],
    says: /Bob paused 2 times, for up to 3\.\d+ s, while Ann kept sending/,
    nearMiss: () => pausing(1),
  },
};
