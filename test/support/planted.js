// Captures with a marker in every place where a secret or a name can stand, and ways to damage them.
import { deflateRawSync, gzipSync } from 'node:zlib';
import { description, OTHER_GUID, playerList, system, wide } from './directplay.js';
import {
  advertisement,
  body,
  connect,
  EVE,
  exchange,
  notification,
  packet,
  post,
  proto,
  refusal,
  reply,
  request,
  response,
  SERVER,
  sized,
} from './shadnet.js';
import { cat, fixed, u32, Wire, zeros } from './wire.js';

/** Every marker of a kind has this in it, so that a piece of one is found as well. */
export const [SECRET_CORE, NAME_CORE] = ['Zq7Kx', 'Nm4Vw'];
/** For places that take only a number. */
export const SECRET_NUMBER = 1_987_654_321;

/** The ways in which a marker could show: as text, as UTF-16, in hex, and in base64 at each alignment. */
export function spellings(core) {
  const shifted = [0, 1, 2].map((shift) => cat(zeros(shift), core, core).toString('base64').slice(4, -4).slice(0, 6));
  const written = [cat(core), Buffer.from(core, 'utf16le')].flatMap((bytes) => [
    bytes.toString('latin1'),
    bytes.toString('hex'),
    bytes.toString('hex').replace(/..(?!$)/g, '$& '),
  ]);
  return [...written, ...shifted];
}

const get = (target, headers = '') => `GET ${target} HTTP/1.1\r\nHost: test\r\n${headers}\r\n`;
const chunked = (start, rest) => `${start}\r\nHost: test\r\nTransfer-Encoding: chunked\r\n\r\n${rest}`;
const part = (description, content, headers = '') =>
  `--b\r\nContent-Description: ${description}\r\n${headers}\r\n${content}\r\n`;
const MULTIPART = 'Content-Type: multipart/mixed; boundary=b\r\n';

function webExchanges(secret, name) {
  const guest = () => ({ ...advertisement({ name: name(), user: 1 }), SessionId: secret(), SummonWord: secret() });
  const ssInfo = () =>
    `<ss>0</ss><gameurl2><api_Login>http://a:${secret()}@h/?${secret()}</api_Login></gameurl2><k>${secret()}</k>`;
  const json = () => JSON.stringify({ note: secret() });
  return [
    [
      get(
        '/status',
        `Authorization: Bearer ${secret()}\r\nCookie: a=${secret()}\r\nX-New: ${secret()}\r\n ${secret()}\r\n`,
      ),
    ],
    [
      get(
        '/status',
        `${secret()}\r\nReferer: http://h/${secret()}\r\nAccept: ${secret()}\r\nUser-Agent: ${secret()}\r\n`,
      ),
    ],
    [get('/status'), response('', `Location: /${secret()}\r\nSet-Cookie: ${secret()}\r\n`, `302 ${secret()}`)],
    [get('/status'), response(secret(), `Content-Encoding: ${secret()}\r\n`)],
    [get(`/2.0/oauth/token/${secret()}`), response({ online_id: name(), scopes: [secret()] }, '', '401 Unauthorized')],
    [
      get(`/v1/${secret()}/x;${secret()}`),
      response({ error: { code: 1, message: `No ${secret()}` } }, '', '404 Not Found'),
    ],
    [get(`http://u:${secret()}@test/v1/sessions/${secret()}`)],
    [get(`/v1/profiles?onlineId=${name()}&x=${secret()}&${secret()}&${secret()}=&${secret()}==&size=${secret()}`)],
    [
      get(`/v1/users/${name()}/profile`),
      response({ user: { onlineId: name(), pin: SECRET_NUMBER }, more: { size: SECRET_NUMBER, onlineId: secret() } }),
    ],
    [
      post('/2.0/oauth/token', `grant_type=authorization_code&code=${secret()}&other=${secret()}`),
      response({ access_token: secret() }),
    ],
    [post('/v1/new', `${secret()}=`), response(cat(0, 1, secret()))],
    [post('/v1/new', [secret(), [SECRET_NUMBER], { UserId: SECRET_NUMBER }]), response(`<a>${secret()}</a>`)],
    [
      post(
        '/v1/sessions/1/invitations',
        `${part('invitation-request', JSON.stringify({ to: [name()], message: name(), x: secret() }), `X-Part: ${secret()}\r\n`)}${part('other', secret())}--b--\r\n${secret()}`,
        MULTIPART,
      ),
    ],
    [
      post(
        '/v1/sessions',
        `${part('session-request', `{"x":"${secret()}`)}${part('other', `\0${secret()}`)}--b--`,
        MULTIPART,
      ),
    ],
    [
      chunked(
        'POST /v1/new HTTP/1.1',
        `${json().length.toString(16)};${secret()}\r\n${json()}\r\n0;${secret()}\r\nX: ${secret()}\r\n\r\n`,
      ),
    ],
    [get('/status'), chunked('HTTP/1.1 200 OK', `4\r\n${secret()}\r\n${secret()}\r\n`)],
    [get('/status'), response(gzipSync(json()), 'Content-Encoding: gzip\r\n')],
    [get('/status'), response(deflateRawSync(json(), { level: 0 }), 'Content-Encoding: deflate\r\n')],
    [get('/status'), response(cat(0x1f, secret()), 'Content-Encoding: gzip\r\n')],
    [
      post(
        `/summon_messenger/create?user_id=1&t=${secret()}`,
        { ...guest(), New: secret(), NatType: secret(), CharaId: secret(), MessageId: secret() },
        `X-ShadPS4-Bloodborne-Host-Placement: 1,${secret()}\r\n`,
      ),
    ],
    [
      post('/summon_messenger/create', {
        ...guest(),
        SummonData: cat(zeros(0x40), fixed(name(), 164)).toString('base64'),
      }),
    ],
    [
      post('/summon_messenger/get', { UserId: 2, SessionId: secret() }),
      response({ ResKind: 0, SummonDataList: [guest()] }),
    ],
    [
      post('/summon_messenger/get', `{"SessionId":"${secret()}`),
      response({ ResKind: 1, Error: `Invalid ${secret()}` }, '', '400 Bad Request'),
    ],
    [post(`/summon_messenger/${secret()}`, { UserId: SECRET_NUMBER })],
    [post('/basic_utils/login', { PlatformAccountId: name(), AuthorizationCode: secret(), Ticket: secret() })],
    [get(`/${secret()}/ss.info`), response(ssInfo())],
    [get('/bb-eu/ss.info'), response(cat(ssInfo()).toString('base64'))],
    [
      post('/api/register', { username: name(), pw: secret(), pin: SECRET_NUMBER }),
      response({ error: secret() }, '', `400 ${secret()}`),
      31316,
    ],
    [post('/api/verify', `username=${name()}&c=${SECRET_NUMBER}`), response(secret()), 31316],
  ];
}

function shadnetExchanges(secret, name) {
  const push = cat(
    sized('np'),
    u32(0),
    sized('np:x'),
    sized(secret()),
    sized(name()),
    sized(name()),
    u32(1),
    sized('k'),
    sized(secret()),
  );
  return [
    [
      request(0, 1, body({ 1: name(), 2: secret(), 3: secret(), 30: secret(), 31: SECRET_NUMBER })),
      reply(0, 1, body({ 2: 1, 40: secret() })),
    ],
    [request(2, 1, body({ 1: name(), 2: secret(), 5: secret() })), cat(packet(1, 2, 1, 11, secret()))],
    [request(3, 1, name(), 0, secret(), 0), refusal(3, 1, 8)],
    [request(3, 1, name(), 0, secret()), refusal(3, 1, 1)],
    [request(6, 1, secret()), refusal(6, 1, 2)],
    [request(39, 1, secret()), reply(39, 1, body({ 1: secret(), 3: name() }), secret())],
    [request(77, 1, body({ 1: `a ${secret()}`.slice(0, 9) })), reply(77, 1, secret())],
    [request(101, 1, body({ 2: 4, 27: secret(), 14: proto({ 1: 0x59, 9: secret() }) })), notification(99, secret())],
    [request(0, 1, sized(0x0a, 40, name(), 0x12, 16, secret())), notification(19, body({ 1: 1, 2: secret() }))],
    [request(8, 1, body({ 1: name() })), notification(17, push)],
  ];
}

function directPlayMessages(secret) {
  const session = { guid: OTHER_GUID };
  return [
    playerList(session, wide('game'), [], wide(secret())),
    system(2, OTHER_GUID, u32(32), u32(1), wide(secret())),
    system(2, OTHER_GUID, u32(32), u32(1), Buffer.from(secret(), 'utf16le')),
    system(26, [0, 9999, 100].map(u32), description(session), wide(secret())),
    system(28, [5, 16, 20].map(u32), secret()),
    system(5, u32(9), secret()),
    system(200, secret()),
  ];
}

/** `secrets` must show nowhere. `names` are shown, but must not be in a scrubbed copy. */
export function plantedWire(random) {
  const [secrets, names] = [[], []];
  const marker = (core, all) => () => {
    all.push(`${core}${core}${String(random.below(1e6)).padStart(6, '0')}`);
    return all.at(-1);
  };
  const [secret, name] = [marker(SECRET_CORE, secrets), marker(NAME_CORE, names)];
  const wire = new Wire();
  for (const [sent, answer] of shadnetExchanges(secret, name)) {
    const { client, server } = connect(wire);
    client.send(sent);
    server.send(answer);
  }
  for (const [sent, answer = response(), port = 31315] of webExchanges(secret, name)) {
    // A known request first, so that the connection is taken for a game's whatever follows.
    const { client, server } = wire.connect(`${EVE.ip}:${50_000 + wire.packets.length}`, `${SERVER}:${port}`);
    client.send(get(port === 31316 ? '/api/status' : '/v1/users/me/friendList'));
    server.send(response({}));
    client.send(sent);
    server.send(answer);
  }
  exchange(wire, EVE, get('/v1/users/me/profile', `Authorization: Bearer ${secret()}\r\n`));
  const { client } = wire.connect(`${EVE.ip}:1040`, '192.0.2.1:2300');
  for (const message of directPlayMessages(secret)) client.send(message);
  return { wire, secrets, names };
}

const [IP_AT, TCP_AT, PAYLOAD_AT] = [14, 34, 54];

/** The capture as a pcap, with TCP segments split, and packets dropped, swapped, repeated and cut short. */
export function damage(random, { packets }) {
  const wire = new Wire();
  const odds = 3 + random.below(20);
  const happens = () => random.below(odds) === 0;
  for (const { bytes } of packets) {
    const end = (ip, port) => `${bytes.subarray(ip, ip + 4).join('.')}:${bytes.readUInt16BE(port)}`;
    const [from, to] = [end(IP_AT + 12, TCP_AT), end(IP_AT + 16, TCP_AT + 2)];
    const [seq, ack, payload] = [
      bytes.readUInt32BE(TCP_AT + 4),
      bytes.readUInt32BE(TCP_AT + 8),
      bytes.subarray(PAYLOAD_AT),
    ];
    let at = 0;
    do {
      const piece = payload.subarray(at, random.below(3) === 0 ? undefined : at + 1 + random.below(payload.length + 1));
      for (let copies = happens() ? random.below(2) * 2 : 1; copies > 0; copies--)
        wire.segment(from, to, seq + at, ack, bytes[TCP_AT + 13], piece);
      at += piece.length;
    } while (at < payload.length);
  }
  const all = wire.packets;
  for (let index = 1; index < all.length; index++)
    if (happens()) [all[index - 1].bytes, all[index].bytes] = [all[index].bytes, all[index - 1].bytes];
  const snapLength = random.below(3) === 0 ? PAYLOAD_AT + 20 + random.below(200) : undefined;
  const PCAP_HEADER = 24;
  const records = all.map((each) => {
    const length = happens() ? PAYLOAD_AT + random.below(each.bytes.length - PAYLOAD_AT + 1) : snapLength;
    return Object.assign(new Wire(), { packets: [each] })
      .pcap(length)
      .subarray(PCAP_HEADER);
  });
  return Buffer.concat([new Wire().pcap(), ...records]);
}
