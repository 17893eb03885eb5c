import { sha256 } from '#platform';
import { printable } from '../../core/text.js';
import type { Embedded } from '../view/embedded.js';
import { scriptJson } from './kept-messages.js';

export interface ReportParts extends Omit<Embedded, 'messages'> {
  /** Each as JSON. */
  readonly messages: readonly string[];
  readonly script: string;
  readonly style: string;
}

export const digest = (source: string): string => `'sha256-${sha256(source).toString('base64')}'`;

const escaped = (text: string): string => printable(text).replace(/[&<>"']/g, (each) => `&#${each.charCodeAt(0)};`);

/** The viewer with a result built in. It comes in pieces, since joining the messages would copy them several times. */
export function* reportPage({ script, style, messages, ...rest }: ReportParts): Generator<string> {
  const { title, headline } = rest.view;
  yield `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${digest(script)}; style-src ${digest(style)}">
<title>${escaped(title)} · playshark</title><style>${style}</style></head>
<body><noscript><main><h1>${escaped(title)}</h1><p>${escaped(headline)}</p><p>The rest of this report needs JavaScript.</p></main></noscript>
<script id="data" type="application/json">${scriptJson(rest).slice(0, -1)},"messages":[`;
  for (const [index, message] of messages.entries()) yield `${index > 0 ? ',' : ''}\n${message}`;
  yield `]}</script>\n<script type="module">${script}</script></body></html>\n`;
}
