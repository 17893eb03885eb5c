import { type AnalysisContext, defineFamily } from '../../analysis/family.js';
import type { Question } from '../../analysis/questions/question.js';
import { listed } from '../../core/text.js';
import { ipxProtocol } from '../common/ipx/ipx.js';
import { attributeDirectPlay } from './attribution.js';
import { examineConnections } from './findings/connections.js';
import { examineIpx } from './findings/ipx.js';
import { examineJoins } from './findings/joins.js';
import { findingKindsWith } from './findings/kinds.js';
import { examinePlay } from './findings/play.js';
import { examineSearches } from './findings/searches.js';
import type { Game } from './game.js';
import { narrateIpx } from './ipx-story.js';
import { DirectPlayModel } from './model/model.js';
import { DIRECTPLAY_OPTIONS } from './options.js';
import { DIRECTPLAY_PEER } from './services.js';
import { DIRECTPLAY_STEPS } from './steps.js';
import { narrateDirectPlay } from './story.js';
import { directplay8 } from './wire/directplay8.js';
import { dplayProtocol } from './wire/dplay.js';
import { GameCatalog } from './wire/games.js';
import { directPlayInIpx } from './wire/ipx.js';
import { ipxwrapperProtocol } from './wire/ipxwrapper.js';
import { DPLAY } from './wire/layers.js';
import type { GameInfo } from './wire/titles.js';

/** DirectPlay's model, with each game's on top of it. */
class ModelWithGames extends DirectPlayModel {
  readonly ofGame: ReadonlyMap<Game, unknown>;

  constructor(context: AnalysisContext, games: readonly Game[]) {
    super(context);
    this.ofGame = new Map(games.map((game) => [game, game.createModel(this)]));
  }
}

const questionsOf = (game: Game): Question<ModelWithGames>[] =>
  game.questions.map(({ watch, ...question }) => ({
    ...question,
    ...(watch && { watch: (model, evidence) => watch(model.ofGame.get(game), evidence) }),
  }));

/** The family for a list of games. Those in `undecoded` are only named. */
export function directPlayFamily<G extends Game>(games: readonly G[], undecoded: readonly GameInfo[]) {
  const catalog = new GameCatalog(games, undecoded);
  const dplay = dplayProtocol(catalog);
  const carriers = { tcp: DPLAY.key, udp: DPLAY.key };
  const gameProtocols = games.map(({ protocol }): G['protocol'] => ({ ...protocol, carriers }));
  return defineFamily({
    key: 'directplay',
    title: listed(['DirectPlay', ...games.map(({ title }) => title)]),
    protocols: [
      dplay,
      ...gameProtocols,
      ipxProtocol(directPlayInIpx(catalog, dplay)),
      ipxwrapperProtocol(catalog, dplay),
      directplay8,
    ],
    services: [DIRECTPLAY_PEER],
    steps: DIRECTPLAY_STEPS,
    options: [...DIRECTPLAY_OPTIONS, ...games.flatMap(({ options = [] }) => options)],
    findings: findingKindsWith(games),
    questions: games.flatMap(questionsOf),
    createModel: (context) => new ModelWithGames(context, games),
    narrate(model, story) {
      narrateIpx(model.ipx, story);
      narrateDirectPlay(model, story);
      for (const [game, own] of model.ofGame) game.narrate(own, story);
    },
    attribute: attributeDirectPlay,
    examine(model, findings, steps) {
      const examination = { model, findings, steps };
      examineIpx(examination);
      examineConnections(examination);
      examineSearches(examination);
      examinePlay(examination);
      examineJoins(examination, games);
      for (const [game, own] of model.ofGame) game.examine(own, findings);
    },
  });
}
