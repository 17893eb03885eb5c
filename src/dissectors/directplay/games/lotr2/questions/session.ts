import { answered, everyCase, judged } from '../../../../../analysis/questions/measures.js';
import type { Question } from '../../../../../analysis/questions/question.js';
import { counted, hexNumber, listed } from '../../../../../core/text.js';
import { flagNames } from '../../../../../schema/traits.js';
import { descriptionIn, playersIn } from '../../../wire/commands.js';
import { IPXWRAPPER } from '../../../wire/ipxwrapper.js';
import type { Player } from '../../../wire/session.js';
import { SESSION_FLAGS, SYSTEM_PLAYER } from '../../../wire/structures.js';
import type { Lotr2Model } from '../model.js';
import { IDENTITY } from '../wire/identity.js';
import { watchAddressing } from './addressing.js';
import { PLAY_A_GAME } from './copies.js';
import { watchLeaving, watchMigration } from './departures.js';
import { onFirstDescription, watchGuids } from './descriptions.js';
import { watchDedupe, watchHandshake, watchJoinOrder } from './joins.js';
import { besideThePoint, onMessage } from './watching.js';

const HOST_A_LOBBY = 'Start recording, host a game, and have a second machine find it and join.';
/** A name as `scrub` writes it. */
const STAND_IN = /^A(non)?\d+x*$/;
const PROVIDERS = { 'TCP/IP': '36e95ee0-8577-11cf-960c-0080c7534e82', IPX: '685bc400-9d2c-11cf-a9cd-00aa006886e3' };
const CLAIMED_FLAGS = 0x44;

const flagsText = (flags: number): string => `${hexNumber(flags)} (${flagNames(flags, SESSION_FLAGS).join(', ')})`;

export const SESSION_QUESTIONS: readonly Question<Lotr2Model>[] = [
  {
    id: 'lotr2.session_flags',
    status: 'needed',
    claim: 'The host describes its session in 80 bytes, with flags 0x44.',
    needs: HOST_A_LOBBY,
    columns: ['size', 'flags'],
    watch(model, evidence) {
      onFirstDescription(model, ({ size, flags }, frame, isOriginal) =>
        evidence.check(
          size === 80 && flags === CLAIMED_FLAGS,
          frame,
          `it has ${size} bytes and flags ${hexNumber(flags)}`,
          isOriginal,
        ),
      );
      onMessage(model, ({ dplay, frame }) => {
        const description = descriptionIn(dplay);
        if (description) evidence.count(frame, description.size, flagsText(description.flags));
      });
    },
    judge: everyCase((evidence) => {
      const isClaimed = (flags: string | number): boolean => flags === flagsText(CLAIMED_FLAGS);
      const [all, others] = [evidence.column(1), evidence.column(1, ({ cells }) => !isClaimed(cells[1] ?? ''))];
      return `80 bytes, flags ${all.find(isClaimed)}${others.length > 0 ? `; later descriptions have ${listed(others)}` : ''}`;
    }),
  },
  {
    id: 'lotr2.provider',
    status: 'needed',
    claim: 'Which service provider the game uses: TCP/IP, IPX, serial or modem.',
    needs: HOST_A_LOBBY,
    columns: ['provider', 'its GUID'],
    watch: (model, evidence) =>
      onMessage(model, ({ dplay, message }) => {
        const provider =
          message.partOf(IPXWRAPPER) || message.ends.flow.transport === 'ipx'
            ? 'IPX'
            : dplay.token
              ? 'TCP/IP'
              : undefined;
        if (!provider) return;
        evidence.check(true, message.frame).count(message.frame, provider, PROVIDERS[provider]);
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
    watch: watchJoinOrder,
    judge: everyCase(({ cases }) => `in that order in ${counted(cases, 'join')}`),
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
      onFirstDescription(model, ({ max_players }, frame, isOriginal) =>
        evidence.check(max_players === 5, frame, `it has room for ${max_players}`, isOriginal),
      ),
    judge: everyCase(({ cases }) => `room for 5 in ${counted(cases, 'session')}`),
  },
  {
    id: 'lotr2.session_name',
    status: 'inferred',
    claim: 'A session is called "Lords2 Session1" unless the host types a name.',
    needs: "Host a game without changing the session's name, and have a second machine find it.",
    watch: (model, evidence) =>
      onFirstDescription(model, ({ name }, frame) =>
        evidence.check(
          name === 'Lords2 Session1',
          frame,
          undefined,
          besideThePoint('it has another name, which the host may have typed'),
        ),
      ),
    judge: everyCase(({ cases }) => `that is the name of ${counted(cases, 'session')}`),
  },
  {
    id: 'lotr2.player_name',
    status: 'inferred',
    claim: 'DirectPlay knows every player as "Nobleman".',
    needs: HOST_A_LOBBY,
    watch(model, evidence) {
      const judgedPlayers = new WeakSet<Player>();
      onMessage(model, ({ dplay, session, frame }) => {
        const players = 'players' in dplay || dplay.type === 'CREATE_PLAYER' ? playersIn(dplay) : [];
        for (const { id, flags, short_name = '' } of players) {
          const [player, holds] = [session.announcedPlayer(id), short_name === IDENTITY.placeholderName];
          if (!player || flags & SYSTEM_PLAYER || (holds && judgedPlayers.has(player))) continue;
          judgedPlayers.add(player);
          if (STAND_IN.test(short_name))
            evidence.restingOn(besideThePoint('scrub has replaced the name')).check(true, frame);
          else evidence.check(holds, frame, `one is called "${short_name}"`);
        }
      });
    },
    judge: everyCase(({ cases }) => `so for ${counted(cases, 'player')}`),
  },
  {
    id: 'lotr2.session_guids',
    status: 'inferred',
    claim: 'A joiner takes the two GUIDs from the session that it found; the host takes them from its menu.',
    needs: 'Record two games being hosted and joined, one after the other.',
    columns: ['application', 'instance'],
    watch: watchGuids,
    judge: answered((evidence) => {
      const [applications, instances] = [evidence.column(0), evidence.column(1)];
      if (applications.length > 1) return `the application GUID is not fixed: ${listed(applications)}`;
      return `the application GUID is ${applications[0]}; ${instances.length > 1 ? `it stays fixed over ${instances.length} sessions, each with its own instance GUID` : `the instance GUID is ${instances[0]}, and one session cannot show which stays fixed`}`;
    }),
  },
  {
    id: 'lotr2.player_left',
    status: 'inferred',
    claim: 'A player who leaves the lobby causes opcode 3.',
    needs: 'With three players in the lobby, have a guest leave, and record for ten seconds more.',
    watch: watchLeaving,
    judge: everyCase(({ cases }) => `opcode 3 followed ${counted(cases, 'departure')}`),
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
    needs: 'Record a saved game being loaded, and each other way to start a game.',
    watch: (model, evidence) =>
      onMessage(model, ({ dplay, frame }) => {
        if (dplay.type === 'PLAYER_DATA_CHANGED' || playersIn(dplay).some(({ data }) => data?.length))
          evidence.check(true, frame);
      }),
    judge: everyCase(() => 'player data was sent'),
  },
];
