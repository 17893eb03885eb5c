import type { Evidence } from '../../../analysis/questions/evidence.js';
import { judged, Periods, spread } from '../../../analysis/questions/measures.js';
import { couldHear } from '../../../analysis/questions/premises.js';
import type { Frame } from '../../../core/flow.js';
import { counted, listed } from '../../../core/text.js';
import type { PspModel } from '../model/model.js';
import { BROADCAST_MAC } from '../wire/route-layouts.js';
import { MOST_MEMBERS, onMatching, seriesKey } from './matching-packets.js';

const MICROSECOND = 1e-6;
/** Intervals that must pass before the absence of a packet counts. */
const ROUNDS = 3;
/** For a host whose HELLO was not captured. */
const USUAL_KEEPALIVE_SECONDS = 2;

export function watchHello(model: PspModel, evidence: Evidence): void {
  const [periods, broadcasts] = [new Periods(model.tables, evidence), evidence.restingOn()];
  model.clock.atEnd(() => broadcasts.cases > 0 && evidence.facts.add('broadcast'));
  onMatching(model, 'sony', (m, between) => {
    if (m.type !== 'HELLO' || !m.hello_interval) return;
    const { frame, direction, datagram } = between;
    const isBroadcast = datagram.to.mac === BROADCAST_MAC || datagram.to.mac.endsWith('.255');
    periods.tick(`${seriesKey(between)} ${m.hello_interval}`, frame, {
      claimed: m.hello_interval * MICROSECOND,
      direction,
      evidence: isBroadcast ? broadcasts : evidence,
    });
  });
}

/** The parts of the claim about keep-alives, each of which takes evidence of its own. */
const KEEPALIVE_PARTS = {
  MEMBER_LIST: "the host's side",
  MEMBER_LIST_ACK: "the guest's side",
  compared: 'the interval in a HELLO',
  listed: 'the MACs in the list',
};

export function watchKeepAlive(model: PspModel, evidence: Evidence): void {
  const periods = new Periods(model.tables, evidence);
  const sides = { MEMBER_LIST: evidence.restingOn(), MEMBER_LIST_ACK: evidence.restingOn() };
  model.clock.atEnd(() => {
    for (const [type, { cases }] of Object.entries(sides)) if (cases > 0) evidence.facts.add(type);
  });
  const intervals = model.tables.create<number, number>();
  onMatching(model, 'sony', (m, between) => {
    const { frame, direction, datagram } = between;
    const { from, to, message } = datagram;
    if (m.type === 'HELLO' && m.keepalive_interval) intervals.set(from.key, m.keepalive_interval * MICROSECOND);
    if (m.type !== 'MEMBER_LIST' && m.type !== 'MEMBER_LIST_ACK') return;
    const claimed = intervals.get((m.type === 'MEMBER_LIST' ? from : to).key);
    periods.tick(`${seriesKey(between)} ${claimed}`, frame, { claimed, direction, evidence: sides[m.type] });
    // A player known only by its address cannot be looked for in a list of MACs.
    if (m.type !== 'MEMBER_LIST' || message.missing > 0 || !from.isMacKnown || !to.isMacKnown) return;
    // Some games alter the first byte of a MAC.
    const absent = [from, to].find(({ mac }) => !m.members.some((member) => member.slice(2) === mac.slice(2)));
    if (absent) evidence.check(false, frame, `the member list lacks ${absent.label}`);
    else evidence.facts.add('listed');
  });
}

const unseenParts = ({ facts }: Evidence): string[] =>
  Object.entries(KEEPALIVE_PARTS).flatMap(([fact, part]) => (facts.has(fact) ? [] : [part]));

export const keptAlive = judged(
  (evidence) => (unseenParts(evidence).length === 0 ? 'confirmed' : 'consistent'),
  (evidence) => {
    const unseen = unseenParts(evidence);
    const rest =
      unseen.length > 0 ? `not checked: ${listed(unseen)}` : "the host's has the list, and the guest's answers it";
    return `the period is ${spread(evidence)}; ${rest}`;
  },
);

interface Advertiser {
  interval: number;
  lastHello: Frame;
  accept?: Frame;
  lastList?: Frame;
  members: readonly string[];
  /** The first HELLO since the members last changed. */
  helloSinceChange?: Frame | undefined;
}

/** The number of seats is not on the wire, so only a lobby of the largest size is known to be full. */
export function watchFullHost(model: PspModel, evidence: Evidence): void {
  const hosts = model.tables.create<number, Advertiser>((host) => {
    const { lastHello, interval, accept, lastList, members, helloSinceChange } = host;
    if (!accept || !lastList) return;
    const wentOnFor = helloSinceChange ? Math.min(lastHello.time, lastList.time) - helloSinceChange.time : 0;
    const stoppedAtAccept = Math.abs(lastHello.time - accept.time) <= 1.2 * interval;
    if (members.length >= MOST_MEMBERS && wentOnFor >= ROUNDS * interval)
      evidence.check(false, lastHello, `HELLOs went on while the lobby had ${counted(members.length, 'member')}`);
    else if (stoppedAtAccept && lastList.time - lastHello.time >= ROUNDS * interval)
      evidence.check(true, accept).count(accept, members.length);
    else evidence.setAside(accept, 'nothing shows that this accept filled the lobby', false);
  });
  onMatching(model, 'sony', (m, { frame, datagram: { from, message } }) => {
    if (message.missing > 0) return;
    if (m.type === 'HELLO' && m.hello_interval) {
      const advertised = { lastHello: frame, interval: m.hello_interval * MICROSECOND };
      const host = hosts.obtain(from.key, () => ({ ...advertised, members: [] }));
      Object.assign(host, advertised).helloSinceChange ??= frame;
      return;
    }
    const host = hosts.get(from.key);
    if (host && m.type === 'ACCEPT') Object.assign(host, { accept: frame, helloSinceChange: undefined });
    if (!host || m.type !== 'MEMBER_LIST') return;
    if (m.members.join() !== host.members.join()) host.helloSinceChange = undefined;
    Object.assign(host, { lastList: frame, members: m.members });
  });
}

export function watchTimeout(model: PspModel, evidence: Evidence): void {
  const unanswered = model.tables.create<string, number>();
  const heard = model.tables.create<string, Frame>();
  onMatching(model, 'sony', ({ type }, { key, back, frame, datagram: { path, message } }) => {
    const [rounds = 0, since] = [unanswered.get(key), heard.get(back)];
    if (type === 'CANCEL' && rounds >= 2 && since) {
      const { src, dst, srcport } = message.direction;
      evidence
        .restingOn(...(path === 'direct' ? [couldHear(dst, src, 'udp', srcport)] : []))
        .check(true, frame)
        .count(frame, rounds)
        .measure(frame.time - since.time);
    } else if (type === 'CANCEL')
      evidence.setAside(frame, 'no silence was seen before it, so the game may have cancelled', false);
    if (type === 'MEMBER_LIST') unanswered.set(key, rounds + 1);
    if (type === 'CANCEL') unanswered.delete(key);
    unanswered.delete(back);
    heard.set(key, frame);
  });
}

interface Member {
  /** What the host has sent it since its last keep-alive. */
  readonly partings: Set<string>;
  frame: Frame;
}

interface Host {
  keepAlive: number;
  last: Frame;
  readonly members: Map<number, Member>;
}

/** A host has stopped if its HELLOs and keep-alives stay away. If they go on, it only dropped a member. */
export function watchStop(model: PspModel, evidence: Evidence): void {
  const hasStopped = ({ last, keepAlive }: Host): boolean => model.clock.since(last) >= ROUNDS * keepAlive;
  const conclude = (host: Host): void => {
    const members = [...host.members.values()];
    const told = members.filter(({ partings }) => partings.size > 0);
    for (const { partings, frame } of told.length > 0 ? members : []) {
      const parting = [...partings].join(', then ');
      if (!hasStopped(host)) evidence.setAside(frame, 'the capture ends too soon to show that the host stopped', false);
      else if (!parting) evidence.setAside(frame, 'no last packet to this member was captured', true);
      else if (parting === 'CANCEL' && told.length === 1)
        evidence.setAside(frame, 'a cancel to one member may only have removed it', false);
      else evidence.check(true, frame).count(frame, parting);
    }
    host.members.clear();
  };
  const hosts = model.tables.create<number, Host>(conclude);
  onMatching(model, 'sony', (m, { frame, datagram: { from, to } }) => {
    if (m.type === 'HELLO' || m.type === 'MEMBER_LIST') {
      const host = hosts.obtain(from.key, () => ({
        keepAlive: USUAL_KEEPALIVE_SECONDS,
        last: frame,
        members: new Map(),
      }));
      if (hasStopped(host)) conclude(host);
      for (const [key, member] of host.members)
        if (member.partings.size > 0 || frame.time - member.frame.time >= ROUNDS * host.keepAlive)
          host.members.delete(key);
      host.last = frame;
      if (m.type === 'HELLO') host.keepAlive = m.keepalive_interval * MICROSECOND || host.keepAlive;
      else if (host.members.size <= MOST_MEMBERS) host.members.set(to.key, { partings: new Set(), frame });
    } else if (m.type === 'BYE' || m.type === 'CANCEL' || m.type === 'UNKNOWN') {
      const { members } = hosts.get(to.key) ?? {};
      if (members?.get(from.key)?.partings.size === 0) members.delete(from.key);
      const member = hosts.get(from.key)?.members.get(to.key);
      if (!member) return;
      member.partings.add(m.type === 'UNKNOWN' ? `opcode ${m.opcode}` : m.type);
      member.frame = frame;
    }
  });
}
