import { sha256 } from '#platform';

/** How a content security policy names an inline script or style. */
export const digest = (source: string): string => `'sha256-${sha256(source).toString('base64')}'`;
