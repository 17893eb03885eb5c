import * as enet from '../support/enet.js';
import { ANN, BOB, chunk, datagram, gather, login, open, relaySocket, SERVER, socket } from '../support/psp.js';
import { ACK, RST, SYN, Wire, zeros } from '../support/wire.js';

const built = (play) => () => {
  const wire = new Wire();
  play(wire);
  return wire;
};

const connecting = (wire) => relaySocket(wire, ANN, 7, 2, socket(BOB.mac, 9));
const streamed = (size) => built((wire) => connecting(wire).client.send(chunk(zeros(size))));
const sent = (mac, payload) =>
  built((wire) => {
    gather(wire, [ANN, BOB]);
    relaySocket(wire, ANN, 1).client.send(datagram(mac, 1, payload));
  });

const forwarded = (mac, payload, seconds = 0) =>
  built((wire) => {
    const [ann, bob] = [relaySocket(wire, ANN, 1), relaySocket(wire, BOB, 1)];
    ann.client.send(datagram(BOB.mac, 1, 'a move in a game'));
    wire.wait(seconds);
    bob.server.send(datagram(mac, 1, payload));
  });

const unaccepted = (seconds, isListening) =>
  built((wire) => {
    const bob = relaySocket(wire, BOB, 9, isListening ? 1 : 0);
    const { server } = connecting(wire);
    if (isListening) bob.server.send(socket(ANN.mac, 7));
    wire.wait(seconds);
    server.close();
  });

const loggedIn = (wire) => wire.connect(`${ANN.ip}:40000`, `${SERVER}:27312`).client.send(login(ANN));

const refused = (seconds) =>
  built((wire) => {
    const client = loggedIn(wire);
    for (let port = 41_000; wire.time < seconds; port++) {
      const [from, to] = [`${ANN.ip}:${port}`, `${SERVER}:27313`];
      wire
        .segment(from, to, 1, 0, SYN)
        .segment(to, from, 0, 2, RST | ACK)
        .wait(0.03);
    }
    wire.wait(20);
    client.send(0);
  });

const overEnet = (period, command = enet.unsequenced) =>
  built((wire) => {
    const ends = ['127.0.0.2:40000', '127.0.0.1:27313'];
    wire.udp(...ends, enet.connect()).udp(...ends, enet.datagram(enet.reliable(1, open(4, ANN.mac, 1))));
    for (let number = 2; number < 70; number++)
      wire.wait(period - 0.001).udp(...ends, enet.datagram(command(number, datagram(BOB.mac, 1, 'move', number))));
  });

export default {
  'relay.accept_wait': { holds: 'recordings/psp/fault-ptp-not-accepted', refutes: unaccepted(2.5, true) },
  'relay.enet_pump': {
    verdict: 'confirmed',
    holds: overEnet(1 / 120),
    refutes: [overEnet(1 / 100), overEnet(1 / 240)],
  },
  'relay.give_up': {
    verdict: 'confirmed',
    holds: ['recordings/ppsspp/fault-no-relay', refused(15)],
    refutes: refused(30),
  },
  'relay.latency': { holds: 'recordings/ppsspp/relay-server', refutes: forwarded(ANN.mac, 'a move in a game', 0.2) },
  'relay.listen_wait': { holds: 'recordings/psp/fault-ptp-no-listener', refutes: unaccepted(10, false) },
  'relay.mac_fixup': { holds: 'recordings/ppsspp/relay-server', refutes: sent(`04${BOB.mac.slice(2)}`, 'move') },
  'relay.no_broadcast': { holds: 'recordings/ppsspp/relay-server', refutes: sent('ff:ff:ff:ff:ff:ff', 'move') },
  'relay.opening': { holds: 'recordings/ppsspp/relay-server', refutes: 'recordings/psp/fault-unknown-open-type' },
  'relay.pdp_forward': {
    verdict: 'confirmed',
    holds: 'recordings/ppsspp/relay-server',
    refutes: [forwarded(ANN.mac, 'a move in a maze'), forwarded(BOB.mac, 'a move in a game')],
  },
  'relay.pdp_max_size': {
    holds: 'recordings/ppsspp/relay-server',
    refutes: [sent(BOB.mac, zeros(10_241)), sent(BOB.mac, zeros(30_000))],
  },
  'relay.pdp_unreliable': {
    holds: overEnet(0.01),
    refutes: ['recordings/psp/relay-enet', overEnet(0.01, enet.reliable)],
  },
  'relay.ptp_handshake': {
    verdict: 'confirmed',
    holds: 'recordings/ppsspp/relay-server',
    refutes: built((wire) => connecting(wire).server.send(socket(ANN.mac, 7))),
  },
  'relay.ptp_max_chunk': { verdict: 'confirmed', holds: streamed(51_200), refutes: streamed(51_201) },
  'relay.strict_wait': {
    holds: 'recordings/psp/fault-opened-before-join',
    refutes: built((wire) => {
      loggedIn(wire);
      for (const port of [1, 2]) {
        const { server } = relaySocket(wire, ANN, port);
        wire.wait(10);
        server.close();
      }
    }),
  },
  'relay.unknown_type': {
    holds: 'recordings/psp/fault-unknown-open-type',
    refutes: built((wire) => {
      const { client, server } = relaySocket(wire, ANN, 1, 5);
      server.ack();
      wire.wait(20);
      client.close();
    }),
  },
};
