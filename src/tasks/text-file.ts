import { isUtf8, readFile } from '#platform';
import { systemReason, UsageError } from '../core/errors.js';
import { grouped } from '../core/text.js';

/** A kind of text file that users write. */
export interface TextKind {
  /** Such as "layout file". */
  readonly noun: string;
  readonly mostBytes: number;
}

export function textOf(path: string, bytes: Buffer, { noun, mostBytes }: TextKind): string {
  if (bytes.length > mostBytes)
    throw new UsageError(`${path} is past the limit of ${grouped(mostBytes)} bytes for a ${noun}`);
  // UTF-16 without its mark would pass for UTF-8, but for the NULs.
  if (!isUtf8(bytes) || bytes.includes(0)) throw new UsageError(`${path} is not UTF-8 text; save the ${noun} as UTF-8`);
  return new TextDecoder().decode(bytes);
}

/** Reading stops once it is past the limit. */
export async function readText(path: string, kind: TextKind): Promise<string> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  try {
    for await (const chunk of readFile(path)) {
      chunks.push(chunk);
      length += chunk.length;
      if (length > kind.mostBytes) break;
    }
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${systemReason(error)}`);
  }
  return textOf(path, Buffer.concat(chunks), kind);
}
