import { hexAt } from '../../core/bytes.js';
import { type Frame, stampedGap } from '../../core/flow.js';
import type { HeaderValues } from '../../core/header-values.js';
import type { Packet } from '../../core/packet.js';
import type { Listener } from '../../engine/context.js';
import { PacketDescriber } from '../../net/describe.js';
import type { Sighting } from '../../net/sighting.js';
import type { ByteSource } from '../io.js';
import { type Job, type Outcome, Reading, type ReadingPlan } from '../reading.js';
import { FrameOrder } from './frame-order.js';
import { packetRecord } from './record.js';
import { PacketSurvey } from './survey.js';

export interface PacketChoice {
  /** Add a record for each packet of a game's flow that completes no message. */
  readonly addsRecords: boolean;
  /** Frames that get one whatever program they belong to. */
  readonly namedFrames: ReadonlySet<number> | undefined;
  /** Give `tcp.payload` and `udp.payload`. */
  readonly givesPayloads: boolean;
}

export interface Listing {
  /** The pass that gives the records, not yet begun. */
  readonly reading: Reading;
  /** Turns that pass's outcome into the whole listing's. */
  conclude(listed: Outcome): Outcome;
}

const maskedHex = (bytes: Buffer, masked: Uint8Array): string =>
  masked.includes(1)
    ? Array.from(masked, (hidden, at) => (hidden ? '**' : hexAt(bytes, at))).join('')
    : bytes.toString('hex');

/**
 * Reads the capture once, since only later packets tell whose a handshake is, and which bytes of a segment are a secret.
 * The second pass then gives messages and packets in the order of the frames.
 */
export async function listPackets(
  job: Job,
  source: ByteSource,
  { addsRecords, namedFrames, givesPayloads }: PacketChoice,
  plan: ReadingPlan,
  listener: Listener,
): Promise<Listing> {
  const showSecrets = job.setup.options.showSecrets === true;
  const trace = Boolean(plan.trace) || job.setup.needsTrace;
  const learnsMasks = !showSecrets && (givesPayloads || trace);
  const survey = new PacketSurvey(job, learnsMasks);
  const first = new Reading(
    job,
    source,
    { packetLimit: plan.packetLimit, isRereadable: true, trace: learnsMasks, provenance: learnsMasks },
    { message: survey.addMessage, sighted: survey.game.addPacket },
  );
  const surveyed = await first.read();
  survey.game.finish(surveyed.totals);

  const describer = new PacketDescriber();
  const order = new FrameOrder((message) => listener.message(message));
  const options = { showSecrets, trace, provenance: false, secretFree: new Set<string>() };
  let getsRecord = false;
  let masked: Uint8Array | undefined;

  function describe(packet: Packet, frame: Frame): HeaderValues {
    const headers = describer.describe(packet, frame);
    const { payload } = describer;
    const found = survey.game.classify(packet);
    const messages = survey.messagesAt(packet.number);
    const isGames = found !== undefined && found.role !== 'unclaimed' && found.role !== 'unreadable';
    getsRecord = addsRecords && messages === 0 && (isGames || namedFrames?.has(packet.number) === true);
    order.expect(packet.number, getsRecord ? 1 : messages);
    masked = undefined;
    if (showSecrets) masked = new Uint8Array(payload.length);
    else if (learnsMasks && (found?.role === 'traffic' || found?.role === 'error'))
      masked = survey.maskOf(found.indexed, payload.length);
    if (givesPayloads && payload.length > 0)
      headers['udp.length' in headers ? 'udp.payload' : 'tcp.payload'] = masked
        ? maskedHex(payload, masked)
        : '**'.repeat(payload.length);
    return headers;
  }

  function sighted(sighting: Sighting, packet: Packet): void {
    listener.sighted?.(sighting, packet);
    if (getsRecord) order.add(packetRecord(sighting, packet.bytes, describer, masked, options));
  }

  /** The network skips a record with no bytes, but a notice cites it. */
  function onPacket(packet: Packet): void {
    plan.onPacket?.(packet);
    const { number, seconds, nanoseconds, bytes } = packet;
    if (bytes.length > 0 || !namedFrames?.has(number)) return;
    const stamp = { number, seconds, nanoseconds, time: 0 };
    const frame: Frame = { ...stamp, time: stampedGap(surveyed.totals.first ?? stamp, stamp) };
    frame.headers = describe(packet, frame);
    order.add(packetRecord({ frame, direction: undefined, copyOf: undefined }, bytes, describer, masked, options));
  }

  const reading = first.again(
    { ...plan, describe, onPacket },
    { ...listener, message: (message) => order.add(message), sighted },
  );
  // The second pass stops short of any damage.
  return {
    reading,
    conclude: (listed) => ({ ...surveyed, wasInterrupted: surveyed.wasInterrupted || listed.wasInterrupted }),
  };
}
