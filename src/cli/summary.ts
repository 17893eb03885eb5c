import { Statistics } from '../analysis/statistics.js';
import { tableText } from '../output/table.js';
import { chooseInput } from './input.js';
import type { CaptureOptions } from './options.js';
import { Reading } from './reading.js';
import { Setup } from './setup.js';
import { Output, paletteFor } from './terminal.js';

export async function summary(
  file: string | undefined,
  options: CaptureOptions & { readonly format: string },
): Promise<number> {
  const statistics = new Statistics();
  const reading = new Reading(
    chooseInput(file, options.readFile),
    await Setup.from(options),
    {},
    { message: (message) => statistics.message(message) },
  );
  const { packets, tcp, udp, messages, duplicates, bytes } = (await reading.read()).totals;
  if (reading.wasRefused) return reading.conclude();
  const { protocols, types, conversations } = statistics;
  const output = new Output();
  if (options.format === 'json')
    output.json({ capture: { packets, tcp, udp, messages, duplicates, bytes }, protocols, types, conversations });
  else {
    const palette = await paletteFor(options.color);
    output.write(
      tableText({ head: ['packets', 'TCP', 'UDP', 'messages'], rows: [[packets, tcp, udp, messages]] }, palette),
    );
    output.write(tableText({ head: ['protocol', 'messages', 'bytes'], rows: protocols.map(Object.values) }, palette));
    output.write(
      tableText({ head: ['protocol', 'type', 'messages', 'bytes'], rows: types.map(Object.values) }, palette),
    );
    output.write(
      tableText(
        {
          head: ['from', 'to', 'protocol', 'messages'],
          rows: conversations.map((each) => [each.from, each.to, each.protocol, each.messages]),
        },
        palette,
      ),
    );
  }
  await output.drain();
  return reading.conclude();
}
