import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { Analysis } from '../analysis/analysis.js';
import { Inquiry, type Result, testedQuestionsOf } from '../analysis/questions/inquiry.js';
import { FAMILIES } from '../dissectors/index.js';
import { Report } from '../output/html/report.js';
import { Setup } from '../tasks/setup.js';
import { chooseInput } from './input.js';
import type { CaptureOptions } from './options.js';
import { OutputFile } from './output-file.js';
import { Reading } from './reading.js';
import { say } from './terminal.js';

/** A browser hashes a script with its line ends made LF, whatever a checkout on Windows has. */
const pageSource = (path: string): string => readFileSync(new URL(path, import.meta.url), 'utf8').replaceAll('\r', '');

type Examined = ReturnType<Analysis['finish']> & { reading: Reading; failure: Error | undefined; results: Result[] };

async function examine(path: string, setup: Setup): Promise<Examined> {
  const [analysis, inquiry] = [new Analysis(FAMILIES), new Inquiry(testedQuestionsOf(FAMILIES))];
  inquiry.watch(analysis.model, path);
  const reading = new Reading(
    path,
    setup,
    { isRereadable: true },
    {
      event: analysis.event,
      message(message) {
        analysis.message(message);
        inquiry.message(message);
      },
    },
  );
  const { totals, failure } = await reading.read();
  return {
    reading,
    failure,
    ...analysis.finish(totals),
    results: reading.input.wasInterrupted ? [] : inquiry.results(),
  };
}

export async function report(
  file: string | undefined,
  options: CaptureOptions & { readonly output: string },
): Promise<number> {
  const setup = await Setup.from(options);
  const path = chooseInput(file, options.readFile);
  const output = new OutputFile(options.output, [path, ...(options.layout ?? [])], { isDraftedLate: true });
  const { reading, failure, summary, diagnosis, notices, results } = await examine(path, setup);
  if (reading.wasRefused || reading.input.wasInterrupted) return reading.conclude();

  const report = new Report(summary, diagnosis, results, {
    registry: setup.registry,
    nameOf: (mac) => second.engine.nameOf(mac),
  });
  const second: Reading = reading.again({ trace: true }, report);
  await second.read();
  if (second.input.wasInterrupted) return second.conclude();
  const page = report.page({
    title: basename(reading.input.name),
    script: pageSource('../page/page.js'),
    style: pageSource('../../src/page/page.css'),
    showsSecrets: options.showSecrets === true,
    damage: failure?.message,
  });
  for (const packetPart of page) output.write(Buffer.from(packetPart));
  await output.commit();
  if (!output.isStandardOutput) say(`wrote ${options.output}`);
  return reading.conclude({ notices });
}
