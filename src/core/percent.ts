/** Undoes %XX escapes. Unlike `decodeURIComponent` it never throws: a stray % stays, and bad UTF-8 becomes U+FFFD. */
export const percentDecode = (text: string): string =>
  text.replace(/(?:%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString());
