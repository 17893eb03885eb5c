import { lazyLibrary } from '#platform';

const levenshtein = lazyLibrary('fastest-levenshtein');

/** The choice that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, choices: Iterable<string>): string | undefined {
  const lastPart = (name: string): string => name.slice(name.lastIndexOf('.') + 1);
  let best: string | undefined;
  let least = Math.max(2, Math.floor(lastPart(word).length / 3)) + 1;
  for (const choice of choices) {
    // The right name at the wrong depth is as likely as a misspelling.
    const distance = Math.min(
      levenshtein().distance(word.toLowerCase(), choice.toLowerCase()),
      lastPart(choice) === lastPart(word) ? 1.5 : least,
    );
    if (distance < least) [best, least] = [choice, distance];
  }
  return best;
}

export function didYouMean(word: string, choices: Iterable<string>): string {
  const choice = nearest(word, choices);
  return choice === undefined ? '' : `; did you mean ${choice}?`;
}
