import { counted } from '../../core/text.js';
import type { Answer, View, ViewFinding, ViewStep, ViewVerdict } from '../../output/view/view.js';
import { frameLinks, paragraph } from './blocks.js';
import { type Child, element } from './dom.js';

const step = ({ title, state, mark, who, links }: ViewStep): HTMLElement =>
  element(
    'li',
    state,
    element('b', 'mark', mark),
    element('div', '', title, element('small', 'faint', who, links.length > 0 && ' ·', frameLinks(links))),
  );

const finding = ({ id, severity, message, advice, whoMustAct, remarks }: ViewFinding): HTMLElement =>
  element(
    'article',
    `finding ${severity}`,
    element('p', 'kind', element('span', 'badge', severity), ' ', element('code', 'faint', id)),
    element('p', '', message),
    advice && element('p', 'advice', element('b', '', `What to do${whoMustAct && ` (${whoMustAct})`}: `), advice),
    remarks.map((remark) => paragraph({ ...remark, tone: 'faint' })),
  );

const answer = ({ heading, steps, findings, vantage }: Answer): Child => [
  heading && element('h3', '', heading),
  element(
    'div',
    findings.length > 0 && steps.length > 0 ? 'answer beside' : 'answer',
    findings.length > 0 && element('div', '', findings.map(finding)),
    steps.length > 0 && element('ol', 'steps', steps.map(step)),
  ),
  vantage && element('p', 'faint', vantage),
];

/** Those that have a place in the capture. */
export const faultsOf = ({ answers }: View): ViewFinding[] =>
  answers
    .flatMap(({ findings }) => findings)
    .filter(({ severity, frames }) => severity !== 'note' && frames.length > 0);

/** Green needs evidence: a capture without a fault may have seen nothing. */
function toneOf({ answers, outcome }: View): string {
  const severities = answers.flatMap(({ findings }) => findings.map(({ severity }) => severity));
  const worst = (['error', 'warning'] as const).find((severity) => severities.includes(severity));
  return worst ?? (outcome === 'played' ? 'good' : 'note');
}

export const answerSection = (view: View, actions: Node | undefined): Child => [
  element('h2', `headline ${toneOf(view)}`, view.headline),
  view.damage && element('p', 'finding warning', `The capture was read only in part: ${view.damage}.`),
  view.readAs && element('p', 'faint', view.readAs),
  view.answers.map(answer),
  actions,
];

const verdict = ({ id, verdict: word, claim, notes }: ViewVerdict): HTMLElement =>
  element(
    'details',
    `verdict ${word}`,
    element('summary', '', element('span', 'badge', word), element('span', '', claim)),
    element('code', 'faint', id),
    notes.map(paragraph),
  );

export const verdictsSection = ({ verdicts, caveat }: View): Child =>
  verdicts.length > 0 && [
    element('p', 'faint', `This capture bears on ${counted(verdicts.length, 'open question')} about the protocols.`),
    verdicts.map(verdict),
    element('p', 'faint', caveat),
  ];
