import { judged, onlyRefutable } from '../../../analysis/questions/measures.js';
import type { Question } from '../../../analysis/questions/question.js';
import type { Frame } from '../../../core/flow.js';
import { counted, duration, listed } from '../../../core/text.js';
import type { PspModel } from '../model/model.js';
import { madeAt, NO_DROPS } from './closes.js';

const DAY_SECONDS = 86_400;

const membersOf = (value: unknown): Record<string, unknown> => (value ?? {}) as Record<string, unknown>;

function lists(value: unknown, list: string, test: (item: unknown) => boolean): boolean {
  const { name, [list]: items } = membersOf(value);
  return name !== undefined && Array.isArray(items) && items.every(test);
}

export const ADHOCSTATUS_QUESTIONS: readonly Question<PspModel>[] = [
  {
    id: 'adhocstatus.formats',
    status: 'stated',
    claim: 'data.json and status.xml list games, each with its groups and their users.',
    needs: "Fetch the server's status page over plain HTTP while players are in a group.",
    columns: ['page'],
    watch: (model, evidence) =>
      model.on('status', ({ type = '', games }, { frame, missing }) => {
        if (!games?.length || missing > 0) return;
        const isUser = (user: unknown): boolean => {
          evidence.facts.add('user');
          return membersOf(user).name !== undefined;
        };
        evidence
          .check(
            games.every((game) => lists(game, 'groups', (group) => lists(group, 'users', isUser))),
            frame,
            'a game, a group or a user lacks its name or its list',
          )
          .count(frame, type);
      }),
    judge: judged(
      ({ facts }) => (facts.has('user') ? 'confirmed' : 'inconclusive'),
      (evidence) => `${evidence.facts.has('user') ? 'so' : 'no user is listed'} in ${listed(evidence.column(0))}`,
    ),
  },
  {
    id: 'adhocstatus.list_cache',
    status: 'stated',
    claim: 'A client fetches the server list at most once a day, and never during a game.',
    needs: 'Record port 80 while starting PPSSPP twice and opening its server list each time.',
    watch(model, evidence) {
      const fetches = model.tables.create<string, Frame>();
      model.on('status', ({ type }, { frame, direction: { dst } }) => {
        if (type !== 'SERVER_LIST') return;
        const since = frame.time - (fetches.get(dst)?.time ?? Number.NEGATIVE_INFINITY);
        const isPlaying = model.clientsAt(dst).length > 0;
        fetches.set(dst, frame);
        evidence.check(
          since >= DAY_SECONDS && !isPlaying,
          frame,
          isPlaying ? 'it was fetched during a login' : `one address fetched it again after ${duration(since)}`,
          // Clients behind one address look alike, and a missed close makes a login seem to last.
          madeAt(dst, 'the client'),
          ...(isPlaying ? [NO_DROPS] : []),
        );
      });
    },
    judge: onlyRefutable(({ cases }) => `${counted(cases, 'fetch', 'fetches')}, none too soon`),
  },
];
