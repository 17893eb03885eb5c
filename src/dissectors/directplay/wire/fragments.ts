import type { BoundedMap } from '../../../core/bounded-map.js';
import { Malformed } from '../../../core/cursor.js';
import type { Message } from '../../../core/message.js';
import type { DissectionContext } from '../../../core/protocol.js';
import type { Slice } from '../../../core/slice.js';
import { Reassembly } from '../../common/reassembly.js';
import { DPLAY } from './layers.js';

interface FragmentHeader {
  readonly message_guid: string;
  readonly packet_index: number;
  readonly packet_count: number;
  readonly message_size: number;
}

/** Joins `PACKET` and `PACKET2_DATA` fragments, in any order. */
export class Fragments {
  private readonly messages: BoundedMap<string, Reassembly>;

  constructor(private readonly context: DissectionContext) {
    this.messages = context.table();
  }

  /** The whole message's parts, when this fragment completes it. */
  add(message: Message, header: FragmentHeader, part: Slice): Slice[] | undefined {
    const { message_guid, packet_index, packet_count, message_size } = header;
    if (packet_index >= packet_count)
      throw new Malformed(`fragment index ${packet_index} is not below the count of ${packet_count}`);
    const { src, dst, dstport } = message.ends;
    const key = `${src} ${dst} ${dstport} ${message_guid} ${packet_count}`;
    const reassembly = this.messages.obtain(key, () => new Reassembly(this.context, message.frame));
    if (!reassembly.add(packet_index, part)) {
      message.addExpert(DPLAY.experts.repeated_fragment, 'this fragment was already seen');
      return undefined;
    }
    const parts = reassembly.take(packet_count, (nth) => nth);
    const size = parts?.reduce((sum, { bytes }) => sum + bytes.length, 0) ?? message_size;
    if (size !== message_size) {
      message.addExpert(
        DPLAY.experts.size_mismatch,
        `the fragments add up to ${size} bytes, not ${message_size}`,
        'message_size',
      );
    }
    return parts;
  }
}
