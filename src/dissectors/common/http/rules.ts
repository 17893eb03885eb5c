import type { MemberPrivacy } from '../json.js';
import type { HttpDeclaration, HttpService } from './declaration.js';
import type { HttpMessage } from './fields.js';
import { HeaderRules } from './headers.js';
import { memberPrivacy } from './members.js';
import { PathRules } from './path.js';
import { Router, type Target } from './router.js';

export const servicesOf = (declarations: readonly HttpDeclaration[]): HttpService[] =>
  declarations.flatMap(({ services = [] }) => services);

/** Every family's declarations, ready for look-up. The constructor throws if they contradict one another. */
export class HttpRules {
  readonly services: readonly HttpService[];
  readonly router: Router;
  readonly headers: HeaderRules;
  readonly paths: PathRules;
  private readonly byService = new Map<HttpService | undefined, MemberPrivacy>();
  private readonly ofOtherReplies: MemberPrivacy;
  private readonly ofOtherRequests: MemberPrivacy;

  constructor(readonly declarations: readonly HttpDeclaration[]) {
    this.services = servicesOf(declarations);
    this.router = new Router(this.services);
    this.headers = new HeaderRules(declarations);
    this.paths = new PathRules(declarations);
    for (const service of this.services)
      if (service.members) this.byService.set(service, memberPrivacy(declarations, service.members));
    this.ofOtherReplies = memberPrivacy(declarations, ...declarations.map(({ replyMembers }) => replyMembers));
    this.ofOtherRequests = memberPrivacy(declarations);
  }

  /** A service's members are trusted only on its declared routes. */
  queryPrivacy({ type }: HttpMessage, { service, route }: Target): MemberPrivacy {
    return (route && this.byService.get(service)) ?? (type === 'RESPONSE' ? this.ofOtherReplies : this.ofOtherRequests);
  }

  bodyPrivacy(http: HttpMessage, target: Target, body: Buffer): MemberPrivacy {
    if (http.path !== undefined) return this.queryPrivacy(http, target);
    const text = body.toString('latin1');
    const service = this.services.find(({ loneReply }) => loneReply?.test(text));
    return this.byService.get(service) ?? this.queryPrivacy(http, target);
  }
}

/** One message while it is read. */
export interface Reading {
  readonly http: HttpMessage;
  readonly rules: HttpRules;
  readonly target: Target;
}
