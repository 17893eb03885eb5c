import { counted, grouped, listed } from '../../core/text.js';
import { ALL_KINDS, KINDS } from '../../tasks/scrub/identities/kinds.js';
import type { ScrubDifference, ScrubReport, ScrubWarning } from '../../tasks/scrub/report.js';

const WARNINGS: Readonly<Record<ScrubWarning, string>> = {
  payloads_kept:
    "the payloads that were kept may hold a game's own chat or names, or the passwords and files of another program that ran between two players; give this copy only to someone you trust",
  secrets_kept: 'the result still holds its passwords and tokens',
};

const faultList = (ids: readonly string[]): string => listed(ids, ids.length) || 'no fault';

const differenceText = ({ kind, original, copy }: ScrubDifference): string =>
  kind === 'messages'
    ? `the result has ${counted(copy, 'message')}, where the game traffic had ${grouped(original)}`
    : `diagnose finds ${faultList(copy)} in the result, where it found ${faultList(original)}`;

export const scrubWarnings = ({ differences, warnings }: ScrubReport): string[] => [
  ...differences.map(differenceText),
  ...warnings.map((warning) => WARNINGS[warning]),
];

/** What was changed in the copy. `howToKeepPayloads` ends the line on those that were blanked. */
export function scrubChanges({ replaced, kept, blanked, payloads }: ScrubReport, howToKeepPayloads = ''): string[] {
  const ofKinds = ALL_KINDS.map((kind) => {
    const [one, many] = KINDS[kind];
    return kept.includes(kind) ? `kept      ${many}, as asked` : `replaced  ${counted(replaced[kind], one, many)}`;
  });
  const opaque = counted(payloads.count, 'opaque game payload');
  const lines = [
    ...ofKinds,
    blanked.otherPackets > 0 && `blanked   ${counted(blanked.otherPackets, 'packet')} of other traffic`,
    blanked.unclaimedPackets > 0 &&
      `blanked   ${counted(blanked.unclaimedPackets, 'packet')} of unknown traffic between players, but for the headers`,
    blanked.bytes > 0 && `blanked   ${counted(blanked.bytes, 'byte')} that no message explains`,
    blanked.values > 0 && `blanked   ${counted(blanked.values, 'value')} not known to be harmless`,
    blanked.bodies > 0 &&
      `blanked   ${counted(blanked.bodies, 'compressed body', 'compressed bodies')} with no room for the stand-ins`,
    "dropped   the file's comments, interface names and other metadata",
    payloads.count > 0 &&
      (payloads.areBlanked
        ? `blanked   ${opaque}${howToKeepPayloads}`
        : `kept      ${opaque}, with known names and addresses replaced`),
  ];
  return lines.filter((line) => line !== false);
}

export function scrubText(report: ScrubReport, path: string): string {
  const changes = scrubChanges(report, '; --no-blank-payloads keeps them');
  return `Wrote ${counted(report.packets, 'packet')} of game traffic to ${path}.\n${changes.map((line) => `  ${line}\n`).join('')}`;
}
