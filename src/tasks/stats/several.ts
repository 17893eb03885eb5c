import type { Figures, Stats } from '../../analysis/stats/result.js';
import { groupBy } from '../../core/group-by.js';
import type { Notice } from '../../core/notice.js';
import type { Job, Outcome } from '../reading.js';
import { combineOutcomes, type OfFiles } from '../several/analyse.js';
import { arrange, type Capture, forEachCapture, type NamedSource } from '../several/arrange.js';
import { inOwnFile, locateNotices } from '../several/locate.js';
import { type Measured, measureCapture } from './stats.js';

export interface MeasuredFiles {
  readonly outcome: Outcome;
  readonly notices: readonly Notice[];
  readonly stats: OfFiles<Stats>;
}

type Part = Measured & { readonly files: readonly string[] };

async function measureRecording(job: Job, { names, source }: Capture): Promise<Part> {
  const { outcome, stats, notices } = await measureCapture(job, source);
  const located = <T extends Figures>(row: T): T => ({
    ...row,
    silences: row.silences.map((silence) => {
      const evidence = silence.frames.flatMap((frame) => source.originOf(frame) ?? []);
      return { ...silence, frames: evidence.map(({ frame }) => frame), evidence };
    }),
  });
  return {
    files: names,
    outcome,
    notices: locateNotices(notices, inOwnFile(source)),
    stats: { ...stats, players: stats.players.map(located), paths: stats.paths.map(located) },
  };
}

/** A round trip is from one capture point, so each view of a session is measured on its own. */
async function viewsOf(job: Job, capture: Capture): Promise<Capture[]> {
  const { recordings } = capture.views;
  if (recordings.length === 1) return [capture];
  const views: Capture[] = [];
  for (const { pieces } of recordings) views.push(...(await arrange(job, pieces)).captures);
  return views;
}

const timedIn = ({ stats }: Part): number =>
  stats.players.filter(({ rtt_ms, is_at_capture_point }) => rtt_ms !== null && !is_at_capture_point).length;

/** Of one file or several. Each session is summed up by the view that times the most players. */
export async function measureFiles(job: Job, sources: readonly NamedSource[]): Promise<MeasuredFiles> {
  if (sources.length === 1) return measureCapture(job, (sources[0] as NamedSource).source);
  const arrangement = await arrange(job, sources);
  const sessionOf = new Map<Capture, Capture>();
  for (const session of arrangement.captures)
    for (const view of await viewsOf(job, session)) sessionOf.set(view, session);
  const { results: parts, account } = await forEachCapture(
    job,
    { ...arrangement, captures: [...sessionOf.keys()] },
    async (view) => ({ ...(await measureRecording(job, view)), session: sessionOf.get(view) }),
  );
  const sessions = [...groupBy(parts, ({ session }) => session).values()];
  const best = sessions.map((views) => views.reduce((one, other) => (timedIn(other) > timedIn(one) ? other : one)));
  const words = (key: 'headline' | 'view'): string =>
    best.map(({ files, stats }) => (parts.length > 1 ? `${files[0]}: ${stats[key]}` : stats[key])).join(' ');
  const sum = (amount: (stats: Stats) => number): number => best.reduce((all, { stats }) => all + amount(stats), 0);
  return {
    outcome: combineOutcomes(parts.map(({ outcome }) => outcome)),
    notices: parts.flatMap(({ notices }) => notices),
    stats: {
      headline: words('headline'),
      view: words('view'),
      duration: sum(({ duration }) => duration),
      players: best.flatMap(({ stats }) => stats.players),
      paths: best.flatMap(({ stats }) => stats.paths),
      omitted: { players: sum(({ omitted }) => omitted.players), paths: sum(({ omitted }) => omitted.paths) },
      read_as: account,
      files: arrangement.files,
      ...(parts.length > 1 && { captures: parts.map(({ files, stats }) => ({ files, ...stats })) }),
    },
  };
}
