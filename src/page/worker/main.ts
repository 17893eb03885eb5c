// The worker: it runs the command's tasks, so that the page never waits for a capture.
import { CaptureError, OutputError, UsageError } from '../../core/errors.js';
import type { Progress } from '../../tasks/io.js';
import type { CaptureMessages } from './capture-messages.js';
import type { Call, Calls, Reply } from './contract.js';
import { openCaptures } from './open.js';
import { scrubCaptures } from './scrub.js';

const PROGRESS_MILLISECONDS = 100;

const reply = (message: Reply): void => postMessage(message);

let lastProgress = 0;

function onProgress(progress: Progress): void {
  if (performance.now() - lastProgress < PROGRESS_MILLISECONDS) return;
  lastProgress = performance.now();
  reply({ progress });
}

let messages: CaptureMessages;

const calls: Calls = {
  async open(files) {
    const opened = await openCaptures(files, onProgress);
    messages = opened.messages;
    return opened.view;
  },
  scrub: (files) => scrubCaptures(files, onProgress),
  stopQueries: async () => messages.stopQueries(),
  list: (query) => messages.list(query),
  rows: (query, start, end) => messages.rows(query, start, end),
  indexOf: (query, id) => messages.indexOf(query, id),
  rowsOfFrames: (frames) => messages.rowsOfFrames(frames),
  detail: (id) => messages.detail(id),
  complete: (start) => messages.complete(start),
};

const reasonOf = (error: unknown): string =>
  error instanceof CaptureError || error instanceof OutputError || error instanceof UsageError
    ? error.message
    : `this browser could not finish (${String(error)}); the playshark command may, since it needs less memory`;

addEventListener('message', async ({ data: { id, name, parameters } }: MessageEvent<Call>) => {
  try {
    reply({ id, result: await Reflect.apply(calls[name], undefined, parameters) });
  } catch (error) {
    reply({ id, failure: reasonOf(error) });
  }
});
