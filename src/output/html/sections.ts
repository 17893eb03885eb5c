import type { Summary } from '../../analysis/analysis.js';
import type { Diagnosis } from '../../analysis/diagnosis.js';
import type { Finding } from '../../analysis/findings.js';
import { CAVEAT, type Result } from '../../analysis/questions/inquiry.js';
import { counted, grouped, listed } from '../../core/text.js';
import { cellText, type Table } from '../table.js';
import { caseNotes, hasEvidence } from '../text/case-notes.js';
import { STATE_WORDS, stepLines } from '../text/diagnosis.js';
import type { OfFiles } from '../text/files.js';
import { byVerdict } from '../text/questions.js';
import { abridge, repeatsOf, summaryTables } from '../text/summary.js';
import { type Content, frameLinks, html, type Markup } from './markup.js';

const LIMITS = { players: 100, events: 150, counts: 30 };
const FRAMES_OF_A_VERDICT = 3;

/** Every frame that these sections link to. */
export const linkedFrames = (
  summary: Summary & OfFiles<Summary>,
  diagnosis: Diagnosis & OfFiles<Diagnosis>,
  results: readonly Result[],
): number[] => [
  ...diagnosis.findings.flatMap(({ frames }) => frames),
  ...(diagnosis.captures ?? [diagnosis]).flatMap(({ steps }) => stepLines(steps)).flatMap(({ frames }) => frames),
  ...(summary.captures ?? [summary])
    .flatMap((each) => abridge(each, LIMITS.events).events)
    .flatMap((event) => event?.frame ?? []),
  ...results.flatMap((result) => caseNotes(result, FRAMES_OF_A_VERDICT).flatMap(({ frames }) => frames)),
];

const leftOut = (count: number | undefined, noun: string): Content =>
  Boolean(count) && html`<p class="faint">Left out: ${counted(count ?? 0, `more ${noun}`)}.</p>`;

function table([title, { head, rows, omitted }]: [string, Table]): Content {
  const kind = (column: number): string => (typeof rows[0]?.[column] === 'number' ? 'number' : '');
  const body = rows.map(
    (row) => html`<tr>${row.map((cell, column) => html`<td class="${kind(column)}">${cellText(cell)}</td>`)}</tr>`,
  );
  return (
    rows.length > 0 &&
    html`<h3>${title}</h3><div class="scrolls"><table><tr>${head.map((name, column) => html`<th class="${kind(column)}">${name}</th>`)}</tr>${body}</table></div>${leftOut(omitted, 'row')}`
  );
}

const finding = ({ id, severity, message, advice, frames, evidence, to_be_sure, consequences = [] }: Finding): Markup =>
  html`<div class="finding ${severity}"><span class="badge">${severity}</span> <code>${id}</code><p>${message}</p>
${consequences.map((each) => html`<p class="faint">As a result: ${each.message}</p>`)}
${advice && html`<p><b>What to do:</b> ${advice}</p>`}
${to_be_sure && html`<p class="faint">This capture only suggests the cause. ${to_be_sure}</p>`}
${(evidence ?? frames).length > 0 && html`<p class="faint">Evidence: ${(evidence ?? frames).length === 1 ? 'frame' : 'frames'} ${frameLinks(frames, evidence)}</p>`}</div>`;

export function findingsSection(diagnosis: Diagnosis): Markup {
  const { headline, findings, view } = diagnosis;
  const steps = stepLines(diagnosis.steps).map(({ title, state, who, frames, evidence }) => {
    const [mark, words] = STATE_WORDS[state];
    return html`<li class="${state}"><b>${mark}</b> ${title} <span class="faint">${words}: ${who} ${frameLinks(frames, evidence)}</span></li>`;
  });
  return html`<p><b>${headline}</b></p>${steps.length > 0 && html`<ul class="steps">${steps}</ul>`}${findings.map(finding)}<p class="faint">${view}</p>`;
}

export function summarySection(summary: Summary): Markup {
  const [players, sessions, ...counts] = Object.entries(summaryTables(summary, LIMITS)).map(table);
  const { events, hidden } = abridge(summary, LIMITS.events);
  const rows = events.map((event) =>
    event
      ? html`<tr><td class="number faint">${event.time.toFixed(3)}</td><td class="number">${frameLinks([event.frame])}</td><td>${event.text} <span class="faint">${repeatsOf(event)}${event.file && ` in ${event.file}`}</span></td></tr>`
      : html`<tr><td colspan="3">…</td></tr>`,
  );
  return html`${[players, sessions]}
${rows.length > 0 && html`<h3>Timeline</h3><table><tr><th class="number">seconds</th><th class="number">frame</th><th></th></tr>${rows}</table>`}
${leftOut(hidden, 'event')}<details><summary>Counts by protocol, type and conversation</summary>${counts}</details>`;
}

export function verdictsSection(results: readonly Result[]): Markup {
  const rows = results
    .filter(hasEvidence)
    .sort(byVerdict)
    .map((result) => {
      const { id, claim, verdict, answer } = result;
      const notes = caseNotes(result, FRAMES_OF_A_VERDICT).map(
        ({ text, frames }) => html`<p class="faint">${text} ${frameLinks([...new Set(frames)])}</p>`,
      );
      return html`<tr class="${verdict}"><td><span class="badge">${verdict}</span></td><td><code>${id}</code> ${claim}<p>${answer}</p>${notes}</td></tr>`;
    });
  return html`<p>This capture bears on ${grouped(rows.length)} of the open protocol questions.</p><table>${rows}</table><p class="faint">${CAVEAT}</p>`;
}

/** One section for a result, or one part of it for each of several unrelated sessions. */
export const ofEachCapture = <T>(result: T & OfFiles<T>, section: (part: T) => Markup): Markup =>
  html`${result.captures?.map((part) => html`<h3>${listed(part.files)}</h3>${section(part)}`) ?? section(result)}`;
