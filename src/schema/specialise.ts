import type { Cursor } from '../core/cursor.js';
import type { Count, Fields, IntegerNode, LayoutNode, ListNode, Member, Part, Wire } from '../core/field.js';
import { earlierNumber } from './counts.js';
import { caseOf, EMPTY_ELEMENT, interpret, readValue, seek } from './interpret.js';

// One interpreter for every layout defeats V8's caches for properties and calls, so this writes a function for each.
// A layout may come from a stranger's file: text enters the source only through `quoted`, and numbers through `literal`.

export type Fill = (cursor: Cursor, into: Fields) => void;

/** Above this, the code takes more memory than it is worth. */
const MOST_PARTS = 128;

const quoted = (name: string): string => JSON.stringify(name);
const literal = (value: number): string => `(${Number(value)})`;

/** The bytes that a value takes, if that is fixed and nothing but a lack of them can go wrong. */
function fixedSize(wire: Wire): number | undefined {
  if (wire.node === 'integer') return wire.size;
  if (wire.node === 'sized') return typeof wire.length === 'number' && wire.length >= 0 ? wire.length : undefined;
  if (wire.node === 'bits') return fixedSize(wire.word);
  return wire.node === 'derived' || wire.node === 'constant' ? 0 : undefined;
}

/** The same for a member, which may also call the dissector's code. */
function memberSize({ wire, offset }: Member): number | undefined {
  if (offset !== undefined) return undefined;
  return wire.node === 'computed' ? 0 : fixedSize(wire.node === 'mapped' ? wire.inner : wire);
}

const membersOf = (part: Part): readonly Member[] | undefined =>
  part.node === 'member' ? [part] : part.node === 'views' ? part.members : undefined;

const isFixed = (part: Part): boolean => membersOf(part)?.every((each) => memberSize(each) !== undefined) === true;

const flattened = (part: Part): readonly Part[] =>
  part.node === 'record' ? part.parts.flatMap(flattened) : part.node === 'message' ? flattened(part.body) : [part];

function partCount(part: Part): number {
  if (part.node === 'record') return part.parts.reduce((sum, each) => sum + partCount(each), 0);
  return part.node === 'views' ? part.members.length : 'body' in part ? 1 + partCount(part.body) : 1;
}

function integerAt({ size, isSigned, isBigEndian }: IntegerNode, at: string): string {
  const word = Array.from({ length: size }, (_, index) => {
    return `bytes[${at} + ${index}] << ${8 * (isBigEndian ? size - 1 - index : index)}`;
  }).join(' | ');
  const unused = literal(32 - 8 * size);
  return isSigned ? `((${word}) << ${unused} >> ${unused})` : `((${word}) >>> 0)`;
}

/** Where a value goes: expressions for its owner and its key there. */
interface Target {
  readonly owner: string;
  readonly key: string;
}

const targetOf = ({ name }: Member): Target => ({ owner: 'into', key: quoted(name) });

/** Writes the statements of one function, which has `cursor`, `into`, `message`, `bytes` and `value`. */
class Writer {
  readonly constants: unknown[] = [];
  private variables = 0;

  constructor(private readonly isTraced: boolean) {}

  /** The name by which the code knows a value. */
  private bind(value: unknown): string {
    return `constant${this.constants.includes(value) ? this.constants.indexOf(value) : this.constants.push(value) - 1}`;
  }

  private variable(): string {
    return `local${this.variables++}`;
  }

  sequence(body: Part): string {
    let [source, run] = ['', [] as Part[]];
    for (const part of flattened(body)) {
      if (isFixed(part)) run.push(part);
      else [source, run] = [source + this.fixedRun(run) + this.part(part), []];
    }
    return source + this.fixedRun(run);
  }

  /** Checks the bounds once. If bytes are lacking, the interpreter finds the field that lacks them. */
  private fixedRun(parts: readonly Part[]): string {
    if (parts.length === 0) return '';
    let [source, start, end, extent, name] = ['', 0, 0, 0, ''];
    for (const part of parts) {
      for (const member of membersOf(part) ?? []) {
        [end, name] = [start + (memberSize(member) as number), member.name];
        extent = Math.max(extent, end);
        source += this.fixedMember(member, `at + ${literal(start)}`, `at + ${literal(end)}`);
      }
      start = end;
    }
    return `{ const { at } = cursor, end = at + ${literal(extent)};
      if (end <= cursor.end && end <= bytes.length) {
        ${source} cursor.at = at + ${literal(end)}; cursor.reading = ${quoted(name)};
      } else ${this.interpreted({ node: 'record', parts })} }\n`;
  }

  private fixedMember(member: Member, start: string, end: string): string {
    const { wire } = member;
    if (wire.node === 'derived') return '';
    const target = targetOf(member);
    const store = this.store(member, target, start, end);
    if (wire.node !== 'computed' && wire.node !== 'mapped') {
      const read = `value = ${this.fixedValue(wire, start)}; ${store}`;
      return member.isSkippable && !this.isTraced ? `if (message.masksPayloads) { ${read} }` : read;
    }
    const call =
      wire.node === 'computed'
        ? `${this.bind(wire.compute)}(into, cursor)`
        : `${this.bind(wire.convert)}(${this.fixedValue(wire.inner, start)}, cursor)`;
    return `cursor.at = ${end}; cursor.reading = ${target.key}; value = ${call}; if (value !== undefined) { ${store} }`;
  }

  /** An expression for a value that has a `fixedSize`, and whose bytes are there. */
  private fixedValue(wire: Wire, at: string): string {
    if (wire.node === 'integer') return integerAt(wire, at);
    if (wire.node === 'sized') return `${this.bind(wire.decode)}(bytes, ${at}, ${at} + ${this.count(wire.length)})`;
    if (wire.node === 'constant') return this.bind(wire.value);
    if (wire.node !== 'bits') return 'undefined';
    return `((${this.fixedValue(wire.word, at)} & ${literal(wire.mask)}) >>> ${literal(wire.shift)}) + ${literal(wire.from)}`;
  }

  private store(
    { field, isGuarded, isScratch, names, nameKey }: Member,
    { owner, key }: Target,
    start: string,
    end: string,
  ): string {
    const traits = this.bind(field);
    return [
      isGuarded ? `value = message.guard(value, ${traits});` : '',
      `${isScratch ? 'cursor.scratch' : owner}[${key}] = value;`,
      names ? `${owner}[${quoted(nameKey)}] = ${this.bind(names)}[value] ?? 'UNKNOWN';` : '',
      this.isTraced ? `message.trace(${owner}, ${key}, ${traits}, cursor.source, ${start}, ${end}, value);` : '',
    ].join('\n');
  }

  private count(count: Count): string {
    if (typeof count === 'number') return literal(count);
    if (typeof count === 'function') return `${this.bind(count)}(cursor, into)`;
    if (typeof count === 'string')
      return `${this.bind(earlierNumber)}(${count[0] === '_' ? 'cursor.scratch' : 'into'}[${quoted(count)}], ${quoted(count)})`;
    return count.node === 'field'
      ? `(${this.count(count.name)} + ${literal(count.plus)})`
      : `(cursor.remaining - ${literal(count.less)})`;
  }

  private interpreted(part: Part): string {
    return `${this.bind(interpret)}(${this.bind(part)}, cursor, into);`;
  }

  private part(part: Part): string {
    switch (part.node) {
      case 'member':
        return part.isSkippable ? this.interpreted(part) : this.member(part, targetOf(part));
      case 'variants':
        return `${this.bind(caseOf)}(${this.bind(part)}, ${this.count(part.tag)}).fill(cursor, into);`;
      case 'when': {
        const { condition } = part;
        const test = typeof condition === 'string' ? this.count(condition) : `${this.bind(condition)}(into, cursor)`;
        return `if (${test}) { ${this.sequence(part.body)} }`;
      }
      case 'region':
        return this.narrowed(this.count(part.length), this.sequence(part.body));
      default:
        return this.interpreted(part);
    }
  }

  private narrowed(length: string, body: string): string {
    const end = this.variable();
    return `const ${end} = cursor.narrow(${length}); ${body} cursor.widen(${end});`;
  }

  private member(member: Member, target: Target): string {
    const start = this.variable();
    const unlessAbsent =
      member.offset === undefined ? '' : `if (${this.bind(seek)}(cursor, ${this.count(member.offset)}))`;
    return `cursor.reading = ${target.key}; ${unlessAbsent} {
      const ${start} = cursor.at;
      ${this.value(member.wire, target, start)}
      if (value !== undefined) { ${this.store(member, target, start, 'cursor.at')} }
    }\n`;
  }

  /** Statements that read from `start`, where the cursor is, and set `value`. */
  private value(wire: Wire, target: Target, start: string): string {
    const slot = `${target.owner}[${target.key}]`;
    switch (wire.node) {
      case 'integer':
        return `cursor.take(${literal(wire.size)}); value = ${integerAt(wire, start)};`;
      case 'sized':
        return `cursor.take(${this.count(wire.length)}); value = ${this.bind(wire.decode)}(bytes, ${start}, cursor.at);`;
      case 'payload':
        return `${this.value(wire.inner, target, start)} message.markPayload(cursor.source, ${start}, cursor.at);`;
      case 'nonEmpty':
        return `${this.value(wire.inner, target, start)} if (cursor.at === ${start}) throw ${this.bind(EMPTY_ELEMENT)};`;
      case 'nested':
        return `value = ${slot} ??= {}; ${this.bind(wire.members)}.fill(cursor, value);`;
      case 'custom':
        return `value = ${this.bind(wire.read)}(cursor, ${target.owner}, ${target.key});`;
      case 'list':
        return this.list(wire, slot);
      default:
        return `value = ${this.bind(readValue)}(${this.bind(wire)}, cursor, into, ${target.owner}, ${target.key});`;
    }
  }

  private list({ count, trailer, element }: ListNode, slot: string): string {
    const [items, index, total] = [this.variable(), this.variable(), this.variable()];
    const loop = (goesOn: string): string => `for (let ${index} = 0; ${goesOn}; ${index}++) {
      message.countField(); ${this.member(element, { owner: items, key: index })}
    } value = ${items};`;
    const attach = `const ${items} = ${slot} = [];`;
    return count === undefined
      ? this.narrowed(`cursor.remaining - ${literal(trailer)}`, attach + loop('cursor.remaining > 0'))
      : `${attach} const ${total} = ${this.count(count)}; ${loop(`${index} < ${total}`)}`;
  }
}

let mayGenerateCode = true;

/** A function that does what `interpret` does for this layout, in messages that are traced or in those that are not. */
export function specialise(root: LayoutNode, isTraced: boolean): Fill | undefined {
  if (!mayGenerateCode || partCount(root) > MOST_PARTS) return undefined;
  const writer = new Writer(isTraced);
  const body = writer.sequence(root);
  const source = `'use strict';
    ${writer.constants.map((_, index) => `const constant${index} = constants[${index}];`).join('\n')}
    return function fill(cursor, into) { const { message, bytes } = cursor; let value; ${body} };`;
  try {
    return new Function('constants', source)(writer.constants) as Fill;
  } catch (error) {
    // A page's content security policy forbids it, or Node's --disallow-code-generation-from-strings.
    if (!(error instanceof EvalError)) throw error;
    mayGenerateCode = false;
    return undefined;
  }
}
