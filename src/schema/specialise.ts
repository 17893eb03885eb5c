import { type Layout, Slot } from '../core/field.js';

type Fill = Layout<unknown>['fill'];
type Part = Slot | Layout<unknown>;

/** Below this, making the code costs more than it saves. */
const CALLS_BEFORE_SPECIALISING = 64;
/** Above this, the code takes more memory than it is worth. */
const MOST_STEPS = 128;

/** `Slot.fill` for one field, with its name and its choices written in. */
function statementFor({ name, field, isScratch, isGuarded, nameKey }: Slot, part: string): string {
  const key = JSON.stringify(name);
  const read = `
    start = cursor.at;
    value = read_${part}(cursor, into, ${key});
    if (value !== undefined) {
      ${isGuarded ? `value = message.guard(value, field_${part});` : ''}
      ${isScratch ? 'cursor.scratch' : 'into'}[${key}] = value;
      ${field.names ? `into[${JSON.stringify(nameKey)}] = field_${part}.names[value] ?? 'UNKNOWN';` : ''}
      if (isTraced) message.trace(into, ${key}, field_${part}, cursor.source, start, cursor.at, value);
    }`;
  const isIdle = isScratch && field.privacy === 'padding' && field.size !== undefined;
  const unless = field.locate
    ? `if (field_${part}.locate(cursor, into))`
    : isIdle
      ? `if (!isTraced) cursor.take(${field.size}); else`
      : '';
  return `cursor.reading = ${key}; ${unless} {${read}}`;
}

/** The source holds field names as quoted strings, and nothing else that a layout file or a capture chose. */
function specialise(parts: readonly Part[]): Fill | undefined {
  const bindings = parts.map((part, index) =>
    part instanceof Slot
      ? `const field_${index} = steps[${index}].field, read_${index} = field_${index}.read;`
      : `const layout_${index} = steps[${index}];`,
  );
  const statements = parts.map((part, index) =>
    part instanceof Slot ? statementFor(part, String(index)) : `layout_${index}.fill(cursor, into);`,
  );
  const source = `'use strict'; ${bindings.join('\n')}
    return function fill(cursor, into) {
      const { message } = cursor, { isTraced } = message;
      let start, value;
      ${statements.join('\n')}
    };`;
  try {
    return new Function('steps', source)(parts) as Fill;
  } catch (error) {
    // Node was started with --disallow-code-generation-from-strings.
    if (error instanceof EvalError) return undefined;
    throw error;
  }
}

/**
 * Fields that are read one after another. One loop for every layout defeats V8's caches for
 * properties and calls, so a layout that is read often gets a function of its own.
 */
export function sequenceOf<T>(parts: readonly Part[], size: number | undefined): Layout<T> {
  let calls = 0;
  const layout = {
    size,
    fill: ((cursor, into) => {
      if (++calls === CALLS_BEFORE_SPECIALISING && parts.length <= MOST_STEPS)
        layout.fill = specialise(parts) ?? layout.fill;
      for (const part of parts) part.fill(cursor, into);
    }) as Fill,
    declare: ((declare) => {
      for (const part of parts) part.declare(declare);
    }) as Layout<T>['declare'],
  };
  return layout;
}
