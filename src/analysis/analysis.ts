import type { BoundedMap } from '../core/bounded-map.js';
import type { FlowEvent } from '../core/flow.js';
import type { LookupReport } from '../core/lookup.js';
import type { Message } from '../core/message.js';
import type { Notice } from '../core/notice.js';
import type { Packet } from '../core/packet.js';
import { CONNECTION_FINDINGS, examineLoss, narrateConnections } from './connection-findings.js';
import { conclude, type Diagnosis, fuller, STEP_FINDINGS } from './diagnosis.js';
import { Attempts } from './failed-attempts.js';
import { FailedLookups } from './failed-lookups.js';
import type { Family } from './family.js';
import type { FindingKinds } from './finding-kinds.js';
import { Findings } from './findings.js';
import { examineLookups, LOOKUP_FINDINGS } from './lookup-findings.js';
import { type Ending, Model } from './model.js';
import { PATH_FINDINGS } from './path-findings.js';
import { PortCounts } from './port-census.js';
import { type Conversation, Statistics, type TypeCount } from './statistics.js';
import { Steps } from './steps.js';
import { Chronicle, type StoryEvent, type StoryPlayer, type StorySession } from './story.js';
import { describeView, madeWhere, type Viewed } from './vantage/view.js';
import type { SeenPacket } from './vantage.js';

interface Sighting extends SeenPacket {
  lookupIn(bytes: Buffer): LookupReport | undefined;
}

/** What the engine counted. */
interface Totals extends Ending {
  readonly packets: number;
  readonly tcp: number;
  readonly udp: number;
  readonly ipx: number;
  readonly messages: number;
  readonly bytes: number;
  readonly duplicates: number;
}

export interface OfChosenPlayers {
  /** Where only some players' traffic was read: what the whole capture says of them. */
  readonly ofWhole?: Diagnosis | undefined;
}

export interface Summary {
  readonly capture: Omit<Totals, keyof Ending | 'ipx'> & {
    /** Packets of native IPX, if there are any. */
    readonly ipx?: number;
    readonly start: number;
    readonly duration: number;
  };
  readonly players: readonly StoryPlayer[];
  readonly sessions: readonly StorySession[];
  readonly timeline: readonly StoryEvent[];
  readonly protocols: Statistics['protocols'];
  readonly types: readonly TypeCount[];
  readonly conversations: readonly Conversation[];
  /** How many more there were than are listed. */
  readonly omitted: { readonly players: number; readonly timeline: number; readonly conversations: number };
}

export const findingKindsOf = (families: readonly Family[]): FindingKinds =>
  Object.assign(
    {},
    STEP_FINDINGS,
    PATH_FINDINGS,
    CONNECTION_FINDINGS,
    LOOKUP_FINDINGS,
    ...families.map(({ findings }) => findings),
  );

/** The summary and the diagnosis of one capture, from one model. */
export class Analysis {
  readonly wantsEachPacketOnce = true;
  readonly model: Model;
  private readonly summarises: boolean;
  private readonly story: Chronicle;
  private readonly findings: Findings;
  private readonly steps: ReadonlyMap<Family, Steps>;
  private readonly statistics: Statistics;
  /** What the capture holds, for as long as it has no game message. */
  private instead: { lookups: FailedLookups; ports: PortCounts } | undefined = {
    lookups: new FailedLookups(),
    ports: new PortCounts(),
  };
  private readonly servers: BoundedMap<string, true>;

  /** Without `summarises`, the summary stays empty, and only the diagnosis is of use. */
  constructor(families: readonly Family[], { summarises = true } = {}) {
    this.summarises = summarises;
    const model = new Model(families);
    this.model = model;
    this.statistics = new Statistics(model.tables.share);
    this.story = new Chronicle(model.tables);
    this.steps = new Map(families.map((family) => [family, new Steps(family.steps, model.tables)]));
    this.findings = new Findings(findingKindsOf(families));
    if (summarises) {
      for (const family of families) family.narrate(model.of(family), this.story.storyOf(family.key));
      narrateConnections(model, this.story);
    }
    examineLoss(model, this.findings);
    const stepsByKey = new Map<string | undefined, Steps>([...this.steps].map(([{ key }, steps]) => [key, steps]));
    const attempts = new Attempts(model, (family) => stepsByKey.get(family));
    model.clock.atEnd(() => {
      attempts.conclude(this.findings, this.story);
      if (this.instead && !attempts.hasAny) examineLookups(this.instead.lookups, model.vantage, this.findings);
    });
    for (const [family, steps] of this.steps) family.examine(model.of(family), this.findings, steps);
    this.servers = model.tables.create();
    model.connections.on(
      'talked',
      ({ serverAddress, service }) => service.use !== 'peer' && this.servers.set(serverAddress, true),
    );
  }

  readonly event = (event: FlowEvent): void => this.model.event(event);

  readonly sighted = (sighting: Sighting, { bytes }: Packet): void => {
    this.model.sighted(sighting);
    if (!this.instead) return;
    this.instead.lookups.learn(sighting.lookupIn(bytes), sighting.frame);
    if (sighting.isIp && sighting.direction && sighting.length) this.instead.ports.add(sighting.direction);
  };

  readonly message = (message: Message): void => {
    this.instead = undefined;
    if (this.summarises) this.statistics.message(message);
    this.model.message(message);
  };

  finish(totals: Totals & OfChosenPlayers): {
    summary: Summary;
    diagnosis: Diagnosis;
    notices: Notice[];
    madeWhere?: string;
  } {
    const notices = this.model.finish(totals);
    const { packets, tcp, udp, ipx, messages, bytes, duplicates, first, last } = totals;
    const { players, sessions, timeline, eventsOmitted, playersSeen } = this.story;
    const { protocols, types, conversations, conversationCount } = this.statistics;
    const omitted = {
      players: playersSeen - players.length,
      timeline: eventsOmitted,
      conversations: conversationCount - conversations.length,
    };
    const capture = {
      packets,
      tcp,
      udp,
      ...(ipx > 0 && { ipx }),
      messages,
      bytes,
      duplicates,
      start: first?.seconds ?? 0,
      duration: Math.max(0, last.time),
    };
    const { steps, findings, viewed } = this;
    const view = describeView(viewed);
    const instead = this.instead && { packets, ports: this.instead.ports.busiest };
    return {
      notices,
      madeWhere: madeWhere(viewed),
      summary: {
        capture,
        players,
        sessions,
        timeline: timeline.toSorted((a, b) => a.frame - b.frame),
        protocols,
        types,
        conversations,
        omitted,
      },
      diagnosis: fuller(conclude({ steps, findings, notices, instead, view }), totals.ofWhole),
    };
  }

  /** After `finish`: the steps and findings that concern these players. */
  diagnosisOf(only: readonly string[], notices: readonly Notice[]): Diagnosis {
    const { steps, findings, viewed } = this;
    return conclude({ steps, findings, notices, instead: undefined, view: describeView(viewed), only });
  }

  private get viewed(): Viewed {
    const { vantage, connections } = this.model;
    return vantage.viewed({
      nameAt: (address) => connections.names.get(address),
      isServer: (address) => this.servers.get(address) === true,
    });
  }
}
