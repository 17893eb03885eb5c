import type { Frames, Result } from '../../analysis/questions/result.js';
import { counted, grouped, listed } from '../../core/text.js';

/** One line of a verdict's evidence, and the frames that go with it. */
export interface CaseNote extends Frames {
  readonly text: string;
}

const NO_FRAMES: Frames = { frames: [], files: [] };

export const hasEvidence = ({ cases, setAside }: Result): boolean => cases > 0 || setAside.length > 0;

/** The cases against, for and set aside, and the programs: the same in every format. */
export function caseNotes(result: Result, mostFrames: number): CaseNote[] {
  const { cases, counterexamples, examples, setAside, programs, verdict } = result;
  const note = (text: string, { frames, files }: Frames = NO_FRAMES): CaseNote => ({
    text,
    frames: frames.slice(0, mostFrames),
    files: files.slice(0, mostFrames),
  });
  const notes: CaseNote[] = [];
  const others = counted(cases - counterexamples, 'case');
  const isClaim = verdict !== 'answered' && verdict !== 'inconclusive';
  if (counterexamples > 0) notes.push(note(`against: ${counted(counterexamples, 'case')}`, result));
  if (cases > counterexamples) {
    const none = counterexamples === 0 ? ', and none against' : '';
    notes.push(note(isClaim ? `for: ${others}${none}` : `from ${others}`, examples));
  }
  for (const each of setAside) {
    const against = each.against > 0 ? `, ${grouped(each.against)} against` : '';
    notes.push(note(`set aside: ${counted(each.cases, 'case')}${against}: ${each.reason}`, each));
  }
  if (programs.length > 0) notes.push(note(`seen on: ${listed(programs, 16)}`));
  else if (cases > 0) notes.push(note('seen on: a program that is not identified'));
  return notes;
}
