import { UsageError } from '../core/errors.js';
import { printable } from '../core/text.js';

export interface Located {
  readonly start: number;
  readonly end: number;
}

/** A mistake at one place in a filter. */
export class FilterMistake extends Error {
  constructor(
    readonly at: Located,
    reason: string,
  ) {
    super(reason);
  }

  /** The reason, then the filter with a caret under the place. */
  explain(text: string, label: string): UsageError {
    const column = [...printable(text.slice(0, this.at.start))].length;
    const width = [...printable(text.slice(this.at.start, this.at.end))].length;
    return new UsageError(
      `${label}: ${printable(this.message)}\n    ${printable(text)}\n    ${' '.repeat(column)}^${'~'.repeat(Math.max(0, width - 1))}`,
    );
  }
}

export interface Word extends Located {
  /** A bare word may be a field or a literal; only the registry can tell. */
  readonly kind: 'word' | 'string';
  readonly text: string;
}

export type Operand =
  | Word
  | (Located & { readonly kind: 'call'; readonly name: string; readonly argument: Operand })
  | (Located & { readonly kind: 'slice'; readonly of: Operand; readonly ranges: Word })
  | (Located & { readonly kind: 'mask'; readonly of: Operand; readonly mask: Word });

export type Operator = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'contains' | 'matches';
export type Quantifier = 'any' | 'all';

export type Condition =
  | { readonly kind: 'and' | 'or' | 'xor'; readonly parts: readonly Condition[] }
  | { readonly kind: 'not'; readonly condition: Condition }
  | { readonly kind: 'exists'; readonly operand: Operand }
  | {
      readonly kind: 'compare';
      readonly operator: Operator;
      readonly at: Located;
      readonly quantifier: Quantifier;
      readonly left: Operand;
      readonly right: Operand;
    }
  | {
      readonly kind: 'in';
      readonly quantifier: Quantifier;
      readonly left: Operand;
      readonly members: readonly (readonly [Word, Word?])[];
    };
