import type { Evidence } from '../../../analysis/questions/evidence.js';
import { everyCase } from '../../../analysis/questions/measures.js';
import { provided } from '../../../analysis/questions/premises.js';
import type { Question } from '../../../analysis/questions/question.js';
import { counted } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import type { Account } from '../model/server.js';
import { REPLY, REQUEST } from '../wire/header.js';
import { SHADNET } from '../wire/messages.js';
import { CUT_SHORT, PLAY_CO_OP } from './terms.js';

/** Anyone can send noise, so an unreadable login counts only if the server could read it. */
function watchLogins(model: ShadnetModel, evidence: Evidence): void {
  const latest = new WeakMap<Account, { isAccepted: boolean }>();
  model.server.on('framed', (message, account) => {
    const { type, packet_type, body, error } = message.partOf(SHADNET) ?? {};
    if (type !== 'LOGIN') return;
    const asked = latest.get(account);
    latest.delete(account);
    if (packet_type === REPLY && asked) asked.isAccepted = error === 0 && !account.connection.hasGap;
    if (packet_type !== REQUEST) return;
    const isReadable = Boolean(body?.npid);
    if (!isReadable && message.missing > 0) return evidence.setAside(message.frame, CUT_SHORT, false);
    const login = { isAccepted: false };
    latest.set(account, login);
    evidence.check(
      isReadable,
      message.frame,
      'the server accepted a login that cannot be read as protobuf',
      provided(() => login.isAccepted, 'the server was not seen to accept the unreadable login'),
    );
  });
}

export const SERVER_QUESTIONS: readonly Question<ShadnetModel>[] = [
  {
    id: 'shadnet.plaintext',
    status: 'stated',
    claim: 'The commands on TCP 31313 are protobuf, in clear.',
    needs: PLAY_CO_OP,
    watch: watchLogins,
    judge: everyCase(({ cases }) => `${counted(cases, 'login')} can be read`),
  },
];
