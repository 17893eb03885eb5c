/** What `scrub` replaces, by the word that `--keep` takes, with the noun for one of them. */
export const KINDS = {
  secrets: ['secret', 'secrets'],
  emails: ['e-mail address', 'e-mail addresses'],
  names: ['name', 'names'],
  chat: ['line of chat', 'lines of chat'],
  ips: ['IP address', 'IP addresses'],
  macs: ['MAC address', 'MAC addresses'],
} as const;

export type PersonalKind = keyof typeof KINDS;
export const ALL_KINDS = Object.keys(KINDS) as PersonalKind[];
