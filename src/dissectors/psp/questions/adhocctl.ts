import type { Evidence } from '../../../analysis/questions/evidence.js';
import {
  checkLimit,
  checkTimeout,
  everyCase,
  judged,
  limited,
  onlyRefutable,
  Periods,
  periodic,
  spread,
} from '../../../analysis/questions/measures.js';
import type { Question } from '../../../analysis/questions/question.js';
import type { Frame } from '../../../core/flow.js';
import { counted, duration, listed } from '../../../core/text.js';
import type { Client } from '../model/entities.js';
import type { PspModel } from '../model/model.js';
import { ADHOC_SERVER } from '../services.js';
import { ADHOCCTL, ADHOCCTL_PORT, isRelayId } from '../wire/adhocctl-layouts.js';

const LOG_IN_AND_PLAY =
  'Start recording before the game goes online, then join a group with a second player and play for a minute.';
const AT_THE_SERVER = 'Record at the adhoc server';
/** A server that means to close a connection has done so by then. */
const PROMPT_SECONDS = 2;
/** A client pings every 2 s, so one that is quiet for this long has fallen silent. */
const SILENT_SECONDS = 5;
const DAY_SECONDS = 86_400;

/** Checks that the server closed soon after `frame`, if the capture ran long enough to tell. */
function checkClosedAfter(
  model: PspModel,
  evidence: Evidence,
  { connection }: Client,
  frame: Frame,
  objection: string,
): void {
  const end = connection.close?.frame ?? model.clock.now;
  const wasClosed = connection.close?.by === 'server' && end.time - frame.time <= PROMPT_SECONDS;
  if (wasClosed || end.time - frame.time > PROMPT_SECONDS) evidence.check(wasClosed, frame, objection);
}

/** Whether each connection, seen from its start, parses message by message with a login first. */
function watchFraming(model: PspModel, evidence: Evidence, transport?: string): void {
  model.on('framed', (message, connection) => {
    if (
      connection.service !== ADHOC_SERVER ||
      !connection.isFromStart ||
      connection.hasGap ||
      (transport ?? connection.transport) !== connection.transport
    )
      return;
    const { type, opcode } = message.partOf(ADHOCCTL) ?? {};
    const isFirst = connection.messages === 1;
    evidence.check(type !== 'UNKNOWN' && (!isFirst || type === 'LOGIN'), message.frame, () =>
      type === 'UNKNOWN' ? `opcode ${opcode} has no size` : `a connection starts with ${type}`,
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
    judge: everyCase(),
  },
  {
    id: 'adhocctl.enet',
    status: 'stated',
    claim: 'Over ENet the adhoc server uses one channel, with the same bytes as over TCP.',
    needs: 'Record a login with the adhoc server set to ENet.',
    watch(model, evidence) {
      watchFraming(model, evidence, 'udp');
      model.on('enet', (m, { frame, direction }) => {
        if (m.type === 'CONNECT' && direction.dstport === ADHOCCTL_PORT)
          evidence.check(m.channel_count === 1, frame, `the connect asks for ${m.channel_count} channels`);
      });
    },
    judge: everyCase(),
  },
  {
    id: 'adhocctl.login_rules',
    status: 'stated',
    claim: 'A login is refused unless it has a nickname, a real MAC, and a product code of nine capitals or digits.',
    needs: "Log in with an empty nickname, and record until the emulator's error.",
    watch: (model, evidence) =>
      model.on(
        'clientEnded',
        (client) =>
          client.login?.fault &&
          checkClosedAfter(
            model,
            evidence,
            client,
            client.login.frame,
            `it was not refused, though ${client.login.fault}`,
          ),
      ),
    judge: everyCase(),
  },
  {
    id: 'adhocctl.ping_interval',
    status: 'stated',
    claim: 'A client pings the adhoc server every 2 s.',
    needs: LOG_IN_AND_PLAY,
    watch(model, evidence) {
      const periods = new Periods(model.tables, evidence, 2);
      model.on('adhocctl', ({ type }, { connection }, frame) => type === 'PING' && periods.tick(connection.key, frame));
    },
    judge: periodic,
  },
  {
    id: 'adhocctl.idle_timeout',
    status: 'stated',
    claim: "A silent client is dropped: after 15 s by PPSSPP's server, after 30 s by aemu_postoffice.",
    needs: 'While logged in, suspend the emulator, and record for a minute more.',
    watch: (model, evidence) =>
      model.on('clientEnded', ({ connection }) => {
        const { lastFromClient, close, hasGap } = connection;
        const silence = connection.closedByServerAfter(lastFromClient);
        if (close && !hasGap && (silence ?? 0) >= SILENT_SECONDS)
          checkTimeout(evidence, silence, [15, 30], close.frame);
      }),
    judge: everyCase(
      (evidence) =>
        `measured ${spread(evidence)}, which fits ${evidence.median < 22 ? "PPSSPP's built-in server or PRO" : 'aemu_postoffice'}`,
    ),
  },
  {
    id: 'adhocctl.leave',
    status: 'stated',
    claim: 'A DISCONNECT names the leaver only by address, which is ambiguous when two members share one.',
    needs: 'Record from before joining a group until another member leaves it.',
    watch: (model, evidence) =>
      model.on('adhocctl', (m, { members, connection }, frame, { removed }) => {
        if (m.type !== 'DISCONNECT' || m.direction !== 's2c' || !connection.isFromStart || connection.hasGap) return;
        if (members.some(({ ip }) => ip === m.ip)) evidence.facts.add('ambiguous');
        if (removed) evidence.check(true, frame);
      }),
    judge: everyCase(
      ({ facts }) => `each names an announced address${facts.has('ambiguous') ? ', and one fits two members' : ''}`,
    ),
  },
  {
    id: 'adhocctl.chat',
    status: 'stated',
    claim: 'The server cuts a line of chat to 63 bytes.',
    needs: 'Send a line of chat of 64 letters or more, and record at another member.',
    watch: (model, evidence) =>
      model.on('adhocctl', (m, _, frame) => {
        // A character split by the cut decodes as U+FFFD, which would count as three bytes.
        if (m.type === 'CHAT' && m.direction === 's2c')
          checkLimit(evidence, Buffer.byteLength(m.message.replaceAll('\ufffd', '?')), 63, frame);
      }),
    judge: limited(63, 'byte', true),
  },
  {
    id: 'adhocctl.per_address',
    status: 'stated',
    claim: "One address may have one client on PPSSPP's server, and 16 on aemu_postoffice.",
    needs: `${AT_THE_SERVER}, and log in from one address until a login is refused.`,
    columns: ['clients when another was refused'],
    watch(model, evidence) {
      model.connections.on('closed', (connection, { by, frame }) => {
        const others = model.clientsAt(connection.address).length;
        if (connection.service !== ADHOC_SERVER || by !== 'server' || connection.lastFromServer || others === 0) return;
        if (
          (connection.closedByServerAfter(connection.accepted) ?? PROMPT_SECONDS) >= PROMPT_SECONDS ||
          (connection.messages > 0 && others !== 1 && others !== 16)
        )
          return;
        evidence.count(frame, others);
        evidence.check(others === 1 || others === 16, frame, `a connection was refused with ${others} others up`);
      });
      model.on('adhocctl', ({ direction }, { connection }, frame) => {
        const clients = direction === 's2c' ? model.clientsAt(connection.address).length : 0;
        if (clients > 16) evidence.check(false, frame, `${clients} clients were served at one address`);
      });
    },
    judge: everyCase((evidence) => `a connection was refused with ${listed(evidence.column(0))} already up`),
  },
  {
    id: 'adhocctl.duplicate_mac',
    status: 'stated',
    claim: 'aemu_postoffice closes the older of two logins with one MAC.',
    needs: `${AT_THE_SERVER}, and log in twice with the same MAC.`,
    watch(model, evidence) {
      const replaced = new WeakMap<Client, Frame>();
      model.on('macReused', ({ older, frame }) => replaced.set(older, frame));
      model.on('clientEnded', (client) => {
        const frame = replaced.get(client);
        if (frame) checkClosedAfter(model, evidence, client, frame, 'the older login stayed, as it does on PRO');
      });
    },
    judge: everyCase(),
  },
  {
    id: 'adhocctl.strict_states',
    status: 'stated',
    claim: "PPSSPP's server drops a client that scans or joins from inside a group, or chats from outside one.",
    needs: 'Record from before the login, and send a line of chat before joining any group.',
    watch: (model, evidence) =>
      model.on(
        'clientEnded',
        (client) =>
          client.breach &&
          checkClosedAfter(
            model,
            evidence,
            client,
            client.breach.frame,
            `${client.label} ${client.breach.what}, and stayed, as aemu_postoffice allows`,
          ),
      ),
    judge: everyCase(),
  },
  {
    id: 'adhocctl.pacing',
    status: 'stated',
    claim: "PPSSPP's server takes one packet from each client every 10 ms.",
    needs: `${AT_THE_SERVER}, while a client sends several scans at once.`,
    watch(model, evidence) {
      const scans = new WeakMap<Client, { asked: Frame[]; lastAsked?: Frame | undefined; lastAnswer?: Frame }>();
      model.on('adhocctl', ({ type, direction }, client, frame) => {
        const state = scans.get(client) ?? { asked: [] };
        scans.set(client, state);
        if (type === 'SCAN' && direction === 'c2s' && state.asked.length < 64) state.asked.push(frame);
        if (type !== 'SCAN_COMPLETE') return;
        const asked = state.asked.shift();
        if (asked && state.lastAsked && state.lastAnswer && asked.time - state.lastAsked.time < 0.002) {
          const gap = frame.time - state.lastAnswer.time;
          evidence.measure(gap);
          evidence.check(
            gap >= 0.009,
            frame,
            `two answers came ${duration(gap)} apart, so this is not PPSSPP's server`,
          );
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
    needs: `${AT_THE_SERVER}, while two players join one group.`,
    watch: (model, evidence) =>
      model.on('adhocctl', (m, _, frame) => {
        const address = m.type === 'CONNECT' && m.direction === 's2c' ? model.player(m.mac).ownAddress : undefined;
        if (address && 'ip' in m && (isRelayId(m.ip) || m.ip === address))
          evidence.check(m.ip !== address, frame, 'this server announces real addresses');
      }),
    judge: everyCase(),
  },
  {
    id: 'adhocstatus.formats',
    status: 'stated',
    claim: 'data.json and status.xml list games, each with its groups and their users.',
    needs: "Fetch the server's status page over plain HTTP while players are in a group.",
    columns: ['page'],
    watch: (model, evidence) =>
      model.on('status', ({ type = '', games }, { frame }) => {
        const has = (value: unknown, list: string, test: (item: unknown) => boolean = () => true): boolean => {
          const { name, [list]: items } = (value ?? {}) as Record<string, unknown>;
          return name !== undefined && Array.isArray(items) && items.every(test);
        };
        if (!games?.length) return;
        evidence.count(frame, type);
        evidence.check(
          games.every((game) => has(game, 'groups', (group) => has(group, 'users'))),
          frame,
          'a game or a group lacks its name or its list',
        );
      }),
    judge: judged('confirmed', (evidence) => `so in ${listed(evidence.column(0))}`),
  },
  {
    id: 'adhocstatus.list_cache',
    status: 'stated',
    claim: 'A client fetches the server list at most once a day, and never during a game.',
    needs: 'Record port 80 while starting PPSSPP twice and opening its server list each time.',
    watch(model, evidence) {
      const fetches = model.tables.create<string, Frame>();
      model.on('status', ({ type }, { frame, direction: { dst } }) => {
        if (type !== 'SERVER_LIST') return;
        const since = frame.time - (fetches.get(dst)?.time ?? Number.NEGATIVE_INFINITY);
        const isPlaying = model.clientsAt(dst).length > 0;
        fetches.set(dst, frame);
        evidence.check(
          since >= DAY_SECONDS && !isPlaying,
          frame,
          isPlaying ? 'it was fetched during a login' : `one address fetched it again after ${duration(since)}`,
        );
      });
    },
    judge: onlyRefutable(({ cases }) => `${counted(cases, 'fetch', 'fetches')}, none too soon`),
  },
];
