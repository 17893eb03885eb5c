import { sha256 } from '#platform';
import type { Summary } from '../../analysis/analysis.js';
import type { Diagnosis } from '../../analysis/diagnosis.js';
import { isFault } from '../../analysis/findings.js';
import type { Result } from '../../analysis/questions/inquiry.js';
import type { FlowEvent } from '../../core/flow.js';
import type { Message } from '../../core/message.js';
import { counted, grouped } from '../../core/text.js';
import type { TreeSources } from '../messages/tree.js';
import type { OfFiles } from '../text/files.js';
import { captureLine } from '../text/summary.js';
import { html, Markup } from './markup.js';
import { MessageList } from './message-list.js';
import { findingsSection, linkedFrames, ofEachCapture, summarySection, verdictsSection } from './sections.js';
import { SequenceDiagram } from './sequence.js';
import { TrafficPlot } from './traffic.js';

export interface PageParts {
  readonly title: string;
  readonly script: string;
  readonly style: string;
  readonly showsSecrets: boolean;
  /** Why the capture could not be read to its end. */
  readonly damage: string | undefined;
}

const digest = (source: string): string => `'sha256-${sha256(source).toString('base64')}'`;

/** The HTML report. It is made from what a first pass concluded, and listens to a second for the messages behind that. */
export class Report {
  private readonly list: MessageList;
  private readonly sequence: SequenceDiagram;
  private readonly traffic: TrafficPlot;

  constructor(
    private readonly summary: Summary & OfFiles<Summary>,
    private readonly diagnosis: Diagnosis & OfFiles<Diagnosis>,
    private readonly results: readonly Result[],
    sources: TreeSources,
  ) {
    const faults = diagnosis.findings.filter(isFault);
    const linked = new Set(linkedFrames(summary, diagnosis, results));
    this.traffic = new TrafficPlot(summary.capture.duration, faults);
    this.sequence = new SequenceDiagram(
      new Map(faults.flatMap(({ frames, severity }) => frames.map((frame) => [frame, severity]))),
    );
    this.list = new MessageList(sources, (frame) => linked.has(frame) || this.sequence.hasJustDrawn(frame));
  }

  readonly message = (message: Message): void => {
    for (const part of [this.traffic, this.sequence, this.list]) part.message(message);
  };

  readonly event = (event: FlowEvent): void => {
    for (const part of [this.sequence, this.list]) part.event(event);
  };

  private get messagesSection(): Markup {
    const { omitted, leading } = this.list;
    return html`${omitted > 0 && html`<p class="faint">Left out: ${counted(omitted, 'message')}. The page holds the first ${grouped(leading)}, and later ones that it links to.</p>`}
<input id="search" type="search" placeholder="Search every field" aria-label="Search the messages"><span id="shown" class="faint"></span>
<noscript><p>The message list needs JavaScript.</p></noscript>
<div id="list" tabindex="0"><table><thead><tr>${['frame', 'seconds', 'source', 'destination', 'protocol', 'info'].map((name) => html`<th>${name}</th>`)}</tr></thead><tbody id="rows"></tbody></table></div>
<div id="detail"><div id="tree"></div><div id="bytes"></div></div>`;
  }

  /** In pieces, since joining the messages would copy them several times. */
  page({ title, script, style, showsSecrets, damage }: PageParts): string[] {
    const { summary } = this;
    const protocols = summary.protocols.map(({ protocol }) => protocol);
    const sections = Object.entries({
      Findings: html`${this.diagnosis.captures && html`<p><b>${this.diagnosis.headline}</b></p>`}${ofEachCapture<Diagnosis>(this.diagnosis, findingsSection)}`,
      Traffic: this.traffic.markup(protocols),
      Summary: ofEachCapture<Summary>(summary, summarySection),
      Sequence: this.sequence.markup(protocols, summary.players),
      Verdicts: verdictsSection(this.results),
      Messages: this.messagesSection,
    });
    const opening = html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${digest(script)}; style-src ${digest(style)}">
<title>${title} · playshark</title><style>${new Markup(style)}</style></head>
<body><header><div class="brand">playshark report</div><h1>${title}</h1><p class="faint">${captureLine(summary)}</p>${summary.read_as && html`<p>${summary.read_as} The timeline and the list of messages number the frames through, as in one file.</p>`}
${damage && html`<p class="finding warning">The capture was read only in part: ${damage}.</p>`}</header>
<nav><div>${sections.map(([name]) => html`<a href="#${name.toLowerCase()}">${name}</a>`)}</div></nav>
<main>${sections.map(([name, body]) => html`<section id="${name.toLowerCase()}"><h2>${name}</h2>${body}</section>\n`)}</main>
<footer class="faint">${showsSecrets ? 'This page shows passwords, tokens and keys.' : 'Passwords, tokens and keys are masked.'} Names, chat and addresses are as captured; a report of a capture from <code>playshark scrub</code> has none.</footer>
<script id="data" type="application/json">`;
    return [opening.source, ...this.list.json, `</script>\n<script type="module">${script}</script></body></html>\n`];
  }
}
