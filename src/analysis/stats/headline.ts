import { counted, duration } from '../../core/text.js';
import type { PathStats, PlayerStats } from './result.js';

const ALIKE = 0.9;

const inWords = (milliseconds: number | null): string => duration((milliseconds ?? 0) / 1000);

/** `players` come with the longest round trip first. It gives figures, since what counts as lag depends on the game. */
export function headlineOf(players: readonly PlayerStats[], paths: readonly PathStats[]): string {
  if (players.length === 0) return 'This capture shows no player.';
  const far = players.filter((each) => !each.is_at_capture_point);
  const [slowest, next] = far.filter(({ rtt_ms }) => rtt_ms !== null);
  const untimed = far.filter(({ rtt_ms }) => rtt_ms === null);
  const rest =
    untimed.length === 0
      ? ''
      : ` This capture cannot time ${untimed.length === 1 ? untimed[0]?.name : counted(untimed.length, 'player')}: that takes a ping or a connection of their own, as a server's whole capture has.`;
  if (slowest && next && (next.rtt_ms ?? 0) >= ALIKE * (slowest.rtt_ms ?? 0))
    return `${slowest.name} and ${next.name} share the longest round trip, at ${inWords(slowest.rtt_ms)} and ${inWords(next.rtt_ms)}.${rest}`;
  if (slowest && next)
    return `${slowest.name} has the longest round trip, ${inWords(slowest.rtt_ms)}; next is ${next.name} with ${inWords(next.rtt_ms)}.${rest}`;
  if (slowest) return `The round trip to ${slowest.name} is ${inWords(slowest.rtt_ms)}.${rest}`;
  const path = paths.find(
    ({ from, to, rtt_ms }) =>
      rtt_ms !== null &&
      players.some(({ name, is_at_capture_point }) => is_at_capture_point && name === from) &&
      players.every(({ name }) => name !== to),
  );
  if (path) return `The round trip from ${path.from} to ${path.to} is ${inWords(path.rtt_ms)}.${rest}`;
  return (
    rest.trim() || 'Every player is on the machine where this capture was made, so no round trip crosses a network.'
  );
}
