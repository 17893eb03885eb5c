import { Malformed } from '../../../core/cursor.js';
import type { Fields } from '../../../core/field.js';
import { type Direction, elapsed, type Frame } from '../../../core/flow.js';
import { lazy } from '../../../core/lazy.js';
import { LIMITS } from '../../../core/limits.js';
import type { Layer, Message } from '../../../core/message.js';
import type { DissectionContext, Protocol, StreamDecoder, Unframed } from '../../../core/protocol.js';
import { counted, shortened } from '../../../core/text.js';
import { isObject } from '../json.js';
import { HttpAudition } from './audition.js';
import { type Body, readBody } from './body.js';
import { opens, recognise } from './boundaries.js';
import type { HttpDeclaration } from './declaration.js';
import { Inflater } from './encodings.js';
import { HTTP, HTTP_MEANINGS, type HttpMessage, httpFields } from './fields.js';
import { readHeaders, readStartLine } from './head.js';
import { MessageParser } from './parser.js';
import type { Target } from './router.js';
import { HttpRules, type Reading, servicesOf } from './rules.js';

/** What a request leaves for its response. */
export interface Exchange {
  readonly number: number;
  readonly method: string;
  /** As sent, so it may hold a secret. */
  readonly path: string;
  readonly target: Target;
  frame?: Frame;
  requiredPackets?: readonly number[];
  /** What the protocol on top keeps from the request for its response. */
  memo?: unknown;
}

/** A request or a final response, as the protocol on top gets it. */
export interface HttpEvent {
  readonly message: Message;
  readonly http: HttpMessage;
  readonly body: Body;
  /** Unmasked, to be judged but never shown. */
  readonly sentHeaders: Readonly<Record<string, string>>;
  /** Undefined for a response whose request was not captured. */
  readonly exchange: Exchange | undefined;
  readonly context: DissectionContext;
}

export interface HttpApplication extends Protocol {
  readonly carriers: { readonly tcp: 'http' };
  /** Adds its layer and returns true if the message is its own. */
  decode(event: HttpEvent): boolean;
}

const LONGEST_PATH_SHOWN = 100;

class HttpDecoder implements StreamDecoder {
  private request: MessageParser | undefined = undefined;
  private response: MessageParser | undefined = undefined;
  /** A request is queued as soon as its head is read, since a 100 Continue answers the head. */
  private unanswered: Exchange[] = [];
  /** The request whose body is still to come. */
  private latest: Exchange | undefined = undefined;
  private requestCount = 0;
  private hasLostResponses = false;

  constructor(
    private readonly client: Direction,
    private readonly context: DissectionContext,
    private readonly rules: HttpRules,
    private readonly applications: readonly HttpApplication[],
  ) {}

  measure(bytes: Buffer, at: number, end: number, fromClient: boolean): number | Unframed {
    if (fromClient) this.request ??= new MessageParser(true, (parser) => this.expectResponse(parser) !== undefined);
    else this.response ??= new MessageParser(false, ({ head }) => this.mayHaveBody(head.statusCode ?? 0));
    return ((fromClient ? this.request : this.response) as MessageParser).measure(bytes, at, end);
  }

  interrupt(fromClient: boolean): void {
    this.hasLostResponses ||= !fromClient;
    this.dropParser(fromClient);
  }

  private dropParser(fromClient: boolean): void {
    if (fromClient) this.request = undefined;
    else this.response = undefined;
  }

  resume(_: unknown, fromClient: boolean): void {
    // How many responses were lost is unknown, but few clients pipeline: the next answers the latest request.
    if (!fromClient && this.hasLostResponses) this.unanswered = this.unanswered.slice(-1);
  }

  decode(message: Message, _: unknown, fromClient: boolean): void {
    const parser = (fromClient ? this.request : this.response) as MessageParser;
    this.dropParser(fromClient);
    const http: HttpMessage = message.begin(HTTP, { type: fromClient ? 'REQUEST' : 'RESPONSE' });
    const isInterim = !fromClient && (parser.head.statusCode ?? 0) < 200;
    const exchange = fromClient
      ? this.completeRequest(parser, message)
      : isInterim
        ? this.unanswered[0]
        : this.unanswered.shift();
    const { rules } = this;
    const reading: Reading = { http, rules, target: exchange?.target ?? {} };
    if (exchange) {
      const { service, route } = exchange.target;
      http.exchange = exchange.number;
      http.method = exchange.method;
      http.path = rules.paths.shown(message, exchange.path, exchange.target);
      if (service) http.service = service.name;
      if (route && service?.showsRoute) http.route = route.path;
      if (route?.api) http.api = route.api;
    }
    if (!fromClient) message.dependOn(exchange?.requiredPackets);
    readStartLine(message, parser, reading);
    if (!fromClient && exchange?.frame)
      [http.request_frame, http.time] = [exchange.frame.number, elapsed(exchange.frame, message.frame)];
    const sentHeaders = readHeaders(message, parser, reading);
    const body = this.readBody(message, parser, reading);
    message.info = describe(http, body);
    if (!isInterim)
      this.applications.some((application) =>
        application.decode({ message, http, body, sentHeaders, exchange, context: this.context }),
      );
  }

  /** The route names a message even when its body is broken, so a bad body does not end the decoding. */
  private readBody(message: Message, parser: MessageParser, reading: Reading): Body {
    try {
      return readBody(message, parser, reading, this.context.shared(Inflater));
    } catch (problem) {
      if (!(problem instanceof Malformed)) throw problem;
      (message.current as Layer).isComplete = false;
      if (message.missing === 0) message.addExpert(HTTP.experts.malformed, problem.reason);
      return {};
    }
  }

  private expectResponse(parser: MessageParser): Exchange {
    const path = parser.head.url?.split('?', 1)[0] ?? '';
    const target = this.rules.router.targetOf(path, this.client.dstport, this.context.decodedAs(this.client.flow));
    this.latest = { number: ++this.requestCount, method: parser.method ?? '', path, target };
    if (this.unanswered.push(this.latest) > LIMITS.pendingRequests) {
      this.unanswered.shift();
      this.context.reportForgotten(1);
    }
    return this.latest;
  }

  private completeRequest(parser: MessageParser, { frame, requiredPackets }: Message): Exchange {
    const exchange = parser.headLength === undefined ? this.expectResponse(parser) : (this.latest as Exchange);
    this.latest = undefined;
    Object.assign(exchange, { frame, requiredPackets });
    return exchange;
  }

  private mayHaveBody(status: number): boolean {
    return status >= 200 && status !== 204 && status !== 304 && this.unanswered[0]?.method !== 'HEAD';
  }
}

function describe(
  { type, method, path = '', api, status, reason, body, body_length }: HttpMessage,
  { summary }: Body,
): string {
  const target = shortened(path, LONGEST_PATH_SHOWN);
  if (type === 'REQUEST') return `${method} ${target}${api ? ` (${api})` : ''}`;
  const error: Fields = isObject(body?.error) ? body.error : {};
  const detail =
    summary ??
    (typeof error.message === 'string'
      ? shortened(error.message, LONGEST_PATH_SHOWN)
      : body_length && counted(body_length, 'byte'));
  return `${status} ${reason}${method ? ` to ${method} ${target}` : ''}${detail ? `: ${detail}` : ''}`;
}

const WEB_PORT = 80;

/** HTTP, with what one or more families declare about it. */
export interface HttpProtocol extends Protocol {
  readonly declarations: readonly HttpDeclaration[];
}

/** For a family's list of protocols. `kind` is HTTP's, with the type of any fields that the declarations add. */
export function httpFor<Kind extends typeof HTTP>(kind: Kind, ...declarations: HttpDeclaration[]): Kind & HttpProtocol {
  const services = servicesOf(declarations);
  const rules = lazy(() => new HttpRules(declarations));
  const protocol: HttpProtocol = {
    ...HTTP,
    title: 'Hypertext Transfer Protocol',
    isCommon: true,
    declarations,
    layouts: () => [
      httpFields(services.map(({ name }) => name)),
      ...declarations.flatMap(({ fields }) => fields ?? []),
    ],
    meanings: Object.assign({}, HTTP_MEANINGS, ...declarations.map(({ meanings }) => meanings)),
    stream: {
      ports: [...new Set(services.flatMap(({ ports }) => ports)), WEB_PORT],
      opens,
      recognise,
      audition: (client, context) => new HttpAudition(client, context, rules()),
      connect: (client, context) =>
        new HttpDecoder(client, context, rules(), context.carriedBy(HTTP.key) as HttpApplication[]),
    },
  };
  return { ...kind, ...protocol };
}

const isHttp = (protocol: Protocol): protocol is HttpProtocol => protocol.key === HTTP.key;

/** Replaces each family's HTTP with one that has all their declarations, since one connection may serve several. */
export function joinHttp(protocols: readonly Protocol[]): Protocol[] {
  const joined = httpFor(HTTP, ...protocols.filter(isHttp).flatMap(({ declarations }) => declarations));
  return protocols.map((each) => (isHttp(each) ? joined : each));
}
