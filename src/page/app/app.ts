import { listed } from '../../core/text.js';
import type { View } from '../../output/view/view.js';
import { element, withAttributes } from '../viewer/dom.js';
import { mountViewer } from '../viewer/mount.js';
import { Activity, problem } from './activity.js';
import { SAMPLE } from './embedded.js';
import { Sharing } from './sharing.js';
import { welcome } from './welcome.js';
import { WorkerLink } from './worker-link.js';
import { workerSource } from './worker-source.js';

function button(label: string, onClick: () => void): HTMLButtonElement {
  const made = element('button', 'button', label);
  made.onclick = onClick;
  return made;
}

/** The page's two screens: the welcome, which also shows progress, and a result. */
export class App {
  private readonly root = element('div');
  private readonly picker = withAttributes(element('input'), { type: 'file', multiple: '', hidden: '' });
  private readonly floating = new Activity();
  /** What the picker's files will join. */
  private joined: readonly File[] = [];
  private closers: (() => void)[] = [];

  constructor(body: HTMLElement) {
    this.floating.element.classList.add('floating');
    body.append(this.root, this.floating.element, this.picker);
    this.picker.onchange = () => {
      const chosen = [...(this.picker.files ?? [])];
      // Or choosing the same file again would be no change.
      this.picker.value = '';
      if (chosen.length > 0) void this.open([...this.joined, ...chosen]);
    };
    this.showWelcome();
  }

  async open(files: readonly File[]): Promise<void> {
    const activity = new Activity();
    this.showWelcome(activity.element);
    const names = files.map(({ name }) => name);
    activity.show(`Reading ${listed(names, 3)}`, () => this.showWelcome());
    try {
      const worker = new WorkerLink((progress) => {
        for (const each of [activity, this.floating]) each.update(progress);
      });
      this.closers.push(() => worker.end());
      this.showResult(files, await worker.call('open', files), worker);
    } catch (error) {
      this.fail(error as Error);
    }
  }

  private readonly fail = ({ message }: Error): void => this.showWelcome(problem(message));

  private choose(joined: readonly File[]): void {
    this.joined = joined;
    this.picker.click();
  }

  private showWelcome(status?: HTMLElement): void {
    for (const close of this.closers.splice(0)) close();
    this.floating.hide();
    const trySample = (): Promise<void> => this.open([SAMPLE]);
    this.root.replaceChildren(...welcome({ choose: () => this.choose([]), trySample, status }));
    scrollTo(0, 0);
  }

  private showResult(files: readonly File[], view: View, worker: WorkerLink): void {
    const sharing = new Sharing(files, view);
    const viewer = mountViewer(this.root, view, workerSource(worker, this.floating, this.fail), {
      actions: sharing.element,
    });
    const canJoin = files.length === 1 && files[0] !== SAMPLE;
    const tools = element(
      'div',
      'buttons tools',
      canJoin && button("Add the other player's", () => this.choose(files)),
      button('Open another', () => this.showWelcome()),
    );
    this.root.querySelector('header')?.prepend(tools);
    this.closers.push(() => sharing.close(), viewer.unmount);
  }
}
