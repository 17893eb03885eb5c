import type { MessageSource } from '../../output/view/source.js';
import type { View } from '../../output/view/view.js';
import { answerSection, verdictsSection } from './answer.js';
import { block } from './blocks.js';
import { Diagram } from './diagram.js';
import { type Child, element, link, nodesOf, withAttributes } from './dom.js';
import { PlaceHistory } from './history.js';
import { MessageBrowser } from './messages.js';
import { peopleSection } from './people.js';
import { trafficSection } from './plots.js';

export interface ViewerOptions {
  /** Shown under the answer. */
  readonly actions?: Node;
}

export interface Viewer {
  unmount(): void;
}

const DIAGRAM_NOTE = 'The messages that matter most, by time in seconds. A + opens those in between.';

/** Fills `root` with a result: the answer first, and the evidence behind it below. */
export function mountViewer(root: HTMLElement, view: View, source: MessageSource, options: ViewerOptions = {}): Viewer {
  const [messages, diagram] = [new MessageBrowser(view, source), new Diagram(view, source)];
  const sections = Object.entries<Child>({
    Answer: answerSection(view, options.actions),
    Comparison: view.comparison?.map(block),
    People: peopleSection(view),
    Diagram: view.landmarks.length > 0 && [element('p', 'faint', DIAGRAM_NOTE), diagram.element],
    Traffic: trafficSection(view, source),
    Messages: messages.element,
    Verdicts: verdictsSection(view),
  })
    .map(([name, content]) => ({ name, id: name.toLowerCase(), nodes: nodesOf(content) }))
    .filter(({ nodes }) => nodes.length > 0);
  const cards = sections.map(({ name, id, nodes }) =>
    withAttributes(element('section', 'card', id !== 'answer' && element('h2', '', name), nodes), { id, tabindex: -1 }),
  );
  const links = sections.map(({ name, id }) => link(`#${id}`, '', name));
  root.replaceChildren(
    element(
      'header',
      '',
      element('div', 'brand', 'playshark'),
      element('h1', '', view.title),
      element('p', 'faint', view.capture),
    ),
    element('nav', '', element('div', '', links)),
    element('main', '', cards),
    element('footer', 'faint', view.privacy),
  );
  const mounted = new AbortController();
  const loading = messages.load();
  void loading.then((rows) => diagram.load(rows));
  void loading.then(() =>
    mounted.signal.aborted ? undefined : new PlaceHistory(root, messages).start(mounted.signal),
  );
  return {
    unmount() {
      mounted.abort();
      root.replaceChildren();
      // The place in this capture means nothing in the next.
      history.replaceState(null, '', location.href.split('#')[0]);
    },
  };
}
