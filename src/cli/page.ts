import { pageFile } from '#platform';
import { pageDocument } from '../output/html/page.js';
import { EXIT } from './exit.js';
import { OutputFile } from './output-file.js';
import { say } from './terminal.js';

export async function page(options: { readonly output: string }): Promise<number> {
  const output = new OutputFile(options.output, [], { isPublic: true });
  output.write(Buffer.from(pageDocument(await pageFile('app.js'), await pageFile('app.css'))));
  await output.commit();
  if (!output.isStandardOutput) say(`wrote ${options.output}`);
  return EXIT.ok;
}
