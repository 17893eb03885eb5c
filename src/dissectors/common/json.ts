import { lazyLibrary } from '#platform';
import { Malformed, type Source } from '../../core/cursor.js';
import type { Fields, Privacy, Traits } from '../../core/field.js';
import type { Message, Range } from '../../core/message.js';
import { checkDepth } from '../../schema/layout.js';
import { jsonFloat } from '../../schema/scalars.js';

const jsonc = lazyLibrary('jsonc-parser');

/**
 * Says what a member's value is. `parent` names the member that it is inside, and is empty at the top.
 * An array's elements go by the array's name. For an object or array, `value` is the empty container, and any
 * answer but `harmless` holds for all that is inside it.
 */
export interface MemberPrivacy {
  (name: string, value: unknown, parent: string): Privacy;
  /** Whether the name is the protocol's own. Without this, none is. */
  readonly knows?: (name: string, parent: string) => boolean;
}

interface Entry extends Range {
  readonly owner: Fields;
  readonly name: string | number;
  readonly traits: Traits;
}

/** A JSON body, ready for a record. */
export interface JsonBody {
  readonly value: Fields;
  /** Each member and element with its range, innermost first. */
  readonly entries: readonly Entry[];
  /** A member's true value, for a dissector that must compare secrets without showing them. */
  reveal(owner: Fields, name: string): unknown;
}

interface Open {
  unknownName?: Traits['unknownName'];
  readonly container: Fields;
  readonly start: number;
  readonly privacy: Privacy;
  /** The member whose value it is. */
  readonly parent: string;
  /** The member being read. */
  name: string;
}

const NOT_JSON = new Malformed('not JSON');
const [SMALLEST_NUMBER, LARGEST_NUMBER] = [-(2 ** 31), 2 ** 32 - 1];

/** Integers beyond 32 bits become strings, so that no digit of an id is lost. */
function number(value: number, literal: string): number | string {
  const isWide = value < SMALLEST_NUMBER || value > LARGEST_NUMBER;
  return isWide && /^-?\d+$/.test(literal) ? literal : jsonFloat(value);
}

/** Undefined unless the bytes are one JSON object or array. Throws Malformed past a limit. */
export function readJson(
  message: Message,
  { source, start, end }: Range,
  privacyOf: MemberPrivacy,
): JsonBody | undefined {
  // As Latin-1, the parser's character offsets are byte offsets.
  const text = source.bytes.toString('latin1', start, end);
  if (!/^\s*[[{]/.test(text)) return undefined;
  const string = (parsed: string, offset: number, length: number): string =>
    /[\x80-\xff]/.test(parsed)
      ? JSON.parse(source.bytes.toString('utf8', start + offset, start + offset + length))
      : parsed;
  const builder = new Builder(source, privacyOf);
  const open = (container: Fields, offset: number): void => {
    message.countField();
    builder.open(container, start + offset);
  };
  const close = (offset: number): void => builder.close(start + offset + 1);
  const onError = (): never => {
    throw NOT_JSON;
  };
  try {
    jsonc().visit(
      text,
      {
        // Without a prototype, a member named `__proto__` is a member like any other.
        onObjectBegin: (offset) => open(Object.create(null), offset),
        onArrayBegin: (offset) => open([] as unknown as Fields, offset),
        onObjectEnd: close,
        onArrayEnd: close,
        onObjectProperty: (name, offset, length) =>
          builder.name(string(name, offset, length), start + offset + 1, start + offset + length - 1),
        onLiteralValue(value: unknown, offset, length) {
          message.countField();
          const at = start + offset;
          if (typeof value === 'string') builder.add(string(value, offset, length), at + 1, at + length - 1);
          else
            builder.add(
              typeof value === 'number' ? number(value, text.slice(offset, offset + length)) : value,
              at,
              at + length,
            );
        },
        onError,
      },
      { disallowComments: true },
    );
  } catch (problem) {
    if (problem === NOT_JSON) return undefined;
    throw problem;
  }
  message.markSyntax(source, start, end);
  return builder.finish(message);
}

class Builder {
  private readonly entries: Entry[] = [];
  private readonly stack: Open[] = [];
  private root: Fields | undefined;

  constructor(
    private readonly source: Source,
    private readonly privacyOf: MemberPrivacy,
  ) {}

  open(container: Fields, start: number): void {
    const outer = this.stack.at(-1);
    const privacy = outer ? this.privacyIn(outer, container) : 'harmless';
    const name = outer?.name ?? '';
    const parent = Array.isArray(container) ? (outer?.parent ?? '') : name;
    checkDepth(this.stack.push({ container, start, privacy, parent, name }));
    this.root ??= container;
  }

  private privacyIn({ name, parent, privacy: around }: Open, value: unknown): Privacy {
    const own = this.privacyOf(name, value, parent);
    return around === 'harmless' || own === 'secret' ? own : around;
  }

  name(name: string, start: number, end: number): void {
    const open = this.stack.at(-1) as Open;
    open.name = name;
    open.unknownName = this.privacyOf.knows?.(name, open.parent) ? undefined : [start, end];
  }

  close(end: number): void {
    const closed = this.stack.pop();
    if (closed) this.add(closed.container, closed.start, end);
  }

  add(value: unknown, start: number, end: number): void {
    const parent = this.stack.at(-1);
    if (!parent) return;
    const { container } = parent;
    const name = Array.isArray(container) ? container.length : parent.name;
    const isBlank = value === null || value === '' || typeof value === 'boolean';
    const own = isBlank ? 'harmless' : this.privacyIn(parent, value);
    // The structure stays visible, unless it is itself under a secret's name.
    const privacy = typeof value === 'object' && own !== 'secret' ? 'harmless' : own;
    container[name] = value;
    this.entries.push({
      owner: container,
      name,
      traits: { kind: 'json', privacy, unknownName: parent.unknownName },
      source: this.source,
      start,
      end,
    });
  }

  finish(message: Message): JsonBody {
    const hidden = new Map<Fields, Map<string | number, unknown>>();
    for (const { owner, name, traits, source, start, end } of this.entries) {
      if (message.conceals(traits.privacy)) {
        const values = hidden.get(owner) ?? new Map();
        if (!values.has(name)) hidden.set(owner, values.set(name, owner[name]));
        owner[name] = message.guard(owner[name], traits);
      }
      message.trace(owner, name, traits, source, start, end, owner[name]);
    }
    return {
      value: this.root as Fields,
      entries: this.entries,
      reveal: (owner, name) => hidden.get(owner)?.get(name) ?? owner[name],
    };
  }
}

export const isObject = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const asNumber = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);
export const asText = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const asObjects = (value: unknown): Fields[] | undefined =>
  Array.isArray(value) ? value.filter(isObject) : undefined;
