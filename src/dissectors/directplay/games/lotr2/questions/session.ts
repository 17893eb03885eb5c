import type { Evidence } from '../../../../../analysis/questions/evidence.js';
import { answered, everyCase, judged } from '../../../../../analysis/questions/measures.js';
import type { Question } from '../../../../../analysis/questions/question.js';
import type { Frame } from '../../../../../core/flow.js';
import { hexNumber, listed } from '../../../../../core/text.js';
import type { Game, JoinStep, Machine } from '../../../model/game.js';
import type { Description, DirectPlayModel } from '../../../model/model.js';
import { IPXWRAPPER } from '../../../wire/ipxwrapper.js';
import { onCopyGroup } from './copy-groups.js';
import { PLAY_A_GAME } from './messages.js';

const HOST_A_LOBBY = 'Start recording, host a game, and have a second machine find it and join.';
const MOST_DOUBTS = 100;
const [JOIN, ROSTER] = [1, 3];
/** How long a consequence is waited for before its absence counts. */
const DUE_SECONDS = { reply: 2, roster: 5, newHost: 60 };
const PROVIDERS = { 'TCP/IP': '36e95ee0-8577-11cf-960c-0080c7534e82', IPX: '685bc400-9d2c-11cf-a9cd-00aa006886e3' };

/** Each session's first description is judged; the game may change it later. */
function onFirstDescription(model: DirectPlayModel, judge: (description: Description, frame: Frame) => void): void {
  const seen = new WeakSet<Game>();
  model.on('description', (description, game, { frame }) => {
    if (game.isLotr2 && !seen.has(game)) judge(description, frame);
    seen.add(game);
  });
}

function watchHandshake(model: DirectPlayModel, evidence: Evidence): void {
  const waiting = new WeakMap<Machine, 'to open' | 'for the answer' | 'done'>();
  model.on('rawMessage', ({ game, sender, to, bytes, frame }) => {
    const receiver = game.machineOf(to);
    if (receiver && waiting.get(receiver) === 'for the answer') {
      waiting.set(receiver, 'done');
      evidence.count(frame, bytes[0] ?? 0);
      evidence.check(true, frame);
    }
    if (
      game.hasGap ||
      !sender.steps.has('player created') ||
      sender.address === game.host ||
      waiting.get(sender) === 'done'
    )
      return;
    waiting.set(sender, bytes[0] === JOIN ? 'for the answer' : 'done');
    if (bytes[0] !== JOIN) evidence.check(false, frame, `the joiner sends opcode ${bytes[0]} before it is answered`);
  });
}

function watchAddressing(model: DirectPlayModel, evidence: Evidence): void {
  // A stranger's id may have been announced in bytes that turn out to be lost, so it is judged last.
  const doubts = new WeakMap<Game, [Frame, string][]>();
  model.on('rawMessage', ({ game, sender, from, to, bytes, frame }) => {
    if (!game.hasPlayerList) return;
    const owner = game.machineOf(from);
    // Behind a NAT, the address that the host announces is not the one in the capture.
    const isOwn = owner === sender || (owner !== undefined && owner.steps.size === 0);
    const earlier = doubts.get(game) ?? [];
    evidence.count(frame, bytes[0] ?? 0, to === 0 ? 'everyone' : 'one player');
    if (isOwn && (to === 0 || game.players.has(to))) evidence.check(true, frame);
    else if (earlier.length < MOST_DOUBTS)
      doubts.set(game, [
        ...earlier,
        [frame, isOwn ? `player ${to} is not known` : `${sender.label} sends as player ${from}`],
      ]);
  });
  model.on('ended', (game) => {
    for (const [frame, objection] of game.hasGap ? [] : (doubts.get(game) ?? []))
      evidence.check(false, frame, objection);
  });
}

function watchDedupe(model: DirectPlayModel, evidence: Evidence): void {
  const joins = model.tables.create<
    string,
    { frame: Frame; game: Game; requests: number; reply?: number; replies: number }
  >(({ frame, game, requests, replies }) => {
    if (replies === 0 || game.hasGap || model.clock.since(frame) < DUE_SECONDS.reply) return;
    evidence.check(replies <= requests, frame, `one join drew ${replies} replies`);
  });
  // A sender's last group closes late, so a reply may be seen before its request.
  const entry = (game: Game, player: number, frame: Frame) =>
    joins.obtain(`${game.number} ${player}`, () => ({ frame, game, requests: 0, replies: 0 }));
  model.on('rawMessage', ({ game, from, bytes, frame }) => {
    if (bytes[0] === JOIN && ((bytes[3] ?? 0) & 0xc0) === 0x80) entry(game, from, frame).requests++;
  });
  onCopyGroup(model, ({ first: { game, to, frame }, opcode }) => {
    const join = joins.get(`${game.number} ${to}`);
    if (!join || frame.time - join.frame.time > DUE_SECONDS.reply) return;
    join.reply ??= opcode;
    if (opcode === join.reply) join.replies++;
  });
}

function watchLeaving(model: DirectPlayModel, evidence: Evidence): void {
  const leaves = new WeakMap<Game, Frame>();
  const settle = (game: Game, isAnswered: boolean): void => {
    const frame = leaves.get(game);
    if (!frame || !(isAnswered || model.clock.since(frame) > DUE_SECONDS.roster)) return;
    if (isAnswered || !game.hasGap) evidence.check(isAnswered, frame, 'no roster followed');
    leaves.delete(game);
  };
  model.on('message', (m, game, { frame }) => {
    const isOrdinary = m.type === 'DELETE_PLAYER' && game.players.get(m.player_id)?.isSystem === false;
    if (isOrdinary && game.isLotr2 && game.isInLobby && game.playersPresent >= 2) leaves.set(game, frame);
  });
  model.on('rawMessage', ({ game, bytes }) => settle(game, bytes[0] === ROSTER));
  model.on('ended', (game) => settle(game, false));
}

function watchMigration(model: DirectPlayModel, evidence: Evidence): void {
  const states = new WeakMap<
    Game,
    { hostLeft?: Frame; successor?: string; byHost: Set<number | undefined>; byOthers: Set<number | undefined> }
  >();
  const stateOf = (game: Game) =>
    states.get(game) ?? states.set(game, { byHost: new Set(), byOthers: new Set() }).get(game);
  model.on('message', (m, game, { frame, direction }) => {
    const state = game.isLotr2 ? stateOf(game) : undefined;
    if (
      state &&
      m.type === 'DELETE_PLAYER' &&
      game.players.get(m.player_id)?.address === game.host &&
      game.playersPresent >= 2
    )
      state.hostLeft ??= frame;
    if (!state || m.type !== 'I_AM_NAME_SERVER' || state.successor) return;
    state.successor = direction.src;
    evidence.check(true, frame);
  });
  model.on('rawMessage', ({ game, sender, bytes: [opcode] }) => {
    const state = stateOf(game);
    if (!state?.successor) (sender.address === game.host ? state?.byHost : state?.byOthers)?.add(opcode);
    else if (sender.address === state.successor && state.byHost.has(opcode) && !state.byOthers.has(opcode))
      evidence.facts.add('acts as host');
  });
  model.on('ended', (game) => {
    const { hostLeft, successor } = states.get(game) ?? {};
    if (hostLeft && !successor && !game.hasGap && model.clock.since(hostLeft) > DUE_SECONDS.newHost)
      evidence.check(false, hostLeft, 'nobody took over');
  });
}

export const LOTR2_SESSION_QUESTIONS: readonly Question<DirectPlayModel>[] = [
  {
    id: 'lotr2.session_flags',
    status: 'needed',
    claim: 'The host describes its session in 80 bytes, with flags 0x44.',
    needs: HOST_A_LOBBY,
    columns: ['size', 'flags'],
    watch(model, evidence) {
      onFirstDescription(model, ({ size, flags }, frame) =>
        evidence.check(size === 80 && flags === 0x44, frame, `it has ${size} bytes and flags ${hexNumber(flags)}`),
      );
      model.on(
        'description',
        ({ size, flags, flag_names }, game, { frame }) =>
          game.isLotr2 && evidence.count(frame, size, `${hexNumber(flags)} (${flag_names.join(', ')})`),
      );
    },
    judge: everyCase((evidence) => `80 bytes, flags ${evidence.column(1).join(', and later ')}`),
  },
  {
    id: 'lotr2.provider',
    status: 'needed',
    claim: 'Which service provider the game uses: TCP/IP, IPX, serial or modem.',
    needs: HOST_A_LOBBY,
    columns: ['provider', 'its GUID'],
    watch: (model, evidence) =>
      model.on('message', (m, game, message) => {
        const provider = message.partOf(IPXWRAPPER) ? 'IPX' : m.token ? 'TCP/IP' : undefined;
        if (!game.isLotr2 || !provider) return;
        evidence.count(message.frame, provider, PROVIDERS[provider]);
        evidence.check(true, message.frame);
      }),
    judge: answered(
      (evidence) =>
        `${listed(evidence.column(0))}, by deduction from the carrier: the provider's GUID (${listed(evidence.column(1))}) is never sent`,
    ),
  },
  {
    id: 'lotr2.dedupe',
    status: 'inferred',
    claim: 'A message that is sent three times is acted on once.',
    needs: PLAY_A_GAME,
    watch: watchDedupe,
    judge: everyCase(() => 'each join, sent three times, drew one reply'),
  },
  {
    id: 'lotr2.join_order',
    status: 'inferred',
    claim: 'A client finds a session, joins it and creates its player before it sends any frame.',
    needs: HOST_A_LOBBY,
    watch: (model, evidence) =>
      model.on('ended', (game) => {
        const order: JoinStep[] = [
          'session offered',
          'id requested',
          'join requested',
          'player created',
          'first frame',
        ];
        for (const { steps } of game.isLotr2 && !game.hasGap ? game.machines.values() : []) {
          const frames = order.flatMap((step) => steps.get(step) ?? []);
          const early = frames.findIndex((frame, index) => frame.number < (frames[index - 1]?.number ?? 0));
          if (frames.length === order.length)
            evidence.check(early < 0, frames.at(early) as Frame, `"${order[early]}" came before "${order[early - 1]}"`);
        }
      }),
    judge: everyCase(),
  },
  {
    id: 'lotr2.join_handshake',
    status: 'inferred',
    claim: "A joiner's first frame is opcode 1, and it sends nothing else until the host answers.",
    needs: HOST_A_LOBBY,
    columns: ['opcode of the answer'],
    watch: watchHandshake,
    judge: everyCase((evidence) => `the answer is opcode ${listed(evidence.column(0))}`),
  },
  {
    id: 'lotr2.addressing',
    status: 'inferred',
    claim: "A frame comes from the sender's own player, and goes to everyone or to one player.",
    needs: HOST_A_LOBBY,
    columns: ['opcode', 'goes to'],
    watch: watchAddressing,
    judge: everyCase(
      (evidence) =>
        `to one player: ${listed(evidence.column(0, ({ cells }) => cells[1] !== 'everyone').map((opcode) => `opcode ${opcode}`)) || 'none'}`,
    ),
  },
  {
    id: 'lotr2.max_players',
    status: 'inferred',
    claim: 'A session has room for 5 players.',
    needs: HOST_A_LOBBY,
    watch: (model, evidence) =>
      onFirstDescription(model, ({ max_players }, frame) =>
        evidence.check(max_players === 5, frame, `it has room for ${max_players}`),
      ),
    judge: everyCase(),
  },
  {
    id: 'lotr2.session_name',
    status: 'inferred',
    claim: 'A session is called "Lords2 Session1" unless the host types a name.',
    needs: "Host a game without changing the session's name, and have a second machine find it.",
    watch: (model, evidence) =>
      onFirstDescription(model, ({ name }, frame) => name === 'Lords2 Session1' && evidence.check(true, frame)),
    judge: everyCase(),
  },
  {
    id: 'lotr2.player_name',
    status: 'inferred',
    claim: 'DirectPlay knows every player as "Nobleman".',
    needs: HOST_A_LOBBY,
    watch: (model, evidence) =>
      model.on('message', (m, game, { frame }) => {
        const players = 'players' in m ? m.players : m.type === 'CREATE_PLAYER' && m.player ? [m.player] : [];
        for (const { flags, short_name = '' } of game.isLotr2 ? players : []) {
          if (!(flags & 1)) evidence.check(short_name === 'Nobleman', frame, `one is called "${short_name}"`);
        }
      }),
    judge: everyCase(),
  },
  {
    id: 'lotr2.session_guids',
    status: 'inferred',
    claim: 'A joiner takes the two GUIDs from the session that it found; the host takes them from its menu.',
    needs: 'Record two games being hosted and joined, one after the other.',
    columns: ['application', 'instance'],
    watch(model, evidence) {
      const offers = model.tables.create<string, string>();
      model.on('description', ({ application_guid, instance_guid }, game, { frame, direction, current }) => {
        const [pair, guids] = [`${direction.src} ${direction.dst}`, `${application_guid} ${instance_guid}`];
        const offered = offers.get(pair);
        if (current?.fields.type === 'ENUM_SESSIONS_REPLY') offers.set(pair, game.isLotr2 ? guids : '');
        if (!game.isLotr2 && !offered) return;
        evidence.count(frame, application_guid, instance_guid);
        evidence.check(
          current?.fields.type === 'ENUM_SESSIONS_REPLY' || (offered ?? guids) === guids,
          frame,
          'the GUIDs changed between the offer and the join',
        );
      });
    },
    judge: answered((evidence) => {
      const instances = evidence.column(1);
      return `the application GUID is ${listed(evidence.column(0))}; ${instances.length > 1 ? `it stays fixed over ${instances.length} sessions, each with its own instance GUID` : `the instance GUID is ${instances[0]}, and one session cannot show which stays fixed`}`;
    }),
  },
  {
    id: 'lotr2.player_left',
    status: 'inferred',
    claim: 'A player who leaves the lobby causes opcode 3.',
    needs: 'With three players in the lobby, have a guest leave, and record for ten seconds more.',
    watch: watchLeaving,
    judge: everyCase(),
  },
  {
    id: 'lotr2.host_migration',
    status: 'inferred',
    claim: 'When the host leaves, another player becomes the host.',
    needs: 'With three players in the game, record until a minute after the host quits.',
    watch: watchMigration,
    judge: judged(
      ({ facts }) => (facts.has('acts as host') ? 'confirmed' : 'consistent'),
      ({ facts }) =>
        `a survivor announced itself${facts.has('acts as host') ? ", and sent the host's opcodes" : ", but has not sent any of the host's opcodes"}`,
    ),
  },
  {
    id: 'lotr2.player_data',
    status: 'inferred',
    claim: 'The game attaches DirectPlay data to its players.',
    needs: 'Record the paths not yet played: loading a saved game, and a single battle.',
    watch: (model, evidence) =>
      model.on('message', (m, game, { frame }) => {
        const players = 'players' in m ? m.players : 'player' in m && m.player ? [m.player] : [];
        if (game.isLotr2 && (m.type === 'PLAYER_DATA_CHANGED' || players.some(({ data }) => data)))
          evidence.check(true, frame);
      }),
    judge: everyCase(() => 'player data was sent'),
  },
];
