import { selectionText } from '../output/text/selection.js';
import type { Outcome, Reading } from '../tasks/reading.js';
import { Selection } from '../tasks/select/selection.js';
import type { CommandJob } from './job.js';
import { OutputFile } from './output-file.js';
import { say } from './terminal.js';

/** The file that `-w` names. */
export class Copy {
  readonly selection: Selection;
  private readonly file: OutputFile;

  constructor(job: CommandJob, path: string, isFiltered: boolean) {
    this.file = new OutputFile(
      path,
      job.inputs.map((input) => input.path),
    );
    this.selection = new Selection(job, isFiltered);
  }

  async write(first: Reading, outcome: Outcome): Promise<void> {
    const { file } = this;
    const report = await this.selection.write(first, outcome, file);
    if (!report) return say('interrupted, so nothing was written');
    await file.commit();
    for (const line of selectionText(report, file.path, file.isStandardOutput ? 'standard output' : file.path))
      say(...line);
  }
}
