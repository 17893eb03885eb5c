import type { Progress } from '../../tasks/io.js';
import { element, withAttributes } from '../viewer/dom.js';

/** What a worker is doing, how far it is, and a way to stop it. */
export class Activity {
  private readonly label = withAttributes(element('span'), { role: 'status' });
  private readonly bar = withAttributes(element('progress'), { 'aria-label': 'Progress' });
  private readonly detail = element('small', 'faint');
  private readonly cancel = element('button', 'button', 'Cancel');
  readonly element = element('div', 'activity', element('div', '', this.label, this.bar, this.detail), this.cancel);

  constructor() {
    this.hide();
  }

  show(label: string, cancel?: () => void): void {
    this.label.textContent = label;
    this.detail.textContent = '';
    this.bar.removeAttribute('value');
    this.cancel.hidden = !cancel;
    this.cancel.onclick = cancel ?? null;
    this.element.hidden = false;
  }

  readonly update = ({ bytesRead, totalBytes }: Progress): void => {
    if (!totalBytes) return;
    const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);
    this.bar.value = bytesRead / totalBytes;
    this.detail.textContent = `${megabytes(bytesRead)} of ${megabytes(totalBytes)} MB in this pass`;
  };

  hide(): void {
    this.element.hidden = true;
  }
}

export const problem = (reason: string): HTMLElement =>
  withAttributes(element('p', 'problem', reason), { role: 'alert' });
