import type { Value } from '../../../core/field.js';
import { layerKind } from '../../../core/layer-kind.js';
import type { contextFields, playerIds, SystemMessage } from './commands.js';
import type { replyAddress, sizeAndToken } from './structures.js';

export type DplayMessage = Partial<
  Value<typeof sizeAndToken> & Value<typeof replyAddress> & Omit<Value<typeof contextFields>, 'type'>
> &
  (
    | SystemMessage
    | { type: 'RELIABLE_ACK' | 'RELIABLE_FRAGMENT' }
    | ({ type: 'PLAYER_MESSAGE'; data?: string } & Partial<Value<typeof playerIds>>)
  );

export const DPLAY = layerKind<DplayMessage>()('dplay', {
  size_mismatch: ['warning', 'The size in an envelope or a fragment is not that of the message'],
  unknown_command: ['note', 'The command is not in the specification'],
  encrypted: ['note', 'A signed message is encrypted, so what it holds is not decoded'],
  repeated_fragment: ['note', 'This fragment was already seen'],
});
