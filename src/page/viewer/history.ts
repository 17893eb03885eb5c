import type { ListPlace, MessageBrowser } from './messages.js';

interface Place {
  readonly list: ListPlace;
  readonly scrollY: number;
  readonly focused: Element | null;
}

export const filterHash = (filter: string): string => `#filter-${encodeURIComponent(filter)}`;

/** Follows the viewer's links, so that Back and Forward return to the same place, query and selection. */
export class PlaceHistory {
  private readonly places = new Map<unknown, Place>();
  /** The state of the current entry. An entry from before a reload, or of another capture, has no place here. */
  private entry = Math.random();

  constructor(
    private readonly root: HTMLElement,
    private readonly messages: MessageBrowser,
  ) {}

  async start(signal: AbortSignal): Promise<void> {
    history.scrollRestoration = 'manual';
    history.replaceState(this.entry, '');
    this.root.addEventListener('click', (event) => this.click(event), { signal });
    addEventListener('popstate', ({ state }) => this.arrive(state), { signal });
    await this.follow(location.hash);
  }

  private click(event: MouseEvent): void {
    const hash = (event.target as Element).closest('a')?.getAttribute('href');
    if (!hash?.startsWith('#') || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    this.leave(Math.random());
    history.pushState(this.entry, '', hash);
    void this.follow(hash);
  }

  private leave(next: number): void {
    this.places.set(this.entry, { list: this.messages.place, scrollY, focused: document.activeElement });
    this.entry = next;
  }

  private async arrive(state: unknown): Promise<void> {
    const place = this.places.get(state);
    this.leave(place ? (state as number) : Math.random());
    if (!place) {
      history.replaceState(this.entry, '');
      return this.follow(location.hash);
    }
    await this.messages.restore(place.list);
    if (place.focused instanceof HTMLElement) place.focused.focus({ preventScroll: true });
    scrollTo(0, place.scrollY);
  }

  private async follow(hash: string): Promise<void> {
    const { messages } = this;
    const [, kind, value = ''] = /^#(frame|message|filter)-(.+)$/.exec(hash) ?? [];
    const section = document.getElementById(kind ? 'messages' : hash.slice(1));
    section?.scrollIntoView();
    if (!kind) return section?.focus({ preventScroll: true });
    messages.focus();
    if (kind === 'filter') await messages.narrow(new URLSearchParams(`=${value}`).get('') ?? '');
    else await (kind === 'frame' ? messages.revealFrame(Number(value)) : messages.reveal(Number(value)));
  }
}
