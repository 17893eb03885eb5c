import type { Fields, Layout } from '../../../core/field.js';
import type { Message, Range } from '../../../core/message.js';
import type { Vocabulary } from './vocabulary.js';

/** A text body that a family has read itself, declaring each value in it. */
export interface TextBody {
  /** With the private values masked. */
  readonly text: string;
  /** More fields for the HTTP layer, as the declaration's `fields` describes them. */
  readonly fields?: Fields;
  /** For the one-line description, in place of the body's size. */
  readonly summary?: string;
}

/** Returns undefined if the text is not in its format. */
export type TextReader = (message: Message, body: Range) => TextBody | undefined;

export interface Route {
  /** A part in braces is a parameter, which must have a rule in the service's `parameters`. */
  readonly path: string;
  /** The path is only the end of the request's. */
  readonly isInAnyFolder?: boolean;
  /** The call's name, for `http.api`. */
  readonly api?: string;
  /** Overrides the service's. */
  readonly isDistinctive?: boolean;
  /** A successful reply is the game's own bytes. */
  readonly replyIsPayload?: boolean;
  readonly readText?: TextReader;
}

export interface HttpService<Name extends string = string> {
  /** For `http.service`. */
  readonly name: Name;
  /** A request for it on one of these ports proves the connection a game's. */
  readonly ports: readonly number[];
  /** No other program is likely to have its routes, so a request proves the connection on any port. */
  readonly isDistinctive?: boolean;
  /** Its paths are so common that they count only on its ports, or where `-d` names the service. */
  readonly needsPort?: boolean;
  /** What only this service puts in a reply. It proves a connection that the request alone did not. */
  readonly replySignature?: RegExp;
  readonly routes: readonly Route[];
  /** A path with this start is the service's even if no route fits it. */
  readonly prefix?: string;
  /** Whether records give the route's pattern as `http.route`. */
  readonly showsRoute?: boolean;
  /** The parameters of its routes, by `{name}`. */
  readonly parameters?: Vocabulary;
  /** The JSON members, form fields and query values of its routes. */
  readonly members?: Vocabulary;
  /** Recognises its reply body when the request was not captured. */
  readonly loneReply?: RegExp;
}

/** What a family says about its HTTP: which traffic is its own, and which values are private. The rest is masked. */
export interface HttpDeclaration {
  /** The first that fits a path has it. */
  readonly services?: readonly HttpService[];
  /** Files that belong to no service and have names that other programs use, each with what its reply must hold. */
  readonly pages?: Readonly<Record<string, RegExp>>;
  /** Whether these bytes from a server prove the connection a game's, whatever was asked. */
  isOwnReply?(text: string): boolean;
  /** Tried on every text reply that is not JSON. */
  readonly readReply?: TextReader;
  /** By lower-case name. */
  readonly headers?: Vocabulary;
  /** The members of replies outside any route that declares its own. */
  readonly replyMembers?: Vocabulary;
  /** Members that are secret wherever they occur. */
  readonly secretMembers?: readonly string[];
  /** Boolean members. They need no rule, and `scrub` keeps their names. */
  readonly booleanMembers?: readonly string[];
  /** For a path that fits no route: the parts that may be shown. */
  readonly pathWords?: readonly string[];
  /** For such a path: what a part is, by the part before it. */
  readonly pathPartsAfter?: Vocabulary;
  /** Matches the head of a multipart part that holds the game's own bytes. */
  readonly payloadPart?: RegExp;
  /** What its text readers add to the HTTP layer. */
  readonly fields?: Layout<unknown>;
  readonly meanings?: Readonly<Record<string, string>>;
}
