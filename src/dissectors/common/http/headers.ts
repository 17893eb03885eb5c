import type { Privacy } from '../../../core/field.js';
import { HOST, matching, NUMBER, oneOf, vocabulary } from './vocabulary.js';

const MEDIA_TYPE = String.raw`(\*|application|text|image|multipart)/[a-z.+*-]{1,40}(; ?(charset="?[\w-]{1,16}"?|q=[\d.]{1,5}|boundary="?[\w'()+./:=?-]{1,70}"?))*`;

const HEADERS = vocabulary(
  ['host', HOST],
  ['content-length sp-res-kind retry-after x-shadps4-bloodborne-seamless x-shadps4-bloodborne-claim-accepted', NUMBER],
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
  [
    'content-description',
    oneOf('session-request session-image session-data changeable-session-data invitation-request invitation-data'),
  ],
  ['content-disposition', oneOf('attachment inline')],
  // Numbers between commas, so that a placement which the emulator would refuse can still be read.
  [
    'x-shadps4-bloodborne-host-placement x-shadps4-bloodborne-advertiser-placement',
    matching(/^\d{1,3},[\da-fx,.+ -]*$/i),
  ],
);

const SECRET = /authorization|cookie|token|secret|passw|api-?key|session/;

/** `name` is in lower case. */
export const headerPrivacy = (name: string, value: string): Privacy =>
  HEADERS.get(name)?.(value) ?? (SECRET.test(name) ? 'secret' : 'unknown');
