import type { Finding } from '../../analysis/findings.js';
import type { Message } from '../../core/message.js';
import { counted, duration, grouped } from '../../core/text.js';
import { html, legend, type Markup, seriesClass } from './markup.js';

const MOST_BARS = 120;
const BOX = { left: 56, top: 22, width: 1010, height: 170 };

/** The least of 1, 2, 5, 10, 20… that is at least `value`. */
function roundUp(value: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 5].find((step) => step * magnitude >= value) ?? 10) * magnitude;
}

const stepsTo = (last: number, step: number): number[] =>
  Array.from({ length: Math.floor(last / step + 1e-9) + 1 }, (_, index) => Number((index * step).toPrecision(9)));

/** Messages over time, stacked by protocol, with a mark where each finding starts. */
export class TrafficPlot {
  private readonly interval: number;
  private readonly bars: Map<string, number>[];
  private readonly marks: { finding: Finding; time: number }[] = [];
  private unmarked: Finding[];

  constructor(seconds: number, faults: readonly Finding[]) {
    this.interval = roundUp(Math.max(seconds, 0.01) / MOST_BARS);
    this.bars = stepsTo(Math.max(seconds, 0.01), this.interval).map(() => new Map());
    this.unmarked = faults.filter(({ frames }) => frames.length > 0).sort((a, b) => firstFrame(a) - firstFrame(b));
  }

  message({ frame: { time, number }, protocol }: Message): void {
    const bar = this.bars[Math.min(Math.max(0, Math.floor(time / this.interval)), this.bars.length - 1)];
    bar?.set(protocol, (bar.get(protocol) ?? 0) + 1);
    while (this.unmarked[0] && firstFrame(this.unmarked[0]) <= number)
      this.marks.push({ finding: this.unmarked.shift() as Finding, time });
  }

  markup(protocols: readonly string[]): Markup {
    const { bars, interval } = this;
    const highest = Math.max(1, ...bars.map((bar) => [...bar.values()].reduce((sum, count) => sum + count, 0)));
    const rung = roundUp(Math.max(1, highest / 4));
    const [ceiling, span] = [Math.ceil(highest / rung) * rung, bars.length * interval];
    const x = (time: number): number => Math.round(10 * (BOX.left + (BOX.width * time) / span)) / 10;
    const y = (count: number): number => Math.round(10 * (BOX.top + BOX.height * (1 - count / ceiling))) / 10;
    const stacks = bars.map((bar, index) => {
      let below = 0;
      return protocols.map((protocol) => {
        const count = bar.get(protocol) ?? 0;
        below += count;
        return (
          count > 0 &&
          html`<path class="bar ${seriesClass(protocols, protocol)}" d="M${x(index * interval)} ${y(below)}H${x((index + 0.85) * interval)}V${y(below - count)}H${x(index * interval)}z"><title>${counted(count, `${protocol} message`)} at ${duration(index * interval)}</title></path>`
        );
      });
    });
    const rungs = stepsTo(ceiling, rung).map(
      (count) =>
        html`<path class="grid" d="M${BOX.left} ${y(count)}h${BOX.width}"/><text class="faint" x="${BOX.left - 8}" y="${y(count) + 4}" text-anchor="end">${grouped(count)}</text>`,
    );
    const ticks = stepsTo(span, roundUp(span / 10)).map(
      (time) => html`<text class="faint" x="${x(time)}" y="${y(0) + 18}" text-anchor="middle">${time} s</text>`,
    );
    const marks = this.marks.map(
      ({ finding, time }) =>
        html`<a href="#frame-${firstFrame(finding)}" class="${finding.severity}"><path class="marker" d="M${x(time) - 6} 4h12l-6 12z"><title>${finding.id}</title></path></a>`,
    );
    return html`<p class="faint">Messages in each ${duration(interval)}.${marks.length > 0 && ' A triangle marks where a fault first shows.'}</p>
<div class="scrolls"><svg viewBox="0 0 1090 218" role="img" aria-label="Messages over time">${[rungs, stacks, ticks, marks]}</svg></div>${legend(protocols)}`;
  }
}

const firstFrame = ({ frames }: Finding): number => frames[0] ?? 0;
