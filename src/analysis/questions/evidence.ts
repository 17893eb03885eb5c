// How a question records what it sees.
//
//   evidence.check(holds, frame, objection)            A case that is seen outright.
//   evidence.check(holds, frame, objection, nothingMissed(direction, from, to))
//       A case that rests on an absence, a count or an interval. If it fails, it counts only if its premises (see
//       premises.ts) are met when the capture has ended. Otherwise it is set aside.
//   evidence.check(…).count(frame, …cells).measure(value)
//       Chain a case's row and value to it, so that they are set aside with it, and counted once with it.
//   evidence.restingOn(…premises).check(…)             The same, where a case that holds also needs its premises.
//   evidence.setAside(frame, reason, isAgainst)        A case that cannot be judged. Never skip one that disagrees.
//   evidence.on(key, () => program).check(…)
//       Cases seen on one server or client, whose program is asked for when the capture has ended.
//       `evidence.on(name)` is for a program that is known at once. A question with `about` counts only the cases of
//       those programs, and is inconclusive, with what was observed, where the program is not shown.
//
// All of these return an Evidence, which may be given to any measure. A case that an earlier file gave is not counted
// again. A claim is not confirmed while a case against it is set aside, unless known loss explains that case.

import type { Frame } from '../../core/flow.js';
import { listed } from '../../core/text.js';
import type { Vantage } from '../vantage.js';
import { CountedCases, type Identify, Marks } from './counted-cases.js';
import type { Doubt, Premise } from './premises.js';
import { Tally } from './tally.js';

/** A program's name; or those that it may be, if the signs leave several; or undefined if nothing shows. */
export type Program = string | readonly string[] | undefined;
export type Objection = string | (() => string) | undefined;

/** Of one question in one capture: the programs and the doubtful cases that wait for its end. */
const MOST_WAITING = 2048;
const TOO_MANY = 'there were too many doubtful cases to follow';
const REPEATED: Doubt = { reason: 'counted already in another file', kind: 'irrelevant' };
const PROGRAM_NOT_SHOWN: Doubt = { reason: 'the capture does not show which program it was', kind: 'open' };

/** What all the evidence of one question has in common. */
export class Docket {
  file = 0;
  waiting = 0;
  readonly counted = new CountedCases();
  /** The cases whose program is not shown. */
  readonly observed: Evidence = new Evidence(this);
  /** Takes the rows and values of a case that is not counted again. */
  readonly discard: Evidence = new Evidence(this);

  constructor(readonly about?: readonly string[]) {}
}

/** Evidence that joins its parent's, or is set aside, when the capture has ended. */
interface Part {
  readonly evidence: Evidence;
  readonly premises?: readonly Premise[];
  readonly program?: () => Program;
}

/** What the captures have shown about one question. It is pooled over files, and bounded. */
export class Evidence extends Tally {
  private parts: Map<unknown, Part> | undefined = undefined;
  private marks = new Marks();

  constructor(readonly docket: Docket) {
    super();
  }

  /** The index of the capture being read. */
  get file(): number {
    return this.docket.file;
  }

  /** Whether this is what `check` or `count` returns for something that an earlier file gave. */
  get isRepeat(): boolean {
    return this === this.docket.discard;
  }

  /** One case. If it spans several frames, the first is named, and all tell it in another file. */
  check(holds: boolean, at: Frame | readonly Frame[], objection?: Objection, ...premises: Premise[]): Evidence {
    if (this.isRepeat) return this;
    if (!holds && premises.length > 0) return this.restingOn(...premises).check(holds, at, objection);
    const { counted, file, discard } = this.docket;
    const { number } = 'number' in at ? at : (at[0] as Frame);
    if (counted.identify && counted.isRepeat(holds ? 'for' : 'against', 'number' in at ? [at] : at, this.marks)) {
      this.addUncounted({ ...REPEATED, cases: 1, against: holds ? 0 : 1, sightings: [{ file, frame: number }] });
      return discard;
    }
    if (!holds && this.counterexamples === 0)
      this.objection = typeof objection === 'function' ? objection() : objection;
    this.addCase(holds, file, number);
    return this;
  }

  measure(value: number): Evidence {
    if (!this.isRepeat) this.addValue(value);
    return this;
  }

  /** Counts a row of the table of evidence. */
  count(frame: Frame, ...cells: (string | number)[]): Evidence {
    const { counted, file } = this.docket;
    if (this.isRepeat || (counted.identify && counted.isRepeat('row', [frame], this.marks, cells.join('\t'))))
      return this.docket.discard;
    this.addRow({ cells, count: 1, first: { file, frame: frame.number } });
    return this;
  }

  restingOn(...premises: Premise[]): Evidence {
    return this.docket.waiting < MOST_WAITING ? this.part(premises, { premises }) : this.doubted(TOO_MANY);
  }

  /** `isAgainst` says that it would have been a counter-example. */
  setAside(at: Frame | readonly Frame[], reason: string, isAgainst: boolean): void {
    this.doubted(reason).check(!isAgainst, at);
  }

  /** `key` stands for the server or the client within this capture. */
  on(key: string | number | object, program: () => Program = () => String(key)): Evidence {
    const known = this.parts?.get(key);
    if (known) return known.evidence;
    return this.docket.waiting < MOST_WAITING
      ? this.part(key, { program })
      : this.part(PROGRAM_NOT_SHOWN, { program: () => undefined });
  }

  /** For the inquiry, before each capture. */
  beginCapture(file: number, identify: Identify | undefined): void {
    this.docket.file = file;
    this.docket.counted.identify = identify;
  }

  /** For the inquiry, once the vantage is final: takes in all that `capture` recorded. */
  endCapture(capture: Evidence, vantage: Vantage): void {
    this.admit({ evidence: capture }, vantage, this.docket.about === undefined);
    this.docket.counted.endCapture(this.marks);
    this.docket.waiting = 0;
    this.marks = new Marks();
  }

  private doubted(reason: string): Evidence {
    return this.part(`\0${reason}`, { premises: [() => ({ reason, kind: 'open' })] });
  }

  private part(key: unknown, terms: Omit<Part, 'evidence'>): Evidence {
    if (this.isRepeat) return this;
    this.parts ??= new Map();
    let part = this.parts.get(key);
    if (!part) {
      part = { ...terms, evidence: new Evidence(this.docket) };
      this.parts.set(key, part);
      this.docket.waiting++;
    }
    return part.evidence;
  }

  /**
   * Takes in a part, and then its own parts, or sets them aside. `isOurs` says that they are of a program that the
   * claim is about, and `inherited` why the part that holds them was set aside.
   */
  private admit(part: Part, vantage: Vantage, isOurs: boolean, inherited?: Doubt, programs: string[] = []): void {
    const { about, observed } = this.docket;
    const { evidence, premises = [], program } = part;
    let [doubt, isAbout, names] = [inherited, isOurs, programs];
    if (program) {
      const candidates = [program() ?? []].flat();
      const ours = candidates.filter((name) => !about || about.includes(name));
      names = candidates.length > 0 ? [candidates.join(' or ')] : [];
      isAbout = !about || (ours.length > 0 && ours.length === candidates.length);
      if (candidates.length > 0 && ours.length === 0)
        doubt = { reason: `seen on ${names[0]}, and the claim is about ${listed(about ?? [])}`, kind: 'irrelevant' };
    }
    const doubts = doubt ? [] : premises.flatMap((premise) => premise(vantage) ?? []);
    doubt ??= doubts.find(({ kind }) => kind === 'open') ?? doubts[0];
    if (evidence.cases > 0) for (const name of names) evidence.programs.add(name);
    for (const repeats of evidence.uncounted.values()) this.addUncounted(repeats);
    if (doubt) this.refuse(evidence, doubt);
    else if (isAbout) this.accept(evidence);
    else if (this.refuse(evidence, PROGRAM_NOT_SHOWN)) observed.absorb(evidence);
    for (const each of evidence.parts?.values() ?? []) this.admit(each, vantage, isAbout, doubt, names);
    evidence.parts = undefined;
  }

  private accept(evidence: Evidence): void {
    this.absorb(evidence);
    for (const mark of evidence.marks.marks) this.marks.marks.push(mark);
    this.marks.spans.push(...evidence.marks.spans);
  }

  /** Returns false if an earlier capture had all of these cases set aside. */
  private refuse({ cases, counterexamples, against, examples, marks }: Evidence, doubt: Doubt): boolean {
    const repeats = this.docket.counted.setAside(marks);
    this.addUncounted({
      ...doubt,
      cases: cases - repeats.length,
      against: counterexamples - repeats.filter(({ holds }) => !holds).length,
      sightings: [...against, ...examples],
    });
    return cases === 0 || cases > repeats.length;
  }
}
