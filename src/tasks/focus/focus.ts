import { Analysis } from '../../analysis/analysis.js';
import type { Diagnosis } from '../../analysis/diagnosis.js';
import { endOf, type Owner, Owners, otherEnd } from '../../analysis/owners.js';
import { UsageError } from '../../core/errors.js';
import { flowKey } from '../../core/flow.js';
import type { Notice } from '../../core/notice.js';
import type { Packet } from '../../core/packet.js';
import { listed } from '../../core/text.js';
import { FAMILIES } from '../../dissectors/index.js';
import type { Listener } from '../../engine/context.js';
import type { Totals } from '../../engine/engine.js';
import { IcmpHeader } from '../../net/icmp.js';
import { IpHeader } from '../../net/ip.js';
import { decodeLink, ETHERTYPE, LinkHeader } from '../../net/link.js';
import { FlowFlags } from '../game-packets/flow-flags.js';
import { PacketIndex } from '../game-packets/packet-index.js';
import { Placeholders } from '../game-packets/placeholders.js';
import type { ScratchStore } from '../io.js';
import { choosePlayers, type FocusOptions } from './choice.js';

const GAVE_MESSAGE = 1;

/** What a focused pass adds to its totals. */
export interface Chosen {
  readonly notice: Notice;
  readonly ofWhole: Diagnosis;
}

const noticeOf = ({ player }: FocusOptions, names: readonly string[]): Notice => ({
  id: 'capture.chosen_players',
  severity: 'note',
  message: `only the traffic of ${listed(names)} was read, so nothing here judges another player's connections`,
  advice: player === undefined ? '' : 'If the cause may lie with another player, choose their session with --session.',
  frames: [],
});

/** `--player` and `--session`: learns in a pass of its own whose each packet is, and then lets only theirs through. */
export class Focus {
  private readonly index: PacketIndex;
  private readonly flags = new FlowFlags();
  private readonly placeholders = new Placeholders();
  private readonly analysis = new Analysis(FAMILIES);
  private readonly owners = new Owners(this.analysis.model);
  private readonly link = new LinkHeader();
  private readonly ip = new IpHeader();
  private readonly icmp = new IcmpHeader();
  private lastEnd = 0;
  private chosen = new Set<Owner>();
  private partners = new Set<Owner>();

  constructor(
    private readonly options: FocusOptions,
    scratch: ScratchStore,
  ) {
    this.index = new PacketIndex(scratch);
  }

  readonly listener: Listener = {
    wantsEachPacketOnce: true,
    event: this.analysis.event,
    message: (message) => {
      this.analysis.message(message);
      this.flags.add(flowKey(message.direction.flow), GAVE_MESSAGE);
    },
    sighted: (sighting, packet) => {
      this.analysis.sighted(sighting, packet);
      this.index.add(sighting, packet.number);
      this.placeholders.add(sighting);
      if (!sighting.direction) return;
      this.owners.meet(sighting.direction);
      this.lastEnd = Math.max(this.lastEnd, endOf(sighting.direction));
    },
  };

  /** Ends that pass. Throws UsageError unless the names fit someone who has traffic of their own. */
  choose(totals: Totals, where: string): Chosen {
    const { owners } = this;
    const { summary } = this.analysis.finish(totals);
    const players = owners.finish(summary.players);
    // What is wrong with others' packets says nothing of these.
    this.placeholders.finish([]);
    const { chosen, partners } = choosePlayers(this.options, { ...summary, players }, where);
    this.chosen = new Set(chosen.map((player) => owners.ownerFor(player)));
    this.partners = new Set(partners.map((player) => owners.ownerFor(player)));
    const names = chosen.map(({ name }) => name);
    const notice = noticeOf(this.options, names);
    const message = `this is what the whole capture shows of ${listed(names)}; other players' own steps and findings are left out`;
    for (let end = 0; end <= this.lastEnd; end += 2)
      if (this.flags.has(end >> 1, GAVE_MESSAGE) && (this.hasFlow(end, 0) || this.hasFlow(end, Infinity)))
        return { notice, ofWhole: this.analysis.diagnosisOf(names, [{ ...notice, message, advice: '' }]) };
    throw new UsageError(
      `${where} holds no connection that is known to belong to ${listed(names)}; only other players' traffic tells of them, so capture at their machine or at the server, from before they log in`,
    );
  }

  /** The packet if it is theirs. Another's gives at most an empty frame, which shows how long the capture ran. */
  readonly admit = (packet: Packet): Packet | undefined => {
    if (packet.number > this.placeholders.lastFrame) return undefined;
    const { flow } = this.index.get(packet.number);
    const isTheirs = flow === undefined ? this.hasStray(packet) : this.hasFlow(2 * flow, packet.number);
    return isTheirs ? packet : this.placeholders.for(packet);
  };

  private hasFlow(end: number, frame: number): boolean {
    const { owners } = this;
    // Such as a status page: it may be asked of a player's machine because that runs the server.
    const mayBeToServer = this.flags.has(end >> 1, GAVE_MESSAGE) && !owners.isClaimed(end);
    const ownerAt = (each: number): Owner | undefined =>
      mayBeToServer && owners.isServerAt(each) ? undefined : owners.at(each, frame);
    return this.isWanted(ownerAt(end), ownerAt(otherEnd(end)));
  }

  /** A packet of no flow, such as a lone fragment or an error about one, goes by its addresses. */
  private hasStray({ linkType, bytes, originalLength }: Packet): boolean {
    const { link, ip, icmp, owners } = this;
    if (bytes.length === 0) return false;
    decodeLink(linkType, bytes, link);
    if (link.type !== ETHERTYPE.ipv4 && link.type !== ETHERTYPE.ipv6) return false;
    if (!ip.decode(bytes, link.start, Math.max(0, originalLength - bytes.length))) return false;
    const { source, destination } = icmp.decode(ip) ? icmp.quoted : ip;
    return this.isWanted(owners.between(source, destination), owners.between(destination, source));
  }

  private isWanted(...ends: (Owner | undefined)[]): boolean {
    return (
      ends.some((owner) => owner && this.chosen.has(owner)) &&
      ends.every((owner) => !owner?.player || this.partners.has(owner))
    );
  }
}
