import { createContext, Script } from 'node:vm';
import { lazy } from './lazy.js';

const runner = lazy(() => ({ context: createContext(), script: new Script('work()') }));

/** The result of `work`, or undefined if it had to be stopped. */
export function withinTime<T>(milliseconds: number, work: () => T): T | undefined {
  const { context, script } = runner();
  try {
    return script.runInContext(Object.assign(context, { work }), { timeout: milliseconds }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  }
}
