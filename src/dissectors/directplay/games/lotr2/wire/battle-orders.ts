import type { Frame } from '../../../../../core/flow.js';

/** The sends of one order are 30 ms apart, so few other orders can come between them. */
const ORDERS_REMEMBERED = 16;
/** Numbers start again with each battle, which takes longer than this. */
const SAME_ORDER_SECONDS = 5;

interface Order {
  readonly from: number;
  readonly number: number;
  readonly frame: Frame;
}

/** A battle order is sent three times, each with a new sequence number, so the filter of copies does not catch it. */
export class BattleOrders {
  private readonly latest: Order[] = [];

  /** The frame of an earlier send of this order. The first that was captured stands for it, whatever its `repeat`. */
  earlierSend(from: number, number: number, isRepeat: boolean, frame: Frame): number | undefined {
    const earlier = this.latest.findLast((order) => order.from === from && order.number === number)?.frame;
    if (earlier && (isRepeat || frame.time - earlier.time < SAME_ORDER_SECONDS)) return earlier.number;
    if (this.latest.push({ from, number, frame }) > ORDERS_REMEMBERED) this.latest.shift();
    return undefined;
  }
}
