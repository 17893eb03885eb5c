import type { Flow, Frame } from '../core/flow.js';
import type { NoticeKind } from '../core/notice.js';
import type { DissectionContext } from '../core/protocol.js';
import { counted } from '../core/text.js';
import type { Claim } from './catalog.js';
import type { Identifier } from './identify.js';
import { TLS_ON_GAME_PORT, TLS_TO_GAME_SERVER } from './notices.js';
import { Servers } from './servers.js';

const RULES_SHOWN = 3;
const MOST_RULES = 1000;

/** Counts the flows whose port or shape suggested a protocol that their content did not confirm, for one note at the end. */
export class Unclaimed implements NoticeKind {
  readonly id = 'traffic.unclaimed';
  readonly severity = 'note';
  private readonly flowsByRule = new Map<string, number>();

  constructor(private readonly context: DissectionContext) {}

  add({ transport }: Flow, { protocol, serverPort }: Claim<{ readonly key: string }>, first: Frame): void {
    const rule = `-d ${transport}.port==${serverPort},${protocol.key}`;
    const count = this.flowsByRule.get(rule) ?? 0;
    if (count > 0 || this.flowsByRule.size < MOST_RULES) this.flowsByRule.set(rule, count + 1);
    this.context.notice(this, first);
  }

  addStream(flow: Flow, { hint, isTls }: Identifier, first: Frame): void {
    if (!hint) return;
    const servers = this.context.shared(Servers);
    const server = flow.directions.find(({ dstport }) => dstport === hint.serverPort)?.dst ?? '';
    if (!isTls) this.add(flow, hint, first);
    else this.context.notice(servers.hasHost(server) ? TLS_TO_GAME_SERVER : TLS_ON_GAME_PORT, first);
  }

  describe(count: number): string {
    return `left out ${counted(count, 'flow')} with a port or a shape that a game uses, but no other sign of one`;
  }

  get advice(): string {
    const busiest = [...this.flowsByRule].sort((a, b) => b[1] - a[1]);
    const rules = busiest.slice(0, RULES_SHOWN).map(([rule]) => rule);
    const [only] = busiest;
    const what =
      busiest.length > RULES_SHOWN ? 'the commonest' : busiest.length === 1 && only?.[1] === 1 ? 'it' : 'them';
    return `To decode ${what} anyway, add ${rules.join(' ')}`;
  }
}
