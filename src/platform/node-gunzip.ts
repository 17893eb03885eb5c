import { GzipError } from './contract.js';

type Chunks = AsyncIterable<Buffer>;

export async function* gunzip(input: Chunks): Chunks {
  const { createGunzip } = await import('node:zlib');
  const inflater = createGunzip({ chunkSize: 64 * 1024 });
  let failure: NodeJS.ErrnoException | undefined;
  let wake = (): void => {};
  const signal = (): void => wake();
  inflater.on('readable', signal).on('end', signal);
  inflater.on('error', (error) => {
    failure = error;
    wake();
  });
  // Read by hand: a stream's own iterator discards what is still buffered when an error comes.
  async function* drain(isDone: () => boolean): Chunks {
    for (;;) {
      const inflated: Buffer | null = inflater.read();
      if (inflated) yield inflated;
      else if (failure || isDone()) return;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  }
  try {
    for await (const chunk of input) {
      let isWritten = false;
      inflater.write(chunk, () => {
        isWritten = true;
        wake();
      });
      yield* drain(() => isWritten || inflater.readableEnded);
      if (failure || inflater.readableEnded) break;
    }
    inflater.end();
    yield* drain(() => inflater.readableEnded);
  } finally {
    inflater.destroy();
  }
  if (failure) throw new GzipError(failure.message, failure.code === 'Z_BUF_ERROR');
}
