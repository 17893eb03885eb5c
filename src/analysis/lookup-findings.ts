import { groupBy } from '../core/group-by.js';
import { counted, listed } from '../core/text.js';
import type { FailedLookups, Lookup } from './failed-lookups.js';
import type { FindingKinds } from './finding-kinds.js';
import type { Findings } from './findings.js';
import type { Vantage } from './vantage.js';

export const LOOKUP_FINDINGS = {
  'dns.name_unresolved': { rank: 'connection', meaning: 'Nothing reaches a server, and a name does not resolve' },
  'arp.address_unanswered': {
    rank: 'connection',
    meaning: 'Nothing reaches a server, and an address on the local network answers no ARP',
  },
} as const satisfies FindingKinds;

/** What systems look up all day in vain: proxies, reverse names and service records. */
const ROUTINE_NAME = /^(wpad|isatap)(\.|$)|^_|\.arpa$|^$/;
const NAMES_SHOWN = 3;
/** A machine that asks for more absent addresses than this is sweeping the network. */
const SWEEP = 8;

const countOf = ({ failures }: Lookup): number => failures?.count ?? 0;
const commonestFirst = (lookups: Lookup[]): Lookup[] => lookups.sort((a, b) => countOf(b) - countOf(a));

function unresolvedNames({ names }: FailedLookups): Lookup[] {
  // A system also tries each name with the local domain after it.
  const hasKnownStem = (name: string): boolean =>
    [...name.matchAll(/\./g)].some(({ index }) => {
      const stem = names.get(name.slice(0, index));
      return stem !== undefined && (!stem.failures || stem.subject.includes('.'));
    });
  return names.values().filter((each) => {
    const { subject, failures } = each;
    // Browsers try random words, once each.
    return (
      failures && (subject.includes('.') || failures.count > 1) && !ROUTINE_NAME.test(subject) && !hasKnownStem(subject)
    );
  });
}

function absentAddresses({ addresses }: FailedLookups, vantage: Vantage): Lookup[] {
  const unanswered = addresses.values().filter(({ failures, subject }) => failures && !vantage.lastHeardFrom(subject));
  return [...groupBy(unanswered, ({ asker }) => asker).values()]
    .flatMap((ofOneAsker) => (ofOneAsker.length > SWEEP ? [] : ofOneAsker))
    .filter(({ repeats }) => repeats >= 2);
}

/** Only for a capture in which nothing reached a server: beside a session, these are another program's. */
export function examineLookups(
  lookups: FailedLookups,
  vantage: Vantage,
  findings: Findings<keyof typeof LOOKUP_FINDINGS>,
): void {
  const told = (all: readonly Lookup[], noun: string) => ({
    subjects: listed(
      all.map(({ subject }) => subject),
      NAMES_SHOWN + 1,
    ),
    tries: counted(
      all.reduce((sum, each) => sum + countOf(each), 0),
      noun,
    ),
    common: {
      severity: 'note' as const,
      players: [],
      fails: [],
      frames: all.slice(0, NAMES_SHOWN).flatMap(({ failures }) => failures?.frames ?? []),
      toBeSure: 'Compare it with the server address that is set in the game or the emulator.',
    },
  });
  const names = commonestFirst(unresolvedNames(lookups));
  if (names.length > 0) {
    const { subjects, tries, common } = told(names, 'DNS look-up');
    findings.raise({
      ...common,
      id: 'dns.name_unresolved',
      because: `DNS look-ups of ${subjects} failed, which may be the game's or another program's`,
      message: `${subjects} did not resolve in ${tries}, and nothing reached a game's server. The packets do not show which program asked.`,
      advice: "If that is the server's name, check its spelling, or ask whoever runs the server for its address.",
    });
  }
  const addresses = commonestFirst(absentAddresses(lookups, vantage));
  if (addresses.length > 0) {
    const { subjects, tries, common } = told(addresses, 'ARP request');
    findings.raise({
      ...common,
      id: 'arp.address_unanswered',
      because: `no machine answered ARP requests for ${subjects}, which may be the game's or another program's`,
      message: `No machine answered ${tries} for ${subjects}, and nothing reached a game's server. The packets do not show which program asked.`,
      advice:
        "If that is the host's address, check that the host is on, is on the same network and not a guest Wi-Fi, and still has that address.",
    });
  }
}
