import { digest } from './report.js';

/**
 * The page that reads captures. Its policy names no source but its own text, so nothing can be fetched or sent, and
 * a worker from a blob inherits it. `unsafe-eval` is for the layouts that are compiled with `new Function`.
 */
export const pageDocument = (script: string, style: string): string => `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${digest(script)} 'unsafe-eval'; style-src ${digest(style)}; worker-src blob:; form-action 'none'; base-uri 'none'">
<title>playshark</title><style>${style}</style></head>
<body><noscript><main><p>playshark reads your capture on this machine, and needs JavaScript for that.</p></main></noscript>
<script type="module">${script}</script></body></html>
`;
