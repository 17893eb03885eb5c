import type { MessageSource } from '../../output/view/source.js';
import type { Activity } from './activity.js';
import type { WorkerLink } from './worker-link.js';

interface Work {
  readonly label: string;
  readonly cancel: (() => void) | undefined;
}

/** The worker's messages. `activity` shows the latest request that is still waiting. */
export function workerSource(worker: WorkerLink, activity: Activity, onFailure: (error: Error) => void): MessageSource {
  const waiting = new Set<Work>();
  // After a failure the viewer is gone, so it gets no answer.
  const answered = <T>(answer: Promise<T>): Promise<T> => new Promise((resolve) => answer.then(resolve, onFailure));

  async function shown<T>(answer: Promise<T>, label: string, cancel?: () => void): Promise<T> {
    const work = { label, cancel };
    waiting.add(work);
    activity.show(label, cancel);
    const result = await answered(answer);
    waiting.delete(work);
    const latest = [...waiting].at(-1);
    if (latest) activity.show(latest.label, latest.cancel);
    else activity.hide();
    return result;
  }

  return {
    list: (query) =>
      query.filter || query.search
        ? shown(worker.call('list', query), 'Searching the capture', () => worker.call('stopQueries'))
        : shown(worker.call('list', query), 'Listing the messages'),
    rows: (query, start, end) => answered(worker.call('rows', query, start, end)),
    indexOf: (query, id) => answered(worker.call('indexOf', query, id)),
    rowsOfFrames: (frames) => answered(worker.call('rowsOfFrames', frames)),
    detail: (id) => shown(worker.call('detail', id), "Reading the message's fields"),
    complete: (start) => answered(worker.call('complete', start)),
  };
}
