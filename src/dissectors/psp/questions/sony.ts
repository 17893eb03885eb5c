import { answered, everyCaseOnce, onlyRefutable, spread } from '../../../analysis/questions/measures.js';
import type { Question } from '../../../analysis/questions/question.js';
import { listed } from '../../../core/text.js';
import type { PspModel } from '../model/model.js';
import { ACCEPT, SONY_HEADER } from '../wire/matching-layouts.js';
import { layoutHolds, watchLayout } from './matching-layout.js';
import { onMatching } from './matching-packets.js';
import { acknowledged, resent, watchDataAcks, watchResends } from './sony-resends.js';
import { keptAlive, watchFullHost, watchHello, watchKeepAlive, watchStop, watchTimeout } from './sony-timers.js';

const WITH_FIRMWARE =
  "With the PSP firmware's own matching module running over PDP in clear (PPSSPP and aemu never send this dialect)";
const HOST_AND_JOIN = `${WITH_FIRMWARE}, host a lobby, let two players join and send data, and record for half a minute.`;
const CUT_THE_LINK = `${WITH_FIRMWARE}, cut one player's link during a join, while sending data, and while idle.`;

export const SONY_QUESTIONS: readonly Question<PspModel>[] = [
  {
    id: 'matching.sony_layout',
    status: 'inferred',
    claim: "Sony's packets have a four-byte header with a version and a length, and their numbers are big-endian.",
    needs: HOST_AND_JOIN,
    columns: ['type'],
    watch: (model, evidence) => watchLayout(model, evidence, 'sony'),
    judge: layoutHolds,
  },
  {
    id: 'matching.sony_length',
    status: 'unknown',
    claim: "Whether the length of Sony's HELLO, JOIN and ACCEPT counts their 16-byte trailer.",
    needs: HOST_AND_JOIN,
    columns: ['the trailer is', 'type'],
    watch: (model, evidence) =>
      onMatching(model, 'sony', ({ type, opcode, length }, { frame, datagram: { route } }) => {
        if (opcode > ACCEPT || length === undefined) return;
        evidence
          .check(true, frame)
          .count(frame, route.length === SONY_HEADER + length ? 'counted' : 'not counted', type);
      }),
    judge: answered((evidence) => {
      const [reading, other] = evidence.column(0);
      return other
        ? 'both readings occur'
        : `the trailer is ${reading} in the length, as ${reading === 'counted' ? 'the documentation says' : 'on the Vita'}`;
    }),
  },
  {
    id: 'matching.sony_hello',
    status: 'inferred',
    claim: 'A host broadcasts HELLO at its hello interval.',
    needs: HOST_AND_JOIN,
    watch: watchHello,
    judge: everyCaseOnce(
      ({ facts }) => facts.has('broadcast'),
      (evidence) =>
        `the period is ${spread(evidence)}, as the packets say${evidence.facts.has('broadcast') ? '' : '; this carrier turns a broadcast into one datagram for each peer'}`,
    ),
  },
  {
    id: 'matching.sony_full_host',
    status: 'inferred',
    claim: 'A host whose lobby is full sends no more HELLOs.',
    needs: `${WITH_FIRMWARE}, fill every seat of a lobby, and record for ten seconds more.`,
    columns: ['members'],
    watch: watchFullHost,
    judge: onlyRefutable(
      (evidence) =>
        `HELLOs stopped at an accept, with ${listed(evidence.column(0))} members, while keep-alives went on; the number of seats is not on the wire`,
    ),
  },
  {
    id: 'matching.sony_keepalive',
    status: 'inferred',
    claim: 'Both sides send a keep-alive at the keep-alive interval, and it carries the member list.',
    needs: HOST_AND_JOIN,
    watch: watchKeepAlive,
    judge: keptAlive,
  },
  {
    id: 'matching.sony_timeout',
    status: 'inferred',
    claim: 'A peer that is silent for the keep-alive interval times the retry count is sent a cancel.',
    needs: CUT_THE_LINK,
    columns: ['keep-alives unanswered'],
    watch: watchTimeout,
    judge: onlyRefutable(
      (evidence) =>
        `the cancel came after ${spread(evidence)}, or ${listed(evidence.column(0))} keep-alives; the retry count is not on the wire`,
    ),
  },
  {
    id: 'matching.sony_join_retry',
    status: 'inferred',
    claim: 'An unanswered join or accept is repeated at the resend interval, up to the retry count.',
    needs: CUT_THE_LINK,
    columns: ['sendings', 'type'],
    watch: (model, evidence) => watchResends(model, evidence, ['JOIN', 'ACCEPT']),
    judge: resent,
  },
  {
    id: 'matching.sony_data_ack',
    status: 'inferred',
    claim: 'Data is acknowledged, and no new data goes out until it is.',
    needs: HOST_AND_JOIN,
    watch: watchDataAcks,
    judge: acknowledged,
  },
  {
    id: 'matching.sony_data_retry',
    status: 'inferred',
    claim: 'Unacknowledged data is repeated at the resend interval, up to the retry count.',
    needs: CUT_THE_LINK,
    columns: ['sendings', 'type'],
    watch: (model, evidence) => watchResends(model, evidence, ['DATA']),
    judge: resent,
  },
  {
    id: 'matching.sony_stop',
    status: 'unknown',
    claim: 'What a host that stops sends to its members: a BYE, or something like DEATH.',
    needs: `${WITH_FIRMWARE}, have the host close its lobby while it has members.`,
    columns: ['last packet'],
    watch: watchStop,
    judge: answered((evidence) => `its keep-alives end with ${listed(evidence.column(0))}`),
  },
];
