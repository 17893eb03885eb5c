import type { StepKinds, Steps } from '../../analysis/steps.js';
import type { Frame } from '../../core/flow.js';
import type { Link } from './model/links.js';
import type { ShadnetModel } from './model/model.js';
import type { Player } from './model/players.js';

const FROM_THE_START = "capture on a player's machine, from before the emulator starts";
const RINGING = 'capture all TCP at the server, or at both players, while they ring their bells';
const AT_A_PLAYER = "capture all UDP and TCP on a player's machine while they join and play";

export const SHADNET_STEPS = {
  register: {
    title: 'create an account',
    done: 'created an account',
    of: 'player',
    capture: FROM_THE_START,
    isOptional: true,
  },
  reach_server: { title: 'reach the server', done: 'reached the server', of: 'player', capture: FROM_THE_START },
  log_in: { title: 'log in', done: 'logged in', of: 'player', capture: FROM_THE_START },
  stun: {
    title: 'reach the server over UDP (STUN)',
    done: 'reached the server over UDP',
    of: 'player',
    capture: "capture all UDP and TCP on a player's machine while the game is online",
  },
  go_online: {
    title: "log in to the game's own server",
    done: "logged in to the game's own server",
    of: 'player',
    capture: FROM_THE_START,
    isOptional: true,
  },
  put_up_sign: { title: 'put up a sign', done: 'put up a sign', of: 'player', capture: RINGING, isOptional: true },
  find_sign: { title: 'find a sign', done: 'found a sign', of: 'player', capture: RINGING, isOptional: true },
  summon: { title: 'arrange a summon', done: 'arranged a summon', of: 'pair', capture: RINGING, isOptional: true },
  join_room: { title: 'get into a room', done: 'got into a room', of: 'player', capture: AT_A_PLAYER },
  handshake: { title: 'reach each other over UDP', done: 'shook hands', of: 'pair', capture: AT_A_PLAYER },
  game_data: { title: 'exchange game data', done: 'played', of: 'pair', capture: AT_A_PLAYER, isPlay: true },
  keep_playing: { title: 'keep playing', done: 'kept playing', of: 'pair', capture: AT_A_PLAYER },
  leave: { title: 'leave the room', done: 'left the room', of: 'player', capture: AT_A_PLAYER, isOptional: true },
} as const satisfies StepKinds;

export type ShadnetStepId = keyof typeof SHADNET_STEPS;
export type ShadnetSteps = Steps<ShadnetStepId>;

/** Play has lasted when it passed both ways for this long, and until this near to its end. */
const LASTING_SECONDS = { length: 2, slack: 5 };

function followServer({ server, peers }: ShadnetModel, steps: ShadnetSteps): void {
  const pass = (player: Player, frame: Frame, ...ids: ShadnetStepId[]): void => {
    const progress = steps.of(player);
    for (const id of ids) progress.at(id).worked(frame);
  };
  // An emulator sends a request only after the server's greeting.
  server.on('request', ({ type }, { player, greeting }, frame) => {
    if (type === 'LOGIN' || type === 'CREATE') pass(player, greeting?.frame ?? frame, 'reach_server');
  });
  for (const event of ['reply', 'notification'] as const)
    server.on(
      event,
      (_, { player, loggedIn }, frame) => loggedIn === frame && pass(player, frame, 'reach_server', 'log_in'),
    );
  // What the server says of a player shows that player's steps too.
  server.on('joined', (_, player, frame) => pass(player, frame, 'reach_server', 'log_in', 'join_room'));
  server.on('announced', (player, { port }, frame) => port && pass(player, frame, 'stun'));
  server.on(
    'reply',
    ({ type, error }, { player }, frame) =>
      type === 'LEAVE_ROOM' && !error && pass(player, frame, 'join_room', 'leave'),
  );
  server.on('departed', (_, player, __, frame) => pass(player, frame, 'join_room'));
  peers.on('stun', ({ type }, { player }, { frame }) => type === 'REPLY' && pass(player, frame, 'stun'));
  server.on('accountEnded', ({ player, loggedIn, isWhole }) => {
    if (loggedIn && isWhole) steps.of(player).at('join_room').notReached('joined no room while the capture ran');
  });
}

function followSummons({ summons }: ShadnetModel, steps: ShadnetSteps): void {
  summons.on('summon', (m, hunter, { frame }) => {
    if (!hunter) return;
    const { player } = hunter;
    if (m.type === 'ADVERTISE_REPLY' && m.state) steps.of(player).at('put_up_sign').worked(frame);
    if (m.count) steps.of(player).at('find_sign').worked(frame);
    // The broker says yes to every claim, so only a claim that it was seen to keep or to deliver has worked.
    if (m.claim === 'ACCEPTED' && m.target_user_id !== undefined)
      steps.of(player, summons.hunter(m.target_user_id).player).at('summon').worked(frame);
    if (m.host_user_id !== undefined && !m.stale)
      steps.of(summons.hunter(m.host_user_id).player, player).at('summon').worked(frame);
  });
}

function judgeLink({ clock }: ShadnetModel, steps: ShadnetSteps, link: Link): void {
  const { players, sides, handshakes, play, playOpenedBy, stay } = link;
  if (players[0].self === players[1].self || !(stay ?? sides[0].lastSent ?? sides[1].lastSent)) return;
  const progress = steps.of(...players);
  if (handshakes) progress.at('handshake').worked(handshakes.first);
  if (!play) {
    if (handshakes && sides.every(({ lastSent }) => lastSent))
      progress.at('game_data').notReached('no game data passed both ways while the capture ran');
    return;
  }
  progress.at('game_data').worked(play.first, playOpenedBy);
  const leaves = players.flatMap(({ self }) => self.leftAt ?? []).filter(({ number }) => number > play.first.number);
  const end = Math.min(...[...(stay ? [stay.until ?? clock.now] : leaves), clock.now].map(({ time }) => time));
  const lasted = sides.every(({ game }) => game && end - game.last.time <= LASTING_SECONDS.slack);
  if (lasted && play.seconds >= LASTING_SECONDS.length) progress.at('keep_playing').worked(play.last);
}

/** Records the steps that worked. Findings say which failed. */
export function followSteps(model: ShadnetModel, steps: ShadnetSteps): void {
  followServer(model, steps);
  followSummons(model, steps);
  model.peers.links.on('ended', (link) => judgeLink(model, steps, link));
}
