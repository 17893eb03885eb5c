import type { Evidence } from '../../../analysis/questions/evidence.js';
import {
  answered,
  everyCase,
  everyCaseOnce,
  onlyRefutable,
  Periods,
  periodic,
  spread,
} from '../../../analysis/questions/measures.js';
import type { Question } from '../../../analysis/questions/question.js';
import type { Frame } from '../../../core/flow.js';
import { listed } from '../../../core/text.js';
import type { PspModel } from '../model/model.js';
import { ACCEPT, SONY_HEADER } from '../wire/matching-layouts.js';
import { BROADCAST_MAC } from '../wire/route-layouts.js';
import { onMatching, watchLayout } from './matching.js';

const WITH_FIRMWARE =
  "With the PSP firmware's own matching module running over PDP in clear (PPSSPP and aemu never send this dialect)";
const HOST_AND_JOIN = `${WITH_FIRMWARE}, host a lobby, let two players join and send data, and record for half a minute.`;
const CUT_THE_LINK = `${WITH_FIRMWARE}, cut one player's link during a join, while sending data, and while idle.`;

const MICROSECOND = 1e-6;
/** Keep-alives that must pass before the absence of something else counts. */
const ROUNDS = 3;

/** Times and counts the repeats of packets that `identify` gives one name. */
function watchRepeats(
  model: PspModel,
  evidence: Evidence,
  identify: (m: { type: string; seq?: number }) => string | undefined,
): void {
  const last = model.tables.create<string, { name: string; frame: Frame; sendings: number }>();
  onMatching(model, 'sony', (m, { key, back, frame }) => {
    const name = identify(m);
    // A later join after a refusal is a new one.
    if (m.type === 'CANCEL' || m.type === 'BYE') for (const each of [key, back]) last.delete(each);
    if (name === undefined) return;
    const before = last.get(key);
    const sendings = before?.name === name ? before.sendings + 1 : 1;
    last.set(key, { name, frame, sendings });
    if (!before || sendings === 1) return;
    evidence.measure(frame.time - before.frame.time);
    evidence.count(frame, sendings, m.type);
    evidence.check(true, frame);
  });
}

const repeats = onlyRefutable(
  (evidence) =>
    `up to ${evidence.column(0).at(-1)} sendings, ${spread(evidence)} apart; the game's own arguments are not on the wire`,
);

function watchKeepAlive(model: PspModel, evidence: Evidence): void {
  const periods = new Periods(model.tables, evidence);
  const intervals = model.tables.create<string, number>();
  onMatching(model, 'sony', (m, { key, frame, datagram: { from, to } }) => {
    if (m.type === 'HELLO') intervals.set(from.mac, m.keepalive_interval * MICROSECOND);
    if (m.type !== 'MEMBER_LIST' && m.type !== 'MEMBER_LIST_ACK') return;
    periods.tick(key, frame, { claimed: intervals.get(from.mac) ?? intervals.get(to.mac) });
    // A player known only by its address cannot be looked for in a list of MACs.
    const absent =
      m.type === 'MEMBER_LIST'
        ? [from, to].find(({ mac, isMacKnown }) => isMacKnown && !m.members.includes(mac))
        : undefined;
    if (absent) evidence.check(false, frame, `the member list lacks ${absent.label}`);
  });
}

function watchFullHost(model: PspModel, evidence: Evidence): void {
  const hosts = model.tables.create<
    string,
    { lastHello?: Frame; interval: number; accept?: Frame; lastList?: Frame; members: number }
  >(({ lastHello, interval, accept, lastList, members }) => {
    if (
      !lastHello ||
      !accept ||
      !lastList ||
      Math.abs(lastHello.time - accept.time) > 1.2 * interval ||
      lastList.time - lastHello.time < ROUNDS * interval
    )
      return;
    evidence.count(accept, members);
    evidence.check(true, accept);
  });
  onMatching(model, 'sony', (m, { frame, datagram: { from } }) => {
    if (m.type === 'HELLO')
      Object.assign(
        hosts.obtain(from.mac, () => ({ interval: 0, members: 0 })),
        { lastHello: frame, interval: m.hello_interval * MICROSECOND },
      );
    else if (m.type === 'ACCEPT') Object.assign(hosts.get(from.mac) ?? {}, { accept: frame });
    else if (m.type === 'MEMBER_LIST')
      Object.assign(hosts.get(from.mac) ?? {}, { lastList: frame, members: m.members.length });
  });
}

function watchTimeout(model: PspModel, evidence: Evidence): void {
  const unanswered = model.tables.create<string, number>();
  const heard = model.tables.create<string, Frame>();
  onMatching(model, 'sony', ({ type }, { key, back, frame }) => {
    const [rounds = 0, since] = [unanswered.get(key), heard.get(back)];
    if (type === 'CANCEL' && rounds >= 2 && since) {
      evidence.measure(frame.time - since.time);
      evidence.count(frame, rounds);
      evidence.check(true, frame);
    }
    if (type === 'MEMBER_LIST') unanswered.set(key, rounds + 1);
    unanswered.delete(type === 'CANCEL' ? key : back);
    heard.set(key, frame);
  });
}

function watchDataAcks(model: PspModel, evidence: Evidence): void {
  const outstanding = model.tables.create<string, number>();
  const overtaken = model.tables.create<string, Frame>();
  onMatching(model, 'sony', (m, { key, back, frame }) => {
    if (m.type === 'DATA') {
      const waiting = outstanding.get(key) ?? m.seq;
      if (waiting !== m.seq) overtaken.set(`${key} ${waiting}`, frame);
      outstanding.set(key, m.seq);
    } else if (m.type === 'DATA_ACK') {
      // A missing acknowledgement may be the capture's loss. One that comes after the next DATA cannot be.
      const next = overtaken.get(`${back} ${m.seq}`);
      if (next) evidence.check(false, next, 'new data went out before the last was acknowledged');
      else if (outstanding.get(back) === m.seq) {
        evidence.check(true, frame);
        outstanding.delete(back);
      }
    }
  });
}

function watchStop(model: PspModel, evidence: Evidence): void {
  const lastLists = model.tables.create<string, Frame>();
  const members = model.tables.create<string, { host: string; parting?: string; frame: Frame }>(
    ({ host, parting, frame }) => {
      // If its keep-alives to others went on, the host only dropped this member.
      if (!parting || (lastLists.get(host)?.number ?? 0) > frame.number) return;
      evidence.count(frame, parting);
      evidence.check(true, frame);
    },
  );
  onMatching(model, 'sony', (m, { key, frame, datagram: { from } }) => {
    if (m.type === 'MEMBER_LIST') {
      members.set(key, { host: from.mac, frame });
      lastLists.set(from.mac, frame);
    } else if (m.type === 'BYE' || m.type === 'CANCEL' || m.type === 'UNKNOWN') {
      Object.assign(members.get(key) ?? {}, { parting: m.type === 'UNKNOWN' ? `opcode ${m.opcode}` : m.type, frame });
    }
  });
}

export const SONY_QUESTIONS: readonly Question<PspModel>[] = [
  {
    id: 'matching.sony_layout',
    status: 'inferred',
    claim: "Sony's packets have a four-byte header with a version and a length, and their numbers are big-endian.",
    needs: HOST_AND_JOIN,
    columns: ['type'],
    watch: (model, evidence) => watchLayout(model, evidence, 'sony'),
    judge: everyCaseOnce(
      ({ rows }) => rows.length > 1,
      (evidence) => `it holds for ${listed(evidence.column(0), 12)}`,
    ),
  },
  {
    id: 'matching.sony_length',
    status: 'unknown',
    claim: "Whether the length of Sony's HELLO, JOIN and ACCEPT counts their 16-byte trailer.",
    needs: HOST_AND_JOIN,
    columns: ['the trailer is', 'type'],
    watch: (model, evidence) =>
      onMatching(model, 'sony', ({ type, opcode, length }, { frame, datagram: { route } }) => {
        if (opcode > ACCEPT) return;
        evidence.count(frame, route.length === SONY_HEADER + length ? 'counted' : 'not counted', type);
        evidence.check(true, frame);
      }),
    judge: answered((evidence) => {
      const [reading, other] = evidence.column(0);
      return other
        ? 'both readings occur'
        : `the trailer is ${reading} in the length, as ${reading === 'counted' ? 'the documentation says' : 'on the Vita'}`;
    }),
  },
  {
    id: 'matching.sony_hello',
    status: 'inferred',
    claim: 'A host broadcasts HELLO at its hello interval.',
    needs: HOST_AND_JOIN,
    watch(model, evidence) {
      const periods = new Periods(model.tables, evidence);
      onMatching(model, 'sony', (m, { key, frame, datagram: { to } }) => {
        if (m.type !== 'HELLO') return;
        if (to.mac === BROADCAST_MAC || to.mac.endsWith('.255')) evidence.facts.add('broadcast');
        periods.tick(key, frame, { claimed: m.hello_interval * MICROSECOND });
      });
    },
    judge: everyCaseOnce(
      ({ facts }) => facts.has('broadcast'),
      (evidence) =>
        `the period is ${spread(evidence)}, as the packets say${evidence.facts.has('broadcast') ? '' : '; this carrier turns a broadcast into one datagram for each peer'}`,
    ),
  },
  {
    id: 'matching.sony_full_host',
    status: 'inferred',
    claim: 'A host whose lobby is full sends no more HELLOs.',
    needs: `${WITH_FIRMWARE}, fill every seat of a lobby, and record for ten seconds more.`,
    columns: ['members'],
    watch: watchFullHost,
    judge: onlyRefutable(
      (evidence) =>
        `HELLOs stopped at an accept, with ${listed(evidence.column(0))} members, while keep-alives went on; the number of seats is not on the wire`,
    ),
  },
  {
    id: 'matching.sony_keepalive',
    status: 'inferred',
    claim: 'Both sides send a keep-alive at the keep-alive interval, and it carries the member list.',
    needs: HOST_AND_JOIN,
    watch: watchKeepAlive,
    judge: periodic,
  },
  {
    id: 'matching.sony_timeout',
    status: 'inferred',
    claim: 'A peer that is silent for the keep-alive interval times the retry count is sent a cancel.',
    needs: CUT_THE_LINK,
    columns: ['keep-alives unanswered'],
    watch: watchTimeout,
    judge: onlyRefutable(
      (evidence) =>
        `the cancel came after ${spread(evidence)}, or ${listed(evidence.column(0))} keep-alives; the retry count is not on the wire`,
    ),
  },
  {
    id: 'matching.sony_join_retry',
    status: 'inferred',
    claim: 'An unanswered join or accept is repeated at the resend interval, up to the retry count.',
    needs: CUT_THE_LINK,
    columns: ['sending', 'type'],
    watch: (model, evidence) =>
      watchRepeats(model, evidence, ({ type }) => (type === 'JOIN' || type === 'ACCEPT' ? type : undefined)),
    judge: repeats,
  },
  {
    id: 'matching.sony_data_ack',
    status: 'inferred',
    claim: 'Data is acknowledged, and no new data goes out until it is.',
    needs: HOST_AND_JOIN,
    watch: watchDataAcks,
    judge: everyCase(),
  },
  {
    id: 'matching.sony_data_retry',
    status: 'inferred',
    claim: 'Unacknowledged data is repeated at the resend interval, up to the retry count.',
    needs: CUT_THE_LINK,
    columns: ['sending', 'type'],
    watch: (model, evidence) =>
      watchRepeats(model, evidence, ({ type, seq }) => (type === 'DATA' ? `${seq}` : undefined)),
    judge: repeats,
  },
  {
    id: 'matching.sony_stop',
    status: 'unknown',
    claim: 'What a host that stops sends to its members: a BYE, or something like DEATH.',
    needs: `${WITH_FIRMWARE}, have the host close its lobby while it has members.`,
    columns: ['last packet'],
    watch: watchStop,
    judge: answered((evidence) => `its keep-alives end with ${listed(evidence.column(0))}`),
  },
];
