import type { Message } from '../../core/message.js';
import { counted, grouped } from '../../core/text.js';
import { everyCase } from './measures.js';
import type { Question } from './question.js';

interface Test {
  matches(message: Message): boolean;
  /** Whether its answer for this message turns on a value that is masked. */
  meetsMask(message: Message): boolean;
}

/** A user's own claim: every message that passes `given` also passes `expected`. */
export const ownClaim = (claim: string, given: Test, expected: Test): Question<unknown> => ({
  id: 'custom',
  status: 'needed',
  claim,
  needs: 'No whole message passes --given with the fields of --expect readable; record some that do.',
  see(message, evidence) {
    if (message.isCopy || !given.matches(message)) return;
    const { frame, missing, layers } = message;
    const holds = expected.matches(message);
    if (missing > 0) evidence.setAside(frame, 'the capture lacks part of the message', !holds);
    else if (given.meetsMask(message) || expected.meetsMask(message))
      evidence.setAside(frame, 'a field is masked (add --show-secrets)', !holds);
    else if (!holds && layers.some(({ isComplete }) => !isComplete))
      evidence.setAside(frame, 'the message could not be read to its end', true);
    else evidence.check(holds, frame);
  },
  judge: everyCase(({ cases, counterexamples }) =>
    counterexamples > 0
      ? `it fails in ${grouped(counterexamples)} of ${counted(cases, 'message')}`
      : `it holds in ${counted(cases, 'message')}`,
  ),
});
