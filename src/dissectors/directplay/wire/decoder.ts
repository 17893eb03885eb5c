import { type Cursor, Malformed } from '../../../core/cursor.js';
import type { Fields } from '../../../core/field.js';
import type { Direction, Flow } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { DissectionContext } from '../../../core/protocol.js';
import type { Slice } from '../../../core/slice.js';
import { counted, hexNumber } from '../../../core/text.js';
import { readGameData } from '../../common/game-bytes.js';
import {
  COMMANDS_SEEN_ON_THE_WIRE,
  descriptionIn,
  NOTIFICATIONS,
  PLAYER_IDS_SIZE,
  playerIds,
  type SystemMessage,
} from './commands.js';
import { describeSystemMessage } from './describe.js';
import { envelopeSize, startsWithPlay, wholeEnvelopeSize } from './envelope.js';
import { Fragments } from './fragments.js';
import { GameStreams } from './game-streams.js';
import type { GameCatalog } from './games.js';
import { DPLAY } from './layers.js';
import { ReliableStream, wrapsSystemMessage } from './reliable.js';
import { EVERYONE } from './session.js';
import { type Link, linkFlow } from './sessions.js';
import { setTextForm } from './strings.js';
import { ENVELOPE_SIZE, NO_MESSAGE_ID, replyAddress, sizeAndToken, TOKENS } from './structures.js';

const NO_IDS = { from_player: 0, to_player: EVERYONE };
const ENCRYPTED = 4;
/** The signature, the command and the version. */
const SYSTEM_HEADER_SIZE = 8;
const MOST_REQUIRED_PACKETS = 64;
const DEEPEST_WRAPPING = 8;

/** Decodes what one machine sends to another on one flow. */
class Decoder {
  /** Many flows carry only system messages. */
  private gameStreams: GameStreams | undefined = undefined;
  private reliable: ReliableStream | undefined = undefined;

  constructor(
    private readonly context: DissectionContext,
    private readonly games: GameCatalog,
    private readonly link: Link,
  ) {}

  /** Reads an envelope and the message in it, into the layer that the caller began. */
  enveloped(message: Message, cursor: Cursor, depth = 0): void {
    const start = cursor.at;
    const { size, token } = message.read(cursor, sizeAndToken);
    if (envelopeSize(cursor.bytes, start) === undefined) {
      throw new Malformed(
        token in TOKENS
          ? `a size of ${size} cannot hold the envelope`
          : `${hexNumber(token, 3)} is no envelope's token`,
      );
    }
    const { reply_port } = message.read(cursor, replyAddress);
    if (depth === 0) this.link.noteReplyPort(reply_port);
    if (size !== cursor.end - start) {
      message.addExpert(
        DPLAY.experts.size_mismatch,
        `the envelope says ${size} bytes, but the message has ${cursor.end - start}`,
        'size',
      );
    }
    this.bare(message, cursor, depth);
  }

  /** Reads a message that has no envelope, or whose envelope has been read. */
  bare(message: Message, cursor: Cursor, depth = 0): void {
    if (startsWithPlay(cursor.bytes, cursor.at, cursor.bytes.length)) this.system(message, cursor, depth);
    else {
      // A cut that hides the signature leaves the kind of message unknown.
      if (message.missing > 0 && cursor.bytes.length - cursor.at < 4) cursor.take(Math.min(4, cursor.remaining));
      this.player(message, cursor);
    }
  }

  /** Whether bytes without an envelope are DirectPlay's, by their start or by what is known of the two machines. */
  recognises(cursor: Cursor): boolean {
    const { bytes, at } = cursor;
    if (startsWithPlay(bytes, at, bytes.length) || this.link.isInDescribedSession) return true;
    if (this.reliable || wrapsSystemMessage(bytes, at)) return true;
    if (bytes.length - at < PLAYER_IDS_SIZE) return false;
    const body = cursor.message.cursorOver(cursor.source, at + PLAYER_IDS_SIZE, cursor.end);
    return this.link.isAnnounced(bytes.readUInt32LE(at)) || this.games.recognises(body);
  }

  /** Reads a datagram's payload, which may have an envelope, the reliable protocol's header, or neither. */
  datagram(message: Message, cursor: Cursor): void {
    const { bytes, at } = cursor;
    message.begin(DPLAY);
    if (bytes.length - at >= ENVELOPE_SIZE && wholeEnvelopeSize(bytes, at) !== undefined)
      this.enveloped(message, cursor);
    else if (this.isReliable(bytes, at)) {
      const { session } = this.link.enter();
      if (!session.isReliable) session.requiredPackets = [...session.requiredPackets, ...message.requiredPackets];
      session.isReliable = true;
      message.dependOn(session.requiredPackets);
      this.reliable ??= new ReliableStream(this.context);
      const carried = this.reliable.decode(message, cursor);
      if (carried === 'here') this.bare(message, cursor);
      else if (carried)
        this.inner(
          message,
          carried,
          { carried_in: 'RELIABLE_FRAGMENT', reliable: message.current?.fields.reliable },
          1,
        );
    } else this.bare(message, cursor);
  }

  /** The session's flags tell. Where they were not captured, a wrapped system message does. */
  private isReliable(bytes: Buffer, at: number): boolean {
    const session = this.link.likeliestSession;
    if (session?.isReliable) return !startsWithPlay(bytes, at, bytes.length);
    return session?.instanceGuid === undefined && wrapsSystemMessage(bytes, at);
  }

  /** Emits a message that came inside `outer`, starting its layer with `fields`. */
  private inner(outer: Message, parts: readonly Slice[], fields: Fields, depth: number): void {
    this.context.emitInner(outer, parts, (message, cursor) => {
      message.begin(DPLAY, fields);
      if (depth > DEEPEST_WRAPPING)
        throw new Malformed(`it is wrapped more than the limit of ${DEEPEST_WRAPPING} times`);
      if (fields.carried_in === 'PLAYER_WRAPPER') this.player(message, cursor);
      else if (cursor.remaining >= ENVELOPE_SIZE && envelopeSize(cursor.bytes, 0) === cursor.remaining)
        this.enveloped(message, cursor, depth);
      else this.bare(message, cursor, depth);
    });
  }

  private system(message: Message, cursor: Cursor, depth: number): void {
    cursor.base = cursor.at;
    const { titles, systemMessage } = this.games;
    setTextForm(cursor, titles.get(this.link.likeliestSession?.applicationGuid)?.textForm);
    const read: SystemMessage & { notification?: string } = message.read(cursor, systemMessage);
    const isKnown = read.type === 'CREATE_PLAYER_VERIFY' && this.link.isAnnounced(read.player_id);
    const notification = isKnown ? undefined : NOTIFICATIONS[read.type];
    if (notification) read.notification = notification;
    if (read.type === 'UNKNOWN') {
      const body = cursor.base + SYSTEM_HEADER_SIZE;
      if (cursor.end > body) message.markUnknownCommand(cursor.source, body, cursor.end, ['command', 'type']);
      message.addExpert(
        DPLAY.experts.unknown_command,
        `command ${read.command} is not in the specification`,
        'command',
      );
    } else if (!COMMANDS_SEEN_ON_THE_WIRE.has(read.command))
      message.remark('this command is read by its specification; it has not been seen on the wire');
    const session = this.link.learn(read);
    if (session && descriptionIn(read)) session.game = titles.get(session.applicationGuid);
    if (session && message.packetParts && ('session' in read || 'player' in read))
      session.requiredPackets = [...session.requiredPackets, ...message.requiredPackets].slice(-MOST_REQUIRED_PACKETS);
    message.info = describeSystemMessage(read, session);
    this.unwrap(message, read, depth);
  }

  private unwrap(message: Message, read: SystemMessage, depth: number): void {
    const range = message.payload;
    if (!range || read.type === 'UNKNOWN') return;
    message.payload = undefined;
    if (read.type === 'SIGNED' && read.flags & ENCRYPTED) {
      message.addExpert(DPLAY.experts.encrypted, 'the message inside is encrypted and cannot be decoded', 'flags');
      return;
    }
    const slice = message.slice(range.start, range.end);
    const isFragment = read.type === 'PACKET' || read.type === 'PACKET2_DATA';
    const parts = isFragment ? this.context.shared(Fragments).add(message, read, slice) : [slice];
    if (parts) this.inner(message, parts, { carried_in: read.type }, depth + 1);
  }

  private player(message: Message, cursor: Cursor): void {
    const fields = message.current?.fields as Fields;
    fields.type = 'PLAYER_MESSAGE';
    const hasIds = !((this.link.likeliestSession?.flags ?? 0) & NO_MESSAGE_ID);
    const { from_player: from, to_player: to } = hasIds ? message.read(cursor, playerIds) : NO_IDS;
    const session = this.link.fromPlayer(from);
    // A copy of the capture needs the join too, unless the envelope and the game's own test identify the message.
    if (message.packetParts && !(fields.token && this.games.recognises(cursor)))
      message.dependOn(session.requiredPackets);
    this.gameStreams ??= new GameStreams(this.games.dissectors, this.context.decodedAs(this.link.direction.flow));
    const stream = this.gameStreams.choose(session, cursor);
    if (stream) {
      session.game = stream.game;
      stream.decoder.decode(message, cursor, session, from, to);
      return;
    }
    const route = from === 0 ? 'player message' : `${session.nameOf(from)} → ${session.nameOf(to)}`;
    message.info = `${route}, ${counted(cursor.remaining, 'byte')}`;
    readGameData(message, cursor);
  }
}

/** The decoders of one flow. A machine writes only on the connection that it opened, so each is made when needed. */
export class Decoders {
  private readonly links: readonly Link[];
  private readonly byIndex: (Decoder | undefined)[] = [undefined, undefined];

  constructor(
    private readonly context: DissectionContext,
    private readonly games: GameCatalog,
    flow: Flow,
  ) {
    this.links = linkFlow(context, flow);
  }

  of({ index }: Direction): Decoder {
    this.byIndex[index] ??= new Decoder(this.context, this.games, this.links[index] as Link);
    return this.byIndex[index];
  }
}
