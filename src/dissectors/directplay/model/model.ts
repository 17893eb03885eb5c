import type { Clock, Tables } from '../../../analysis/clock.js';
import type { Connections } from '../../../analysis/connections.js';
import { Emitter } from '../../../analysis/emitter.js';
import type { AnalysisContext } from '../../../analysis/family.js';
import type { BoundedMap } from '../../../core/bounded-map.js';
import { type Direction, type FlowEvent, type Frame, flowKey } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import { LOTR2, type Lotr2Message } from '../games/lotr2/wire/lotr2.js';
import { DIRECTPLAY_PEER } from '../services.js';
import { IPXWRAPPER } from '../wire/ipxwrapper.js';
import { DPLAY, type DplayMessage } from '../wire/layers.js';
import { Game, type JoinStep, type Machine } from './game.js';

type Dplay = DplayMessage;
export type Description = Extract<Dplay, { type: 'ENUM_SESSIONS_REPLY' }>['session'];

/** A player message of Lords of the Realm 2 as raw bytes, so that claims are not tested on our own decoding. */
export interface RawMessage {
  readonly game: Game;
  readonly sender: Machine;
  readonly from: number;
  readonly to: number;
  readonly bytes: Buffer;
  readonly frame: Frame;
  /** Stands for its flow and direction. */
  readonly stream: number;
  readonly isOnTcp: boolean;
  /** Nothing is known of what came just before it. */
  readonly followsHole: boolean;
  /** It was recognised by passing the very tests that the claims make. */
  readonly isSelfSelected: boolean;
}

interface DirectPlayEvents {
  message: [Dplay, Game, Message];
  description: [Description, Game, Message];
  rawMessage: [RawMessage];
  /** Each of the game's messages once, without its copies. */
  order: [Lotr2Message, Game, Machine, Frame];
  ended: [Game];
}

const LOTR2_GUID = '1c8248c0-9772-11cf-b74f-00c0df413ed1';
const FRAME_HEADER = 4;
/** Without the join, the dissector takes a flow for the game's after this many sound frames. */
const FRAMES_THAT_SELECT = 3;

interface Stream {
  frames: number;
  isContinuous: boolean;
}

export class DirectPlayModel extends Emitter<DirectPlayEvents> {
  readonly clock: Clock;
  readonly tables: Tables;
  readonly connections: Connections;
  private readonly games: BoundedMap<number, Game>;
  private readonly byAddress: BoundedMap<string, Game>;
  private readonly streams: BoundedMap<number, Stream>;
  private count = 0;

  constructor({ clock, tables, connections }: AnalysisContext) {
    super();
    [this.clock, this.tables, this.connections] = [clock, tables, connections];
    this.games = tables.create((game) => this.emit('ended', game));
    this.byAddress = tables.create();
    this.streams = tables.create();
  }

  event({ kind, direction }: FlowEvent): void {
    if (kind === 'gap') this.gap(direction);
  }

  private gap(direction: Direction): void {
    const stream = this.streams.get(streamKey(direction));
    if (stream) stream.isContinuous = false;
    const game = direction.flow.protocol === DPLAY.key ? this.byAddress.get(direction.src) : undefined;
    if (game) game.hasGap = true;
  }

  message(message: Message): void {
    const m = message.fieldsOf(DPLAY);
    const { direction, frame } = message;
    if (message.missing > 0) this.gap(direction);
    if (!m || m.type === 'ENUM_SESSIONS') return;
    const description =
      'session' in m && m.session && 'instance_guid' in m.session ? (m.session as Description) : undefined;
    const game = this.gameOf(direction, frame, description);
    const [sender, receiver] = [game.machine(direction.src), game.machine(direction.dst)];
    game.last = frame;
    game.isOverIpx ||= message.layers[0]?.key === IPXWRAPPER.key;
    if (direction.flow.transport === 'tcp') this.connections.of(message, DIRECTPLAY_PEER, true).owner = sender.label;
    if (description) this.emit('description', description, game, message);
    const step = joinStep(m);
    if (step) (TO_THE_JOINER.includes(step) ? receiver : sender).reach(step, frame);
    game.learn(m, sender);
    if (message.partOf(LOTR2)) this.gameFrame(message, m, game, sender);
    this.emit('message', m, game, message);
  }

  private gameOf({ src, dst }: Direction, frame: Frame, description: Description | undefined): Game {
    const candidates = [this.byAddress.get(src), this.byAddress.get(dst)];
    let game = description
      ? candidates.find(
          (each) => each && (each.instanceGuid ?? description.instance_guid) === description.instance_guid,
        )
      : (candidates.find((each) => each?.host === src || each?.host === dst) ?? candidates[0] ?? candidates[1]);
    if (!game) {
      game = new Game(++this.count, frame);
      this.games.set(game.number, game);
    }
    if (description) {
      game.describe(description, src);
      game.isLotr2 = description.application_guid === LOTR2_GUID;
    }
    if (candidates[0] !== game) this.byAddress.set(src, game);
    if (candidates[1] !== game) this.byAddress.set(dst, game);
    return game;
  }

  private gameFrame(message: Message, m: Dplay, game: Game, sender: Machine): void {
    const { direction, frame, source, payload } = message;
    const key = streamKey(direction);
    const stream = this.streams.obtain(key, () => ({
      frames: 0,
      isContinuous: direction.flow.opener !== undefined && !game.hasGap,
    }));
    game.isLotr2 = true;
    if (message.missing > 0) return;
    const { from_player: from = 0, to_player: to = 0 } = m as { from_player?: number; to_player?: number };
    // A body too short for a header has no payload, and lies after the two player ids.
    const start = payload
      ? payload.start - FRAME_HEADER
      : source.bytes.length -
        Object.keys(message.partOf(LOTR2) ?? {}).filter((name) => HEADER_BYTES.includes(name)).length;
    const isSelfSelected = game.instanceGuid === undefined && ++stream.frames <= FRAMES_THAT_SELECT;
    const isOnTcp = direction.flow.transport === 'tcp';
    sender.reach('first frame', frame);
    this.emit('rawMessage', {
      game,
      sender,
      from,
      to,
      bytes: source.bytes.subarray(start),
      frame,
      stream: key,
      isOnTcp,
      followsHole: !stream.isContinuous,
      isSelfSelected,
    });
    stream.isContinuous = true;
    const order = message.fieldsOf(LOTR2);
    if (!order?.checksum_ok || order.first_copy_frame !== undefined) return;
    game.follow(order, sender, to, frame);
    this.emit('order', order, game, sender, frame);
  }
}

const HEADER_BYTES = ['opcode', 'length', 'checksum'];
const TO_THE_JOINER: readonly JoinStep[] = ['session offered', 'id granted', 'player list'];

const streamKey = ({ flow, index }: Direction): number => 2 * flowKey(flow) + index;

function joinStep(m: Dplay): JoinStep | undefined {
  switch (m.type) {
    case 'ENUM_SESSIONS_REPLY':
      return 'session offered';
    case 'REQUEST_PLAYER_ID':
      return 'id requested';
    case 'REQUEST_PLAYER_REPLY':
      return m.result === 0 ? 'id granted' : undefined;
    case 'ADD_FORWARD_REQUEST':
      return 'join requested';
    case 'ENUM_PLAYERS_REPLY':
    case 'SUPER_ENUM_PLAYERS_REPLY':
      return 'player list';
    case 'CREATE_PLAYER':
      return 'player created';
    default:
      return undefined;
  }
}
