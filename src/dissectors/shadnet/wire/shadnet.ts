import type { BoundedMap } from '../../../core/bounded-map.js';
import { type Cursor, Malformed, NOT_CAPTURED } from '../../../core/cursor.js';
import { type Fields, REDACTED } from '../../../core/field.js';
import { elapsed, type Frame } from '../../../core/flow.js';
import { LIMITS } from '../../../core/limits.js';
import type { Layer, Message } from '../../../core/message.js';
import type { DissectionContext, Protocol, StreamDecoder } from '../../../core/protocol.js';
import { grouped } from '../../../core/text.js';
import { inMessage, record } from '../../../schema/layout.js';
import { bytes, remaining } from '../../../schema/scalars.js';
import { unknown } from '../../../schema/traits.js';
import { previewText } from '../../common/preview.js';
import {
  COMMANDS,
  type Command,
  FEATURES_REPLIES,
  HOLDS_SECRETS,
  type Lineage,
  type MessageType,
  NOTIFICATIONS,
  type Payload,
} from './commands.js';
import { describe } from './describe.js';
import {
  candidatesFor,
  greeting,
  HEADER_SIZE,
  headerEnd,
  headerStart,
  LARGEST_MESSAGE,
  measure,
  opens,
  REPLY,
  REQUEST,
  recognise,
  replyStatus,
  SERVER_INFO,
} from './header.js';
import { chooseCommand } from './lineage.js';
import { SHADNET_MEANINGS } from './meanings.js';
import type { ShadnetMessage } from './messages.js';
import { SHADNET } from './messages.js';
import { Peers } from './peers.js';
import { SERVER_PORT } from './ports.js';
import { clientNames } from './published.js';

const unknownPayload = record({ data: unknown(bytes(remaining())) });
const NAMES_ITS_SENDER = new Set<MessageType>(['LOGIN', 'CREATE', 'DELETE']);

interface Pending {
  readonly id: number;
  readonly command: Command | undefined;
  readonly frame: Frame;
  /** Kept only where the command id is ambiguous, so that the reply cannot be decoded without its request. */
  readonly requiredPackets: readonly number[] | undefined;
}

class ShadnetDecoder implements StreamDecoder {
  readonly measure = measure;
  private readonly peers: Peers;
  private pending: BoundedMap<string, Pending> | undefined = undefined;
  private lineage: Lineage = 'base';
  /** The name that the client gave itself. */
  private name: string | undefined = undefined;

  constructor(private readonly context: DissectionContext) {
    this.peers = context.shared(Peers);
  }

  decode(message: Message, cursor: Cursor, fromClient: boolean): void {
    const m = message.readLayer(SHADNET, cursor, headerStart) as ShadnetMessage;
    m.type = 'UNKNOWN';
    message.read(cursor, headerEnd);
    const command = this.identify(m, message, cursor);
    if (m.length < HEADER_SIZE || m.length > LARGEST_MESSAGE) {
      throw new Malformed(
        `a length of ${grouped(m.length)} is outside the protocol's ${HEADER_SIZE} to ${grouped(LARGEST_MESSAGE)}`,
      );
    }
    if (fromClient !== (m.packet_type === REQUEST)) {
      message.addExpert(
        SHADNET.experts.wrong_direction,
        `a ${fromClient ? 'client' : 'server'} never sends this packet type`,
        'packet_type',
      );
    }
    if (m.packet_type === SERVER_INFO) this.greet(message.read(cursor, greeting).version);
    else if (m.packet_type !== REPLY || message.read(cursor, replyStatus).error === 0)
      this.readPayload(message, cursor, m, command);
    message.noteTrailingBytes(cursor);
    this.learn(m, message);
    message.info = describe(m, this.name ?? 'the client');
    previewText(message, m.body?.msg);
  }

  private greet(version: number): void {
    if (version === 2) this.lineage = 'ice';
  }

  /** Names the message, and ties a reply to its request. */
  private identify(m: ShadnetMessage, message: Message, cursor: Cursor): Command | undefined {
    const { frame } = message;
    if (m.packet_type === SERVER_INFO) {
      m.type = 'SERVER_INFO';
      return undefined;
    }
    const waiting = m.packet_type === REPLY ? this.pending?.get(m.packet_id) : undefined;
    const request = waiting?.id === m.command ? waiting : undefined;
    const command = request?.command ?? chooseCommand(m.packet_type, m.command, cursor.bytes, m.length, this.lineage);
    m.type = command?.type ?? 'UNKNOWN';
    if (command && command.lineage !== 'base' && this.lineage !== 'ice') this.lineage = command.lineage;
    if (request) {
      this.pending?.delete(m.packet_id);
      // Most connections are idle, and an empty table would be their largest part.
      if (this.pending?.size === 0) this.pending = undefined;
      message.dependOn(request.requiredPackets);
      m.request_frame = request.frame.number;
      m.time = elapsed(request.frame, frame);
    } else if (m.packet_type === REQUEST) {
      this.pending ??= this.context.table(LIMITS.pendingRequests);
      this.pending.set(m.packet_id, {
        id: m.command,
        command,
        frame,
        requiredPackets: candidatesFor(REPLY, m.command).length > 1 ? message.requiredPackets : undefined,
      });
    }
    return command;
  }

  private readPayload(message: Message, cursor: Cursor, m: ShadnetMessage, command: Command | undefined): void {
    if (!command) {
      message.addExpert(SHADNET.experts.unknown_command, `id ${m.command} is not known`, 'command');
      if (cursor.remaining === 0) return;
      const { source, at, end } = cursor;
      message.read(cursor, unknownPayload);
      message.markUnknownCommand(source, at, end, ['command', 'type']);
      return;
    }
    if (command.lineage !== 'base' && command.lineage !== 'old')
      message.remark('this layout comes from source, and has not been seen on the wire');
    const start = cursor.at;
    const end = cursor.end;
    try {
      message.read(cursor, this.payloadOf(command, m.packet_type).layout);
      // A wrong length can make the id swallow the password that follows it, tag and all.
      if (NAMES_ITS_SENDER.has(m.type) && /\p{Cc}/u.test(m.body?.npid ?? ''))
        throw new Malformed('npid holds control characters');
    } catch (problem) {
      if (problem !== NOT_CAPTURED && HOLDS_SECRETS.has(command.type)) maskBody(message, start, end);
      throw problem;
    }
  }

  private payloadOf(command: Command, packetType: number): Payload {
    if (packetType !== REPLY) return command.request;
    return (command.type === 'GET_SERVER_FEATURES' && FEATURES_REPLIES[this.lineage]) || command.reply;
  }

  private learn({ type, packet_type, body }: ShadnetMessage, message: Message): void {
    if (!body) return;
    if (packet_type !== REQUEST) this.peers.learnFromServer(message, body);
    else if (NAMES_ITS_SENDER.has(type) && body.npid) this.name = body.npid;
    // A capture that starts after the login learns the name from the client's seat in a room.
    const name = this.name ?? body.details?.members?.find(({ member_id }) => member_id === body.member_id)?.npid;
    if (name) clientNames.set(message, name);
    if (body.second_feature_enabled) {
      const meanings = 'bloodborne_seamless_control_enabled on the seamless fork, and trophies_enabled upstream';
      message.addExpert(
        SHADNET.experts.ambiguous_feature,
        `field 2 is ${meanings}; nothing on this connection has shown which yet`,
        'body',
      );
    }
  }
}

/** In a malformed body, a secret may have been read as any field. */
function maskBody(message: Message, start: number, end: number): void {
  const layer = message.current as Layer;
  const fields: Fields = layer.fields;
  layer.spans.length = layer.spans.filter((span) => span.start < start).length;
  if (fields.body && !message.options.showSecrets) fields.body = REDACTED;
  message.mask('_payload', message.source, start, end, 'secret');
}

export const shadnet = {
  ...SHADNET,
  title: 'shadNet',
  holdsSecrets: true,
  layouts: () => [
    headerStart,
    headerEnd,
    replyStatus,
    greeting,
    unknownPayload,
    ...[...COMMANDS, ...NOTIFICATIONS].flatMap(({ type, request, reply }) => [
      inMessage(type, request.layout),
      inMessage(type, reply.layout),
    ]),
    ...Object.values(FEATURES_REPLIES).map((reply) => inMessage('GET_SERVER_FEATURES', reply.layout)),
  ],
  meanings: SHADNET_MEANINGS,
  payloadFacts: ({ unknownCommandFields }) => ({ seriesFields: [unknownCommandFields ? 'command' : 'type'] }),
  stream: {
    ports: [SERVER_PORT],
    speaksFirst: 'server',
    opens,
    recognise,
    connect: (_, context): StreamDecoder => new ShadnetDecoder(context),
  },
} satisfies Protocol;
