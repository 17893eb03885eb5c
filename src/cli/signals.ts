import { constants } from 'node:os';
import { setImmediate } from 'node:timers/promises';

/** Windows sends SIGHUP when the console closes, and SIGBREAK for Ctrl-Break. */
const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK'] as const;
type EndingSignal = (typeof ENDING_SIGNALS)[number];

const TURN_MILLISECONDS = 50;

let cleanUp: (() => void) | undefined;
let onInterrupt: (() => void) | undefined;
let waitingCalls = 0;
let lastTurn = 0;

/** Ends the process with the status that a shell gives to this signal. */
function leave(signal: EndingSignal): void {
  if (waitingCalls === 0) process.exit(128 + constants.signals[signal]);
  // `process.exit` would wait for the call, and the signal's default action does not.
  cleanUp?.();
  process.removeAllListeners(signal);
  process.kill(process.pid, process.platform === 'win32' ? 'SIGKILL' : signal);
}

function onSignal(signal: EndingSignal): void {
  const interrupt = signal === 'SIGINT' && onInterrupt;
  if (!interrupt) leave(signal);
  else {
    divertInterrupt(undefined);
    interrupt();
  }
}

/** Runs `action` however the process ends. A signal's default action would skip it. */
export function atExit(action: () => void): void {
  cleanUp = action;
  process.on('exit', action);
  for (const signal of ENDING_SIGNALS) process.off(signal, onSignal).on(signal, onSignal);
}

/** The next Ctrl-C calls `interrupt` in place of ending the process. */
export function divertInterrupt(interrupt: (() => void) | undefined): void {
  onInterrupt = interrupt;
  if (cleanUp) return;
  process.off('SIGINT', onSignal);
  if (interrupt) process.on('SIGINT', onSignal);
}

/** Marks a call on a named pipe or a device: it may wait for ever, and cannot be cancelled. */
export function mayWait<T>(call: Promise<T>): Promise<T> {
  waitingCalls++;
  return call.finally(() => waitingCalls--);
}

/** After Ctrl-C such a call may still be waiting, and would keep the process alive. */
export function abandonWaitingCalls(): void {
  if (waitingCalls > 0) process.stdout.write('', () => process.stderr.write('', () => leave('SIGINT')));
}

/** Lets a pending signal be handled. Only the second turn is sure to pass through the event loop's poll. */
export async function heedSignals(): Promise<void> {
  await setImmediate();
  await setImmediate();
  lastTurn = Date.now();
}

/** For a loop that never waits. */
export const heedSignalsNowAndThen = (): Promise<void> | undefined =>
  Math.abs(Date.now() - lastTurn) < TURN_MILLISECONDS ? undefined : heedSignals();
