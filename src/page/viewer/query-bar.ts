import type { Completion, MessageSource, Query } from '../../output/view/source.js';
import { element, withAttributes } from './dom.js';

const TYPING_PAUSE_MILLISECONDS = 200;

const input = (id: string, label: string, placeholder: string): HTMLInputElement =>
  withAttributes(element('input'), {
    id,
    placeholder,
    'aria-label': label,
    autocomplete: 'off',
    autocapitalize: 'off',
    spellcheck: 'false',
  });

/** The display filter, with its completions and its mistake, and the plain search beside it. */
export class QueryBar {
  private readonly filter = withAttributes(input('filter', 'Display filter', 'Display filter: udp.port == 3658'), {
    role: 'combobox',
    'aria-controls': 'completions',
    'aria-describedby': 'mistake',
  });
  private readonly search = withAttributes(input('search', 'Search', 'Search every field'), { type: 'search' });
  private readonly offers = withAttributes(element('ul'), { id: 'completions', role: 'listbox' });
  private readonly mistake = withAttributes(element('pre', 'error'), { id: 'mistake', role: 'alert' });
  readonly element = element('div', 'query', element('div', '', this.filter, this.offers), this.search, this.mistake);
  private offered: readonly Completion[] = [];
  private active = -1;
  private pause: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly source: MessageSource,
    private readonly onChange: () => void,
  ) {
    for (const field of [this.filter, this.search]) {
      field.addEventListener('input', () => this.changeAfter(TYPING_PAUSE_MILLISECONDS));
      field.addEventListener('keydown', (event) => this.press(event));
    }
    this.filter.addEventListener('input', () => this.complete());
    this.filter.addEventListener('blur', () => this.offer([]));
  }

  get query(): Query {
    return { filter: this.filter.value, search: this.search.value };
  }

  set query({ filter, search }: Query) {
    clearTimeout(this.pause);
    [this.filter.value, this.search.value] = [filter, search];
  }

  showMistake(text: string): void {
    this.mistake.textContent = text;
    this.filter.ariaInvalid = String(text !== '');
  }

  /** The name that is being typed, unless the caret is in a string. */
  private get word(): string {
    const before = this.filter.value.slice(0, this.filter.selectionStart ?? 0);
    return before.split('"').length % 2 === 0 ? '' : (/[\w.]*$/.exec(before)?.[0] ?? '');
  }

  private changeAfter(milliseconds: number): void {
    clearTimeout(this.pause);
    this.pause = setTimeout(this.onChange, milliseconds);
  }

  private async complete(): Promise<void> {
    const { word } = this;
    const found = word ? await this.source.complete(word) : [];
    if (word === this.word && document.activeElement === this.filter)
      this.offer(found.filter(({ name }) => name !== word));
  }

  private offer(offered: readonly Completion[], active = -1): void {
    [this.offered, this.active] = [offered, active];
    const items = offered.map(({ name, meaning }, index) => {
      const item = element('li', '', element('code', '', name), ' ', element('span', 'faint', meaning));
      item.addEventListener('mousedown', (event) => {
        event.preventDefault();
        this.accept(name);
      });
      return withAttributes(item, { id: `offer-${index}`, role: 'option', 'aria-selected': String(index === active) });
    });
    this.offers.replaceChildren(...items);
    items[active]?.scrollIntoView({ block: 'nearest' });
    withAttributes(this.filter, {
      'aria-expanded': String(items.length > 0),
      'aria-activedescendant': items[active]?.id ?? '',
    });
  }

  private accept(name: string): void {
    const caret = this.filter.selectionStart ?? 0;
    this.filter.setRangeText(name, caret - this.word.length, caret, 'end');
    this.offer([]);
    this.changeAfter(TYPING_PAUSE_MILLISECONDS);
  }

  private press(event: KeyboardEvent): void {
    const { offered, active } = this;
    const { key } = event;
    const chosen = offered[active];
    if (offered.length > 0 && (key === 'ArrowDown' || key === 'ArrowUp'))
      this.offer(
        offered,
        (key === 'ArrowDown' ? active + 1 : Math.max(0, active) - 1 + offered.length) % offered.length,
      );
    else if (chosen && (key === 'Enter' || key === 'Tab')) this.accept(chosen.name);
    else if (key === 'Enter' || (key === 'Escape' && offered.length > 0)) {
      this.offer([]);
      this.changeAfter(0);
    } else return;
    event.preventDefault();
  }
}
