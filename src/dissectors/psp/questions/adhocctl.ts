import type { Connection } from '../../../analysis/connections.js';
import type { Evidence } from '../../../analysis/questions/evidence.js';
import {
  checkLimit,
  everyCase,
  judged,
  onlyRefutable,
  Periods,
  periodic,
  spread,
  timed,
} from '../../../analysis/questions/measures.js';
import type { Question } from '../../../analysis/questions/question.js';
import { type Frame, reverse } from '../../../core/flow.js';
import { counted, duration, listed } from '../../../core/text.js';
import type { Client } from '../model/entities.js';
import type { PspModel } from '../model/model.js';
import { ADHOC_SERVER } from '../services.js';
import { ADHOCCTL, ADHOCCTL_PORT, isRelayId } from '../wire/adhocctl-layouts.js';
import { watchIdleTimeout, watchPerAddress } from './adhocctl-limits.js';
import { ADHOCSTATUS_QUESTIONS } from './adhocstatus.js';
import { checkClosed, madeAt, wholeUntil } from './closes.js';
import { BUILT_IN, POSTOFFICE, serversOf } from './servers.js';

const LOG_IN_AND_PLAY =
  'Start recording before the game goes online, then join a group with a second player and play for a minute.';
const AT_THE_SERVER = 'Record at the adhoc server';
const SHOW_THE_SERVER =
  'To show which server it is, have two players in a group, and quit the game of the one who runs the server, if any.';
/** A server that means to close a connection has done so by then. */
const PROMPT_SECONDS = 2;
const LONGEST_CHAT = 63;
const MOST_ANNOUNCED = 256;

/** A character split by a cut decodes as U+FFFD, which would count as three bytes. */
const sizeOf = (line: string): number => Buffer.byteLength(line.replaceAll('\ufffd', '?'));

/** Whether each connection, seen from its start, parses message by message with a login first. */
function watchFraming(model: PspModel, evidence: Evidence, transport?: string): void {
  const [servers, hasSpoken] = [serversOf(model), new WeakSet<Connection>()];
  model.on('framed', (message, connection) => {
    const { service, isFromStart, hasGap } = connection;
    if (service !== ADHOC_SERVER || !isFromStart || hasGap || (transport && transport !== connection.transport)) return;
    const { type, opcode, direction } = message.partOf(ADHOCCTL) ?? {};
    const isFirst = direction === 'c2s' && !hasSpoken.has(connection);
    // Only the message after another shows that its size was right.
    if (hasSpoken.has(connection)) evidence.facts.add('several');
    if (isFirst) hasSpoken.add(connection);
    servers
      .on(evidence, connection)
      .check(
        type !== 'UNKNOWN' && (!isFirst || type === 'LOGIN'),
        message.frame,
        () => (type === 'UNKNOWN' ? `opcode ${opcode} has no size` : `a connection starts with ${type}`),
        wholeUntil(connection, message.direction, message.frame),
      );
  });
}

export const ADHOCCTL_QUESTIONS: readonly Question<PspModel>[] = [
  {
    id: 'adhocctl.framing',
    status: 'stated',
    claim: "A packet's opcode fixes its size, and a connection starts with LOGIN.",
    needs: LOG_IN_AND_PLAY,
    watch: watchFraming,
    judge: judged(({ facts }) => (facts.has('several') ? 'confirmed' : 'consistent')),
  },
  {
    id: 'adhocctl.enet',
    status: 'stated',
    claim: 'Over ENet the adhoc server uses one channel, with the same bytes as over TCP.',
    needs: 'Record a login with the adhoc server set to ENet.',
    watch(model, evidence) {
      watchFraming(model, evidence, 'udp');
      model.on('enet', (m, { frame, direction }) => {
        if (m.type !== 'CONNECT' || direction.dstport !== ADHOCCTL_PORT || m.retransmission) return;
        evidence.facts.add('connect');
        evidence.check(m.channel_count === 1, frame, `the connect asks for ${m.channel_count} channels`);
      });
    },
    judge: judged(({ facts }) => (facts.has('connect') && facts.has('several') ? 'confirmed' : 'consistent')),
  },
  {
    id: 'adhocctl.login_rules',
    status: 'stated',
    claim: 'A login is refused unless it has a nickname, a real MAC, and a product code of nine capitals or digits.',
    needs: "Log in with an empty nickname, and record until the emulator's error.",
    columns: ['rule broken'],
    watch(model, evidence) {
      const [servers, faults] = [serversOf(model), new WeakMap<Client, string>()];
      model.on('adhocctl', (m, client) => {
        if (m.type !== 'LOGIN') return;
        if (!/^[A-Z0-9]{9}$/.test(m.product_code)) faults.set(client, 'product code');
        else if (/^(00(:00){5}|ff(:ff){5})$/.test(m.mac)) faults.set(client, 'MAC');
        else if (m.nickname === '') faults.set(client, 'nickname');
      });
      model.on('clientEnded', (client) => {
        const [{ connection, login }, fault] = [client, faults.get(client)];
        if (!fault || !login) return;
        const [here, objection] = [servers.on(evidence, connection), `a login with a bad ${fault} was not refused`];
        if (connection.lastFromServer) here.check(false, login.frame, objection);
        else checkClosed(model, here, connection, login.frame, PROMPT_SECONDS, objection);
        if (!connection.lastFromServer && connection.close?.by === 'server') here.count(login.frame, fault);
      });
    },
    judge: judged(
      (evidence) => (evidence.column(0).length === 3 ? 'confirmed' : 'consistent'),
      (evidence) => `logins were refused for a bad ${listed(evidence.column(0))}`,
    ),
  },
  {
    id: 'adhocctl.ping_interval',
    status: 'stated',
    claim: 'A client pings the adhoc server every 2 s.',
    needs: LOG_IN_AND_PLAY,
    watch(model, evidence) {
      const periods = new Periods(model.tables, evidence, 2);
      model.on(
        'adhocctl',
        ({ type }, { connection }, frame) =>
          type === 'PING' && periods.tick(connection.key, frame, { direction: connection.client }),
      );
    },
    judge: periodic,
  },
  {
    id: 'adhocctl.idle_timeout',
    status: 'stated',
    claim: "A silent client is dropped: after 15 s by PPSSPP's server, after 30 s by aemu_postoffice.",
    needs: `While logged in, suspend the emulator, and record for a minute more. ${SHOW_THE_SERVER}`,
    about: [BUILT_IN, POSTOFFICE],
    watch: watchIdleTimeout,
    judge: timed,
  },
  {
    id: 'adhocctl.leave',
    status: 'stated',
    claim: 'A DISCONNECT names the leaver only by address, which is ambiguous when two members share one.',
    needs: 'Record from before joining a group until another member leaves it.',
    watch(model, evidence) {
      const [servers, announced] = [serversOf(model), new WeakMap<Client, Set<string>>()];
      model.on('adhocctl', (m, client, frame) => {
        const { connection, members } = client;
        if (m.direction !== 's2c' || (m.type !== 'CONNECT' && m.type !== 'DISCONNECT')) return;
        const addresses = announced.get(client) ?? new Set();
        announced.set(client, addresses);
        const [here, isFull] = [servers.on(evidence, connection), addresses.size >= MOST_ANNOUNCED];
        if (m.type === 'CONNECT') {
          if (!isFull) addresses.add(m.ip);
        } else if (!addresses.has(m.ip) && (isFull || !connection.isFromStart || connection.hasGap))
          here.setAside(frame, 'not all of the announcements are known', true);
        else {
          if (members.some(({ ip }) => ip === m.ip)) here.facts.add('ambiguous');
          here.check(
            addresses.has(m.ip),
            frame,
            'one names an address that was never announced',
            wholeUntil(connection, reverse(connection.client), frame),
          );
        }
      });
    },
    judge: everyCase(
      ({ facts }) => `each names an announced address${facts.has('ambiguous') ? ', and one fits two members' : ''}`,
    ),
  },
  {
    id: 'adhocctl.chat',
    status: 'stated',
    claim: 'The server cuts a line of chat to 63 bytes.',
    needs: `${AT_THE_SERVER}, and send a line of chat of 64 letters from a client that does not cut it first, as PPSSPP does.`,
    watch(model, evidence) {
      const [servers, tooLong] = [serversOf(model), model.tables.create<string, string>()];
      model.on('adhocctl', (m, { connection }, frame) => {
        if (m.type !== 'CHAT') return;
        const size = sizeOf(m.message);
        if (m.direction === 'c2s') {
          if (size > LONGEST_CHAT) tooLong.set(connection.server, m.message);
        } else if (m.nickname !== '') {
          if (size === LONGEST_CHAT && tooLong.get(connection.server)?.startsWith(m.message)) evidence.facts.add('cut');
          checkLimit(servers.on(evidence, connection), size, LONGEST_CHAT, frame);
        }
      });
    },
    judge: judged(
      ({ facts }) => (facts.has('cut') ? 'confirmed' : 'consistent'),
      ({ largest, facts }) =>
        `the longest has ${counted(largest, 'byte')}${facts.has('cut') ? ', and went in longer' : ''}`,
    ),
  },
  {
    id: 'adhocctl.per_address',
    status: 'stated',
    claim: "One address may have one client on PPSSPP's server, and 16 on aemu_postoffice.",
    needs: `${AT_THE_SERVER}, and log in from one address until a login is refused. ${SHOW_THE_SERVER}`,
    columns: ['clients when another was refused'],
    about: [BUILT_IN, POSTOFFICE],
    watch: watchPerAddress,
    judge: everyCase((evidence) => `a connection was refused with ${listed(evidence.column(0))} already up`),
  },
  {
    id: 'adhocctl.duplicate_mac',
    status: 'stated',
    claim: 'aemu_postoffice closes the older of two logins with one MAC.',
    needs: `${AT_THE_SERVER}, and log in twice with the same MAC. ${SHOW_THE_SERVER}`,
    about: [POSTOFFICE],
    watch(model, evidence) {
      const servers = serversOf(model);
      model.on('clientEnded', (client) => {
        const [{ connection }, frame] = [client, servers.replacedAt.get(client)];
        if (frame)
          checkClosed(
            model,
            servers.on(evidence, connection, 'olderLoginClosed'),
            connection,
            frame,
            PROMPT_SECONDS,
            'the older login stayed',
          );
      });
    },
    judge: everyCase(() => 'the older login was closed'),
  },
  {
    id: 'adhocctl.strict_states',
    status: 'stated',
    claim: "PPSSPP's server drops a client that scans or joins from inside a group, or chats from outside one.",
    needs: `Record from before the login, and send a line of chat before joining any group. ${SHOW_THE_SERVER}`,
    about: [BUILT_IN],
    watch(model, evidence) {
      const servers = serversOf(model);
      model.on('clientEnded', (client) => {
        const [{ connection, label }, breach] = [client, servers.breaches.get(client)];
        if (!breach) return;
        const here = servers
          .on(evidence, connection, 'answeredInGroup')
          .restingOn(wholeUntil(connection, connection.client, breach.frame));
        checkClosed(model, here, connection, breach.frame, PROMPT_SECONDS, `${label} ${breach.what}, and stayed`);
      });
    },
    judge: everyCase(() => 'the client was dropped'),
  },
  {
    id: 'adhocctl.pacing',
    status: 'stated',
    claim: "PPSSPP's server takes one packet from each client every 10 ms.",
    needs: `${AT_THE_SERVER}, while a client sends several scans at once. ${SHOW_THE_SERVER}`,
    about: [BUILT_IN],
    watch(model, evidence) {
      const servers = serversOf(model);
      const scans = new WeakMap<Client, { asked: Frame[]; lastAsked?: Frame | undefined; lastAnswer?: Frame }>();
      model.on('adhocctl', ({ type, direction }, client, frame) => {
        const state = scans.get(client) ?? { asked: [] };
        scans.set(client, state);
        if (type === 'SCAN' && direction === 'c2s' && state.asked.length < 64) state.asked.push(frame);
        if (type !== 'SCAN_COMPLETE') return;
        const asked = state.asked.shift();
        if (asked && state.lastAsked && state.lastAnswer && asked.time - state.lastAsked.time < 0.002) {
          const gap = frame.time - state.lastAnswer.time;
          const { connection } = client;
          servers
            .on(evidence, connection)
            .restingOn(
              madeAt(connection.serverAddress, 'the server'),
              wholeUntil(connection, connection.client, asked),
              wholeUntil(connection, reverse(connection.client), frame),
            )
            .check(gap >= 0.009, frame, `two answers came ${duration(gap)} apart`)
            .measure(gap);
        }
        Object.assign(state, { lastAsked: asked, lastAnswer: frame });
      });
    },
    judge: everyCase((evidence) => `answers came ${spread(evidence)} apart`),
  },
  {
    id: 'adhocctl.relay_only',
    status: 'stated',
    claim: 'By default aemu_postoffice announces an id in place of each address.',
    needs: `${AT_THE_SERVER} on aemu_postoffice, while two players join one group.`,
    about: [POSTOFFICE],
    watch(model, evidence) {
      const servers = serversOf(model);
      model.on('adhocctl', (m, { connection }, frame) => {
        if (m.type !== 'CONNECT' || m.direction !== 's2c') return;
        const here = servers.on(evidence, connection);
        if (model.player(m.mac).ownAddress === m.ip || !m.ip.endsWith('.0'))
          here.check(false, frame, 'this server announces real addresses');
        else if (isRelayId(m.ip)) here.check(true, frame);
        else here.setAside(frame, 'it may be an address, or a large id', true);
      });
    },
    judge: onlyRefutable(() => 'this server announces ids; that this is its default does not show'),
  },
  ...ADHOCSTATUS_QUESTIONS,
];
