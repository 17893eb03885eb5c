import type { Frame } from '../../core/flow.js';
import type { SeenPacket } from '../vantage.js';

type Segment = NonNullable<SeenPacket['segment']>;

const [FIN, SYN, RST, ACK] = [1, 2, 4, 16];
const MOST_IN_FLIGHT = 64;

export interface Answer {
  readonly seconds: number;
  /** A handshake is answered at once. Any other ACK may have been held back. */
  readonly isPrompt: boolean;
}

/** Times the acknowledgements of what one end of a TCP connection sends. */
export class AckTimer {
  private next: number | undefined = undefined;
  private inFlight: { readonly end: number; readonly time: number; readonly isSyn: boolean }[] = [];

  send({ seq, flags }: Segment, length: number, { time }: Frame): void {
    const span = length + (flags & (SYN | FIN) ? 1 : 0);
    if (span === 0 || flags & RST) return;
    const end = (seq + span) | 0;
    const step = this.next === undefined ? 0 : (seq - this.next) | 0;
    const sent = { end, time, isSyn: (flags & SYN) !== 0 };
    // After a resend or a hole, an ACK does not show which packet it answers.
    if (step !== 0) this.inFlight = [];
    else if (this.inFlight.length === 0) this.inFlight = [sent];
    else if (this.inFlight.length < MOST_IN_FLIGHT) this.inFlight.push(sent);
    if (step + span > 0) this.next = end;
  }

  /** Takes each segment of the other end. */
  acknowledge({ ack, flags }: Segment, { time }: Frame): Answer | undefined {
    if (!(flags & ACK) || flags & RST) return undefined;
    let answered: AckTimer['inFlight'][number] | undefined;
    while (this.inFlight[0] && ((ack - this.inFlight[0].end) | 0) >= 0) answered = this.inFlight.shift();
    // An emptied array keeps its room, and most connections are idle.
    if (answered && this.inFlight.length === 0) this.inFlight = [];
    if (answered?.end !== ack || time < answered.time) return undefined;
    return { seconds: time - answered.time, isPrompt: answered.isSyn };
  }
}
