import type { Summary } from '../../analysis/analysis.js';
import type { StoryPlayer, StorySession } from '../../analysis/story.js';
import { UsageError } from '../../core/errors.js';
import { groupBy } from '../../core/group-by.js';
import { nearest } from '../../core/suggest.js';
import { listed } from '../../core/text.js';

export interface FocusOptions {
  /** Read only this player's own connections. The name as `summary` gives it, or their address or id. */
  readonly player?: string | undefined;
  /** Read only the connections of this group's, room's or session's members. */
  readonly session?: string | undefined;
}

/** Something to choose by name. No other has its `label`. */
interface Named<T> {
  readonly item: T;
  readonly label: string;
  readonly aliases: readonly (string | undefined)[];
}

const MOST_LISTED = 12;
const MOST_NEAR = 5;

const quoted = (labels: readonly string[]): string =>
  listed(
    labels.map((label) => `"${label}"`),
    MOST_LISTED,
  );

/** Without what tells it from a namesake's. */
const bare = (label: string): string => label.replace(/ \([^()]*\)$/, '');

function nearOnes(wanted: string, labels: readonly string[]): string[] {
  const holdsIt = (label: string): boolean => label.toLowerCase().includes(wanted.toLowerCase());
  return labels.filter((label) => holdsIt(label) || nearest(wanted, [bare(label)]) !== undefined).slice(0, MOST_NEAR);
}

function pick<T>(kind: string, wanted: string, choices: readonly Named<T>[], where: string): T {
  const names = ({ label, aliases }: Named<T>): (string | undefined)[] => [label, ...aliases];
  const [only, ...namesakes] =
    [
      choices.filter(({ label }) => label === wanted),
      choices.filter((each) => names(each).includes(wanted)),
      choices.filter((each) => names(each).some((name) => name?.toLowerCase() === wanted.toLowerCase())),
    ].find(({ length }) => length > 0) ?? [];
  if (only && namesakes.length === 0) return only.item;
  if (only) {
    const labels = [only, ...namesakes].map(({ label }) => label);
    throw new UsageError(`"${wanted}" fits ${labels.length} ${kind}s; name one of ${quoted(labels)}`);
  }
  const labels = choices.map(({ label }) => label);
  const near = nearOnes(wanted, labels);
  const hint =
    near.length > 0
      ? `did you mean ${near.map((label) => `"${label}"`).join(' or ')}?`
      : labels.length > 0
        ? `it has ${quoted(labels)}`
        : `it shows no ${kind} at all`;
  throw new UsageError(`there is no ${kind} "${wanted}" in ${where}; ${hint}`);
}

/** Namesakes are told apart by the first of their `marks` in which they all differ, or else by their order. */
function labelled<T extends { readonly name: string }>(
  items: readonly T[],
  marks: readonly ((item: T) => string | undefined)[],
  aliases: (item: T) => (string | undefined)[],
): Named<T>[] {
  return [...groupBy(items, ({ name }) => name)].flatMap(([name, same]) => {
    const mark = marks.find((of) => same.every(of) && new Set(same.map(of)).size === same.length);
    return same.map((item, at) => ({
      item,
      label: same.length === 1 ? name : `${name} (${mark?.(item) ?? at + 1})`,
      aliases: [name, ...aliases(item)],
    }));
  });
}

function membersOf(session: StorySession, { players, sessions }: Summary): StoryPlayer[] {
  const { family, name, members } = session;
  // A session lists only its first members, while each player lists their sessions by name alone.
  const isOnlyOne = sessions.every((other) => other === session || other.name !== name);
  return players.filter(
    (player) =>
      player.family === family && (members.includes(player.name) || (isOnlyOne && player.sessions.includes(name))),
  );
}

/** The players whose traffic is wanted, and those whom it may go to. Throws UsageError unless each name fits just one. */
export function choosePlayers(
  { player, session }: FocusOptions,
  summary: Summary,
  where: string,
): { chosen: StoryPlayer[]; partners: readonly StoryPlayer[] } {
  let partners = summary.players;
  if (session !== undefined) {
    const marks = [({ game }: StorySession) => game, ({ members }: StorySession) => members[0]];
    const choices = labelled(summary.sessions, marks, ({ name, kind }) => [name.replace(`${kind} `, '')]);
    partners = membersOf(pick('session', session, choices, where), summary);
  }
  if (player === undefined) return { chosen: [...partners], partners };
  const choices = labelled(partners, [({ family }) => family], ({ name, address, id }) => [bare(name), address, id]);
  return { chosen: [pick('player', player, choices, session === undefined ? where : `"${session}"`)], partners };
}
