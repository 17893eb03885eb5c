import * as enet from '../support/enet.js';
import { ANN, BOB, chat, gather, joinGroup, leader, login, member, relayIds, SERVER } from '../support/psp.js';
import { address, cat, fixed, u32be, Wire } from '../support/wire.js';

const said = (text, nickname) => cat(7, fixed(text, 64), fixed(nickname, 128));
const SHUTDOWN = said('ADHOC SERVER HUB IS SHUTTING DOWN!', '');

/** Ann and Bob in a group, on a server that `announce` may show to be aemu_postoffice. */
const session = (play, announce) => () => {
  const wire = new Wire();
  const connections = gather(wire, [ANN, BOB], { announce });
  play(connections.get(ANN), connections.get(BOB), wire);
  return wire;
};
const onPostoffice = (play) => session(play, relayIds);
const onBuiltIn = (play) =>
  session((ann, bob, wire) => {
    play(ann, bob, wire);
    bob.server.send(SHUTDOWN);
  });

const alone =
  (play, from = `${ANN.ip}:40000`, to = `${SERVER}:27312`) =>
  () => {
    const wire = new Wire();
    play(wire.connect(from, to), wire);
    return wire;
  };

const pings = (period) =>
  session(({ client }) => {
    for (let round = 0; round < 8; round++) client.send(0).wire.wait(period);
  });
const dropped = (seconds) => (ann, _, wire) => {
  wire.wait(seconds);
  ann.server.close();
};
const keepsAnswering = ({ client, server }, wire) => {
  wire.wait(3);
  client.send(4);
  server.send(5);
};

const secondFromAnn = (wire, mac = '02:00:00:00:00:07') => {
  const ends = wire.connect(`${ANN.ip}:40100`, `${SERVER}:27312`);
  ends.client.send(login({ name: 'Cy', mac }));
  return ends;
};

const overEnet = (channels) => () => {
  const [connect, ends] = [enet.connect(), [`${ANN.ip}:40000`, `${SERVER}:27312`]];
  u32be(channels).copy(connect, 20);
  return new Wire().udp(...ends, connect).udp(...ends, enet.datagram(enet.reliable(1, cat(login(ANN), 0))));
};

const paced = (seconds) =>
  alone(
    ({ client, server }, wire) => {
      client.send(login(ANN)).send(4, 4);
      server.send(5);
      wire.wait(seconds);
      server.send(5).send(SHUTDOWN);
    },
    '127.0.0.2:40000',
    '127.0.0.1:27312',
  );

const fetched =
  (path, ...bodies) =>
  () => {
    const wire = new Wire();
    bodies.forEach((body, index) => {
      const [{ client, server }, text] = [
        wire.connect(`127.0.0.2:${40_000 + index}`, '127.0.0.1:80'),
        JSON.stringify(body),
      ];
      client.send(`GET ${path} HTTP/1.1\r\nHost: example.org\r\n\r\n`);
      server.send(`HTTP/1.1 200 OK\r\nContent-Length: ${text.length}\r\n\r\n${text}`);
      wire.wait(60);
    });
    return wire;
  };
const LIST = { servers: [{ host: 'example.org' }] };

export default {
  'adhocctl.chat': {
    verdict: 'confirmed',
    holds: session((ann, bob) => {
      ann.client.send(chat('a'.repeat(64)));
      bob.server.send(said('a'.repeat(63), 'Ann'));
    }),
    refutes: session((_, bob) => bob.server.send(said('a'.repeat(64), 'Ann'))),
  },
  'adhocctl.duplicate_mac': {
    holds: 'recordings/psp/fault-duplicate-mac',
    refutes: onPostoffice((ann, _, wire) => {
      secondFromAnn(wire, ANN.mac);
      keepsAnswering(ann, wire);
    }),
  },
  'adhocctl.enet': { holds: ['recordings/psp/relay-enet', overEnet(1)], refutes: overEnet(2) },
  'adhocctl.framing': {
    holds: 'recordings/ppsspp/relay-server',
    refutes: session(({ client }) => client.send(joinGroup('LONGER'), 'name')),
  },
  'adhocctl.idle_timeout': {
    verdict: 'confirmed',
    holds: [onPostoffice(dropped(30)), onBuiltIn(dropped(14.5))],
    refutes: [
      onPostoffice(dropped(15)),
      onBuiltIn(dropped(30)),
      onPostoffice((ann, _, wire) => keepsAnswering(ann, wire.wait(60))),
    ],
  },
  'adhocctl.leave': {
    holds: 'recordings/ppsspp/relay-server',
    refutes: session(({ server }) => server.send(3, address('192.0.2.99'))),
  },
  'adhocctl.login_rules': {
    verdict: 'confirmed',
    holds: 'recordings/psp/fault-invalid-login',
    refutes: alone(({ client, server }) => {
      client.send(login({ ...ANN, name: '' })).send(4);
      server.send(5);
    }),
  },
  'adhocctl.pacing': { verdict: 'confirmed', holds: paced(0.01), refutes: paced(0) },
  'adhocctl.per_address': {
    holds: onBuiltIn((_ann, _bob, wire) => secondFromAnn(wire).server.close()),
    refutes: onBuiltIn((ann, _, wire) => {
      keepsAnswering(secondFromAnn(wire), wire);
      ann.server.send(said('hello', 'Bob'));
    }),
  },
  'adhocctl.ping_interval': {
    verdict: 'confirmed',
    holds: ['recordings/ppsspp/relay-server', pings(2.1)],
    refutes: pings(3),
  },
  'adhocctl.relay_only': {
    holds: 'recordings/ppsspp/relay-server',
    // Only aemu_postoffice answers a scan from inside a group.
    refutes: alone((ann, wire) => {
      ann.client.send(login(ANN), joinGroup('ROOM'));
      ann.server.send(member(BOB), leader(BOB));
      keepsAnswering(ann, wire);
    }),
  },
  'adhocctl.strict_states': {
    holds: onBuiltIn(({ client, server }) => {
      client.send(4);
      server.close();
    }),
    refutes: onBuiltIn((ann, _, wire) => {
      ann.client.send(4);
      keepsAnswering(ann, wire);
    }),
  },
  'adhocstatus.formats': {
    holds: 'captures/psp-status-pages',
    refutes: fetched('/data.json', {
      games: [{ name: 'Game', usercount: 1, game_ids: [], groups: [{ name: 'ROOM' }] }],
    }),
  },
  'adhocstatus.list_cache': { holds: 'captures/psp-status-pages', refutes: fetched('/adhoc-servers.json', LIST, LIST) },
};
