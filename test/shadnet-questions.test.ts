import { expect, test } from 'vitest';
import { ask } from './support/run.js';
import { advertisement, EVE, exchange, FINN, post, response, SERVER } from './support/shadnet.js';
import { Wire } from './support/wire.js';

test.each([
  ['shadp2p.header', 'cases/questions/vports-little-endian-destination-first', 'no port shows the byte order'],
  ['shadp2p.header', 'recordings/shadnet/coop-ps4-framing', 'it is another emulator'],
  ['shadstun.interval', 'recordings/shadnet/coop-guest-probe', 'a test probe has its own period'],
  ['shadstun.interval', 'cases/questions/stun-2_5s', 'the client may be a tool'],
  ['shadstun.reflect', 'cases/questions/stun-wrong-address', 'a NAT may explain the replies'],
  ['summon.name_offset', 'captures/http-summon-cross-map', 'a script made the signs'],
  ['summon.data_layout', 'captures/http-summon-cross-map', 'a script made the signs'],
  ['summon.placement_header', 'recordings/shadnet-http/fault-bad-placement', 'a script made the headers'],
])('%s is not settled by %s, as %s', async (id, capture) => {
  const { verdict, setAside } = (await ask(capture))[id];
  expect(verdict).toMatch(/inconclusive|consistent/);
  expect(setAside).not.toEqual([]);
});

test('a sign that was sent again unseen refutes neither its lifetime nor its bytes', async () => {
  const moved = advertisement(EVE, { position: [7, 8, 9] });
  const wire = exchange(new Wire(), EVE, post('/summon_messenger/create', advertisement(EVE))).wait(100);
  const { client, server } = wire.connect(`${EVE.ip}:40000`, `${SERVER}:31315`);
  client.lose(post('/summon_messenger/create', moved));
  server.send(response({ MessageId: 'SummonDataCreateResponse', ResKind: 0 }));
  exchange(wire.wait(100), FINN, post('/summon_messenger/get', { UserId: 2 }), response({ SummonDataList: [moved] }));
  const results = await ask(wire);
  for (const id of ['summon.ttl', 'summon.result_count'])
    expect(results[id]).toMatchObject({ verdict: 'inconclusive', setAside: [{ cases: 1, against: 1 }] });
});
