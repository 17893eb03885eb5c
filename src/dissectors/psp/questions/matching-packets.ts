import type { Direction, Frame } from '../../../core/flow.js';
import type { Datagram, PspModel } from '../model/model.js';
import type { Dialect, MatchingMessage } from '../wire/matching-layouts.js';

export const MOST_MEMBERS = 16;

/** A datagram with table keys: `key` for its sender and receiver, `back` for the opposite direction. */
export interface Between {
  readonly key: string;
  readonly back: string;
  readonly frame: Frame;
  /** Where the vantage can tell whether all that the sender sent is here. A relay's output lacks what it dropped. */
  readonly direction: Direction | undefined;
  readonly datagram: Datagram;
}

/** Each matching packet once: a relay's own capture shows it on its way in and on its way out. */
export function onMatching<D extends Dialect>(
  model: PspModel,
  dialect: D | undefined,
  handler: (m: MatchingMessage & { dialect: D }, between: Between) => unknown,
): void {
  model.on('datagram', (datagram) => {
    const { matching, from, to, isEcho, message, path } = datagram;
    if (!matching || (dialect ?? matching.dialect) !== matching.dialect || isEcho) return;
    handler(matching as MatchingMessage & { dialect: D }, {
      key: `${from.key} ${to.key}`,
      back: `${to.key} ${from.key}`,
      frame: message.frame,
      direction: path === 'from relay' ? undefined : message.direction,
      datagram,
    });
  });
}

/** Tells one timer's packets from those of another lobby, or of another machine with the same MAC. */
export const seriesKey = ({ key, datagram: { route, message } }: Between): string =>
  `${key} ${route.src_port} ${route.dst_port} ${message.direction.src} ${message.direction.dst}`;
