import type { Summary } from '../../analysis/analysis.js';
import type { Diagnosis } from '../../analysis/diagnosis.js';
import { type Finding, isFault } from '../../analysis/findings.js';
import { CAVEAT, type Result } from '../../analysis/questions/inquiry.js';
import type { FileFrame } from '../../core/file-frame.js';
import { groupBy } from '../../core/group-by.js';
import { counted, listed } from '../../core/text.js';
import { caseNotes, hasEvidence } from '../text/case-notes.js';
import { STATE_WORDS, stepLines } from '../text/diagnosis.js';
import type { OfFiles } from '../text/files.js';
import { byVerdict } from '../text/questions.js';
import { abridge, captureLine, repeatsOf, summaryTables } from '../text/summary.js';
import type { Cast } from './overview.js';
import type { Answer, Block, FrameLink, Paragraph, View, ViewFinding, ViewVerdict } from './view.js';

const LIMITS = { players: 100, events: 150, counts: 30 };
const FRAMES_OF_A_VERDICT = 3;
const MOST_LANDMARKS = 60;
/** Neighbours look unlike, and a family's protocols are neighbours. Red is left to faults. */
const HUES = [250, 65, 155, 310, 200, 105, 345, 280, 130];

const frameWord = ({ length }: readonly unknown[]): string => (length === 1 ? 'frame' : 'frames');

/** With `evidence`, the links come file by file, and each shows the frame's place in its own. */
function linksTo(frames: readonly number[], evidence?: readonly FileFrame[]): FrameLink[] {
  if (!evidence) return frames.map((frame) => ({ label: String(frame), frame }));
  const places = evidence.map(({ file, frame }, index) => ({ file, label: String(frame), frame: frames[index] }));
  return [...groupBy(places, ({ file }) => file)].flatMap(([file, same]) =>
    same.map(({ label, frame }, index) => ({
      label,
      frame,
      ...(index === 0 && { lead: `${file} ${frameWord(same)}` }),
    })),
  );
}

function findingOf(finding: Finding): ViewFinding {
  const { id, severity, message, advice, frames, evidence, to_be_sure, who_must_act = [], consequences = [] } = finding;
  const links = linksTo(frames, evidence);
  const remarks: Paragraph[] = consequences.map((each) => ({ text: `As a result: ${each.message}` }));
  if (to_be_sure) remarks.push({ text: `This capture only suggests the cause. ${to_be_sure}` });
  if (links.length > 0) remarks.push({ text: evidence ? 'Evidence:' : `Evidence: ${frameWord(links)}`, links });
  return { id, severity, message, advice, whoMustAct: listed(who_must_act), remarks, frames };
}

const answerOf = ({ headline, steps, findings, view }: Diagnosis, files?: readonly string[]): Answer => ({
  heading: files && `${listed(files)}: ${headline}`,
  steps: stepLines(steps).map(({ title, state, who, frames, evidence }) => ({
    title,
    state,
    mark: STATE_WORDS[state][0],
    who: `${STATE_WORDS[state][1]}: ${who}`,
    links: linksTo(frames, evidence),
  })),
  findings: findings.map(findingOf),
  vantage: view,
});

const verdictOf = (result: Result): ViewVerdict => ({
  id: result.id,
  verdict: result.verdict,
  claim: result.claim,
  notes: [
    ...(result.answer ? [{ text: result.answer }] : []),
    ...caseNotes(result, FRAMES_OF_A_VERDICT).map(
      ({ text, frames }): Paragraph => ({ text, links: linksTo([...new Set(frames)]), tone: 'faint' }),
    ),
  ],
});

/** At most `most` of them, evenly spread, so that the end of a capture gets as many as its start. */
const spread = (frames: readonly number[], most: number): number[] =>
  frames.filter((_, at) => Math.floor(((at + 1) * most) / frames.length) > Math.floor((at * most) / frames.length));

/** By importance: the evidence of faults, the story's turns, the steps, routine, and the first message of each kind. */
function landmarksOf(
  { timeline }: Summary,
  { findings, steps }: Diagnosis,
  firstFrames: Conclusions['firstFrames'],
): number[] {
  const told = (isRoutine: boolean): number[] =>
    timeline.filter(({ routine }) => routine === isRoutine).map(({ frame }) => frame);
  const evidence = findings.filter(isFault).flatMap(({ frames }) => [...frames.slice(0, 2), ...frames.slice(-1)]);
  const chosen = new Set(evidence.slice(0, MOST_LANDMARKS / 2));
  for (const frames of [told(false), steps.flatMap(({ frames }) => frames.slice(0, 1)), told(true), ...firstFrames]) {
    const fresh = [...new Set(frames)].filter((frame) => !chosen.has(frame));
    for (const frame of spread(fresh, MOST_LANDMARKS - chosen.size)) chosen.add(frame);
  }
  return [...chosen].sort((a, b) => a - b);
}

/** A built-in protocol's hue comes from its place among them, and that of a layout file from its name. */
function hueOf(protocol: string, builtIn: readonly string[]): number {
  const letters = [...protocol].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
  return HUES[(builtIn.includes(protocol) ? builtIn.indexOf(protocol) : letters) % HUES.length] as number;
}

export interface Conclusions extends Pick<View, 'title' | 'damage' | 'traffic' | 'stats'> {
  readonly summary: Summary & OfFiles<Summary>;
  readonly diagnosis: Diagnosis & OfFiles<Diagnosis>;
  readonly results: readonly Result[];
  readonly cast: Cast;
  readonly firstFrames: readonly (readonly number[])[];
  /** The keys of the built-in protocols. */
  readonly builtIn: readonly string[];
  readonly showsSecrets: boolean;
}

/** Puts what was concluded of a capture into the viewer's words. */
export function describe(conclusions: Conclusions): View {
  const { title, damage, traffic, stats, summary, diagnosis, results, cast, builtIn } = conclusions;
  const [, sessions = [], ...counts] = Object.entries(summaryTables(summary, LIMITS)).map(([name, table]): Block[] =>
    table.rows.length > 0 ? [{ title: name, ...table }] : [],
  );
  const morePlayers = Math.max(0, summary.players.length - LIMITS.players) + summary.omitted.players;
  const { events, hidden } = abridge(summary, LIMITS.events);
  return {
    title,
    capture: captureLine(summary),
    readAs:
      summary.read_as &&
      `${summary.read_as} The timeline and the list of messages number the frames through, as in one file.`,
    damage,
    outcome: diagnosis.outcome,
    headline: diagnosis.headline,
    answers: diagnosis.captures?.map((each) => answerOf(each, each.files)) ?? [answerOf(diagnosis)],
    players: summary.players.slice(0, LIMITS.players).map((player) => ({
      name: player.name,
      details: [player.address, player.id?.replace(/^\d+$/, 'id $&'), player.game, listed(player.sessions, 3)].flatMap(
        (each) => each || [],
      ),
      filter: cast.filterFor(player),
    })),
    sessions: [
      ...(morePlayers > 0 ? [{ text: `Left out: ${counted(morePlayers, 'more player')}.` }] : []),
      ...sessions,
    ],
    timeline: events.map((event) => {
      if (!event) return null;
      const remark = `${repeatsOf(event)}${event.file ? ` in ${event.file}` : ''}`;
      return { time: event.time, frame: event.frame, text: event.text, remark };
    }),
    eventsLeftOut: hidden,
    counts: counts.flat(),
    protocols: summary.protocols.map(({ protocol, messages }) => ({ protocol, messages })),
    hues: Object.fromEntries(summary.protocols.map(({ protocol }) => [protocol, hueOf(protocol, builtIn)])),
    names: cast.names,
    landmarks: landmarksOf(summary, diagnosis, conclusions.firstFrames),
    traffic,
    stats: stats && { headline: stats.headline, players: stats.players.slice(0, LIMITS.players) },
    verdicts: results.filter(hasEvidence).sort(byVerdict).map(verdictOf),
    caveat: CAVEAT,
    privacy: `${conclusions.showsSecrets ? 'This page shows passwords, tokens and keys.' : 'Passwords, tokens and keys are masked.'} Names, chat and addresses are as captured.`,
  };
}

/** Every frame that a view links to. A list of messages must hold these, and their connection events. */
export function citedFrames({ answers, timeline, verdicts, landmarks }: View): Set<number> {
  const linking = [
    ...answers.flatMap(({ steps, findings }) => [...steps, ...findings.flatMap(({ remarks }) => remarks)]),
    ...verdicts.flatMap(({ notes }) => notes),
  ];
  const places = [...linking.flatMap(({ links = [] }) => links), ...timeline];
  return new Set([...landmarks, ...places.flatMap((place) => place?.frame ?? [])]);
}
