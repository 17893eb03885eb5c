import type { StoryPlayer } from '../../analysis/story.js';
import { type Direction, endpoint, type FlowEvent, type Frame } from '../../core/flow.js';
import type { Message, Severity } from '../../core/message.js';
import { counted, grouped, listed, shortened } from '../../core/text.js';
import { html, legend, type Markup, seriesClass } from './markup.js';
import { EVENT_WORDS } from './message-list.js';

const MOST_LANES = 7;
const MOST_ARROWS = 90;
/** Room that only the evidence of a fault may take. */
const RESERVE = { arrows: 30, lanes: 2 };
const [WIDTH, MARGIN, HEAD, ROW, CHARACTER] = [1090, 64, 62, 26, 6.4];

interface Arrow {
  readonly from: number;
  readonly to: number;
  readonly frame: Frame;
  readonly protocol: string;
  readonly text: string;
  readonly severity: Severity | undefined;
  repeats: number;
}

/** Who said what to whom. A lane is a machine, and later messages of a kind are folded into the first. */
export class SequenceDiagram {
  private readonly lanes: string[] = [];
  private readonly arrows: Arrow[] = [];
  private readonly byKind = new Map<string, Arrow>();
  private omitted = 0;

  constructor(private readonly evidence: ReadonlyMap<number, Severity>) {}

  /** Whether the arrow drawn last stands for this frame. */
  hasJustDrawn(frame: number): boolean {
    return this.arrows.at(-1)?.frame.number === frame;
  }

  message({ frame, ends, protocol, info, current, isChatter }: Message): void {
    if (!isChatter) this.add(frame, ends, protocol, String(current?.fields.type), info);
  }

  event({ kind, frame, direction }: FlowEvent): void {
    if (this.evidence.has(frame.number)) this.add(frame, direction, direction.flow.transport, kind, EVENT_WORDS[kind]);
  }

  private add(
    frame: Frame,
    { src, dst, srcport, dstport }: Direction,
    protocol: string,
    type: string,
    text: string,
  ): void {
    // Programs on one machine can be told apart only by port.
    const ends = src === dst ? [endpoint(src, srcport), endpoint(dst, dstport)] : [src, dst];
    const kind = `${ends} ${protocol} ${type}`;
    const severity = this.evidence.get(frame.number);
    const earlier = this.byKind.get(kind);
    if (earlier && (!severity || earlier.severity)) {
      earlier.repeats++;
      return;
    }
    const added = [...new Set(ends)].filter((end) => !this.lanes.includes(end));
    const spare = severity ? RESERVE : { arrows: 0, lanes: 0 };
    const lacksLanes = added.length > 0 && this.lanes.length + added.length > MOST_LANES + spare.lanes;
    if (lacksLanes || this.arrows.length >= MOST_ARROWS + spare.arrows) {
      this.omitted++;
      return;
    }
    this.lanes.push(...added);
    const [from = 0, to = 0] = ends.map((end) => this.lanes.indexOf(end));
    const arrow = { from, to, frame, protocol, text, severity, repeats: 0 };
    this.arrows.push(arrow);
    this.byKind.set(kind, arrow);
  }

  markup(protocols: readonly string[], players: readonly StoryPlayer[]): Markup {
    const pitch = (WIDTH - MARGIN) / this.lanes.length;
    const x = (lane: number): number => Math.round(MARGIN + pitch * (lane + 0.5));
    const height = HEAD + ROW * this.arrows.length + 4;
    const box = Math.min(Math.round(pitch) - 8, 210);
    const lanes = this.lanes.map((address, lane) => {
      const names = listed(
        players.filter((player) => player.address === address).map(({ name }) => name),
        2,
      );
      const fit = (text: string): string => shortened(text, Math.floor(box / 7.5));
      return html`<path class="grid" d="M${x(lane)} 44V${height}"/><rect class="lane" x="${x(lane) - box / 2}" y="2" width="${box}" height="42" rx="6"/>
<text class="lane-name" x="${x(lane)}" y="${names ? 19 : 27}" text-anchor="middle">${fit(names || address)}</text>
<text class="faint" x="${x(lane)}" y="36" text-anchor="middle">${names && fit(address)}</text>`;
    });
    const arrows = this.arrows.map(({ from, to, frame, protocol, text, severity, repeats }, row) => {
      const [y, tip] = [HEAD + ROW * row + 14, to > from ? -7 : 7];
      const middle = (x(from) + x(to)) / 2;
      const more = repeats > 0 ? `  +${grouped(repeats)}` : '';
      const room = Math.min(Math.abs(x(to) - x(from)) + pitch * 0.7, 2 * (middle - MARGIN), 2 * (WIDTH - middle));
      return html`<a href="#frame-${frame.number}" class="arrow ${seriesClass(protocols, protocol)} ${severity}"><title>Frame ${frame.number}: ${shortened(text, 200)}</title>
<text class="faint" x="${MARGIN - 6}" y="${y + 2}" text-anchor="end">${frame.time.toFixed(frame.time < 1000 ? 3 : 0)}</text>
<path d="M${x(from)} ${y}H${x(to)}m${tip} -4l${-tip} 4l${tip} 4"/>
<text class="label" x="${middle}" y="${y - 6}" text-anchor="middle">${shortened(text, Math.floor(room / CHARACTER) - more.length)}${more}</text></a>`;
    });
    return html`<p class="faint">The first message of each kind between two machines; +N counts those that followed.${this.omitted > 0 && ` ${counted(this.omitted, 'message')} of other kinds or machines did not fit.`}</p>
${legend(protocols)}<div class="scrolls"><svg viewBox="0 0 ${WIDTH} ${height}" role="group" aria-label="Sequence diagram">${[lanes, arrows]}</svg></div>`;
  }
}
