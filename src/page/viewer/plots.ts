import type { PlayerStats, Series } from '../../analysis/stats/result.js';
import { counted, duration, grouped } from '../../core/text.js';
import type { MessageSource } from '../../output/view/source.js';
import type { TrafficBar, View } from '../../output/view/view.js';
import { faultsOf } from './answer.js';
import { block } from './blocks.js';
import { type Child, element, link, withAttributes, withHue, withVariables } from './dom.js';

const PLAYER_HUES = [250, 45, 150, 320, 195, 95, 10, 285];
const SVG = 'http://www.w3.org/2000/svg';

/** The least of 1, 2, 5, 10, 20… that is at least `value`. */
function roundUp(value: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 5].find((step) => step * magnitude >= value) ?? 10) * magnitude;
}

const stepsTo = (last: number, step: number): number[] =>
  Array.from({ length: Math.floor(last / step + 1e-9) + 1 }, (_, index) => Number((index * step).toPrecision(9)));

/** Axes in HTML, so that their text keeps its size on any screen. `draw` gets the value at the top. */
function plot(seconds: number, highest: number, draw: (ceiling: number) => Child): HTMLElement {
  const rung = roundUp(highest / 3);
  const ceiling = Math.ceil(highest / rung) * rung;
  const placed = (className: string, text: string, at: number): HTMLElement =>
    withVariables(element('div', className, element('span', 'faint', text)), { at });
  return element(
    'div',
    'plot',
    stepsTo(ceiling, rung).map((value) =>
      placed('rung', value < 1e4 ? grouped(value) : `${value / 1e3}k`, value / ceiling),
    ),
    stepsTo(seconds, roundUp(seconds / 5)).map((time) => placed('tick', `${time} s`, time / seconds)),
    draw(ceiling),
  );
}

const legend = (entries: readonly (readonly [name: string, hue: number | undefined])[]): HTMLElement =>
  element(
    'p',
    'legend',
    entries.map(([name, hue]) => withHue(element('span', 'dotted', name), hue)),
  );

const totalOf = ({ counts }: TrafficBar): number => Object.values(counts).reduce((sum, count) => sum + count, 0);

/** Evidence starts with what led up to a fault, so the fault itself is marked at its last frame. */
async function markFaults(view: View, source: MessageSource, target: HTMLElement): Promise<void> {
  const { bars, interval } = view.traffic;
  const faults = faultsOf(view).map((fault) => ({ ...fault, frame: Math.max(...fault.frames) }));
  const rows = await source.rowsOfFrames(faults.map(({ frame }) => frame));
  for (const { id, severity, frame } of faults) {
    const bar = bars.findLastIndex(({ firstFrame = Number.POSITIVE_INFINITY }) => firstFrame <= frame);
    const time = rows.find((row) => row.frame === frame)?.time ?? Math.max(0, bar) * interval;
    const marker = withAttributes(link(`#frame-${frame}`, `marker ${severity}`), {
      title: `${id} at ${duration(time)}`,
    });
    target.append(withVariables(marker, { at: time / (bars.length * interval) }));
  }
}

function trafficPlot(view: View, source: MessageSource): Child {
  const { traffic, protocols, hues } = view;
  const { bars, interval } = traffic;
  const stack = (bar: TrafficBar, index: number, ceiling: number): HTMLElement => {
    if (!bar.firstFrame) return element('span');
    const parts = protocols
      .filter(({ protocol }) => bar.counts[protocol])
      .map(({ protocol }) =>
        withVariables(withHue(element('i'), hues[protocol]), { share: (bar.counts[protocol] ?? 0) / ceiling }),
      );
    const title = `${counted(totalOf(bar), 'message')} at ${duration(index * interval)}`;
    return withAttributes(link(`#frame-${bar.firstFrame}`, '', parts), { title, tabindex: -1 });
  };
  const drawn = plot(bars.length * interval, Math.max(3, ...bars.map(totalOf)), (ceiling) =>
    element(
      'div',
      'bars',
      bars.map((bar, index) => stack(bar, index, ceiling)),
    ),
  );
  void markFaults(view, source, drawn);
  return [
    element(
      'p',
      'faint',
      `Messages in each ${duration(interval)}.`,
      faultsOf(view).length > 0 && ' A triangle marks a fault, at its last evidence.',
    ),
    drawn,
    legend(protocols.map(({ protocol }) => [protocol, hues[protocol]])),
  ];
}

type Measure = (series: Series, player: PlayerStats) => readonly (number | null)[];

/** A line for each player. Nothing is drawn across an interval without a value. */
function playersPlot(title: string, players: readonly PlayerStats[], measure: Measure): Child {
  const lines = players
    .slice(0, PLAYER_HUES.length)
    .flatMap((player, index) => {
      const { name, series } = player;
      return series
        ? { name, hue: PLAYER_HUES[index], interval: series.interval, values: measure(series, player) }
        : [];
    })
    .filter(({ values }) => values.some(Boolean));
  if (lines.length === 0) return undefined;
  const seconds = Math.max(...lines.map(({ values, interval }) => values.length * interval));
  const highest = Math.max(...lines.flatMap(({ values }) => values.map(Number)));
  const drawn = plot(seconds, highest, (ceiling) => {
    const svg = withAttributes(document.createElementNS(SVG, 'svg'), {
      viewBox: '0 0 1 1',
      preserveAspectRatio: 'none',
    });
    for (const { values, interval, hue } of lines) {
      const moves = values.map((value, at) => {
        const verb = (values[at - 1] ?? null) === null ? 'M' : 'L';
        return value === null ? '' : `${verb}${((at + 0.5) * interval) / seconds} ${1 - value / ceiling}h0.001`;
      });
      svg.append(withHue(withAttributes(document.createElementNS(SVG, 'path'), { d: moves.join('') }), hue));
    }
    return svg;
  });
  return element('div', '', element('h3', '', title), drawn, legend(lines.map(({ name, hue }) => [name, hue])));
}

function statsPlots({ stats }: View): Child {
  if (!stats) return undefined;
  const { headline, players } = stats;
  const more = players.length > PLAYER_HUES.length && ` The plots show the first ${PLAYER_HUES.length} players.`;
  return [
    element('p', '', headline, more),
    element(
      'div',
      'plots',
      playersPlot('Round trip from the capture point, ms', players, ({ rtt_ms }, { is_at_capture_point }) =>
        is_at_capture_point ? [] : rtt_ms,
      ),
      playersPlot('Bytes sent a second', players, ({ bytes_sent, interval }) =>
        bytes_sent.map((each) => each / interval),
      ),
      playersPlot('Resends', players, ({ resends }) => resends),
    ),
  ];
}

export const trafficSection = (view: View, source: MessageSource): Child =>
  view.protocols.length > 0 && [
    trafficPlot(view, source),
    statsPlots(view),
    element(
      'details',
      'more',
      element('summary', '', 'Counts by protocol, type and conversation'),
      view.counts.map(block),
    ),
  ];
