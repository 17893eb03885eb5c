import type { View, ViewEvent, ViewPlayer } from '../../output/view/view.js';
import { block, leftOut } from './blocks.js';
import { type Child, element, link } from './dom.js';
import { filterHash } from './history.js';

function player({ name, details, filter }: ViewPlayer): HTMLElement {
  const content = [element('b', '', name), details.map((detail) => element('small', 'faint', detail))];
  return filter
    ? link(filterHash(filter), 'player', content, element('small', 'go', 'Their messages →'))
    : element('div', 'player', content);
}

function moment(event: ViewEvent | null): HTMLElement {
  if (!event) return element('li', 'faint', '…');
  const { time, frame, text, remark } = event;
  return element(
    'li',
    '',
    link(`#frame-${frame}`, 'time', `${time.toFixed(3)} s`),
    element('span', '', text, ' ', element('span', 'faint', remark)),
  );
}

export const peopleSection = ({ players, sessions, timeline, eventsLeftOut }: View): Child => [
  players.length > 0 && element('div', 'players', players.map(player)),
  sessions.map(block),
  timeline.length > 0 && [element('h3', '', 'Timeline'), element('ol', 'timeline', timeline.map(moment))],
  leftOut(eventsLeftOut, 'event'),
];
