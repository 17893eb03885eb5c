/** The command line, a filter or a layout file is wrong. */
export class UsageError extends Error {}

/** The capture cannot be read, or not to its end. */
export class CaptureError extends Error {}

/** A result cannot be written. */
export class OutputError extends Error {}

export { systemReason } from '#platform';
