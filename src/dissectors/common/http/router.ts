import type { HttpService, Route } from './declaration.js';

/** What a request's path leads to. */
export interface Target {
  readonly service?: HttpService;
  readonly route?: Route;
}

/** Through a proxy the target is a whole URL. */
const ORIGIN = /^https?:\/\/[^/]*/;

const isParameter = (part: string): boolean => part.startsWith('{');

function patternOf({ name, parameters }: HttpService, { path }: Route): readonly string[] {
  const pattern = path.split('/');
  const undeclared = pattern.find((part) => isParameter(part) && !parameters?.has(part));
  if (undeclared) throw new Error(`${undeclared} in the route ${path} is not a parameter of the service ${name}`);
  return pattern;
}

const fits = (pattern: readonly string[], parts: readonly string[]): boolean =>
  pattern.length === parts.length &&
  pattern.every((part, index) => part === parts[index] || (isParameter(part) && parts[index] !== ''));

/** Finds the service and the route of a path. One port may serve several services, so the path decides. */
export class Router {
  private readonly tables: readonly { service: HttpService; rows: { route: Route; pattern: readonly string[] }[] }[];

  constructor(services: readonly HttpService[]) {
    this.tables = services.map((service) => ({
      service,
      rows: service.routes.map((route) => ({ route, pattern: patternOf(service, route) })),
    }));
  }

  /** `decodedAs` is the protocol that the user named for the connection. */
  targetOf(requested: string, serverPort: number, decodedAs?: string): Target {
    const path = requested.replace(ORIGIN, '');
    const parts = path.split('/');
    for (const { service, rows } of this.tables) {
      if (service.needsPort && !service.ports.includes(serverPort) && decodedAs !== service.name) continue;
      const row = rows.find(({ route, pattern }) =>
        route.isInAnyFolder ? path.endsWith(route.path) : fits(pattern, parts),
      );
      if (row || (service.prefix && path.startsWith(service.prefix))) return { service, route: row?.route };
    }
    return {};
  }
}
