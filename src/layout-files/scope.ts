import { didYouMean } from '../core/suggest.js';
import type { Entry } from './document.js';

/** The fields of one object so far. A case sees those before its switch, without a copy of them. */
export class Scope {
  /** True for the whole numbers, which a later field may refer to. */
  private readonly own = new Map<string, boolean>();

  constructor(private readonly outer?: Scope) {}

  has(name: string): boolean {
    return this.lookUp(name) !== undefined;
  }

  declare(entry: Entry, name: string, isNumber: boolean): string {
    if (this.has(name)) entry.fail(`there is already a field "${name}" here`);
    this.own.set(name, isNumber);
    return name;
  }

  earlierNumber(entry: Entry, name: string): string {
    if (this.lookUp(name)) return name;
    const suggestion = this.has(name) ? '' : didYouMean(name, this.names());
    return entry.fail(`"${name}" is not a whole number read earlier among the same fields${suggestion}`);
  }

  /** What follows a switch may not reuse a case's names, nor count on them. */
  reserve({ own }: Scope): void {
    for (const name of own.keys()) this.own.set(name, false);
  }

  private lookUp(name: string): boolean | undefined {
    return this.own.get(name) ?? this.outer?.lookUp(name);
  }

  private names(): string[] {
    return [...(this.outer?.names() ?? []), ...this.own.keys()];
  }
}
