import type { View } from '../../output/view/view.js';
import { type Child, element, link, withAttributes } from '../viewer/dom.js';
import { COPY_NAME, type Scrubbed } from '../worker/contract.js';
import { Activity, problem } from './activity.js';
import { WorkerLink } from './worker-link.js';

const WHAT_STAYS =
  "Times, ports, sizes, group names, product codes, addresses that name nobody (such as 127.0.0.1), and numeric account, character and player ids. A server's operator can tell who played from those ids.";
const OTHER_FAULTS =
  'the diagnosis of the copy is not the one above, since the copy is one file. Scrub each capture by itself to pass on what each one saw';

function changeList(changes: readonly string[]): Child {
  const items = changes.map((line) => element('li', '', line));
  return [element('h3', '', 'What was changed'), element('ul', 'changes', items)];
}

/** The scrubbed download and the Markdown. Both come from one copy, so their stand-ins agree. */
export class Sharing {
  readonly element: HTMLElement;
  private readonly activity = new Activity();
  private readonly result = element('div');
  private worker: WorkerLink | undefined;
  private scrubbed: (Scrubbed & { readonly url: string }) | undefined;

  constructor(
    private readonly files: readonly File[],
    private readonly view: View,
  ) {
    const download = element('button', 'button primary', 'Download a scrubbed copy');
    const copy = element('button', 'button', 'Copy the diagnosis as Markdown');
    download.onclick = () => this.download();
    copy.onclick = () => this.copyMarkdown();
    this.element = element(
      'div',
      'sharing',
      element('h3', '', 'Asking for help?'),
      element(
        'p',
        'faint',
        'Do not post the capture itself. In these, names, chat, addresses and passwords are replaced.',
      ),
      element('div', 'buttons', download, copy),
      this.activity.element,
      this.result,
    );
  }

  close(): void {
    this.stop();
    if (this.scrubbed) URL.revokeObjectURL(this.scrubbed.url);
  }

  private stop(): void {
    this.worker?.end();
    this.activity.hide();
  }

  /** Undefined if no safe copy can be made. */
  private async scrub(): Promise<Sharing['scrubbed']> {
    if (this.scrubbed) return this.scrubbed;
    this.stop();
    this.result.replaceChildren();
    this.activity.show('Scrubbing, and checking the copy', () => this.stop());
    try {
      this.worker = new WorkerLink(this.activity.update);
      const scrubbed = await this.worker.call('scrub', this.files);
      this.scrubbed = { ...scrubbed, url: URL.createObjectURL(scrubbed.copy) };
    } catch (error) {
      this.result.replaceChildren(problem((error as Error).message));
    }
    this.stop();
    return this.scrubbed;
  }

  private warnings({ warnings, faults }: Scrubbed): Child {
    const shown = this.view.answers.flatMap(({ findings }) => findings.filter(({ severity }) => severity !== 'note'));
    const differs = this.files.length > 1 && shown.map(({ id }) => id).join() !== faults.join();
    return [...warnings, ...(differs ? [OTHER_FAULTS] : [])].map((text) => problem(`Warning: ${text}.`));
  }

  private show(scrubbed: Scrubbed, ...lead: Child[]): void {
    const stays = [element('h3', '', 'What stays'), element('p', '', WHAT_STAYS)];
    this.result.replaceChildren(element('div', '', lead, this.warnings(scrubbed), changeList(scrubbed.changes), stays));
  }

  private async download(): Promise<void> {
    const scrubbed = await this.scrub();
    if (!scrubbed) return;
    const save = withAttributes(link(scrubbed.url, '', COPY_NAME), { download: COPY_NAME });
    const joined = this.files.length > 1 && ' It joins the captures in one file.';
    this.show(scrubbed, withAttributes(element('p', '', 'The copy is ', save, '.', joined), { role: 'status' }));
    save.click();
  }

  private async copyMarkdown(): Promise<void> {
    const scrubbed = await this.scrub();
    if (!scrubbed) return;
    const text = withAttributes(element('textarea'), { readonly: '', rows: 12, 'aria-label': 'The Markdown' });
    text.value = scrubbed.markdown;
    const status = withAttributes(element('p', '', 'Copy this text into your bug report.'), { role: 'status' });
    this.show(scrubbed, status, text);
    try {
      await navigator.clipboard.writeText(scrubbed.markdown);
      status.textContent = 'Copied. Paste it into your bug report.';
    } catch {
      // A browser may refuse: over plain HTTP, or when the click was long ago.
      text.select();
    }
  }
}
