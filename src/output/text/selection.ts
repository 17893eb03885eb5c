import { counted } from '../../core/text.js';
import type { SelectionReport } from '../../tasks/select/selection.js';

/** What to tell the user of the copy at `path`, with each line's severity. `place` names it in prose. */
export function selectionText(
  { packets, messages, lookupPackets, withheldPackets, mayHoldSecrets }: SelectionReport,
  path: string,
  place = path,
): [text: string, severity?: 'note' | 'warning'][] {
  const advice = `before sharing them, run: playshark scrub ${path} -w safe.pcapng`;
  const lines: ReturnType<typeof selectionText> = [
    [`wrote ${counted(packets, 'packet')} for ${counted(messages, 'message')} to ${place}`],
  ];
  if (withheldPackets > 0)
    lines.push([
      `left out ${counted(withheldPackets, 'packet')} of other connections that may hold secrets, so the copy may need -d to decode`,
      'note',
    ]);
  if (mayHoldSecrets) lines.push([`those packets may hold passwords or tokens in clear; ${advice}`, 'warning']);
  if (lookupPackets > 0)
    lines.push([
      `${counted(lookupPackets, 'packet')} of failed look-ups, among those, may be another program's; ${advice}`,
      'warning',
    ]);
  return lines;
}
