import { type BigIntStats, fstatSync, realpathSync, statSync } from 'node:fs';
import { UsageError } from '../core/errors.js';

/** A path, or a descriptor that the process was given. */
type Place = string | number;

const STANDARD_OUTPUT = 1;

/** Even looking at a named pipe of Windows uses up its one connection. */
export const isWindowsPipe = (path: string): boolean => /^[\\/]{2}[.?][\\/]pipe[\\/]/i.test(path);

/** `-` is standard input. Windows numbers its files with more bits than a double holds. */
export function statOf(place: Place): BigIntStats | undefined {
  if (place === '-') return statOf(0);
  try {
    if (typeof place === 'number') return fstatSync(place, { bigint: true });
    return isWindowsPipe(place) ? undefined : statSync(place, { bigint: true });
  } catch {
    return undefined;
  }
}

/** Through links too. */
export function isSameFile(a: Place, b: Place): boolean {
  const [first, second] = [statOf(a), statOf(b)];
  if (!first || !second || first.dev !== second.dev || first.ino !== second.ino) return false;
  if (first.ino !== 0n) return true;
  // Some network drives number no file.
  const [one, other] = [a, b].map((place) => typeof place === 'string' && place !== '-' && realpathSync(place));
  return one !== false && one === other;
}

/** `-`, `/dev/stdout`, or the file that it is redirected to. Any number of writers can share `/dev/null`. */
export const isStandardOutput = (path: string): boolean =>
  path === '-' || (isSameFile(path, STANDARD_OUTPUT) && !statOf(path)?.isCharacterDevice());

/** `output` is a path, or `-` for standard output. */
export function refuseOverwriting(output: string, inputs: readonly string[]): void {
  const place = output === '-' ? STANDARD_OUTPUT : output;
  if (statOf(place)?.isFile() && inputs.some((input) => isSameFile(input, place)))
    throw new UsageError(
      `${output === '-' ? 'standard output' : output} is the input itself, and is never overwritten; name another file`,
    );
}
