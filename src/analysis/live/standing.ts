import type { Diagnosis } from '../diagnosis.js';
import { type Finding, isFault } from '../findings.js';
import type { StepRow } from '../step-rows.js';

/** Each costs one more reading of the packets. */
const MOST_RETRIES_FOLLOWED = 4;

/** How things stand now, where a diagnosis tells all that ever happened. */
export interface Standing {
  readonly diagnosis: Diagnosis;
  /** The steps that failed, and have since worked. */
  readonly mended: readonly StepRow[];
  /** The warnings and errors that nobody has got past. */
  readonly faults: readonly Finding[];
}

/**
 * A fault is past once the packets after its evidence, judged alone, show its step working for all its players and do
 * not raise it again. `judgeAfter` diagnoses the packets after a frame.
 */
export async function standingOf(judgeAfter: (frame: number) => Promise<Diagnosis>): Promise<Standing> {
  const whole = await judgeAfter(0);
  const faults = whole.findings.filter(isFault);
  const stopping = faults.filter(({ step }) => step);
  let later = whole;
  for (let retry = 0; retry < MOST_RETRIES_FOLLOWED; retry++) {
    const evidence = later.findings.filter(({ step }) => step).flatMap(({ frames }) => frames);
    if (evidence.length === 0) break;
    later = await judgeAfter(Math.max(...evidence));
  }
  const workedSince = ({ step, players }: Finding): StepRow[] =>
    later.steps.filter(
      (row) => row.step === step && row.state === 'worked' && row.players.some((each) => players.includes(each)),
    );
  const past = stopping.filter(
    (fault) =>
      fault.players.length > 0 &&
      fault.players.every((player) => workedSince(fault).some(({ players }) => players.includes(player))) &&
      !later.findings.some((each) => each.id === fault.id && isFault(each)),
  );
  if (past.length > 0 && past.length === stopping.length)
    return { diagnosis: later, mended: past.flatMap(workedSince), faults: later.findings.filter(isFault) };
  return {
    diagnosis: whole,
    mended: past.flatMap(workedSince),
    faults: faults.filter((each) => !past.includes(each)),
  };
}
