import type { Privacy } from '../../../core/field.js';
import type { HttpDeclaration } from './declaration.js';
import { HOST, matching, merged, NUMBER, oneOf, type Vocabulary, vocabulary } from './vocabulary.js';

const MEDIA_TYPE = String.raw`(\*|application|text|image|multipart)/[a-z.+*-]{1,40}(; ?(charset="?[\w-]{1,16}"?|q=[\d.]{1,5}|boundary="?[\w'()+./:=?-]{1,70}"?))*`;

const STANDARD_HEADERS = vocabulary(
  ['host', HOST],
  ['content-length retry-after', NUMBER],
  ['content-type accept', matching(new RegExp(`^${MEDIA_TYPE}(, ?${MEDIA_TYPE})*$`, 'i'))],
  [
    'content-encoding accept-encoding transfer-encoding te',
    oneOf('gzip x-gzip deflate br zstd compress identity chunked trailers'),
  ],
  [
    'connection proxy-connection upgrade expect',
    oneOf('close keep-alive upgrade te http2-settings h2c websocket 100-continue'),
  ],
  [
    'cache-control pragma',
    matching(/^((no-cache|no-store|public|private|must-revalidate|max-age=\d{1,10})(, ?|$))+$/i),
  ],
  ['keep-alive', matching(/^((timeout|max)=\d{1,6}(, ?|$))+$/i)],
  ['date expires last-modified if-modified-since', matching(/^\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT$/)],
  ['user-agent server', matching(/^(([a-z][a-z_.-]{0,23}\d?\/v?\d[\d.]{0,15}|nginx|apache|caddy|cloudflare)( |$))+$/i)],
  ['allow', oneOf('GET POST PUT DELETE HEAD OPTIONS PATCH')],
  ['content-disposition', oneOf('attachment inline')],
);

const SECRET = /authorization|cookie|token|secret|passw|api-?key|session/;

/** Standard names whose values are masked, so that they need no rule. */
const USUAL_NAMES = new Set(
  `authorization proxy-authorization www-authenticate cookie set-cookie accept-language accept-ranges content-language
  content-range etag if-none-match location origin range referer trailer vary via x-forwarded-for
  access-control-allow-origin access-control-allow-methods access-control-allow-headers`.split(/\s+/),
);

export class HeaderRules {
  private readonly byName: Vocabulary;

  constructor(declarations: readonly HttpDeclaration[]) {
    this.byName = merged(STANDARD_HEADERS, ...declarations.map(({ headers }) => headers));
    for (const name of this.byName.keys())
      if (!/^[a-z\d-]+$/.test(name)) throw new Error(`${name} is not a header's name in lower case`);
  }

  /** Any other name could hold anything. `name` is in lower case. */
  knows(name: string): boolean {
    return this.byName.has(name) || USUAL_NAMES.has(name);
  }

  /** `name` is in lower case. */
  privacyOf(name: string, value: string): Privacy {
    return this.byName.get(name)?.(value) ?? (SECRET.test(name) ? 'secret' : 'unknown');
  }
}
