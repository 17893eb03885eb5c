import type { Notice } from '../core/notice.js';
import { listed } from '../core/text.js';
import type { Fault } from './findings.js';
import type { PortCount } from './port-census.js';

/** What a capture with no game message holds instead. */
export interface Contents {
  readonly packets: number;
  readonly ports: readonly PortCount[];
}

const PORTS_SHOWN = 3;
const USUAL_ADVICE = 'capture on the adapter that the game uses, from before it goes online';
/** Notices about traffic that may be the game's, and cannot be read. */
const HIDES_TRAFFIC = /^(undecodable\.|capture\.(unsupported_link|snapshot_length)$)/;

const asClause = (text: string): string =>
  text.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase()).replace(/\.$/, '');

/** The headline of a capture with no game message and no failed step. */
export function headlineOfContents(
  { packets, ports }: Contents,
  notices: readonly Notice[],
  notes: readonly Fault[],
): string {
  if (packets === 0) return `This capture holds no packets; ${USUAL_ADVICE}.`;
  const hiding = notices.filter(({ id }) => HIDES_TRAFFIC.test(id));
  const notice = hiding.find(({ severity }) => severity !== 'note') ?? hiding[0];
  const hint = notes.find(({ first }) => first.because)?.first;
  if (notice) {
    const also = hint ? `; also, ${hint.because}` : '';
    return `This capture shows no game traffic, but ${notice.message}; ${asClause(notice.advice) || USUAL_ADVICE}${also}.`;
  }
  if (hint)
    return `This capture holds no game traffic, but ${hint.because}; check the game's server address, or ${USUAL_ADVICE}.`;
  const busiest = ports.slice(0, PORTS_SHOWN).map(({ transport, port }) => `${transport.toUpperCase()} port ${port}`);
  const instead =
    busiest.length > 0
      ? `, and ${ports.length > PORTS_SHOWN ? 'most of ' : ''}its data went by ${listed(busiest)}`
      : '';
  return `This capture holds no game traffic${instead}; ${USUAL_ADVICE}.`;
}
