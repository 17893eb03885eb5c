import { getSystemErrorMap } from 'node:util';

/** The command line, a filter or a layout file is wrong. */
export class UsageError extends Error {}

/** The capture cannot be read, or not to its end. */
export class CaptureError extends Error {}

/** A result cannot be written. */
export class OutputError extends Error {}

/** "no such file or directory", without Node's code and call. */
export function systemReason(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
