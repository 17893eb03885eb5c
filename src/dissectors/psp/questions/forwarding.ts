import { sha256 } from '#platform';
import type { Evidence } from '../../../analysis/questions/evidence.js';
import { nothingMissed, provided } from '../../../analysis/questions/premises.js';
import { isZero } from '../../../core/bytes.js';
import type { Frame } from '../../../core/flow.js';
import type { Socket } from '../model/entities.js';
import type { Datagram, PspModel } from '../model/model.js';
import { isPdp } from '../wire/relay-layouts.js';
import { BROADCAST_MAC } from '../wire/route-layouts.js';
import { NO_DROPS } from './closes.js';

/** The datagrams that are remembered for one receiving socket. */
const MOST_RECENT = 256;
/** The copies of one broadcast leave within this time. */
const TOGETHER_SECONDS = 0.05;
/** A datagram that has not come out by then was dropped. */
const IN_FLIGHT_SECONDS = 2;
const ONE_SIDE = 'its way into the relay is not in the capture';

interface Passing {
  readonly sender: string;
  readonly digest: string;
  readonly frame: Frame;
  isPaired: boolean;
}

interface Inbox {
  readonly sent: Passing[];
  /** Those that came out with no match. In a merged capture their way in may come later. */
  readonly unmatched: Passing[];
  /** When the newest of those that were forgotten went in. */
  forgottenAt: number;
}

const payloadOf = ({ message, route: { length } }: Datagram): Buffer =>
  message.source.bytes.subarray(message.source.bytes.length - (length ?? 0));
const digestOf = (datagram: Datagram): string => sha256(payloadOf(datagram)).toString('base64');

/** Gives each datagram out of the relay, with all that lately went in for the same socket. */
function onDelivered(model: PspModel, handler: (out: Passing, inbox: Inbox, datagram: Datagram) => void): void {
  const inboxes = model.tables.create<string, Inbox>();
  model.on('datagram', (datagram) => {
    const { path, socket, route, message } = datagram;
    if (!socket || message.missing > 0) return;
    const inbox = inboxes.obtain(`${route.dst_mac} ${route.dst_port}`, () => ({
      sent: [],
      unmatched: [],
      forgottenAt: Number.NEGATIVE_INFINITY,
    }));
    const [sender, digest] = [`${route.src_mac} ${route.src_port}`, digestOf(datagram)];
    const passing = { sender, digest, frame: message.frame, isPaired: false };
    if (path === 'from relay') return handler(passing, inbox, datagram);
    for (const early of inbox.unmatched) early.isPaired ||= early.sender === sender && early.digest === digest;
    if (inbox.sent.push(passing) > MOST_RECENT) inbox.forgottenAt = (inbox.sent.shift() as Passing).frame.time;
  });
}

export function watchForwarding(model: PspModel, evidence: Evidence): void {
  const senders = model.tables.create<string, Socket>();
  model.on('relay', ({ type }, socket) => {
    if (type === 'OPEN' && socket && isPdp(socket.type)) senders.set(`${socket.identity.mac} ${socket.port}`, socket);
  });
  onDelivered(model, (out, { sent, unmatched, forgottenAt }, datagram) => {
    const { sender, digest, frame } = out;
    const same = sent.filter((each) => each.sender === sender && each.digest === digest);
    if (same.length > 0) {
      (same.find(({ isPaired }) => !isPaired) ?? out).isPaired = true;
      const payload = payloadOf(datagram);
      if (!isZero(payload, 0, payload.length)) evidence.facts.add('content');
      evidence.check(true, frame);
      return;
    }
    const named = senders.get(sender);
    const waiting = sent.filter((each) => !each.isPaired && frame.time - each.frame.time < IN_FLIGHT_SECONDS);
    const isAnothers = waiting.some((each) => each.digest === digest);
    // Two players may share a MAC, and only one of them be in view.
    const isChanged = named !== datagram.socket && waiting.some((each) => each.sender === sender);
    if (!named || named.connection.close || !(isAnothers || isChanged) || frame.time - forgottenAt < IN_FLIGHT_SECONDS)
      return evidence.setAside(frame, ONE_SIDE, named !== undefined && isChanged);
    if (unmatched.push(out) > MOST_RECENT) unmatched.shift();
    evidence.check(
      false,
      frame,
      isAnothers ? 'the header names another sender' : 'a datagram came out with other bytes than went in',
      provided(() => !out.isPaired, 'the capture has it coming out before it went in'),
      (vantage) =>
        nothingMissed(named.connection.client, named.opened, named.connection.lastFromClient as Frame)(vantage),
      NO_DROPS,
    );
  });
}

export function watchLatency(model: PspModel, evidence: Evidence): void {
  onDelivered(model, ({ sender, digest, frame }, { sent }) => {
    const [first, second] = sent.filter((each) => each.sender === sender && each.digest === digest);
    if (!first) evidence.setAside(frame, ONE_SIDE, false);
    else if (second || first.isPaired) evidence.setAside(frame, 'the same bytes were sent more than once', false);
    else evidence.check(true, frame).measure(frame.time - first.frame.time);
    if (first) first.isPaired = true;
  });
}

/** A case is one payload that goes to several peers together. */
export function watchBroadcasts(model: PspModel, evidence: Evidence): void {
  const rounds = new WeakMap<Socket, { digest: string; frame: Frame; mac: string; isCounted: boolean }>();
  model.on('datagram', (datagram) => {
    const { path, socket, route, message } = datagram;
    const [{ frame }, mac = ''] = [message, route.dst_mac];
    if (path !== 'to relay' || !socket) return;
    if (mac === BROADCAST_MAC) evidence.check(false, frame, `one is addressed to ${BROADCAST_MAC}`);
    if (mac === BROADCAST_MAC || message.missing > 0) return;
    const [round, digest] = [rounds.get(socket), digestOf(datagram)];
    if (round?.digest !== digest || frame.time - round.frame.time > TOGETHER_SECONDS)
      rounds.set(socket, { digest, frame, mac, isCounted: false });
    else if (round.mac !== mac && !round.isCounted) {
      round.isCounted = true;
      evidence.check(true, round.frame);
    }
  });
}
