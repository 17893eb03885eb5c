import { UsageError } from '../core/errors.js';
import type { Message } from '../core/message.js';
import { counted } from '../core/text.js';
import { packetChoice, startListing } from '../tasks/packets/choice.js';
import { Setup } from '../tasks/setup.js';
import { leaveRoomWhileSmall } from './heap.js';
import { chooseInputs } from './input.js';
import { CommandJob } from './job.js';
import type { CaptureOptions } from './options.js';
import { isStandardOutput, refuseOverwriting } from './paths.js';
import { choosePrinter, type PrintOptions, resolveColumn } from './printers.js';
import { Output, say, standardOutput } from './terminal.js';
import { tuneCompilerForPackets } from './v8.js';

export interface DissectOptions extends CaptureOptions, PrintOptions {
  readonly filter?: string;
  readonly count?: number;
  readonly lineBuffered?: boolean;
  readonly write?: string;
  readonly print?: boolean;
  readonly packets?: boolean;
  readonly quiet?: boolean;
}

export async function dissect(files: readonly string[], options: DissectOptions): Promise<number> {
  const setup = await Setup.from(options);
  const filter = options.filter === undefined ? undefined : await setup.filter(options.filter, '-Y', true);
  const printer = await choosePrinter(options, {
    registry: setup.registry,
    nameOf: (mac): string | undefined => reading.engine.nameOf(mac),
  });
  const columns = (options.field ?? []).map((name) => resolveColumn(name, setup.registry).path);
  await setup.provide(options.time === 'd' ? [...columns, 'frame.time_delta'] : columns, '-e', true);
  const packets = packetChoice(options.packets, filter, columns);
  const paths = chooseInputs(files, options.readFile);
  const isText = options.format === 'text';
  const isOneLineView = isText && !options.tree && !options.only;
  // As in tshark, -w alone prints nothing.
  const isPrinting =
    Boolean(options.print) ||
    (!options.quiet && (options.write === undefined || !isOneLineView || Boolean(options.hex)));
  if (options.write !== undefined && isStandardOutput(options.write) && isPrinting)
    throw new UsageError(`-w ${options.write} takes standard output, so nothing else can be printed there`);
  if (options.write === undefined) standardOutput.exitWhenClosed();
  else refuseOverwriting(options.write, options.layout ?? []);
  const job = new CommandJob(paths, setup, isPrinting);
  const copy =
    options.write === undefined
      ? undefined
      : new (await import('./write.js')).Copy(job, options.write, filter !== undefined);

  const screen =
    isText && isPrinting && process.stdout.isTTY
      ? await (await import('./screen.js')).onScreen(printer, options)
      : { printer };
  const needsFields = options.hex || filter || copy || options.layout || screen.learn || packets.addsRecords;
  const isBrief = isOneLineView && !needsFields;
  if (isBrief) {
    job.input.isSkimmed = true;
    leaveRoomWhileSmall();
    tuneCompilerForPackets(job.input.size);
  }
  const output = new Output(options.lineBuffered);
  let opening = printer.begin?.() ?? '';
  let shown = 0;
  let hiddenProtocol = '';
  function message(message: Message): void {
    screen.learn?.(message);
    const isChosen = !filter || filter.matches(message);
    copy?.selection.addMessage(message, isChosen);
    if (!isChosen) return;
    if (message.isChatter && isOneLineView && !packets.addsRecords && !filter?.protocols.has(message.protocol)) {
      hiddenProtocol = message.protocol;
      return;
    }
    shown++;
    if (isPrinting && !standardOutput.isClosed) {
      if (opening) output.write(opening);
      output.message(screen.printer, message);
    }
    opening = '';
  }

  if ((packets.addsRecords || packets.givesPayloads) && job.input.isLive && process.stderr.isTTY)
    say('packets and their payloads are shown once the input ends; Ctrl-C ends a live capture', 'note');
  const { reading, conclude } = await startListing(
    job,
    await job.oneSource(),
    packets,
    {
      ...copy?.selection.plan,
      trace: isText && (!isOneLineView || options.hex),
      isBrief,
      packetLimit: options.count,
      keepPace: () => output.drain(),
    },
    { message, sighted: copy?.selection.addPacket },
  );
  const outcome = conclude(await reading.read());
  const { totals } = outcome;
  if (!outcome.wasRefused) {
    if (isPrinting) output.write(opening + (printer.end?.() ?? ''));
    await output.drain();
    await copy?.write(reading, outcome);
  }
  if (filter?.metSecret)
    say('the filter met masked secrets, which match nothing; --show-secrets lets it compare them', 'note');
  if (shown === 0 && totals.messages > 0) {
    say(
      filter
        ? `none of the ${counted(totals.messages, 'message')} matches the filter`
        : `the capture holds only ${setup.registry.protocol(hiddenProtocol)?.title}'s acknowledgements and pings; -Y ${hiddenProtocol} shows them`,
    );
  }
  return job.conclude(outcome);
}
