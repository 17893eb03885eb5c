import type { Story } from '../../analysis/story.js';
import { duration, listed } from '../../core/text.js';
import type { PspModel } from './model/model.js';
import { secondsBetween } from './model/paths.js';
import { type Play, playOf } from './model/play.js';

/** One BYE or DEATH goes to each member. */
const ECHO = { echoesFor: 2 };

function narrateLobbies({ lobbies }: Play, story: Story): void {
  lobbies.on('advertised', ({ host, port }, frame) =>
    story.tell(frame, `${host.label} advertises a lobby on port ${port}`, { recurring: true }),
  );
  lobbies.on('asked', ({ guest, host, refusal }, frame) =>
    story.tell(frame, `${guest.label} asks ${refusal ? 'again ' : ''}to join the lobby of ${host.label}`),
  );
  lobbies.on('accepted', ({ guest, host }, frame) => story.tell(frame, `${host.label} accepts ${guest.label}`));
  lobbies.on('refused', ({ guest, host }, frame) => story.tell(frame, `${host.label} turns ${guest.label} down`));
  lobbies.on('withdrew', ({ guest, host }, frame) =>
    story.tell(frame, `${guest.label} stops asking to join the lobby of ${host.label}`),
  );
  lobbies.on('removed', ({ guest, host }, frame) =>
    story.tell(frame, `${host.label} removes ${guest.label} from the lobby`),
  );
  lobbies.on('left', (guest, frame) => story.tell(frame, `${guest.label} leaves the lobby`, ECHO));
  lobbies.on('closed', (host, frame) => story.tell(frame, `${host.label} closes the lobby`));
  lobbies.on('reportedOut', ({ guest, told, frame }) =>
    story.tell(frame, `${told.from.label} reports that ${guest.label} is out of the lobby`, ECHO),
  );
  lobbies.on('timedOut', (player, { frame, by, silentSince }) => {
    const text = silentSince
      ? `the lobby of ${by.label} gives up on ${player.label}, after ${Math.round(secondsBetween(silentSince, frame))} s of silence`
      : `the lobby of ${by.label} drops ${player.label}`;
    story.tell(frame, text, ECHO);
  });
}

function narrateEndings({ psp, stays, endings, paths }: Play, story: Story): void {
  psp.on('adhocctl', (m, { label }, frame) => {
    if (m.direction === 'c2s' && m.type === 'DISCONNECT') story.tell(frame, `${label} leaves the group`, ECHO);
  });
  // The server words leaving, hanging up and timing out alike.
  psp.on('memberGone', (player, _, frame) => {
    if (stays.of(player).left) return;
    const { report, paths } = stays.of(player);
    const hasParted = !player.client && !report && [...paths].some((path) => path.parted && !path.isEngaged);
    story.tell(frame, `${player.label} ${hasParted ? 'leaves' : 'is gone from'} the group`, ECHO);
  });
  stays.on('over', (stay) => {
    const breakdown = endings.breakdownOf(stay);
    const { label } = stay.player;
    if (breakdown?.kind === 'vanished') story.tell(breakdown.at, `the emulator of ${label} stops, with no goodbye`);
    else if (breakdown?.kind === 'cut off') story.tell(breakdown.at, `${label} last hears from the adhoc server`);
    else if (breakdown?.kind === 'silent')
      story.tell(breakdown.at, `${label} is last heard by ${listed(breakdown.paths.map(({ to }) => to.label))}`);
  });
  paths.on('ended', ({ from, to, longestPause: pause }) => {
    if (pause)
      story.tell(
        pause.from,
        `${to.label} gets nothing from ${from.label} for ${duration(secondsBetween(pause.from, pause.until))}`,
      );
  });
}

/** The timeline of the lobby, of streams, and of how each player's game ends. */
export function narratePlay(psp: PspModel, story: Story): void {
  const play = playOf(psp);
  narrateLobbies(play, story);
  narrateEndings(play, story);
  play.streams.on('tried', ({ path: { from, to }, port }, frame) =>
    story.tell(frame, `${from.label} tries to connect to TCP port ${port} of ${to.label}`),
  );
  play.streams.on('established', ({ from, to }, frame) =>
    story.tell(frame, `${from.label} has a stream to ${to.label}`, ECHO),
  );
}
