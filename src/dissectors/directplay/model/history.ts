import type { Machine, Session } from '../wire/session.js';
import type { Carrier } from './carrier.js';
import type { Member } from './member.js';

/** What the capture showed of one session over time. Who is in it now is in `session`, which the dissector keeps. */
export class SessionHistory {
  /** The capture lacks some of its bytes, so the absence of a message proves nothing. */
  hasGap = false;
  /** The history that first saw this session, if the capture has both sides of a router or a proxy. */
  original: SessionHistory | undefined = undefined;
  readonly byMachine = new WeakMap<Machine, Member>();

  /** `number` counts the capture's sessions from 1. */
  constructor(
    readonly session: Session,
    readonly number: number,
    readonly carrier: Carrier,
  ) {}

  get label(): string {
    return this.session.name === undefined ? `session ${this.number}` : `"${this.session.name}"`;
  }

  get members(): Member[] {
    return this.session.machines.flatMap((machine) => this.byMachine.get(machine) ?? []);
  }

  get host(): Member | undefined {
    return this.session.host && this.byMachine.get(this.session.host);
  }
}
